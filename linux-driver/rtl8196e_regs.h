/* SPDX-License-Identifier: GPL-2.0-only */
/* Registers and tables of the RTL8196E's switch. */
#ifndef RTL8196E_REGS_H
#define RTL8196E_REGS_H

#include <linux/bits.h>

/* System controller */
#define RTL_SYSC_CLOCKS			0x10
#define  RTL_CLOCKS_WRITE_GUARD		BIT(27)
#define  RTL_CLOCKS_SWITCH		BIT(11)

/* DMA engine of the CPU port */
#define RTL_CPUICR			0x00
#define  RTL_CPUICR_TX_ENABLE		BIT(31)
#define  RTL_CPUICR_RX_ENABLE		BIT(30)
#define  RTL_CPUICR_BUFFER_2048		(4 << 24)
#define  RTL_CPUICR_TX_FETCH		BIT(23)
#define  RTL_CPUICR_EXCLUDE_CRC		BIT(16)
#define  RTL_CPUICR_RUN			(RTL_CPUICR_TX_ENABLE | RTL_CPUICR_RX_ENABLE | \
					 RTL_CPUICR_BUFFER_2048 | RTL_CPUICR_EXCLUDE_CRC)
#define RTL_CPURPDCR(ring)		(0x04 + 4 * (ring))
#define RTL_CPURMDCR			0x1c
#define RTL_CPUTPDCR0			0x20
#define RTL_CPUTPDCR1			0x24
#define RTL_CPUIIMR			0x28
#define RTL_CPUIISR			0x2c
#define  RTL_IRQ_LINK			BIT(31)
#define  RTL_IRQ_PKTHDR_RUNOUT		BIT(17)
#define  RTL_IRQ_MBUF_RUNOUT		BIT(16)
#define  RTL_IRQ_MBUF_RUNOUT_ENABLE	BIT(11)
#define  RTL_IRQ_TX_DONE		BIT(9)
#define  RTL_IRQ_RX_DONE		BIT(3)
#define RTL_CPUQDM(n)			(0x30 + 4 * (n))
#define RTL_CPUTPDCR2			0x60
#define RTL_CPUTPDCR3			0x64

#define RTL_RX_RINGS			6
#define RTL_CPUQDM_COUNT		3

/* Switch core */
#define RTL_PORTS			5
#define RTL_CPU_PORT			6

#define RTL_MIB_CONTROL			0x1000
#define  RTL_MIB_CLEAR_ALL		GENMASK(18, 0)
#define RTL_MIB(port, counter)		(0x1000 + 0x80 * (port) + (counter))
#define  RTL_MIB_RX_UNICAST		0x108
#define  RTL_MIB_RX_JABBERS		0x138
#define  RTL_MIB_RX_MULTICAST		0x13c
#define  RTL_MIB_RX_BROADCAST		0x140
#define  RTL_MIB_RX_DISCARDS		0x144
#define  RTL_MIB_RX_DROP_EVENTS		0x148
#define  RTL_MIB_RX_FCS_ERRORS		0x14c
#define  RTL_MIB_RX_PAUSE		0x158
#define  RTL_MIB_TX_UNICAST		0x808
#define  RTL_MIB_TX_MULTICAST		0x80c
#define  RTL_MIB_TX_BROADCAST		0x810
#define  RTL_MIB_TX_DISCARDS		0x814
#define  RTL_MIB_TX_DEFERRED		0x820
#define  RTL_MIB_TX_COLLISIONS		0x834
#define RTL_MDCIOCR			0x4004
#define  RTL_MDCIOCR_WRITE		BIT(31)
#define  RTL_MDCIOCR_PHY		GENMASK(28, 24)
#define  RTL_MDCIOCR_REG		GENMASK(20, 16)
#define RTL_MDCIOSR			0x4008
#define  RTL_MDCIOSR_BUSY		BIT(31)
#define  RTL_MDCIOSR_DATA		GENMASK(15, 0)
#define RTL_CSCR			0x4048
#define  RTL_CSCR_BAD_FCS_FROM_CPU	BIT(3)
#define RTL_PCRP(port)			(0x4104 + 4 * (port))
#define  RTL_PCRP_FORWARDING		GENMASK(5, 4)
#define  RTL_PCRP_MAC_RUN		BIT(3)
#define  RTL_PCRP_PHY_INTERFACE		BIT(0)
#define RTL_SIRR			0x4204
#define  RTL_SIRR_RESET_ALL		BIT(2)
#define  RTL_SIRR_RUN			BIT(0)
#define RTL_MEMCR			0x4234
#define  RTL_MEMCR_INIT_ALL		GENMASK(6, 0)
#define RTL_MSCR			0x4410
#define  RTL_MSCR_L2			BIT(0)
#define RTL_SWTCR0			0x4418
#define  RTL_SWTCR0_LOOKUP_STOPPED	BIT(19)
#define  RTL_SWTCR0_STOP_LOOKUP		BIT(18)
#define RTL_FFCR			0x4428
#define  RTL_FFCR_UNICAST_TO_CPU	BIT(1)
#define  RTL_FFCR_MULTICAST_TO_CPU	BIT(0)
#define RTL_PVCR(port)			(0x4a08 + 4 * ((port) / 2))
#define  RTL_PVCR_VID			GENMASK(11, 0)
#define  RTL_PVCR_SHIFT(port)		(16 * ((port) % 2))
#define RTL_SWTACR			0x4d00
#define  RTL_SWTACR_FORCE_WRITE		(4 << 1)
#define  RTL_SWTACR_START		BIT(0)
#define RTL_SWTASR			0x4d04
#define  RTL_SWTASR_FAILED		BIT(0)
#define RTL_SWTAA			0x4d08
#define  RTL_SWTAA_ENTRY(table, index)	(0xbb000000 + ((table) << 16) + 32 * (index))
#define RTL_TCR(word)			(0x4d20 + 4 * (word))

/* Tables. A field's name holds the number of its word. */
#define RTL_ENTRY_WORDS			8

#define RTL_TABLE_L2			0
#define  RTL_L2_WAYS			4
#define  RTL_L2_1_AUTHORISED		BIT(25)
#define  RTL_L2_1_NEXT_HOP		BIT(22)
#define  RTL_L2_1_AGE			GENMASK(20, 19)
#define  RTL_L2_1_STATIC		BIT(18)
#define  RTL_L2_1_TO_CPU		BIT(17)

#define RTL_TABLE_NETIF			4
#define  RTL_NETIF_0_MAC_LOW		GENMASK(31, 13)
#define  RTL_NETIF_0_VID		GENMASK(12, 1)
#define  RTL_NETIF_0_VALID		BIT(0)
#define  RTL_NETIF_MAC_LOW_BITS		19
#define  RTL_NETIF_2_MTU_LOW		GENMASK(31, 29)
#define  RTL_NETIF_MTU_LOW_BITS		3

#define RTL_TABLE_VLAN			6
#define  RTL_VLAN_0_VID			GENMASK(31, 20)
#define  RTL_VLAN_0_UNTAGGED		GENMASK(14, 9)
#define  RTL_VLAN_0_MEMBERS		GENMASK(5, 0)

#endif

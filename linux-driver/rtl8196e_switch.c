// SPDX-License-Identifier: GPL-2.0-only
/* Sets the switch up as a network card: one port, one VLAN, and the CPU. */
#include <linux/bitfield.h>
#include <linux/delay.h>
#include <linux/etherdevice.h>
#include <linux/iopoll.h>
#include <linux/mfd/syscon.h>
#include <linux/regmap.h>
#include <linux/unaligned.h>

#include "rtl8196e.h"

#define RTL_SETTLE_US		1000
#define RTL_POLL_US		10
#define RTL_TIMEOUT_US		100000

/* The two addresses may hash to the same row of the L2 table. */
#define RTL_L2_WAY_OWN		0
#define RTL_L2_WAY_BROADCAST	1

/* It has no PHY, but is a VLAN member in every set-up that is known to work. */
#define RTL_INTERNAL_PORT	5

struct rtl8196e_entry {
	u32 words[RTL_ENTRY_WORDS];
};

static void rtl8196e_switch_modify(struct rtl8196e_priv *priv, u32 reg, u32 clear, u32 set)
{
	writel((readl(priv->switch_regs + reg) & ~clear) | set, priv->switch_regs + reg);
}

static int rtl8196e_switch_wait(struct rtl8196e_priv *priv, u32 reg, u32 mask, u32 wanted)
{
	u32 value;

	return readl_poll_timeout(priv->switch_regs + reg, value, (value & mask) == wanted,
				  RTL_POLL_US, RTL_TIMEOUT_US);
}

static int rtl8196e_table_write(struct rtl8196e_priv *priv, u32 table, u32 index,
				const struct rtl8196e_entry *entry)
{
	void __iomem *regs = priv->switch_regs;
	int word, err;

	rtl8196e_switch_modify(priv, RTL_SWTCR0, 0, RTL_SWTCR0_STOP_LOOKUP);
	err = rtl8196e_switch_wait(priv, RTL_SWTCR0, RTL_SWTCR0_LOOKUP_STOPPED,
				   RTL_SWTCR0_LOOKUP_STOPPED);
	if (err)
		goto resume_lookup;

	for (word = 0; word < RTL_ENTRY_WORDS; word++)
		writel(entry->words[word], regs + RTL_TCR(word));
	writel(RTL_SWTAA_ENTRY(table, index), regs + RTL_SWTAA);
	writel(RTL_SWTACR_FORCE_WRITE | RTL_SWTACR_START, regs + RTL_SWTACR);

	err = rtl8196e_switch_wait(priv, RTL_SWTACR, RTL_SWTACR_START, 0);
	if (!err && (readl(regs + RTL_SWTASR) & RTL_SWTASR_FAILED))
		err = -EIO;

resume_lookup:
	rtl8196e_switch_modify(priv, RTL_SWTCR0, RTL_SWTCR0_STOP_LOOKUP, 0);
	return err;
}

static u32 rtl8196e_l2_index(const u8 *mac, u32 way)
{
	return RTL_L2_WAYS * (mac[0] ^ mac[1] ^ mac[2] ^ mac[3] ^ mac[4] ^ mac[5]) + way;
}

/* The address's last byte is not stored: the row implies it. */
static int rtl8196e_l2_add(struct rtl8196e_priv *priv, const u8 *mac, u32 way)
{
	struct rtl8196e_entry entry = { {
		get_unaligned_be32(&mac[1]),
		mac[0] | RTL_L2_1_TO_CPU | RTL_L2_1_STATIC | RTL_L2_1_AGE | RTL_L2_1_NEXT_HOP |
			RTL_L2_1_AUTHORISED,
	} };

	return rtl8196e_table_write(priv, RTL_TABLE_L2, rtl8196e_l2_index(mac, way), &entry);
}

static int rtl8196e_l2_remove(struct rtl8196e_priv *priv, const u8 *mac, u32 way)
{
	struct rtl8196e_entry entry = {};

	return rtl8196e_table_write(priv, RTL_TABLE_L2, rtl8196e_l2_index(mac, way), &entry);
}

static int rtl8196e_netif_write(struct rtl8196e_priv *priv, const u8 *mac)
{
	u64 address = ether_addr_to_u64(mac);
	u32 low = address & FIELD_MAX(RTL_NETIF_0_MAC_LOW);
	struct rtl8196e_entry entry = { {
		FIELD_PREP(RTL_NETIF_0_MAC_LOW, low) | FIELD_PREP(RTL_NETIF_0_VID, RTL_VID) |
			RTL_NETIF_0_VALID,
		address >> RTL_NETIF_MAC_LOW_BITS,
		FIELD_PREP(RTL_NETIF_2_MTU_LOW, ETH_DATA_LEN % BIT(RTL_NETIF_MTU_LOW_BITS)),
		ETH_DATA_LEN >> RTL_NETIF_MTU_LOW_BITS,
	} };

	return rtl8196e_table_write(priv, RTL_TABLE_NETIF, 0, &entry);
}

static int rtl8196e_vlan_write(struct rtl8196e_priv *priv)
{
	u32 shift = RTL_PVCR_SHIFT(priv->port);
	struct rtl8196e_entry entry = { {
		FIELD_PREP(RTL_VLAN_0_VID, RTL_VID) |
		FIELD_PREP(RTL_VLAN_0_UNTAGGED, BIT(priv->port)) |
		FIELD_PREP(RTL_VLAN_0_MEMBERS, BIT(priv->port) | BIT(RTL_INTERNAL_PORT)),
	} };

	rtl8196e_switch_modify(priv, RTL_PVCR(priv->port), RTL_PVCR_VID << shift, RTL_VID << shift);
	return rtl8196e_table_write(priv, RTL_TABLE_VLAN, 0, &entry);
}

/* Sends frames for @new to the CPU, and no longer those for @old, which may be NULL. */
int rtl8196e_switch_set_address(struct rtl8196e_priv *priv, const u8 *old, const u8 *new)
{
	int err;

	if (old) {
		err = rtl8196e_l2_remove(priv, old, RTL_L2_WAY_OWN);
		if (err)
			return err;
	}

	err = rtl8196e_l2_add(priv, new, RTL_L2_WAY_OWN);
	if (err)
		return err;

	return rtl8196e_netif_write(priv, new);
}

/* Multicast is not filtered. */
void rtl8196e_switch_set_promiscuous(struct rtl8196e_priv *priv, bool on)
{
	rtl8196e_switch_modify(priv, RTL_FFCR, RTL_FFCR_UNICAST_TO_CPU,
			       RTL_FFCR_MULTICAST_TO_CPU | (on ? RTL_FFCR_UNICAST_TO_CPU : 0));
}

u32 rtl8196e_switch_counter(struct rtl8196e_priv *priv, u32 port, u32 counter)
{
	return readl(priv->switch_regs + RTL_MIB(port, counter));
}

int rtl8196e_switch_power_on(struct rtl8196e_priv *priv)
{
	struct regmap *sysc = syscon_regmap_lookup_by_phandle(priv->dev->of_node, "realtek,syscon");
	int err;

	if (IS_ERR(sysc))
		return PTR_ERR(sysc);

	err = regmap_set_bits(sysc, RTL_SYSC_CLOCKS, RTL_CLOCKS_WRITE_GUARD) ?:
	      regmap_set_bits(sysc, RTL_SYSC_CLOCKS, RTL_CLOCKS_SWITCH) ?:
	      regmap_clear_bits(sysc, RTL_SYSC_CLOCKS, RTL_CLOCKS_WRITE_GUARD);
	if (err)
		return err;

	fsleep(RTL_SETTLE_US);
	return 0;
}

/* Discards whatever the boot loader set up. */
static int rtl8196e_switch_reset(struct rtl8196e_priv *priv)
{
	int err;

	writel(RTL_SIRR_RESET_ALL, priv->switch_regs + RTL_SIRR);
	err = rtl8196e_switch_wait(priv, RTL_SIRR, RTL_SIRR_RESET_ALL, 0);
	if (err)
		return err;

	writel(0, priv->switch_regs + RTL_MEMCR);
	writel(RTL_MEMCR_INIT_ALL, priv->switch_regs + RTL_MEMCR);
	fsleep(RTL_SETTLE_US);
	writel(RTL_MIB_CLEAR_ALL, priv->switch_regs + RTL_MIB_CONTROL);
	return 0;
}

int rtl8196e_switch_setup(struct rtl8196e_priv *priv)
{
	u8 broadcast[ETH_ALEN];
	u32 port;
	int err;

	err = rtl8196e_switch_reset(priv);
	if (err)
		return err;

	for (port = 0; port < RTL_PORTS; port++)
		rtl8196e_switch_modify(priv, RTL_PCRP(port), RTL_PCRP_PHY_INTERFACE, 0);
	rtl8196e_switch_modify(priv, RTL_PCRP(priv->port), 0,
			       RTL_PCRP_FORWARDING | RTL_PCRP_MAC_RUN | RTL_PCRP_PHY_INTERFACE);
	/* Our frames have no FCS yet, so the switch would take them for damaged. */
	rtl8196e_switch_modify(priv, RTL_CSCR, 0, RTL_CSCR_BAD_FCS_FROM_CPU);
	rtl8196e_switch_modify(priv, RTL_MSCR, 0, RTL_MSCR_L2);
	rtl8196e_switch_set_promiscuous(priv, false);

	err = rtl8196e_vlan_write(priv);
	if (err)
		return err;

	eth_broadcast_addr(broadcast);
	err = rtl8196e_l2_add(priv, broadcast, RTL_L2_WAY_BROADCAST);
	if (err)
		return err;

	return rtl8196e_switch_set_address(priv, NULL, priv->ndev->dev_addr);
}

/* SPDX-License-Identifier: GPL-2.0-only */
/* What the Lexra RLX4181 adds to an R3000. */
#ifndef __ASM_RLX_H
#define __ASM_RLX_H

#include <linux/align.h>
#include <linux/bits.h>
#include <linux/compiler.h>

/* CCTL, CP0 register 20. Each bit acts on a whole cache or memory. */
#define RLX_CCTL_ICACHE_INV		BIT(1)
#define RLX_CCTL_IMEM_FILL		BIT(4)
#define RLX_CCTL_IMEM_OFF		BIT(5)
#define RLX_CCTL_DCACHE_WBACK		BIT(8)
#define RLX_CCTL_DCACHE_WBACK_INV	BIT(9)

/*
 * A command runs when its bit rises. CCTL is left at 0, so an interrupt
 * handler that issues one in between cannot swallow the edge.
 */
static __always_inline void rlx_cctl(unsigned int command)
{
	asm volatile("mtc0	$0, $20\n\t"
		     "nop\n\t"
		     "mtc0	%0, $20\n\t"
		     "nop\n\t"
		     "mtc0	$0, $20\n\t"
		     "nop"
		     : : "r" (command) : "memory");
}

#define RLX_LINE		16

/* Operations on the D-cache line that holds an address. */
#define RLX_HIT_INV_D		0x11
#define RLX_HIT_WBACK_INV_D	0x15
#define RLX_HIT_WBACK_D		0x19

static __always_inline void rlx_line_op(const int op, unsigned long base, const int line)
{
	asm volatile(".set	push\n\t"
		     ".set	mips3\n\t"
		     "cache	%0, %2(%1)\n\t"
		     ".set	pop"
		     : : "i" (op), "r" (base), "i" (line * RLX_LINE) : "memory");
}

/* Touches no line outside the range: a neighbour may belong to a device. */
static __always_inline void rlx_range_op(const int op, unsigned long start, unsigned long size)
{
	unsigned long addr = ALIGN_DOWN(start, RLX_LINE);
	unsigned long end = ALIGN(start + size, RLX_LINE);
	unsigned long unrolled_end = addr + ALIGN_DOWN(end - addr, 4 * RLX_LINE);

	if (!size)
		return;

	for (; addr != unrolled_end; addr += 4 * RLX_LINE) {
		rlx_line_op(op, addr, 0);
		rlx_line_op(op, addr, 1);
		rlx_line_op(op, addr, 2);
		rlx_line_op(op, addr, 3);
	}
	for (; addr != end; addr += RLX_LINE)
		rlx_line_op(op, addr, 0);
}

/* Halts until an unmasked line is pending, even with interrupts disabled. */
static __always_inline void rlx_sleep(void)
{
	asm volatile(".word	0x42000038" : : : "memory");
}

#endif

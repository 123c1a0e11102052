/* SPDX-License-Identifier: GPL-2.0-only */
/* What the Lexra RLX4181 adds to an R3000. */
#ifndef __ASM_RLX_H
#define __ASM_RLX_H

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

/* Halts until an unmasked line is pending, even with interrupts disabled. */
static __always_inline void rlx_sleep(void)
{
	asm volatile(".word	0x42000038" : : : "memory");
}

#endif

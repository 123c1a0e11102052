// SPDX-License-Identifier: GPL-2.0-only
/*
 * I-MEM overlays a window of physical addresses with a copy that is taken
 * once. The linker script gathers the hot code at the start of that window;
 * whatever does not fit runs through the I-cache as usual.
 */
#include <linux/init.h>
#include <linux/minmax.h>
#include <linux/printk.h>

#include <asm/addrspace.h>
#include <asm/mipsregs.h>
#include <asm/rlx.h>

#include <imem.h>

void __init rlx_imem_init(void)
{
	unsigned long base = CPHYSADDR((unsigned long)__imem_start);
	unsigned long used = __imem_end - __imem_start;

	if (!used)
		return;

	/* The window's base and inclusive top are registers of coprocessor 3. */
	set_c0_status(ST0_CU3);
	asm volatile("nop\n\t"
		     "nop\n\t"
		     "mtc3	%0, $0\n\t"
		     "mtc3	%1, $1\n\t"
		     "nop\n\t"
		     "nop"
		     : : "r" (base), "r" (base + RLX_IMEM_SIZE - 1));
	clear_c0_status(ST0_CU3);

	/* The fill reads DRAM, and a decompressor may have left dirty lines. */
	rlx_cctl(RLX_CCTL_DCACHE_WBACK);
	rlx_cctl(RLX_CCTL_IMEM_FILL);

	pr_info("I-MEM: holds %lu of %lu bytes of hot code\n", min(used, RLX_IMEM_SIZE), used);
}

/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef __ASM_MACH_RTL8196E_IMEM_H
#define __ASM_MACH_RTL8196E_IMEM_H

#define RLX_IMEM_SIZE	0x4000

#ifdef CONFIG_RTL8196E_IMEM

/* Puts a function in I-MEM, ahead of those that imem-functions.lds names. */
#define __iram		__section(".iram")

#ifndef __ASSEMBLER__
extern char __imem_start[], __imem_end[];

void rlx_imem_init(void);
#endif

#else

#define __iram

#ifndef __ASSEMBLER__
static inline void rlx_imem_init(void) { }
#endif

#endif /* CONFIG_RTL8196E_IMEM */

#endif

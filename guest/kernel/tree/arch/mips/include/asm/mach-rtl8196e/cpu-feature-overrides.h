/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef __ASM_MACH_RTL8196E_CPU_FEATURE_OVERRIDES_H
#define __ASM_MACH_RTL8196E_CPU_FEATURE_OVERRIDES_H

#define cpu_has_tlb		1
#define cpu_has_3kex		1
#define cpu_has_3k_cache	1

#define cpu_has_4kex		0
#define cpu_has_4k_cache	0
#define cpu_has_counter		0
#define cpu_has_divec		0
#define cpu_has_dsp		0
#define cpu_has_dsp2		0
#define cpu_has_ejtag		0
#define cpu_has_htw		0
#define cpu_has_maar		0
#define cpu_has_mcheck		0
#define cpu_has_mips16		0
#define cpu_has_mipsmt		0
#define cpu_has_prefetch	0
#define cpu_has_rixi		0
#define cpu_has_userlocal	0
#define cpu_has_watch		0

/* The core decodes ll and sc, but its sc is reported to succeed without an ll. */
#define cpu_has_llsc		0

/* A way of the D-cache is one page. */
#define cpu_has_dc_aliases	0
#define cpu_has_ic_fills_f_dc	0
#define cpu_has_vtag_icache	0

#define cpu_dcache_line_size()	16
#define cpu_icache_line_size()	16
#define cpu_scache_line_size()	0

#endif

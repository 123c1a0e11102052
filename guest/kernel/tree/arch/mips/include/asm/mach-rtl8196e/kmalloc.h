/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef __ASM_MACH_RTL8196E_KMALLOC_H
#define __ASM_MACH_RTL8196E_KMALLOC_H

/* The generic 128 bytes would waste both memory and D-cache. */
#define ARCH_DMA_MINALIGN	L1_CACHE_BYTES

#endif

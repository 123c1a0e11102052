/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef __RTL8196E_PLATFORM_H
#define __RTL8196E_PLATFORM_H

#include <asm/addrspace.h>

/* For the few registers that are needed before, or without, any driver. */
#define RTL8196E_REG(offset)	((void __iomem *)CKSEG1ADDR(0x18000000 + (offset)))

void rtl8196e_power_init(void);

#endif

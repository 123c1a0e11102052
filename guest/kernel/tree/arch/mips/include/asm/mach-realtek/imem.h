/* SPDX-License-Identifier: GPL-2.0-only */
/* Where existing drivers for this chip look for __iram. */
#include <asm/mach-rtl8196e/imem.h>

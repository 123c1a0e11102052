/*
 * Lexra RLX4181 CPU parameters
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef RLX_CPU_PARAM_H
#define RLX_CPU_PARAM_H

#define TARGET_PAGE_BITS 12
/* The chip has 32; RLX_UNCACHED_CODE_PAGE lies beyond them. */
#define TARGET_PHYS_ADDR_SPACE_BITS 36
#define TARGET_VIRT_ADDR_SPACE_BITS 32

#define TCG_GUEST_DEFAULT_MO (0)

#endif

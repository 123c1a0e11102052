/* SPDX-License-Identifier: GPL-2.0-only */
/* What libgcc2.c needs to know about a 32-bit target. */
#include <stddef.h>

#define MIN_UNITS_PER_WORD 4

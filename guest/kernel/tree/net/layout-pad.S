/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Dead bytes between the drivers and the network stack. Shifting all code would
 * leave its conflicts in the I-cache as they were; this moves one half against
 * the other, as an unrelated change to the kernel does.
 */
#include "layout-offset.h"

#if LAYOUT_OFFSET
	/* R keeps the section, although nothing refers to it. */
	.section .text.layout_pad, "axR"
	.type	layout_pad, @function
layout_pad:
	.space	LAYOUT_OFFSET
	.size	layout_pad, . - layout_pad
#endif

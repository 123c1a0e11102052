/*
 * The flash as the harness sees it
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/rlx/control.h"

void rlx_flash_init(Rtl8196eMachine *m)
{
}

/*
 * The board under a debugger
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/rlx/control.h"

void rlx_debugger_init(Rtl8196eMachine *m)
{
}

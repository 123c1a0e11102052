/*
 * Saving and restoring the machine
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/rlx/control.h"

void rlx_snapshot_init(Rtl8196eMachine *m)
{
}

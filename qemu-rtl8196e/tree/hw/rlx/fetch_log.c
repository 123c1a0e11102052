/*
 * A record of the code that ran
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/rlx/control.h"

void rlx_fetch_log_init(Rtl8196eMachine *m)
{
}

/*
 * Connections to the host: networks, pins and traces
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/rlx/control.h"

void rlx_clients_init(Rtl8196eMachine *m)
{
}

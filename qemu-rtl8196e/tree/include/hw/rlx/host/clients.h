/*
 * Connections to the host, and the pacing to real time that they need
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_RLX_HOST_CLIENTS_H
#define HW_RLX_HOST_CLIENTS_H

#include "hw/rlx/host/radio.h"
#include "hw/rlx/soc/rtl8196e_switch.h"

/* @host is that key of the set-up. */
void host_connect_clients(QDict *host, Rtl8196eSwitch *ethernet,
                          RlxRadio *radio);

#endif

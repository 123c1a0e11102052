/*
 * Ports of the host that lead to the board; see docs/clients.md
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_RLX_HOST_PORT_H
#define HW_RLX_HOST_PORT_H

#include "hw/rlx/host/radio.h"
#include "hw/rlx/soc/rtl8196e_switch.h"

/*
 * Something on the host that the guest talks to. It is polled in virtual time,
 * on the vCPU thread, and never blocks.
 */
typedef struct HostPort HostPort;

struct HostPort {
    /* Returns whether anything moved. */
    bool (*poll)(HostPort *port);
    QSLIST_ENTRY(HostPort) next;
};

/* The longest time between two polls. */
#define HOST_IDLE_POLL_NS 1000000
#define HOST_MAX_FRAME 1536

/* Ports of the loopback address that lead to the board. */
HostPort *host_forwarder_new(Rtl8196eSwitch *ethernet, QDict *settings);
HostPort *host_tap_new(Rtl8196eSwitch *ethernet, int fd);
/* @fd is a pty's master, or a socket that listens. */
HostPort *host_serial_new(RlxRadio *radio, int fd);

#endif

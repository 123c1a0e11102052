/*
 * Connections to the host: networks, pins and traces; see docs/clients.md
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_RLX_CLIENTS_H
#define HW_RLX_CLIENTS_H

#include "hw/rlx/rtl8196e.h"

/* The button and the LEDs. */
void rlx_panel_init(Rtl8196eMachine *m);
void rlx_waveforms_init(Rtl8196eMachine *m, int fd);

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
HostPort *host_forwarder_new(DeviceState *ethernet, QDict *settings);
HostPort *host_tap_new(DeviceState *ethernet, int fd);
/* @fd is a pty's master, or a socket that listens. */
HostPort *host_serial_new(DeviceState *uart, int fd);

#endif

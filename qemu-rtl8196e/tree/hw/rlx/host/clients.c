/*
 * Connections to the host, and the pacing to real time that they need
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "qobject/qdict.h"
#include "hw/rlx/host/clients.h"
#include "hw/rlx/host/port.h"
#include "hw/rlx/util/setup.h"

/* An answer tends to follow soon, so look more often for a while. */
#define BUSY_POLL_NS 200000
#define BUSY_POLLS 50
/* Time that a slow host has lost beyond this is not made up for. */
#define MAX_LAG_NS (20 * SCALE_MS)
#define SHORTEST_SLEEP_NS (500 * SCALE_US)

typedef struct Pacer {
    QSLIST_HEAD(, HostPort) ports;
    QEMUTimer timer;
    int64_t host_due_ns;
    unsigned busy_polls;
} Pacer;

static void wait_for_host_clock(Pacer *pacer)
{
    int64_t now_ns = get_clock();

    pacer->host_due_ns = MAX(pacer->host_due_ns, now_ns - MAX_LAG_NS);
    if (pacer->host_due_ns - now_ns >= SHORTEST_SLEEP_NS) {
        bql_unlock();
        g_usleep((pacer->host_due_ns - now_ns) / SCALE_US);
        bql_lock();
    }
}

static void poll_ports(void *opaque)
{
    Pacer *pacer = opaque;
    int64_t period_ns = HOST_IDLE_POLL_NS;
    HostPort *port;

    wait_for_host_clock(pacer);
    QSLIST_FOREACH(port, &pacer->ports, next) {
        if (port->poll(port)) {
            pacer->busy_polls = BUSY_POLLS;
        }
    }
    if (pacer->busy_polls) {
        pacer->busy_polls--;
        period_ns = BUSY_POLL_NS;
    }
    pacer->host_due_ns += period_ns;
    timer_mod(&pacer->timer, qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) + period_ns);
}

static void add_port(Pacer *pacer, HostPort *port)
{
    QSLIST_INSERT_HEAD(&pacer->ports, port, next);
}

static int descriptor(QDict *dict, const char *key)
{
    return setup_int(dict, key, 0, INT_MAX);
}

void host_connect_clients(QDict *host, Rtl8196eSwitch *ethernet,
                          RlxRadio *radio)
{
    Pacer *pacer = g_new0(Pacer, 1);

    if (qdict_haskey(host, "forward")) {
        add_port(pacer, host_forwarder_new(ethernet,
                                           setup_dict(host, "forward")));
    }
    if (qdict_haskey(host, "tap_fd")) {
        add_port(pacer, host_tap_new(ethernet, descriptor(host, "tap_fd")));
    }
    if (qdict_haskey(host, "uart1_fd")) {
        add_port(pacer, host_serial_new(radio, descriptor(host, "uart1_fd")));
    }
    timer_init_ns(&pacer->timer, QEMU_CLOCK_VIRTUAL, poll_ports, pacer);
    timer_mod(&pacer->timer, HOST_IDLE_POLL_NS);
}

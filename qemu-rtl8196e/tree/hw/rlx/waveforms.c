/*
 * The switch's DMA engines and the interrupt lines, as a value change dump
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/error-report.h"
#include "qobject/qdict.h"
#include "hw/rlx/clients.h"
#include "hw/rlx/control.h"
#include "hw/rlx/vcd.h"
#include "rtl8196e-models.h"

typedef struct NamedBit {
    const char *name;
    unsigned bit;
} NamedBit;

static const NamedBit sources[] = {
    { "timer0", 8 }, { "timer1", 9 }, { "uart0", 12 }, { "uart1", 13 },
    { "switch", 15 }, { "gpio", 16 },
};

static const NamedBit cpu_lines[] = {
    { "IP2", 2 }, { "IP3", 3 }, { "IP4", 4 }, { "IP5", 5 }, { "IP6", 6 },
    { "IP7", 7 },
};

/* A process holds one board. The switch's signals come first. */
static Vcd *vcd;
static unsigned first_interrupt_signal;

static void switch_changed(void *opaque, unsigned signal, uint32_t value,
                           uint64_t ns)
{
    vcd_advance(vcd, qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL));
    vcd_change(vcd, signal, value, ns);
}

static void interrupts_changed(void *opaque, uint32_t levels, uint32_t enabled,
                               uint32_t lines)
{
    int64_t ns = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
    unsigned signal = first_interrupt_signal;

    vcd_advance(vcd, ns);
    vcd_change(vcd, signal++, enabled, ns);
    for (int i = 0; i < ARRAY_SIZE(sources); i++) {
        vcd_change(vcd, signal++, levels >> sources[i].bit, ns);
    }
    for (int i = 0; i < ARRAY_SIZE(cpu_lines); i++) {
        vcd_change(vcd, signal++, lines >> cpu_lines[i].bit, ns);
    }
}

static void declare_signals(void)
{
    unsigned count;
    const RtlSignal *signals = rtl_switch_signals(&count);

    for (unsigned i = 0; i < count; i++) {
        vcd_declare(vcd, signals[i].scope, signals[i].name, signals[i].bits);
    }
    first_interrupt_signal = vcd_declare(vcd, "interrupts", "GIMR", 32);
    for (int i = 0; i < ARRAY_SIZE(sources); i++) {
        vcd_declare(vcd, "interrupts", sources[i].name, 1);
    }
    for (int i = 0; i < ARRAY_SIZE(cpu_lines); i++) {
        vcd_declare(vcd, "cpu", cpu_lines[i].name, 1);
    }
    vcd_end_declarations(vcd);
}

static void do_finish_vcd(Request *r, Error **errp)
{
    if (!vcd_finish(vcd, qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL))) {
        qdict_put_str(r->reply, "failure", strerror(errno));
    }
}

void rlx_waveforms_init(Rtl8196eMachine *m, int fd)
{
    FILE *file = fdopen(fd, "w");

    if (!file) {
        error_report("cannot write the waveforms: %s", strerror(errno));
        exit(1);
    }
    vcd = vcd_new(file, "rtl8196e");
    declare_signals();
    rtl_switch_probe(switch_changed, NULL);
    rtl8196e_intc_probe(m->intc, interrupts_changed, NULL);
    rlx_control_add(m, "finish-vcd", do_finish_vcd);
}

/*
 * Realtek RTL8196E timers and watchdog, which share a divided clock
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/timer.h"
#include "hw/irq.h"
#include "hw/registerfields.h"
#include "hw/rlx/soc/rtl8196e_bus.h"
#include "hw/rlx/soc/rtl8196e_timer.h"
#include "migration/vmstate.h"

REG32(TC0DATA, 0x00)
REG32(TC1DATA, 0x04)
REG32(TC0CNT, 0x08)
REG32(TC1CNT, 0x0c)
REG32(TCCNR, 0x10)
REG32(TCIR, 0x14)
REG32(CDBR, 0x18)
    FIELD(CDBR, DIVISOR, 16, 16)
REG32(WDTCNR, 0x1c)
    FIELD(WDTCNR, EXPONENT_HIGH, 17, 2)
    FIELD(WDTCNR, CAUSED_RESET, 20, 1)
    FIELD(WDTCNR, EXPONENT_LOW, 21, 2)
    FIELD(WDTCNR, RESTART, 23, 1)
    FIELD(WDTCNR, KEY, 24, 8)
#define REGISTER_BYTES 0x20

#define COUNT_SHIFT 4
#define TCCNR_ENABLE(n) BIT(31 - 2 * (n))
#define TCCNR_PERIODIC(n) BIT(30 - 2 * (n))
#define TCCNR_WRITABLE 0xf0000000
#define TCIR_ENABLE(n) BIT(31 - (n))
#define TCIR_PENDING(n) BIT(29 - (n))
#define TCIR_ENABLES (TCIR_ENABLE(0) | TCIR_ENABLE(1))
#define WATCHDOG_STOP_KEY 0xa5
#define WATCHDOG_MIN_BITS 15
#define WATCHDOG_MAX_EXPONENT 9

#define BUS_CLOCK_NS (NANOSECONDS_PER_SECOND / RTL8196E_BUS_HZ)

static bool clock_runs(const Rtl8196eTimer *s)
{
    return s->divisor > 1;
}

/* A one-shot timer rests at its period. */
static bool timer_counts(const Rtl8196eTimer *s, int n)
{
    return (s->tccnr & TCCNR_ENABLE(n)) && s->period[n] > 1 &&
           (s->count[n] < s->period[n] || (s->tccnr & TCCNR_PERIODIC(n)));
}

static bool watchdog_runs(const Rtl8196eTimer *s)
{
    return FIELD_EX32(s->wdtcnr, WDTCNR, KEY) != WATCHDOG_STOP_KEY;
}

static uint64_t watchdog_limit(const Rtl8196eTimer *s)
{
    unsigned exponent = FIELD_EX32(s->wdtcnr, WDTCNR, EXPONENT_HIGH) << 2 |
                        FIELD_EX32(s->wdtcnr, WDTCNR, EXPONENT_LOW);

    return BIT_ULL(WATCHDOG_MIN_BITS + MIN(exponent, WATCHDOG_MAX_EXPONENT));
}

static void count_ticks(Rtl8196eTimer *s, int n, uint64_t ticks)
{
    uint64_t count = s->count[n] + ticks;

    if (count >= s->period[n]) {
        if (s->tcir & TCIR_ENABLE(n)) {
            s->tcir |= TCIR_PENDING(n);
        }
        count = s->tccnr & TCCNR_PERIODIC(n) ? count % s->period[n]
                                             : s->period[n];
    }
    s->count[n] = count;
}

static void catch_up(Rtl8196eTimer *s)
{
    int64_t now_ns = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
    uint64_t ticks;

    if (!clock_runs(s)) {
        s->last_tick_ns = now_ns;
        return;
    }
    ticks = (now_ns - s->last_tick_ns) / (s->divisor * BUS_CLOCK_NS);
    s->last_tick_ns += ticks * s->divisor * BUS_CLOCK_NS;
    for (int n = 0; ticks && n < RTL8196E_TIMERS; n++) {
        if (timer_counts(s, n)) {
            count_ticks(s, n, ticks);
        }
    }
    if (watchdog_runs(s)) {
        s->watchdog_count += ticks;
    }
}

/* Drives the outputs, and sets the alarm for when they can next change. */
static void update_outputs(Rtl8196eTimer *s)
{
    uint64_t ticks = UINT64_MAX;

    if (watchdog_runs(s) && s->watchdog_count >= watchdog_limit(s)) {
        s->wdtcnr = FIELD_DP32(s->wdtcnr, WDTCNR, KEY, WATCHDOG_STOP_KEY);
        qemu_irq_pulse(s->reset);
    } else if (watchdog_runs(s)) {
        ticks = watchdog_limit(s) - s->watchdog_count;
    }
    for (int n = 0; n < RTL8196E_TIMERS; n++) {
        bool enabled = s->tcir & TCIR_ENABLE(n);
        bool pending = s->tcir & TCIR_PENDING(n);

        qemu_set_irq(s->irq[n], enabled && pending);
        if (enabled && !pending && timer_counts(s, n)) {
            ticks = MIN(ticks, MAX(s->period[n] - s->count[n], 1));
        }
    }
    if (clock_runs(s) && ticks != UINT64_MAX) {
        timer_mod(s->alarm,
                  s->last_tick_ns + ticks * s->divisor * BUS_CLOCK_NS);
    } else {
        timer_del(s->alarm);
    }
}

static void timers_alarm(void *opaque)
{
    catch_up(opaque);
    update_outputs(opaque);
}

static uint64_t timers_read(void *opaque, hwaddr offset, unsigned size)
{
    Rtl8196eTimer *s = opaque;

    catch_up(s);
    switch (offset) {
    case A_TC0DATA:
    case A_TC1DATA:
        return s->period[offset == A_TC1DATA] << COUNT_SHIFT;
    case A_TC0CNT:
    case A_TC1CNT:
        return s->count[offset == A_TC1CNT] << COUNT_SHIFT;
    case A_TCCNR:
        return s->tccnr;
    case A_TCIR:
        return s->tcir;
    case A_CDBR:
        return FIELD_DP32(0, CDBR, DIVISOR, s->divisor);
    default:
        return s->wdtcnr;
    }
}

/* The datasheet has a flag for a watchdog reset, but no board has shown it. */
static void write_watchdog(Rtl8196eTimer *s, uint32_t value)
{
    if (value & R_WDTCNR_RESTART_MASK) {
        s->watchdog_count = 0;
    }
    s->wdtcnr = value & ~(R_WDTCNR_RESTART_MASK | R_WDTCNR_CAUSED_RESET_MASK);
}

static void timers_write(void *opaque, hwaddr offset, uint64_t value,
                         unsigned size)
{
    Rtl8196eTimer *s = opaque;

    catch_up(s);
    switch (offset) {
    case A_TC0DATA:
    case A_TC1DATA:
        s->period[offset == A_TC1DATA] = (uint32_t)value >> COUNT_SHIFT;
        s->count[offset == A_TC1DATA] = 0;
        break;
    case A_TCCNR:
        for (int n = 0; n < RTL8196E_TIMERS; n++) {
            if (value & ~s->tccnr & TCCNR_ENABLE(n)) {
                s->count[n] = 0;
            }
        }
        s->tccnr = value & TCCNR_WRITABLE;
        break;
    case A_TCIR:
        s->tcir = (value & TCIR_ENABLES) | (s->tcir & ~TCIR_ENABLES & ~value);
        break;
    case A_CDBR:
        s->divisor = FIELD_EX32(value, CDBR, DIVISOR);
        s->last_tick_ns = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
        break;
    case A_WDTCNR:
        write_watchdog(s, value);
        break;
    }
    update_outputs(s);
}

static const MemoryRegionOps timers_ops =
    RTL8196E_WORD_OPS(timers_read, timers_write);

static void timers_reset(Object *obj, ResetType type)
{
    Rtl8196eTimer *s = RTL8196E_TIMER(obj);

    memset(s->period, 0, sizeof(s->period));
    memset(s->count, 0, sizeof(s->count));
    s->tccnr = 0;
    s->tcir = 0;
    s->divisor = 0;
    s->wdtcnr = FIELD_DP32(0, WDTCNR, KEY, WATCHDOG_STOP_KEY);
    s->watchdog_count = 0;
    update_outputs(s);
}

static void timers_init(Object *obj)
{
    Rtl8196eTimer *s = RTL8196E_TIMER(obj);

    memory_region_init_io(&s->mmio, obj, &timers_ops, s, "timer",
                          REGISTER_BYTES);
    sysbus_init_mmio(SYS_BUS_DEVICE(obj), &s->mmio);
    for (int n = 0; n < RTL8196E_TIMERS; n++) {
        sysbus_init_irq(SYS_BUS_DEVICE(obj), &s->irq[n]);
    }
    qdev_init_gpio_out_named(DEVICE(obj), &s->reset, "reset", 1);
    s->alarm = timer_new_ns(QEMU_CLOCK_VIRTUAL, timers_alarm, s);
}

static const VMStateDescription timers_vmstate = {
    .name = TYPE_RTL8196E_TIMER,
    .version_id = 1,
    .fields = (const VMStateField[]) {
        VMSTATE_TIMER_PTR(alarm, Rtl8196eTimer),
        VMSTATE_INT64(last_tick_ns, Rtl8196eTimer),
        VMSTATE_UINT32_ARRAY(period, Rtl8196eTimer, RTL8196E_TIMERS),
        VMSTATE_UINT32_ARRAY(count, Rtl8196eTimer, RTL8196E_TIMERS),
        VMSTATE_UINT32(tccnr, Rtl8196eTimer),
        VMSTATE_UINT32(tcir, Rtl8196eTimer),
        VMSTATE_UINT32(divisor, Rtl8196eTimer),
        VMSTATE_UINT32(wdtcnr, Rtl8196eTimer),
        VMSTATE_UINT64(watchdog_count, Rtl8196eTimer),
        VMSTATE_END_OF_LIST()
    }
};

static void timers_class_init(ObjectClass *oc, void *data)
{
    RESETTABLE_CLASS(oc)->phases.hold = timers_reset;
    DEVICE_CLASS(oc)->vmsd = &timers_vmstate;
}

static const TypeInfo timers_types[] = {
    {
        .name = TYPE_RTL8196E_TIMER,
        .parent = TYPE_SYS_BUS_DEVICE,
        .instance_size = sizeof(Rtl8196eTimer),
        .instance_init = timers_init,
        .class_init = timers_class_init,
    },
};

DEFINE_TYPES(timers_types)

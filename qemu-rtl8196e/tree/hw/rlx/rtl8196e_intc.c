/*
 * Realtek RTL8196E interrupt controller
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/irq.h"
#include "hw/registerfields.h"
#include "hw/rlx/rtl8196e_devices.h"
#include "migration/vmstate.h"

REG32(GIMR, 0x00)
REG32(GISR, 0x04)
REG32(IRR0, 0x08)
#define REGISTER_BYTES 0x18

#define ROUTES_PER_WORD 8
#define ROUTE_WORDS (RTL8196E_IRQ_SOURCES / ROUTES_PER_WORD)
#define FIRST_LINE 2
#define LINES 8

OBJECT_DECLARE_SIMPLE_TYPE(Rtl8196eIntc, RTL8196E_INTC)

struct Rtl8196eIntc {
    SysBusDevice parent_obj;

    MemoryRegion mmio;
    qemu_irq lines[LINES];

    uint32_t mask;
    uint32_t levels;
    uint32_t routes[ROUTE_WORDS];
    uint32_t driven;
    /* How often each source became active while it was enabled. */
    uint64_t requests[RTL8196E_IRQ_SOURCES];
    uint32_t requesting;
};

static void intc_update(Rtl8196eIntc *s)
{
    uint32_t active = s->levels & s->mask;
    uint32_t driven = 0;

    for (uint32_t rest = active; rest; rest &= rest - 1) {
        unsigned source = ctz32(rest);

        s->requests[source] += !(s->requesting & BIT(source));
        driven |= BIT(extract32(s->routes[source / ROUTES_PER_WORD],
                                4 * (source % ROUTES_PER_WORD), 4));
    }
    s->requesting = active;
    for (int line = FIRST_LINE; line < LINES; line++) {
        if ((driven ^ s->driven) & BIT(line)) {
            qemu_set_irq(s->lines[line], extract32(driven, line, 1));
        }
    }
    s->driven = driven;
}

static void intc_set_source(void *opaque, int source, int level)
{
    Rtl8196eIntc *s = opaque;

    s->levels = deposit32(s->levels, source, 1, !!level);
    intc_update(s);
}

uint64_t rtl8196e_intc_requests(DeviceState *dev, int source, bool *active)
{
    Rtl8196eIntc *s = RTL8196E_INTC(dev);

    *active = s->requesting & BIT(source);
    return s->requests[source];
}

static uint64_t intc_read(void *opaque, hwaddr offset, unsigned size)
{
    Rtl8196eIntc *s = opaque;

    switch (offset) {
    case A_GIMR:
        return s->mask;
    case A_GISR:
        return s->levels;
    default:
        return s->routes[offset / 4 - R_IRR0];
    }
}

static void intc_write(void *opaque, hwaddr offset, uint64_t value,
                       unsigned size)
{
    Rtl8196eIntc *s = opaque;

    if (offset == A_GIMR) {
        s->mask = value;
    } else if (offset >= A_IRR0) {
        s->routes[offset / 4 - R_IRR0] = value;
    }
    intc_update(s);
}

static const MemoryRegionOps intc_ops =
    RTL8196E_WORD_OPS(intc_read, intc_write);

static void intc_reset(Object *obj, ResetType type)
{
    Rtl8196eIntc *s = RTL8196E_INTC(obj);

    s->mask = 0;
    memset(s->routes, 0, sizeof(s->routes));
    intc_update(s);
}

static void intc_init(Object *obj)
{
    Rtl8196eIntc *s = RTL8196E_INTC(obj);

    memory_region_init_io(&s->mmio, obj, &intc_ops, s, "intc", REGISTER_BYTES);
    sysbus_init_mmio(SYS_BUS_DEVICE(obj), &s->mmio);
    qdev_init_gpio_in(DEVICE(obj), intc_set_source, RTL8196E_IRQ_SOURCES);
    for (int line = 0; line < LINES; line++) {
        sysbus_init_irq(SYS_BUS_DEVICE(obj), &s->lines[line]);
    }
}

static const VMStateDescription intc_vmstate = {
    .name = TYPE_RTL8196E_INTC,
    .version_id = 1,
    .fields = (const VMStateField[]) {
        VMSTATE_UINT32(mask, Rtl8196eIntc),
        VMSTATE_UINT32(levels, Rtl8196eIntc),
        VMSTATE_UINT32_ARRAY(routes, Rtl8196eIntc, ROUTE_WORDS),
        VMSTATE_UINT32(driven, Rtl8196eIntc),
        VMSTATE_UINT64_ARRAY(requests, Rtl8196eIntc, RTL8196E_IRQ_SOURCES),
        VMSTATE_UINT32(requesting, Rtl8196eIntc),
        VMSTATE_END_OF_LIST()
    }
};

static void intc_class_init(ObjectClass *oc, void *data)
{
    RESETTABLE_CLASS(oc)->phases.hold = intc_reset;
    DEVICE_CLASS(oc)->vmsd = &intc_vmstate;
}

static const TypeInfo intc_types[] = {
    {
        .name = TYPE_RTL8196E_INTC,
        .parent = TYPE_SYS_BUS_DEVICE,
        .instance_size = sizeof(Rtl8196eIntc),
        .instance_init = intc_init,
        .class_init = intc_class_init,
    },
};

DEFINE_TYPES(intc_types)

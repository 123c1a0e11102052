/*
 * Realtek RTL8196E SPI flash controller
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/log.h"
#include "hw/irq.h"
#include "hw/registerfields.h"
#include "hw/rlx/soc/rtl8196e_bus.h"
#include "hw/rlx/soc/rtl8196e_spi.h"
#include "migration/vmstate.h"

REG32(SFCR, 0x00)
    FIELD(SFCR, DIVIDER, 29, 3)
REG32(SFCR2, 0x04)
REG32(SFCSR, 0x08)
    FIELD(SFCSR, READY, 27, 1)
    FIELD(SFCSR, LENGTH, 28, 2)
    FIELD(SFCSR, CS0, 31, 1)
REG32(SFDR, 0x0c)

#define FLASH_READ 0x03

/* Bytes go out of, and come into, the top of the word. */
static uint32_t shift_bytes(Rtl8196eSpi *s, uint32_t out, unsigned length)
{
    uint32_t in = 0;

    for (unsigned i = 0; i < length; i++) {
        unsigned shift = 24 - 8 * i;

        in = deposit32(in, shift, 8,
                       ssi_transfer(s->bus, extract32(out, shift, 8)));
    }
    return in;
}

static unsigned data_bytes(const Rtl8196eSpi *s)
{
    return FIELD_EX32(s->regs[R_SFCSR], SFCSR, LENGTH) + 1;
}

static uint32_t shift_data(Rtl8196eSpi *s, uint32_t out)
{
    return shift_bytes(s, out, data_bytes(s));
}

/* The access itself waits for its bits, so the ready bit never falls. */
uint32_t rtl8196e_spi_busy_clocks(const Rtl8196eSpi *s, uint32_t offset)
{
    uint32_t bit_clocks = 2 * FIELD_EX32(s->regs[R_SFCR], SFCR, DIVIDER) + 2;

    return offset == A_SFDR ? data_bytes(s) * BITS_PER_BYTE * bit_clocks : 0;
}

/* The window gives nothing while software holds the flash selected. */
uint32_t rtl8196e_spi_read_flash(Rtl8196eSpi *s, uint32_t offset)
{
    uint32_t word;

    if (!FIELD_EX32(s->regs[R_SFCSR], SFCSR, CS0)) {
        return UINT32_MAX;
    }
    qemu_irq_lower(s->chip_select);
    shift_bytes(s, FLASH_READ << 24 | offset, 4);
    word = shift_bytes(s, 0, 4);
    qemu_irq_raise(s->chip_select);
    return word;
}

static uint64_t spi_read(void *opaque, hwaddr offset, unsigned size)
{
    Rtl8196eSpi *s = opaque;

    return offset == A_SFDR ? shift_data(s, 0) : s->regs[offset / 4];
}

static void spi_write(void *opaque, hwaddr offset, uint64_t value,
                      unsigned size)
{
    Rtl8196eSpi *s = opaque;

    if (offset == A_SFDR) {
        shift_data(s, value);
    } else if (offset == A_SFCSR) {
        s->regs[R_SFCSR] = value | R_SFCSR_READY_MASK;
        qemu_set_irq(s->chip_select, FIELD_EX32(value, SFCSR, CS0));
    } else {
        s->regs[offset / 4] = value;
    }
}

static uint64_t window_read(void *opaque, hwaddr offset, unsigned size)
{
    return rtl8196e_spi_read_flash(opaque, offset);
}

static void window_write(void *opaque, hwaddr offset, uint64_t value,
                         unsigned size)
{
    qemu_log_mask(LOG_GUEST_ERROR, "write to the flash window\n");
}

static const MemoryRegionOps spi_ops = RTL8196E_WORD_OPS(spi_read, spi_write);
static const MemoryRegionOps window_ops =
    RTL8196E_WORD_OPS(window_read, window_write);

static void spi_reset(Object *obj, ResetType type)
{
    Rtl8196eSpi *s = RTL8196E_SPI(obj);

    memset(s->regs, 0, sizeof(s->regs));
    s->regs[R_SFCR] = 0xffc00000;
    s->regs[R_SFCR2] = 0x03e00000;
    spi_write(s, A_SFCSR, 0xf8000000, 4);
}

static void spi_init(Object *obj)
{
    Rtl8196eSpi *s = RTL8196E_SPI(obj);

    memory_region_init_io(&s->mmio, obj, &spi_ops, s, "spi", sizeof(s->regs));
    memory_region_init_io(&s->window, obj, &window_ops, s, "flash",
                          RTL8196E_SPI_WINDOW_BYTES);
    sysbus_init_mmio(SYS_BUS_DEVICE(obj), &s->mmio);
    sysbus_init_mmio(SYS_BUS_DEVICE(obj), &s->window);
    qdev_init_gpio_out(DEVICE(obj), &s->chip_select, 1);
    s->bus = ssi_create_bus(DEVICE(obj), "spi");
}

static const VMStateDescription spi_vmstate = {
    .name = TYPE_RTL8196E_SPI,
    .version_id = 1,
    .fields = (const VMStateField[]) {
        VMSTATE_UINT32_ARRAY(regs, Rtl8196eSpi, RTL8196E_SPI_REGS),
        VMSTATE_END_OF_LIST()
    }
};

static void spi_class_init(ObjectClass *oc, void *data)
{
    RESETTABLE_CLASS(oc)->phases.hold = spi_reset;
    DEVICE_CLASS(oc)->vmsd = &spi_vmstate;
}

static const TypeInfo spi_types[] = {
    {
        .name = TYPE_RTL8196E_SPI,
        .parent = TYPE_SYS_BUS_DEVICE,
        .instance_size = sizeof(Rtl8196eSpi),
        .instance_init = spi_init,
        .class_init = spi_class_init,
    },
};

DEFINE_TYPES(spi_types)

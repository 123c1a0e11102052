/*
 * Realtek RTL8196E UART: a 16550 in the top byte of each word
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/timer.h"
#include "hw/qdev-properties.h"
#include "hw/rlx/soc/rtl8196e_bus.h"
#include "hw/rlx/soc/rtl8196e_uart.h"
#include "migration/vmstate.h"

#define TYPE_RTL8196E_16550 "rtl8196e-16550"

#define REGISTERS 8
#define REGISTER_SHIFT 24
#define CLOCKS_PER_BIT 16

#define REG_FCR 2
#define REG_LCR 3
#define REG_MCR 4
#define IER_RECEIVED_DATA 0x01
#define IIR_NO_INTERRUPT 0x01
#define LCR_DATA_BITS 0x03
#define LCR_TWO_STOP_BITS 0x04
#define LCR_PARITY 0x08
#define MCR_RTS 0x02
#define MCR_LOOP 0x10
#define MCR_AUTO_FLOW 0x20
#define LSR_DATA_READY 0x01
#define LSR_HOLDING_EMPTY 0x20

#define AUTO_RTS_BYTES 14

/* This chip divides by the divisor plus one. */
static void set_character_time(SerialState *serial)
{
    uint64_t bits = 1 + 5 + (serial->lcr & LCR_DATA_BITS) +
                    !!(serial->lcr & LCR_PARITY) +
                    1 + !!(serial->lcr & LCR_TWO_STOP_BITS);

    serial->char_transmit_time = bits * CLOCKS_PER_BIT * (serial->divider + 1) *
                                 (NANOSECONDS_PER_SECOND / RTL8196E_BUS_HZ);
}

int64_t rtl8196e_uart_character_ns(const Rtl8196eUart *s)
{
    return s->serial.char_transmit_time;
}

bool rtl8196e_uart_holds_sender(const Rtl8196eUart *s)
{
    return s->auto_flow && (!(s->serial.mcr & MCR_RTS) ||
                            s->serial.recv_fifo.num >= AUTO_RTS_BYTES);
}

unsigned rtl8196e_uart_waiting(const Rtl8196eUart *s)
{
    return s->serial.recv_fifo.num;
}

bool rtl8196e_uart_is_open(const Rtl8196eUart *s)
{
    return s->serial.ier & IER_RECEIVED_DATA;
}

bool rtl8196e_uart_requests_interrupt(const Rtl8196eUart *s)
{
    return !(s->serial.iir & IIR_NO_INTERRUPT);
}

void rtl8196e_uart_stick_timeout(Rtl8196eUart *s)
{
    SerialState *serial = &s->serial;

    serial->timeout_ipending = 1;
    /* Changes nothing, but makes the 16550 look at its interrupt again. */
    serial_io_ops.write(serial, REG_FCR, serial->fcr, 1);
}

static uint64_t uart_read(void *opaque, hwaddr offset, unsigned size)
{
    Rtl8196eUart *s = opaque;
    uint32_t value = serial_io_ops.read(&s->serial, offset / 4, 1);

    if (offset / 4 == REG_MCR) {
        value |= s->auto_flow;
    }
    return value << REGISTER_SHIFT;
}

static void uart_write(void *opaque, hwaddr offset, uint64_t value,
                       unsigned size)
{
    Rtl8196eUart *s = opaque;
    uint8_t byte = value >> REGISTER_SHIFT;

    if (offset / 4 == REG_MCR) {
        s->auto_flow = byte & MCR_AUTO_FLOW;
    }
    serial_io_ops.write(&s->serial, offset / 4, byte, 1);
    set_character_time(&s->serial);
    /* These may have made room in the receiver. Asking wakes the main loop. */
    if ((offset / 4 == REG_FCR || offset / 4 == REG_MCR) &&
        !(s->serial.mcr & MCR_LOOP)) {
        qemu_chr_fe_accept_input(&s->serial.chr);
    }
}

static const MemoryRegionOps uart_ops =
    RTL8196E_WORD_OPS(uart_read, uart_write);

/* The 16550 has registered its own reset, which runs before this. */
static void uart_reset(Object *obj, ResetType type)
{
    Rtl8196eUart *s = RTL8196E_UART(obj);

    serial_io_ops.write(&s->serial, REG_FCR, 0, 1);
    s->serial.thr_ipending = 0;
    uart_write(s, 4 * REG_MCR, 0, 4);
    uart_write(s, 4 * REG_LCR, LCR_DATA_BITS << REGISTER_SHIFT, 4);
}

static void uart_realize(DeviceState *dev, Error **errp)
{
    SerialState *serial = &RTL8196E_UART(dev)->serial;

    qdev_prop_set_bit(DEVICE(serial), "always-fifo", true);
    if (!qdev_realize(DEVICE(serial), NULL, errp)) {
        return;
    }
    /* Snapshots hold the unused bytes too. */
    memset(serial->recv_fifo.data, 0, serial->recv_fifo.capacity);
    memset(serial->xmit_fifo.data, 0, serial->xmit_fifo.capacity);
}

static void uart_init(Object *obj)
{
    Rtl8196eUart *s = RTL8196E_UART(obj);

    object_initialize_child(obj, "serial", &s->serial, TYPE_RTL8196E_16550);
    qdev_alias_all_properties(DEVICE(&s->serial), obj);
    memory_region_init_io(&s->mmio, obj, &uart_ops, s, "uart", 4 * REGISTERS);
    sysbus_init_mmio(SYS_BUS_DEVICE(obj), &s->mmio);
    sysbus_init_irq(SYS_BUS_DEVICE(obj), &s->serial.irq);
}

static bool is_usable(const Fifo8 *fifo)
{
    return fifo->head < fifo->capacity && fifo->num <= fifo->capacity;
}

/* The 16550 asserts that its status agrees with its transmitter. */
static int uart_post_load(void *opaque, int version)
{
    SerialState *serial = &RTL8196E_UART(opaque)->serial;
    bool lacks_character = !(serial->lsr & LSR_HOLDING_EMPTY) &&
                           fifo8_is_empty(&serial->xmit_fifo);

    if (!is_usable(&serial->recv_fifo) || !is_usable(&serial->xmit_fifo) ||
        lacks_character ||
        serial->char_transmit_time > NANOSECONDS_PER_SECOND) {
        return -EINVAL;
    }
    /* With FCR's FIFO bit off, a saved byte may be in the buffer register. */
    if ((serial->lsr & LSR_DATA_READY) && fifo8_is_empty(&serial->recv_fifo)) {
        fifo8_push(&serial->recv_fifo, serial->rbr);
    }
    return 0;
}

/* vmstate_serial leaves out fields, and refuses a paced transmitter. */
static const VMStateDescription uart_vmstate = {
    .name = TYPE_RTL8196E_UART,
    .version_id = 1,
    .post_load = uart_post_load,
    .fields = (const VMStateField[]) {
        VMSTATE_UINT16(serial.divider, Rtl8196eUart),
        VMSTATE_UINT8(serial.rbr, Rtl8196eUart),
        VMSTATE_UINT8(serial.thr, Rtl8196eUart),
        VMSTATE_UINT8(serial.tsr, Rtl8196eUart),
        VMSTATE_UINT8(serial.ier, Rtl8196eUart),
        VMSTATE_UINT8(serial.iir, Rtl8196eUart),
        VMSTATE_UINT8(serial.lcr, Rtl8196eUart),
        VMSTATE_UINT8(serial.mcr, Rtl8196eUart),
        VMSTATE_UINT8(serial.lsr, Rtl8196eUart),
        VMSTATE_UINT8(serial.msr, Rtl8196eUart),
        VMSTATE_UINT8(serial.scr, Rtl8196eUart),
        VMSTATE_UINT8(serial.fcr, Rtl8196eUart),
        VMSTATE_UINT8(serial.recv_fifo_itl, Rtl8196eUart),
        VMSTATE_INT32(serial.thr_ipending, Rtl8196eUart),
        VMSTATE_INT32(serial.last_break_enable, Rtl8196eUart),
        VMSTATE_INT32(serial.timeout_ipending, Rtl8196eUart),
        VMSTATE_INT32(serial.poll_msl, Rtl8196eUart),
        VMSTATE_UINT64(serial.char_transmit_time, Rtl8196eUart),
        VMSTATE_FIFO8(serial.recv_fifo, Rtl8196eUart),
        VMSTATE_FIFO8(serial.xmit_fifo, Rtl8196eUart),
        VMSTATE_TIMER_PTR(serial.fifo_timeout_timer, Rtl8196eUart),
        VMSTATE_TIMER_PTR(serial.shift_timer, Rtl8196eUart),
        VMSTATE_UINT8(auto_flow, Rtl8196eUart),
        VMSTATE_END_OF_LIST()
    }
};

static void uart_class_init(ObjectClass *oc, void *data)
{
    RESETTABLE_CLASS(oc)->phases.hold = uart_reset;
    DEVICE_CLASS(oc)->vmsd = &uart_vmstate;
    DEVICE_CLASS(oc)->realize = uart_realize;
}

/* uart_vmstate has its fields. */
static const VMStateDescription serial_vmstate = {
    .name = TYPE_RTL8196E_16550,
    .version_id = 1,
    .fields = (const VMStateField[]) {
        VMSTATE_END_OF_LIST()
    }
};

static void serial_class_init(ObjectClass *oc, void *data)
{
    DEVICE_CLASS(oc)->vmsd = &serial_vmstate;
}

static const TypeInfo uart_types[] = {
    {
        .name = TYPE_RTL8196E_16550,
        .parent = TYPE_SERIAL,
        .class_init = serial_class_init,
    },
    {
        .name = TYPE_RTL8196E_UART,
        .parent = TYPE_SYS_BUS_DEVICE,
        .instance_size = sizeof(Rtl8196eUart),
        .instance_init = uart_init,
        .class_init = uart_class_init,
    },
};

DEFINE_TYPES(uart_types)

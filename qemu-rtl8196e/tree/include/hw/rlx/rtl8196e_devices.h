/*
 * Realtek RTL8196E: the devices on its peripheral bus
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_RLX_RTL8196E_DEVICES_H
#define HW_RLX_RTL8196E_DEVICES_H

#include "qemu/notify.h"
#include "hw/sysbus.h"
#include "hw/rlx/link.h"

#define RTL8196E_BUS_HZ 200000000

/* The bus carries whole words. */
#define RTL8196E_WORD_OPS(read_word, write_word) {  \
    .read = read_word,                              \
    .write = write_word,                            \
    .endianness = DEVICE_BIG_ENDIAN,                \
    .valid.min_access_size = 4,                     \
    .valid.max_access_size = 4,                     \
}

/* A GPIO input for each source, and an IRQ for each line of the CPU. */
#define TYPE_RTL8196E_INTC "rtl8196e-intc"
#define RTL8196E_IRQ_SOURCES 32

/* For stall reports; the guest sees none of it. */
typedef struct Rtl8196eIrqCounts {
    uint64_t requests;          /* times it became active while enabled */
    uint64_t taken;             /* interrupts that it had a part in */
    int64_t raised_ns;          /* time spent high, enabled or not */
    unsigned line;
    bool active;
} Rtl8196eIrqCounts;

Rtl8196eIrqCounts rtl8196e_intc_counts(DeviceState *dev, int source);
void rtl8196e_intc_note_taken(DeviceState *dev, uint32_t lines);

/* Gets a bit for each source, twice, and a bit for each line of the CPU. */
typedef void Rtl8196eIrqProbe(void *opaque, uint32_t levels, uint32_t enabled,
                              uint32_t lines);
/* Calls @probe now, and whenever something may have changed. */
void rtl8196e_intc_probe(DeviceState *dev, Rtl8196eIrqProbe *probe,
                         void *opaque);

/* An IRQ for each timer, and the GPIO output "reset" of the watchdog. */
#define TYPE_RTL8196E_TIMER "rtl8196e-timer"
/* Clears the flag of a watchdog reset, which a plain reset keeps. */
void rtl8196e_timer_power_on(DeviceState *dev);

/* Has the properties "chardev" and "paced" of its 16550. */
#define TYPE_RTL8196E_UART "rtl8196e-uart"
/* Shows a receive timeout, even with an empty FIFO, until data is read. */
void rtl8196e_uart_stick_timeout(DeviceState *dev);
int64_t rtl8196e_uart_character_ns(DeviceState *dev);

/* A GPIO input and output for each pin. */
#define TYPE_RTL8196E_GPIO "rtl8196e-gpio"
/* @listener is called whenever a pin may have changed. */
void rtl8196e_gpio_listen(DeviceState *dev, Notifier *listener);
/* The pins that are set up as GPIO outputs, and are low. */
uint32_t rtl8196e_gpio_driven_low(DeviceState *dev);
/* The levels that the board puts on the pins. */
uint32_t rtl8196e_gpio_inputs(DeviceState *dev);

/*
 * Regions: system control, DRAM controller. Its GPIO output is the switch's
 * clock.
 */
#define TYPE_RTL8196E_SYSCTL "rtl8196e-sysctl"

/* Regions: registers, flash window. Bus "spi"; its GPIO output is CS0. */
#define TYPE_RTL8196E_SPI "rtl8196e-spi"
uint32_t rtl8196e_spi_read_flash(DeviceState *dev, uint32_t offset);

/* Maps its own regions. Its GPIO input is its clock. */
#define TYPE_RTL8196E_SWITCH "rtl8196e-switch"
DeviceState *rtl8196e_switch_create(const char *setup_json, Link *link,
                                    FILE *pcap, qemu_irq irq, Error **errp);
/*
 * @listener gets a struct iovec for each frame that leaves. It must not call
 * the switch.
 */
void rtl8196e_switch_listen(DeviceState *dev, Notifier *listener);
/* Makes the next reset a cold one. */
void rtl8196e_switch_power_off(DeviceState *dev);

#endif

/*
 * Realtek RTL8196E UART: a 16550 in the top byte of each word
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_RLX_SOC_RTL8196E_UART_H
#define HW_RLX_SOC_RTL8196E_UART_H

#include "hw/char/serial.h"
#include "hw/sysbus.h"

/* Has the properties "chardev" and "paced" of its 16550. */
#define TYPE_RTL8196E_UART "rtl8196e-uart"
OBJECT_DECLARE_SIMPLE_TYPE(Rtl8196eUart, RTL8196E_UART)

struct Rtl8196eUart {
    SysBusDevice parent_obj;

    MemoryRegion mmio;
    SerialState serial;
    uint8_t auto_flow;
};

/* Shows a receive timeout, even with an empty FIFO, until data is read. */
void rtl8196e_uart_stick_timeout(Rtl8196eUart *s);
int64_t rtl8196e_uart_character_ns(const Rtl8196eUart *s);
/* Whether automatic flow control is on, and has dropped RTS. */
bool rtl8196e_uart_holds_sender(const Rtl8196eUart *s);
/* How many received characters the FIFO holds. */
unsigned rtl8196e_uart_waiting(const Rtl8196eUart *s);
/* Whether the guest has asked to be interrupted for them. */
bool rtl8196e_uart_is_open(const Rtl8196eUart *s);
bool rtl8196e_uart_requests_interrupt(const Rtl8196eUart *s);

#endif

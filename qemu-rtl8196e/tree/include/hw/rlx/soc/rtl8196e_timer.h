/*
 * Realtek RTL8196E timers and watchdog, which share a divided clock
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_RLX_SOC_RTL8196E_TIMER_H
#define HW_RLX_SOC_RTL8196E_TIMER_H

#include "hw/sysbus.h"

/* An IRQ for each timer, and the GPIO output "reset" of the watchdog. */
#define TYPE_RTL8196E_TIMER "rtl8196e-timer"
OBJECT_DECLARE_SIMPLE_TYPE(Rtl8196eTimer, RTL8196E_TIMER)

#define RTL8196E_TIMERS 2

/* The counts are brought up to date only when someone could notice. */
struct Rtl8196eTimer {
    SysBusDevice parent_obj;

    MemoryRegion mmio;
    qemu_irq irq[RTL8196E_TIMERS];
    qemu_irq reset;
    QEMUTimer *alarm;

    int64_t last_tick_ns;
    uint32_t period[RTL8196E_TIMERS];
    uint32_t count[RTL8196E_TIMERS];
    uint32_t tccnr;
    uint32_t tcir;
    uint32_t divisor;
    uint32_t wdtcnr;
    uint64_t watchdog_count;
};

#endif

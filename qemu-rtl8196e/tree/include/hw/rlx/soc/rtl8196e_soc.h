/*
 * Realtek RTL8196E system on a chip
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_RLX_SOC_RTL8196E_SOC_H
#define HW_RLX_SOC_RTL8196E_SOC_H

#include "hw/rlx/soc/rtl8196e_gpio.h"
#include "hw/rlx/soc/rtl8196e_intc.h"
#include "hw/rlx/soc/rtl8196e_spi.h"
#include "hw/rlx/soc/rtl8196e_switch.h"
#include "hw/rlx/soc/rtl8196e_sysctl.h"
#include "hw/rlx/soc/rtl8196e_timer.h"
#include "hw/rlx/soc/rtl8196e_uart.h"
#include "cpu.h"

/*
 * The board sets the link "dram", the JSON for the models as "model-setup",
 * and the properties and RlxBoardOps of the CPU. A process holds one chip, as
 * it holds one set of models.
 */
#define TYPE_RTL8196E_SOC "rtl8196e-soc"
OBJECT_DECLARE_SIMPLE_TYPE(Rtl8196eSoc, RTL8196E_SOC)

#define RTL8196E_UARTS 2

/* Sources of the interrupt controller */
enum {
    RTL8196E_IRQ_TIMER0 = 8,
    RTL8196E_IRQ_TIMER1 = 9,
    RTL8196E_IRQ_UART0 = 12,
    RTL8196E_IRQ_UART1 = 13,
    RTL8196E_IRQ_SWITCH = 15,
    RTL8196E_IRQ_GPIO = 16,
};

struct Rtl8196eSoc {
    SysBusDevice parent_obj;

    RlxCPU cpu;
    Rtl8196eIntc intc;
    Rtl8196eTimer timers;
    Rtl8196eUart uart[RTL8196E_UARTS];
    Rtl8196eSpi spi;
    Rtl8196eSwitch ethernet;
    Rtl8196eSysctl sysctl;
    Rtl8196eGpio gpio;

    MemoryRegion *dram;
    char *model_setup;

    MemoryRegion uncached_code;
    MemoryRegion boot_flash;
    MemoryRegion unknown;
};

/* Forgets what a reset alone would keep. A reset must follow. */
void rtl8196e_soc_power_on(Rtl8196eSoc *s);

/* DRAM clocks for which the device at a physical address holds up an access. */
uint32_t rtl8196e_soc_busy_clocks(Rtl8196eSoc *s, uint32_t address);
bool rtl8196e_soc_is_flash(uint32_t address);
/* The word at a physical address in one of the flash's windows. */
uint32_t rtl8196e_soc_read_flash(Rtl8196eSoc *s, uint32_t address);

#endif

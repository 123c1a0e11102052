/*
 * Realtek RTL8196E SPI flash controller
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_RLX_SOC_RTL8196E_SPI_H
#define HW_RLX_SOC_RTL8196E_SPI_H

#include "qemu/units.h"
#include "hw/ssi/ssi.h"
#include "hw/sysbus.h"

/* Regions: registers, flash window. Bus "spi"; its GPIO output is CS0. */
#define TYPE_RTL8196E_SPI "rtl8196e-spi"
OBJECT_DECLARE_SIMPLE_TYPE(Rtl8196eSpi, RTL8196E_SPI)

#define RTL8196E_SPI_REGS 5
#define RTL8196E_SPI_WINDOW_BYTES (16 * MiB)

struct Rtl8196eSpi {
    SysBusDevice parent_obj;

    MemoryRegion mmio;
    MemoryRegion window;
    SSIBus *bus;
    qemu_irq chip_select;

    uint32_t regs[RTL8196E_SPI_REGS];
};

uint32_t rtl8196e_spi_read_flash(Rtl8196eSpi *s, uint32_t offset);
/* DRAM clocks for which an access to the register at @offset stalls. */
uint32_t rtl8196e_spi_busy_clocks(const Rtl8196eSpi *s, uint32_t offset);

#endif

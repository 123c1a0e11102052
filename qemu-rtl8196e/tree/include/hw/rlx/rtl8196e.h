/*
 * Realtek RTL8196E, as on the Lidl Silvercrest Zigbee gateway
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_RLX_RTL8196E_H
#define HW_RLX_RTL8196E_H

#include "hw/boards.h"
#include "hw/rlx/console.h"
#include "hw/rlx/rtl8196e_devices.h"
#include "hw/rlx/timeline.h"

#define TYPE_RTL8196E_MACHINE MACHINE_TYPE_NAME("rtl8196e")
OBJECT_DECLARE_SIMPLE_TYPE(Rtl8196eMachine, RTL8196E_MACHINE)

struct Rtl8196eMachine {
    MachineState parent_obj;

    char *setup_path;
    uint32_t control_fd;

    RlxCPU *cpu;
    MemoryRegion dram;
    MemoryRegion uncached_code;
    DeviceState *intc;
    DeviceState *uart[2];
    DeviceState *spi;
    DeviceState *timers;
    DeviceState *ethernet;
    Timeline timeline;
    RlxConsole *console;
    FILE *control;
    FILE *pcap;

    QDict *setup;
    uint64_t random;
    bool powering_on;           /* the next reset is a cold one */
    uint32_t resets;
};

#endif

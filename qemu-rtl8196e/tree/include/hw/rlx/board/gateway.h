/*
 * A Zigbee gateway: an RTL8196E, DRAM and flash, wired as its parameters say
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_RLX_BOARD_GATEWAY_H
#define HW_RLX_BOARD_GATEWAY_H

#include "qemu/notify.h"
#include "hw/boards.h"
#include "hw/rlx/board/timeline.h"
#include "hw/rlx/host/console.h"
#include "hw/rlx/host/pcapng.h"
#include "hw/rlx/host/radio.h"
#include "hw/rlx/soc/rtl8196e_soc.h"
#include "migration/vmstate.h"

/* Abstract: it runs only when a subtype says for how long. */
#define TYPE_GATEWAY "rtl8196e-gateway"
OBJECT_DECLARE_SIMPLE_TYPE(Gateway, GATEWAY)

#define GATEWAY_RADIO_UART 1

struct Gateway {
    MachineState parent_obj;

    Rtl8196eSoc soc;
    MemoryRegion dram;
    DeviceState *flash;
    RlxConsole *console;
    RlxRadio *radio;
    Pcapng *capture;            /* NULL for none */
    Timeline timeline;

    QDict *setup;
    uint64_t random;
    uint64_t dram_pattern;      /* what random was as DRAM was last filled */
    bool powering_on;           /* the next reset is a cold one */
    uint32_t resets;

    /* Listeners get the Gateway. */
    NotifierList before_reset;
    NotifierList interrupt_taken;
    /* If set, runs when the CPU comes for a device or at a check point. */
    void (*on_entry)(Gateway *board, bool in_access);
};

/* The board's own state, without that of its devices. */
extern const VMStateDescription vmstate_gateway;

/* @pause gets the Gateway. Exits if the set-up is unusable. */
void gateway_create(Gateway *board, const char *setup_path,
                    TimelinePause *pause);
/* The GPIO that the parameter @name gives, or -1. All are active low. */
int gateway_pin(Gateway *board, const char *name);
/* No instruction may be under way. */
void gateway_reset(Gateway *board);
/* It waits for a check point, where no instruction is under way. */
void gateway_request_reset(Gateway *board, bool cold);

#endif

/*
 * The far end of UART1: the radio's side of the line
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_RLX_HOST_RADIO_H
#define HW_RLX_HOST_RADIO_H

#include "qemu/notify.h"
#include "qemu/units.h"
#include "chardev/char.h"
#include "hw/rlx/soc/rtl8196e_uart.h"

#define TYPE_RLX_RADIO "chardev-rlx-radio"
OBJECT_DECLARE_SIMPLE_TYPE(RlxRadio, RLX_RADIO)

/* The most that waits in each direction. */
#define RADIO_MAX_BYTES (8 * MiB)

/* Without @flow_control, RTS does not reach the radio. */
RlxRadio *rlx_radio_new(Rtl8196eUart *uart, bool flow_control);
/* @listener runs just before each character reaches the UART. */
void rlx_radio_listen(RlxRadio *radio, Notifier *listener);

/* Queues bytes for the line. They must fit beside the unsent ones. */
void rlx_radio_send(RlxRadio *radio, const uint8_t *bytes, size_t length);
size_t rlx_radio_unsent(const RlxRadio *radio);

/* What the board has sent, until it is dropped. */
const uint8_t *rlx_radio_received(const RlxRadio *radio, size_t *length);
void rlx_radio_drop_received(RlxRadio *radio, size_t length);
/* How many bytes have found no room since the last call. */
uint64_t rlx_radio_take_lost(RlxRadio *radio);
/* How many have crossed the line, in both directions. */
uint64_t rlx_radio_characters(const RlxRadio *radio);

QDict *rlx_radio_save(RlxRadio *radio);
/* Exits if @saved is unusable. */
void rlx_radio_restore(RlxRadio *radio, QDict *saved);

#endif

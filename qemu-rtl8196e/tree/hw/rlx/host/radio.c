/*
 * The far end of UART1: the radio's side of the line
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/timer.h"
#include "qobject/qdict.h"
#include "hw/rlx/host/radio.h"
#include "hw/rlx/util/hex.h"
#include "hw/rlx/util/setup.h"

/* Unlike a Fifo8, it takes only the memory that it needs. */
typedef struct ByteQueue {
    GByteArray *bytes;
    size_t head;
} ByteQueue;

struct RlxRadio {
    Chardev parent_obj;

    Rtl8196eUart *uart;
    bool flow_control;
    NotifierList listeners;
    ByteQueue unsent;
    ByteQueue received;
    uint64_t lost;
    uint64_t characters;
    /* Pending while the first unsent byte is on the line. */
    QEMUTimer character_timer;
};

static size_t queue_length(const ByteQueue *queue)
{
    return queue->bytes->len - queue->head;
}

static const uint8_t *queue_front(const ByteQueue *queue)
{
    return queue->bytes->data + queue->head;
}

static void queue_drop(ByteQueue *queue, size_t length)
{
    queue->head += length;
    if (queue->head > queue_length(queue)) {
        g_byte_array_remove_range(queue->bytes, 0, queue->head);
        queue->head = 0;
    }
}

static int rlx_radio_write(Chardev *chr, const uint8_t *bytes, int length)
{
    RlxRadio *radio = RLX_RADIO(chr);
    size_t kept = MIN(length, RADIO_MAX_BYTES - queue_length(&radio->received));

    g_byte_array_append(radio->received.bytes, bytes, kept);
    radio->lost += length - kept;
    radio->characters += length;
    return length;
}

/* Characters come at the line's rate. Only RTS keeps the next from starting. */
static void rlx_radio_accept_input(Chardev *chr)
{
    RlxRadio *radio = RLX_RADIO(chr);

    if (queue_length(&radio->unsent) &&
        !timer_pending(&radio->character_timer) &&
        !(radio->flow_control && rtl8196e_uart_holds_sender(radio->uart))) {
        timer_mod(&radio->character_timer,
                  qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) +
                  rtl8196e_uart_character_ns(radio->uart));
    }
}

static void character_arrives(void *opaque)
{
    RlxRadio *radio = opaque;
    uint8_t byte = *queue_front(&radio->unsent);

    queue_drop(&radio->unsent, 1);
    radio->characters++;
    notifier_list_notify(&radio->listeners, NULL);
    qemu_chr_be_write(CHARDEV(radio), &byte, 1);
    rlx_radio_accept_input(CHARDEV(radio));
}

void rlx_radio_listen(RlxRadio *radio, Notifier *listener)
{
    notifier_list_add(&radio->listeners, listener);
}

void rlx_radio_send(RlxRadio *radio, const uint8_t *bytes, size_t length)
{
    g_byte_array_append(radio->unsent.bytes, bytes, length);
    rlx_radio_accept_input(CHARDEV(radio));
}

size_t rlx_radio_unsent(const RlxRadio *radio)
{
    return queue_length(&radio->unsent);
}

const uint8_t *rlx_radio_received(const RlxRadio *radio, size_t *length)
{
    *length = queue_length(&radio->received);
    return queue_front(&radio->received);
}

void rlx_radio_drop_received(RlxRadio *radio, size_t length)
{
    queue_drop(&radio->received, length);
}

uint64_t rlx_radio_take_lost(RlxRadio *radio)
{
    uint64_t lost = radio->lost;

    radio->lost = 0;
    return lost;
}

uint64_t rlx_radio_characters(const RlxRadio *radio)
{
    return radio->characters;
}

QDict *rlx_radio_save(RlxRadio *radio)
{
    QDict *saved = qdict_new();

    put_hex(saved, "unsent", queue_front(&radio->unsent),
            queue_length(&radio->unsent));
    put_hex(saved, "received", queue_front(&radio->received),
            queue_length(&radio->received));
    qdict_put_int(saved, "lost", radio->lost);
    qdict_put_int(saved, "characters", radio->characters);
    qdict_put_int(saved, "character_ns",
                  timer_expire_time_ns(&radio->character_timer));
    return saved;
}

static void restore_queue(ByteQueue *queue, QDict *saved, const char *key)
{
    g_byte_array_unref(queue->bytes);
    queue->bytes = parse_hex(qdict_get(saved, key), key, 0, RADIO_MAX_BYTES,
                             &error_fatal);
}

void rlx_radio_restore(RlxRadio *radio, QDict *saved)
{
    int64_t character_ns = setup_int(saved, "character_ns", -1, INT64_MAX);

    restore_queue(&radio->unsent, saved, "unsent");
    restore_queue(&radio->received, saved, "received");
    radio->lost = setup_int(saved, "lost", 0, INT64_MAX);
    radio->characters = setup_int(saved, "characters", 0, INT64_MAX);
    if (character_ns >= 0 && queue_length(&radio->unsent)) {
        timer_mod(&radio->character_timer, character_ns);
    }
}

RlxRadio *rlx_radio_new(Rtl8196eUart *uart, bool flow_control)
{
    RlxRadio *radio = RLX_RADIO(qemu_chardev_new("radio", TYPE_RLX_RADIO, NULL,
                                                 NULL, &error_abort));

    radio->uart = uart;
    radio->flow_control = flow_control;
    radio->unsent.bytes = g_byte_array_new();
    radio->received.bytes = g_byte_array_new();
    timer_init_ns(&radio->character_timer, QEMU_CLOCK_VIRTUAL,
                  character_arrives, radio);
    return radio;
}

static void rlx_radio_class_init(ObjectClass *oc, void *data)
{
    ChardevClass *cc = CHARDEV_CLASS(oc);

    cc->internal = true;
    cc->chr_write = rlx_radio_write;
    cc->chr_accept_input = rlx_radio_accept_input;
}

static const TypeInfo rlx_radio_types[] = {
    {
        .name = TYPE_RLX_RADIO,
        .parent = TYPE_CHARDEV,
        .instance_size = sizeof(RlxRadio),
        .class_init = rlx_radio_class_init,
    },
};

DEFINE_TYPES(rlx_radio_types)

/*
 * Requests that play the radio
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qobject/qdict.h"
#include "hw/rlx/control/handlers.h"
#include "hw/rlx/control/request.h"
#include "hw/rlx/util/hex.h"

static void do_send(Request *r, Error **errp)
{
    RlxRadio *radio = r->board->radio;
    g_autoptr(GByteArray) bytes =
        parse_hex(qdict_get(r->arguments, "data"), "data", 0,
                  RADIO_MAX_BYTES - rlx_radio_unsent(radio), errp);

    if (bytes) {
        rlx_radio_send(radio, bytes->data, bytes->len);
        qdict_put_int(r->reply, "unsent", rlx_radio_unsent(radio));
    }
}

static void do_take(Request *r, Error **errp)
{
    RlxRadio *radio = r->board->radio;
    size_t length;
    const uint8_t *bytes = rlx_radio_received(radio, &length);

    put_hex(r->reply, "data", bytes, length);
    qdict_put_int(r->reply, "lost", rlx_radio_take_lost(radio));
    rlx_radio_drop_received(radio, length);
}

void rlx_radio_init(Gateway *board)
{
    request_add("radio-send", do_send);
    request_add("radio-take", do_take);
}

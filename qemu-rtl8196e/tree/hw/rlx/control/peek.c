/*
 * Memory as DRAM holds it or as the CPU sees it, now or before the last reset
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/bswap.h"
#include "qobject/qdict.h"
#include "hw/rlx/control/handlers.h"
#include "hw/rlx/control/request.h"
#include "hw/rlx/util/hex.h"
#include "rtl8196e-models.h"

/* A word of the guest's, which asks for a pause each time it passes a step. */
typedef struct WatchedCounter {
    uint32_t address;
    uint32_t step;              /* 0 for none */
    uint32_t steps;
} WatchedCounter;

/* A process holds one board. */
static WatchedCounter counter;
static GByteArray *kept;        /* memory as the last reset found it */

/* QEMU's JSON writer would look at each digit. */
static void reply_with(Request *r, const uint8_t *bytes, size_t length)
{
    g_autofree char *text = hex_text(bytes, length);

    g_string_append(r->raw_members, ",\"data\":\"");
    g_string_append_len(r->raw_members, text, 2 * length);
    g_string_append_c(r->raw_members, '"');
}

static void do_read(Request *r, Error **errp)
{
    MemoryRegion *dram = &r->board->dram;
    int64_t size = memory_region_size(dram);
    int64_t address, length;

    if (request_int(r, "address", size, &address, errp) &&
        request_int(r, "length", size - address, &length, errp)) {
        reply_with(r, memory_region_get_ram_ptr(dram) + address, length);
    }
}

static void do_peek(Request *r, Error **errp)
{
    int64_t size = memory_region_size(&r->board->dram);
    g_autofree uint8_t *bytes = NULL;
    int64_t address, length;

    if (!request_int(r, "address", size, &address, errp) ||
        !request_int(r, "length", size - address, &length, errp)) {
        return;
    }
    if (!qdict_get_try_bool(r->arguments, "before_reset", false)) {
        bytes = g_malloc(length);
        rtl_memory_peek_dram(address, bytes, length);
        reply_with(r, bytes, length);
    } else if (kept && kept->len) {
        reply_with(r, kept->data + address, length);
    } else {
        qdict_put_str(r->reply, "data", "");
    }
}

static void do_keep_at_reset(Request *r, Error **errp)
{
    if (!kept) {
        kept = g_byte_array_new();
    }
}

static void keep_memory(Notifier *listener, void *data)
{
    Gateway *board = data;

    if (kept) {
        g_byte_array_set_size(kept, memory_region_size(&board->dram));
        rtl_memory_peek_dram(0, kept->data, kept->len);
    }
}

static bool counter_has_moved(void)
{
    uint32_t earlier = counter.steps;
    uint8_t word[sizeof(uint32_t)];

    if (counter.step) {
        rtl_memory_peek_dram(counter.address, word, sizeof(word));
        counter.steps = (uint32_t)ldl_be_p(word) / counter.step;
    }
    return counter.steps != earlier;
}

static void look_at_counter(Notifier *listener, void *data)
{
    Gateway *board = data;

    if (counter_has_moved()) {
        board->timeline.pause_requested = true;
        board->soc.cpu.env.board_deadline = 0;
    }
}

static void do_watch_counter(Request *r, Error **errp)
{
    int64_t last = memory_region_size(&r->board->dram) - sizeof(uint32_t);
    int64_t address, step;

    if (request_int(r, "address", last, &address, errp) &&
        request_int(r, "step", UINT32_MAX, &step, errp)) {
        counter = (WatchedCounter) { address, step };
        counter_has_moved();
    }
}

void rlx_peek_init(Gateway *board)
{
    static Notifier before_reset = { .notify = keep_memory };
    static Notifier interrupt_taken = { .notify = look_at_counter };

    notifier_list_add(&board->before_reset, &before_reset);
    notifier_list_add(&board->interrupt_taken, &interrupt_taken);
    request_add("read", do_read);
    request_add("peek", do_peek);
    request_add("keep-at-reset", do_keep_at_reset);
    request_add("watch-counter", do_watch_counter);
}

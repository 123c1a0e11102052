/*
 * Requests about the code that runs: its evictions, its log, replays of the
 * log, and what-if runs with the code or its data somewhere else
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qobject/qdict.h"
#include "qobject/qlist.h"
#include "qobject/qnum.h"
#include "hw/rlx/control/handlers.h"
#include "hw/rlx/control/request.h"

#define IN_IMEM (-1)

/* Physical code that is to be timed as if it were at @address. */
typedef struct Move {
    int64_t start;
    int64_t size;
    int64_t address;
} Move;

static GArray *moves;

static void do_fetch_log(Request *r, Error **errp)
{
    if (!r->board->soc.cpu.profile) {
        error_setg(errp, "the set-up did not ask for a profile");
        return;
    }
    adopt_reply(r, rtl_fetch_log_request(r->line));
}

static int compare_with_move(const void *key, const void *element)
{
    uint32_t address = *(const uint32_t *)key;
    const Move *move = element;

    return address < move->start ? -1 : address >= move->start + move->size;
}

static bool move_fetch(uint32_t *address, bool in_icache)
{
    const Move *move = bsearch(address, moves->data, moves->len, sizeof(Move),
                               compare_with_move);

    if (!move) {
        return in_icache;
    }
    *address += move->address - move->start;
    return move->address != IN_IMEM;
}

static bool parse_move(QObject *object, int64_t first, int64_t end, Move *move)
{
    QList *list = qobject_to(QList, object);
    QListEntry *entry;
    int64_t fields[3];
    int count = 0;

    if (!list || qlist_size(list) != ARRAY_SIZE(fields)) {
        return false;
    }
    QLIST_FOREACH_ENTRY(list, entry) {
        QNum *number = qobject_to(QNum, entry->value);

        if (!number || !qnum_get_try_int(number, &fields[count++])) {
            return false;
        }
    }
    *move = (Move) { fields[0], fields[1], fields[2] };
    return move->size > 0 && move->size <= end &&
           move->start >= first && move->start <= end - move->size &&
           move->address >= IN_IMEM && move->address <= end - move->size;
}

static void do_what_if(Request *r, Error **errp)
{
    int64_t dram_bytes = memory_region_size(&r->board->dram);
    QList *list = qdict_get_qlist(r->arguments, "moves");
    g_autoptr(GArray) parsed = g_array_new(false, false, sizeof(Move));
    QListEntry *entry;
    Move move = { };

    if (!list) {
        error_setg(errp, "moves must be an array");
        return;
    }
    QLIST_FOREACH_ENTRY(list, entry) {
        if (!parse_move(entry->value, move.start + move.size, dram_bytes,
                        &move)) {
            error_setg(errp, "each move must be [start, size, address], "
                       "in DRAM and in order");
            return;
        }
        g_array_append_val(parsed, move);
    }
    g_clear_pointer(&moves, g_array_unref);
    moves = g_steal_pointer(&parsed);
    r->board->soc.cpu.move_fetch = moves->len ? move_fetch : NULL;
    rlx_discard_translations(&r->board->soc.cpu, 0, dram_bytes);
}

static void do_shift_data(Request *r, Error **errp)
{
    adopt_reply(r, rtl_memory_shift_data(r->line));
}

void rlx_fetch_log_init(Gateway *board)
{
    request_add("evictions", do_fetch_log);
    request_add("start-fetch-log", do_fetch_log);
    request_add("stop-fetch-log", do_fetch_log);
    request_add("replay", do_fetch_log);
    request_add("what-if", do_what_if);
    request_add("shift-data", do_shift_data);
}

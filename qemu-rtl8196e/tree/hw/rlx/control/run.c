/*
 * The request "run", and the pause that answers it
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qobject/qdict.h"
#include "qobject/qlist.h"
#include "hw/rlx/control/quiet.h"
#include "hw/rlx/control/report.h"
#include "hw/rlx/control/request.h"
#include "hw/rlx/control/run.h"
#include "hw/rlx/control/transport.h"
#include "hw/rlx/util/hex.h"

/* The first pause answers nothing. */
static bool has_run;

static void do_run(Request *r, Error **errp)
{
    g_autoptr(GPtrArray) watches =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
    QList *list = qdict_get_qlist(r->arguments, "watch");
    int64_t until_ns;

    if (!request_int(r, "until_ns", TIMELINE_MAX_NS, &until_ns, errp) ||
        !quiet_plan(r, until_ns, errp)) {
        return;
    }
    for (const QListEntry *entry = list ? qlist_first(list) : NULL; entry;
         entry = qlist_next(entry)) {
        GByteArray *text = parse_hex(entry->value, "watch", 1,
                                     CONSOLE_MAX_WATCH, errp);

        if (!text) {
            return;
        }
        g_ptr_array_add(watches, text);
    }
    rlx_console_watch(r->board->console, g_steal_pointer(&watches));
    if (r->board->timeline.link) {
        link_stop_at_frame(r->board->timeline.link,
                           qdict_get_try_bool(r->arguments, "watch_frames",
                                              false));
    }
    r->run_until_ns = MAX(until_ns, r->board->timeline.clock.ns);
}

static void report_pause(Gateway *board)
{
    g_autoptr(QDict) reply = qdict_new();
    g_autoptr(GByteArray) output = rlx_console_take_output(board->console);
    const Link *link = board->timeline.link;

    if (board->capture && !pcapng_flush(board->capture)) {
        qdict_put_str(reply, "capture_failure", strerror(errno));
    }
    qdict_put_int(reply, "ns", board->timeline.clock.ns);
    put_hex(reply, "console", output->data, output->len);
    if (link && link_requested_stop(link)) {
        qdict_put_int(reply, "stop_ns", link_requested_stop(link));
    }
    qdict_put_int(reply, "resets", board->resets);
    rlx_report_counts(reply, &board->soc.cpu.env);
    transport_send(reply, quiet_members());
}

int64_t rlx_run_pause(void *opaque)
{
    Gateway *board = opaque;
    int64_t stop_ns = quiet_next_stop(board);

    if (stop_ns >= 0) {
        return stop_ns;
    }
    if (has_run) {
        report_pause(board);
    }
    has_run = true;
    return transport_serve(board);
}

void rlx_run_init(Gateway *board)
{
    request_add("run", do_run);
}

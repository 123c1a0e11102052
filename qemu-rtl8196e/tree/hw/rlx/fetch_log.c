/*
 * Requests about the code that ran: its evictions, its log and replays of that
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "hw/rlx/control.h"

static void do_fetch_log(Request *r, Error **errp)
{
    if (!r->machine->cpu->profile) {
        error_setg(errp, "the set-up did not ask for a profile");
        return;
    }
    adopt_reply(r, rtl_fetch_log_request(r->line));
}

void rlx_fetch_log_init(Rtl8196eMachine *m)
{
    rlx_control_add(m, "evictions", do_fetch_log);
    rlx_control_add(m, "start-fetch-log", do_fetch_log);
    rlx_control_add(m, "stop-fetch-log", do_fetch_log);
    rlx_control_add(m, "replay", do_fetch_log);
}

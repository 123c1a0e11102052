/*
 * A cable between two machines that run side by side in virtual time
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_RLX_HOST_LINK_H
#define HW_RLX_HOST_LINK_H

#include "hw/rlx/soc/rtl8196e_switch.h"

#define LINK_MAX_FRAME 4096

typedef struct Link Link;

/* A frame that would arrive before @plugged_ns is lost. */
Link *link_open(const char *path, int side, int64_t delay_ns,
                int64_t plugged_ns, Rtl8196eSwitch *ethernet, Error **errp);

/* This side's frames in flight, while both machines are paused. */
QDict *link_save(const Link *link);
/* @saved is NULL for a machine that was alone. No time may pass @max_ns. */
void link_restore(Link *link, QDict *saved, int64_t now_ns, int64_t max_ns);

/* Both machines call these, as they resume and as they pause. */
void link_begin_run(Link *link);
void link_end_run(Link *link, int64_t now_ns);

/* Asks both machines to pause as soon after @now_ns as they can agree on. */
void link_request_stop(Link *link, int64_t now_ns);
/* Whether a frame from this side asks for that. */
void link_stop_at_frame(Link *link, bool stop);
/* The time that this side has asked for in this run, or 0. */
int64_t link_requested_stop(const Link *link);

/* Promises to do nothing before @quiet_ns, unless a frame comes in. */
void link_exchange(Link *link, int64_t quiet_ns);
/* Waits for news from the other machine. The horizon must pass @needed_ns. */
void link_wait(Link *link, int64_t needed_ns);

/* Both machines call it at a pause. Returns whether both said yes. */
bool link_vote(Link *link, bool yes);

/* Every frame and stop request before this time is known. */
int64_t link_horizon(const Link *link);
/* By when a busy machine should call link_exchange() again. */
int64_t link_next_exchange(Link *link, int64_t now_ns);
/* As known from the last exchange; INT64_MAX for none. */
int64_t link_stop_time(const Link *link);
int64_t link_next_arrival(const Link *link);
/* Hands the frame that is due at link_next_arrival() to the switch. */
void link_deliver(Link *link);

#endif

/*
 * Virtual time: the CPU's cycles drive timers, the switch and the cable
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "hw/rlx/board/timeline.h"

#define NS_PER_US 1000

void timeline_init(Timeline *t, CPURlxState *env, uint32_t cpu_mhz, Link *link,
                   TimelinePause *pause, void *pause_opaque)
{
    *t = (Timeline) {
        .clock.timers_changed = true,
        .env = env,
        .cpu_mhz = cpu_mhz,
        .link = link,
        .pause = pause,
        .pause_opaque = pause_opaque,
    };
    qemu_clock_take_virtual(&t->clock);
}

static int64_t cpu_time(const Timeline *t)
{
    return t->env->cycles * NS_PER_US / t->cpu_mhz;
}

/* The first cycle whose time is at least @ns. */
static uint64_t cycle_at(const Timeline *t, int64_t ns)
{
    return DIV_ROUND_UP((uint64_t)ns * t->cpu_mhz, NS_PER_US);
}

bool timeline_resume(Timeline *t)
{
    t->stop_ns = t->clock.ns;
    t->clock.timers_changed = true;
    return t->clock.ns >= 0 && t->clock.ns <= cpu_time(t) &&
           t->env->cycles <= cycle_at(t, TIMELINE_MAX_NS);
}

static int64_t next_timer(Timeline *t)
{
    if (t->clock.timers_changed) {
        int64_t left = timerlist_deadline_ns(
            main_loop_tlg.tl[QEMU_CLOCK_VIRTUAL]);

        t->clock.timers_changed = false;
        t->next_timer_ns = left < 0 ? INT64_MAX : t->clock.ns + left;
    }
    return t->next_timer_ns;
}

static int64_t next_event(Timeline *t)
{
    int64_t timer_ns = next_timer(t);
    int64_t ns = MIN(rtl_switch_next_event(), (uint64_t)timer_ns);

    return t->link ? MIN(ns, link_next_arrival(t->link)) : ns;
}

static int64_t stop_time(const Timeline *t)
{
    return t->link ? MIN(t->stop_ns, link_stop_time(t->link)) : t->stop_ns;
}

static int64_t horizon(const Timeline *t)
{
    return t->link ? link_horizon(t->link) : INT64_MAX;
}

static void run_events(Timeline *t)
{
    rtl_switch_advance(t->clock.ns);
    if (t->link && link_next_arrival(t->link) <= t->clock.ns) {
        link_deliver(t->link);
    }
    if (next_timer(t) <= t->clock.ns) {
        qemu_clock_run_timers(QEMU_CLOCK_VIRTUAL);
        t->clock.timers_changed = true;
    }
}

static void take_pause(Timeline *t)
{
    if (t->link) {
        link_end_run(t->link, t->clock.ns);
    }
    t->stop_ns = t->pause(t->pause_opaque);
    if (t->link) {
        link_begin_run(t->link);
    }
}

/* A resumed machine may be ahead of the other, and can always stay paused. */
static bool may_reach(const Timeline *t, int64_t ns)
{
    return ns < horizon(t) ||
           (ns == stop_time(t) && ns <= MAX(horizon(t), t->clock.ns));
}

/* The next instant at which something happens, up to @limit_ns. */
static int64_t next_instant(Timeline *t, int64_t limit_ns)
{
    int64_t event_ns = next_event(t);

    return MIN(MIN(event_ns, stop_time(t)), limit_ns);
}

/* Waits until the other machine can no longer put anything before it. */
static int64_t next_safe_instant(Timeline *t, int64_t limit_ns)
{
    int64_t ns = next_instant(t, limit_ns);

    while (!may_reach(t, ns)) {
        int64_t promised_ns = ns;

        link_exchange(t->link, promised_ns);
        ns = next_instant(t, limit_ns);
        if (ns == promised_ns && !may_reach(t, ns)) {
            bql_unlock();
            link_wait(t->link, ns - 1);
            bql_lock();
        }
    }
    return ns;
}

/*
 * Goes to the next instant and does its work. A pause comes before the events
 * of its instant. Returns false on reaching @limit_ns with nothing left to do.
 */
static bool step(Timeline *t, int64_t limit_ns, bool asleep)
{
    int64_t ns = next_safe_instant(t, limit_ns);

    t->clock.ns = MAX(t->clock.ns, ns);
    if (asleep && cycle_at(t, ns) > t->env->cycles) {
        uint64_t idle = cycle_at(t, ns) - t->env->cycles;

        rlx_profile_wait(t->env, t->env->pc, true, idle);
        t->env->idle_cycles += idle;
        t->env->cycles += idle;
    }
    if (ns == stop_time(t)) {
        take_pause(t);
    } else if (next_event(t) <= ns) {
        run_events(t);
    } else {
        return false;
    }
    return true;
}

void timeline_catch_up(Timeline *t)
{
    int64_t now_ns = cpu_time(t);

    while (step(t, now_ns, false)) {
        continue;
    }
}

/* Each cycle is finished whole, so any pause in here resumes as a catch-up. */
void timeline_sleep(Timeline *t)
{
    while (!rlx_interrupt_requested(t->env) && !t->reset_requested) {
        step(t, INT64_MAX, true);
        timeline_catch_up(t);
    }
}

void timeline_set_deadline(Timeline *t)
{
    int64_t limit_ns = horizon(t);

    /* Keeps the other machine informed, so that the two run at once. */
    if (t->link) {
        link_exchange(t->link, t->clock.ns);
        limit_ns = link_next_exchange(t->link, t->clock.ns);
    }
    t->env->board_deadline = t->reset_requested || t->pause_requested
                             ? 0 : cycle_at(t, next_instant(t, limit_ns));
    rlx_update_deadline(t->env);
}

void timeline_request_stop(Timeline *t)
{
    if (t->link) {
        link_request_stop(t->link, t->clock.ns);
    } else {
        t->stop_ns = t->clock.ns;
    }
}

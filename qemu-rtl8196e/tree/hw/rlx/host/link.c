/*
 * A cable between two machines that run side by side in virtual time
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

/*
 * Conservative synchronisation through shared memory. Whatever one side does
 * at time t reaches the other no sooner than t + lookahead, so each may run
 * that far ahead of the other's promise. The host's timing decides only who
 * waits.
 */

#include "qemu/osdep.h"
#include <sched.h>
#include "qapi/error.h"
#include "qemu/atomic.h"
#include "qemu/error-report.h"
#include "qemu/futex.h"
#include "qemu/processor.h"
#include "qemu/timer.h"
#include "qobject/qdict.h"
#include "qobject/qlist.h"
#include "hw/rlx/host/contention.h"
#include "hw/rlx/host/link.h"
#include "hw/rlx/util/hex.h"
#include "hw/rlx/util/setup.h"
#include "rtl8196e-models.h"

/* 64 bytes and the preamble at 100 Mbit/s */
#define SHORTEST_FRAME_NS 5760
/* The sides are at most two lookaheads and a frame apart. */
#define RING_FRAMES 256
#define MAX_DELAY_NS (RING_FRAMES / 4 * SHORTEST_FRAME_NS)

/* How often a busy machine tells the other how far it has come. */
#define PROMISE_INTERVAL_NS 15000

#define SPIN_NS 300000
#define PAUSES_PER_LOOK 8

typedef struct LinkFrame {
    int64_t arrival_ns;
    uint32_t length;
    uint8_t bytes[LINK_MAX_FRAME];
} LinkFrame;

/* Written by its own side alone. All zeros is the state at time 0. */
typedef struct LinkSide {
    int64_t quiet_ns;
    int64_t stop_ns[2];         /* by the parity of the run; 0 for none */
    uint32_t produced;
    uint32_t consumed;
    uint64_t votes[2];          /* twice the round, plus one for yes */
    uint32_t news;              /* a futex; counts changes of the above */

    /* While asleep: the other's quiet_ns that is worth a wake-up. */
    int64_t wake_above_ns;
    uint32_t asleep;
    int32_t host_cpu;
    bool contended;

    LinkFrame frames[RING_FRAMES];
} QEMU_ALIGNED(64) LinkSide;

struct Link {
    Notifier listener;
    LinkSide *own;
    LinkSide *other;
    int64_t delay_ns;
    int64_t lookahead_ns;
    int64_t plugged_ns;
    unsigned parity;
    int64_t wire_free_ns;
    uint64_t round;

    int64_t horizon_ns;
    uint32_t known_frames;
    uint32_t known_news;
    int64_t known_stop_ns;
    bool stops_at_frame;
    Contention contention;
};

static void announce(Link *link)
{
    qatomic_inc(&link->own->news);
}

static void wake_other(Link *link)
{
    /* Pairs with setting asleep in link_wait(). */
    smp_mb();
    if (qatomic_read(&link->other->asleep)) {
        qemu_futex_wake(&link->own->news, 1);
    }
}

/* Both have paused since the last run, so its stop request can go. */
void link_begin_run(Link *link)
{
    qatomic_set(&link->own->stop_ns[link->parity], 0);
    link->parity ^= 1;
    link->horizon_ns = 0;
    link->known_stop_ns = INT64_MAX;
}

/* Nothing can follow a frame before it has left, which adds to the promise. */
static int64_t earliest_action(const Link *link, int64_t now_ns)
{
    return MAX(now_ns, link->wire_free_ns);
}

/* The other machine may answer, so this shortens the horizon. */
static void send_frame(Notifier *listener, void *data)
{
    Link *link = container_of(listener, Link, listener);
    const Rtl8196eFrame *frame = data;
    int64_t end_ns = frame->end_ns;
    LinkSide *own = link->own;
    LinkFrame *slot = &own->frames[own->produced % RING_FRAMES];
    int64_t start_ns = earliest_action(link,
                                       qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL));

    /* A switch that is reset in mid-frame cannot make the wire any faster. */
    if (start_ns > end_ns - SHORTEST_FRAME_NS) {
        return;
    }
    if (link->stops_at_frame) {
        link_request_stop(link, start_ns);
    }
    link->wire_free_ns = end_ns;
    if (end_ns + link->delay_ns < link->plugged_ns) {
        return;
    }
    slot->arrival_ns = end_ns + link->delay_ns;
    link->horizon_ns = MIN(link->horizon_ns,
                           slot->arrival_ns + link->lookahead_ns);
    slot->length = MIN(frame->length, LINK_MAX_FRAME);
    memcpy(slot->bytes, frame->bytes, slot->length);
    qatomic_store_release(&own->produced, own->produced + 1);
    announce(link);
}

Link *link_open(const char *path, int side, int64_t delay_ns,
                int64_t plugged_ns, Rtl8196eSwitch *ethernet, Error **errp)
{
    size_t size = 2 * sizeof(LinkSide);
    LinkSide *sides = MAP_FAILED;
    Link *link;
    int fd;

    if (delay_ns > MAX_DELAY_NS) {
        error_setg(errp, "the link's delay is over %d ns", MAX_DELAY_NS);
        return NULL;
    }
    fd = open(path, O_RDWR);
    if (fd >= 0 && ftruncate(fd, size) == 0) {
        sides = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    }
    if (sides == MAP_FAILED) {
        error_setg_file_open(errp, errno, path);
    }
    if (fd >= 0) {
        close(fd);
    }
    if (sides == MAP_FAILED) {
        return NULL;
    }

    link = g_new(Link, 1);
    *link = (Link) {
        .listener.notify = send_frame,
        .own = &sides[side],
        .other = &sides[!side],
        .delay_ns = delay_ns,
        .lookahead_ns = delay_ns + SHORTEST_FRAME_NS,
        .plugged_ns = plugged_ns,
        .known_stop_ns = INT64_MAX,
    };
    rtl8196e_switch_listen(ethernet, &link->listener);
    return link;
}

void link_request_stop(Link *link, int64_t now_ns)
{
    int64_t *stop_ns = &link->own->stop_ns[link->parity];

    if (!*stop_ns) {
        qatomic_set(stop_ns,
                    earliest_action(link, now_ns) + link->lookahead_ns);
        link->known_stop_ns = MIN(link->known_stop_ns, *stop_ns);
        announce(link);
        wake_other(link);
    }
}

void link_stop_at_frame(Link *link, bool stop)
{
    link->stops_at_frame = stop;
}

int64_t link_requested_stop(const Link *link)
{
    return link->own->stop_ns[link->parity];
}

static void promise(Link *link, int64_t quiet_ns)
{
    quiet_ns = earliest_action(link, quiet_ns);
    if (quiet_ns != link->own->quiet_ns) {
        qatomic_store_release(&link->own->quiet_ns, quiet_ns);
        announce(link);
    }
}

static bool has_core_each(Link *link)
{
    return !link->own->contended && !qatomic_read(&link->other->contended) &&
           qatomic_read(&link->other->host_cpu) != sched_getcpu();
}

static bool other_needs_waking(Link *link)
{
    LinkSide *own = link->own, *other = link->other;
    uint32_t consumed;

    if (!qatomic_read(&other->asleep)) {
        return false;
    }
    consumed = qatomic_read(&other->consumed);
    return own->quiet_ns > qatomic_read(&other->wake_above_ns) ||
           (consumed != own->produced &&
            own->quiet_ns + link->lookahead_ns >
            own->frames[consumed % RING_FRAMES].arrival_ns);
}

void link_exchange(Link *link, int64_t quiet_ns)
{
    LinkSide *own = link->own, *other = link->other;
    uint32_t consumed;
    int64_t other_quiet_ns, stop_ns;

    promise(link, quiet_ns);
    /* Without a core each, waking it now would only swap us out early. */
    if (other_needs_waking(link) && has_core_each(link)) {
        wake_other(link);
    }

    /* The order matters: a promise covers only what was consumed before it. */
    link->known_news = qatomic_load_acquire(&other->news);
    consumed = qatomic_load_acquire(&other->consumed);
    other_quiet_ns = qatomic_load_acquire(&other->quiet_ns);
    link->known_frames = qatomic_load_acquire(&other->produced);
    stop_ns = qatomic_read(&other->stop_ns[link->parity]);
    if (stop_ns) {
        link->known_stop_ns = MIN(link->known_stop_ns, stop_ns);
    }
    if (consumed != own->produced) {
        other_quiet_ns = MIN(other_quiet_ns,
                             own->frames[consumed % RING_FRAMES].arrival_ns);
    }
    link->horizon_ns = other_quiet_ns + link->lookahead_ns;
}

int64_t link_horizon(const Link *link)
{
    return link->horizon_ns;
}

/* Without a core each, the other could not use the news. */
int64_t link_next_exchange(Link *link, int64_t now_ns)
{
    return has_core_each(link)
           ? MIN(link->horizon_ns, now_ns + PROMISE_INTERVAL_NS)
           : link->horizon_ns;
}

static bool has_news(Link *link)
{
    return qatomic_read(&link->other->news) != link->known_news;
}

static bool spin_for_news(Link *link)
{
    int64_t until_ns = get_clock() + SPIN_NS;

    do {
        for (int i = 0; i < PAUSES_PER_LOOK; i++) {
            if (has_news(link)) {
                return true;
            }
            cpu_relax();
        }
    } while (get_clock() < until_ns);
    return false;
}

void link_wait(Link *link, int64_t needed_ns)
{
    LinkSide *own = link->own;

    qatomic_set(&own->host_cpu, sched_getcpu());
    qatomic_set(&own->contended, contention_update(&link->contention));
    wake_other(link);
    if (has_core_each(link) && spin_for_news(link)) {
        return;
    }
    qatomic_set(&own->wake_above_ns, needed_ns - link->lookahead_ns);
    qatomic_set_mb(&own->asleep, true);
    qemu_futex_wait(&link->other->news, link->known_news);
    qatomic_set(&own->asleep, false);
    qatomic_set(&own->host_cpu, sched_getcpu());
}

void link_end_run(Link *link, int64_t now_ns)
{
    promise(link, now_ns);
    wake_other(link);
}

bool link_vote(Link *link, bool yes)
{
    uint64_t round = ++link->round;

    qatomic_set_u64(&link->own->votes[round % 2], 2 * round + yes);
    announce(link);
    wake_other(link);
    while (yes) {
        uint64_t vote;

        link->known_news = qatomic_load_acquire(&link->other->news);
        vote = qatomic_read_u64(&link->other->votes[round % 2]);
        if (vote / 2 == round) {
            return vote % 2;
        }
        link_wait(link, INT64_MAX);
    }
    return false;
}

int64_t link_stop_time(const Link *link)
{
    return link->known_stop_ns;
}

static const LinkFrame *next_frame(const Link *link)
{
    return &link->other->frames[link->own->consumed % RING_FRAMES];
}

int64_t link_next_arrival(const Link *link)
{
    return link->own->consumed == link->known_frames
           ? INT64_MAX : next_frame(link)->arrival_ns;
}

void link_deliver(Link *link)
{
    const LinkFrame *frame = next_frame(link);

    rtl_switch_receive(frame->bytes, frame->length, frame->arrival_ns);
    promise(link, frame->arrival_ns);
    qatomic_store_release(&link->own->consumed, link->own->consumed + 1);
    announce(link);
}

QDict *link_save(const Link *link)
{
    QDict *saved = qdict_new();
    QList *frames = qlist_new();

    for (uint32_t i = link->other->consumed; i != link->own->produced; i++) {
        const LinkFrame *frame = &link->own->frames[i % RING_FRAMES];
        QDict *fields = qdict_new();

        qdict_put_int(fields, "arrival_ns", frame->arrival_ns);
        put_hex(fields, "bytes", frame->bytes, frame->length);
        qlist_append(frames, fields);
    }
    qdict_put(saved, "frames", frames);
    qdict_put_int(saved, "wire_free_ns", link->wire_free_ns);
    return saved;
}

static void restore_frame(LinkSide *own, QDict *fields, int64_t now_ns,
                          int64_t max_ns)
{
    g_autoptr(GByteArray) bytes = NULL;
    LinkFrame *frame;

    if (!fields || own->produced == RING_FRAMES) {
        error_report("frames must be a list of up to %d objects", RING_FRAMES);
        exit(1);
    }
    bytes = parse_hex(qdict_get(fields, "bytes"), "bytes", 1, LINK_MAX_FRAME,
                      &error_fatal);
    frame = &own->frames[own->produced];
    frame->arrival_ns = setup_int(fields, "arrival_ns", now_ns, max_ns);
    frame->length = bytes->len;
    memcpy(frame->bytes, bytes->data, bytes->len);
    qatomic_store_release(&own->produced, own->produced + 1);
}

void link_restore(Link *link, QDict *saved, int64_t now_ns, int64_t max_ns)
{
    QList *frames = saved ? qdict_get_qlist(saved, "frames") : NULL;
    const QListEntry *entry;

    if (frames) {
        link->wire_free_ns = setup_int(saved, "wire_free_ns", 0, max_ns);
        QLIST_FOREACH_ENTRY(frames, entry) {
            restore_frame(link->own, qobject_to(QDict, entry->value), now_ns,
                          max_ns);
        }
    }
}

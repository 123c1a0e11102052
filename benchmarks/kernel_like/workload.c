// SPDX-License-Identifier: MIT
// Code shaped like a kernel's packet path: many small functions, direct and indirect calls,
// branches on data, walks of lists and hash chains, copies and checksums.
#include "workload.h"

#include <stddef.h>

// As if each function were in a file of its own.
#define FUNCTION static __attribute__((noipa))

enum {
    PACKETS = 64,
    PACKET_WORDS = 384,
    HEADER_WORDS = 10,
    QUEUE_LIMIT = 16,
    FLOWS = 1024,
    BUCKETS = 256,
    TIMERS = 12,
    HOOKS = 256,
    HOOKS_PER_PACKET = 16,
    PACKETS_PER_BATCH = 1024,
};

struct list {
    struct list* next;
    struct list* previous;
};

struct queue {
    struct list head;
    uint32_t length;
    uint32_t lock;
};

struct flow {
    struct flow* next_in_bucket;
    uint32_t key;
    uint32_t lock;
    uint32_t sequence;
    uint32_t window;
    uint32_t counters[8];
};

struct packet {
    struct list link;
    struct flow* flow;
    uint32_t words;
    uint32_t mark;
    uint32_t data[PACKET_WORDS];
};

struct timer {
    struct list link;
    uint32_t expires;
};

static struct packet packets[PACKETS];
static struct flow flows[FLOWS];
static struct flow* buckets[BUCKETS];
static struct timer timers[TIMERS];
static struct list pending_timers;
static struct queue free_packets, backlog;
static uint32_t wire[PACKET_WORDS];
static uint32_t random_state = 1, preempt_count, now, digest;

FUNCTION uint32_t next_random(void) {
    random_state ^= random_state << 13;
    random_state ^= random_state >> 17;
    random_state ^= random_state << 5;
    return random_state;
}

FUNCTION uint32_t hash(uint32_t key) {
    return key * 0x61c88647 >> 16;
}

FUNCTION void lock(uint32_t* word) {
    preempt_count++;
    *word = 1;
}

FUNCTION void unlock(uint32_t* word) {
    *word = 0;
    if (--preempt_count == 0) {
        now++;
    }
}

static void list_insert_before(struct list* entry, struct list* next) {
    entry->next = next;
    entry->previous = next->previous;
    next->previous->next = entry;
    next->previous = entry;
}

static void list_remove(struct list* entry) {
    entry->previous->next = entry->next;
    entry->next->previous = entry->previous;
}

FUNCTION void enqueue(struct queue* queue, struct packet* packet) {
    lock(&queue->lock);
    list_insert_before(&packet->link, &queue->head);
    queue->length++;
    unlock(&queue->lock);
}

FUNCTION struct packet* dequeue(struct queue* queue) {
    lock(&queue->lock);
    struct list* first = queue->head.next;
    list_remove(first);
    queue->length--;
    unlock(&queue->lock);
    return (struct packet*)first;
}

FUNCTION void copy(uint32_t* to, const uint32_t* from, uint32_t words) {
    for (; words >= 4; words -= 4, to += 4, from += 4) {
        to[0] = from[0];
        to[1] = from[1];
        to[2] = from[2];
        to[3] = from[3];
    }
    while (words--) {
        *to++ = *from++;
    }
}

FUNCTION uint32_t checksum(const uint32_t* data, uint32_t words) {
    uint32_t sum = 0;
#pragma GCC unroll 4
    for (uint32_t i = 0; i < words; i++) {
        sum += data[i];
        sum += sum < data[i];
    }
    return (sum & 0xffff) + (sum >> 16);
}

FUNCTION struct flow* find_flow(uint32_t key) {
    struct flow* flow = buckets[hash(key) % BUCKETS];
    while (flow && flow->key != key) {
        flow = flow->next_in_bucket;
    }
    return flow;
}

FUNCTION void restart_timer(struct timer* timer, uint32_t delay) {
    list_remove(&timer->link);
    timer->expires = now + delay;
    struct list* next = pending_timers.next;
    while (next != &pending_timers && ((struct timer*)next)->expires < timer->expires) {
        next = next->next;
    }
    list_insert_before(&timer->link, next);
}

FUNCTION void account(struct flow* flow, uint32_t counter, uint32_t amount) {
    lock(&flow->lock);
    flow->counters[counter % 8] += amount;
    unlock(&flow->lock);
}

FUNCTION uint32_t header_field(const struct packet* packet, uint32_t offset) {
    const uint8_t* bytes = (const uint8_t*)packet->data + offset % (4 * HEADER_WORDS - 1);
    return bytes[0] << 8 | bytes[1];
}

// Each hook is separate code, so that the program is larger than the board's I-cache.
#define DEFINE_HOOK(n)                                          \
    FUNCTION uint32_t hook_##n(struct packet* packet) {         \
        struct flow* flow = packet->flow;                       \
        uint32_t field = header_field(packet, n);               \
        if (packet->words > HEADER_WORDS) {                     \
            flow->sequence += packet->words + (n);              \
        } else if (flow->window < field) {                      \
            flow->window = field - (n);                         \
        }                                                       \
        if ((field ^ (n)) % 8 == 0) {                           \
            account(flow, n, field);                            \
        }                                                       \
        if ((n) % 4 == 0) {                                     \
            field += hash(flow->sequence);                      \
        }                                                       \
        packet->mark = (packet->mark << ((n) % 3 + 1)) ^ field; \
        return flow->window + flow->counters[(n) % 8];          \
    }
#define NAME_HOOK(n) hook_##n,

// clang-format off
#define TIMES_16(M, n) \
    M(n##0) M(n##1) M(n##2) M(n##3) M(n##4) M(n##5) M(n##6) M(n##7) \
    M(n##8) M(n##9) M(n##a) M(n##b) M(n##c) M(n##d) M(n##e) M(n##f)
#define TIMES_256(M) \
    TIMES_16(M, 0x0) TIMES_16(M, 0x1) TIMES_16(M, 0x2) TIMES_16(M, 0x3) \
    TIMES_16(M, 0x4) TIMES_16(M, 0x5) TIMES_16(M, 0x6) TIMES_16(M, 0x7) \
    TIMES_16(M, 0x8) TIMES_16(M, 0x9) TIMES_16(M, 0xa) TIMES_16(M, 0xb) \
    TIMES_16(M, 0xc) TIMES_16(M, 0xd) TIMES_16(M, 0xe) TIMES_16(M, 0xf)
// clang-format on

TIMES_256(DEFINE_HOOK)

static uint32_t (*const hooks[HOOKS])(struct packet*) = {TIMES_256(NAME_HOOK)};

FUNCTION void receive(void) {
    const uint32_t choice = next_random();
    struct packet* packet = dequeue(&free_packets);
    // One in eight is full, and the others are headers alone.
    packet->words = choice % 8 ? HEADER_WORDS : PACKET_WORDS;
    wire[now % HEADER_WORDS] = choice;
    copy(packet->data, wire, packet->words);
    packet->mark = checksum(packet->data, packet->words);
    packet->flow = find_flow((choice >> 8) % FLOWS);
    enqueue(&backlog, packet);
}

FUNCTION void deliver(void) {
    struct packet* packet = dequeue(&backlog);
    const uint32_t key = packet->flow->key;
    const uint32_t first = key * HOOKS_PER_PACKET % HOOKS;
    for (uint32_t i = first; i < first + HOOKS_PER_PACKET; i++) {
        digest += hooks[i](packet);
    }
    restart_timer(&timers[key % TIMERS], packet->mark % 256);
    digest = digest * 33 + packet->mark + ((struct timer*)pending_timers.next)->expires;
    enqueue(&free_packets, packet);
}

static void list_start(struct list* head) {
    head->next = head->previous = head;
}

void workload_start(void) {
    list_start(&free_packets.head);
    list_start(&backlog.head);
    list_start(&pending_timers);
    for (size_t i = 0; i < PACKETS; i++) {
        enqueue(&free_packets, &packets[i]);
    }
    for (size_t i = 0; i < TIMERS; i++) {
        list_insert_before(&timers[i].link, &pending_timers);
    }
    for (size_t i = 0; i < PACKET_WORDS; i++) {
        wire[i] = next_random();
    }
    for (uint32_t key = 0; key < FLOWS; key++) {
        struct flow** bucket = &buckets[hash(key) % BUCKETS];
        flows[key].key = key;
        flows[key].next_in_bucket = *bucket;
        *bucket = &flows[key];
    }
}

uint32_t workload_batch(void) {
    for (uint32_t i = 0; i < PACKETS_PER_BATCH; i++) {
        receive();
        if (backlog.length == QUEUE_LIMIT) {
            while (backlog.length) {
                deliver();
            }
        }
    }
    return digest;
}

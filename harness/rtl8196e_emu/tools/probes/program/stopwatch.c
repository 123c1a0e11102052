// SPDX-License-Identifier: MIT
// The CPU has no cycle counter, so timer 1 counts at 25 MHz.
#include "probes.h"

#define TIMER1_PERIOD WORD(0xb8003104)
#define TIMER1_COUNT WORD(0xb800310c)
#define TIMER_CONTROL WORD(0xb8003110)
#define TIMER_DIVISOR WORD(0xb8003118)

enum { TIMER1_PERIODIC = 3 << 28, COUNT_SHIFT = 4, DIVISOR_FOR_25_MHZ = 8 << 16 };
enum { TICK_PICOSECONDS = 40000, ROUNDS = 4 };

static uint32_t loaders_control, loaders_divisor;

LOOP(empty_loop, "");

void start_clock(void) {
    loaders_control = TIMER_CONTROL;
    loaders_divisor = TIMER_DIVISOR;
    TIMER_CONTROL = 0;
    TIMER_DIVISOR = DIVISOR_FOR_25_MHZ;
    TIMER1_PERIOD = UINT32_MAX << COUNT_SHIFT;
    TIMER_CONTROL = TIMER1_PERIODIC;
}

void restore_clock(void) {
    TIMER_DIVISOR = loaders_divisor;
    TIMER_CONTROL = loaders_control;
}

uint32_t read_clock(void) {
    return TIMER1_COUNT;
}

int32_t ticks_since(uint32_t reading) {
    return (TIMER1_COUNT - reading) >> COUNT_SHIFT;
}

// In two parts, as there is no 64-bit division. `count` is at most 50,000.
int32_t picoseconds(int32_t ticks, uint32_t count) {
    const int32_t divisor = count;
    return ticks / divisor * TICK_PICOSECONDS + ticks % divisor * TICK_PICOSECONDS / divisor;
}

// The first round only brings the code into the cache.
static int32_t ticks_of(const struct job* job, loop_function* loop) {
    uint32_t total = 0;
    for (int round = 0; round <= ROUNDS; ++round) {
        if (job->prepare) {
            job->prepare();
        }
        const uint32_t start = read_clock();
        loop(job->first, job->second, job->laps, job->stride);
        const uint32_t elapsed = ticks_since(start);
        total += round ? elapsed : 0;
    }
    return total;
}

int32_t time_of(struct job job) {
    const int32_t body = ticks_of(&job, job.loop) - ticks_of(&job, empty_loop);
    return picoseconds(body, ROUNDS * job.laps * job.per_lap);
}

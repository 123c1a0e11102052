// SPDX-License-Identifier: MIT
// The pipeline: its clock, the multiplier and exceptions.
#include "probes.h"

#define VECTOR ((volatile uint32_t*)0x80000080)

enum { HANDLER_WORDS = 5, LAPS = 768 };

extern const uint32_t skipping_handler[HANDLER_WORDS];

LOOP(nops, REPEAT(16, "nop"));
LOOP(multiplications, REPEAT(4, "mult $a0, $a1; mflo $t0; nop; nop"));
LOOP(divisions, REPEAT(4, "div $0, $a0, $a1; mflo $t0; nop; nop"));
LOOP(system_calls, "syscall");

static void swap_handler(uint32_t words[HANDLER_WORDS]) {
    for (int i = 0; i < HANDLER_WORDS; ++i) {
        const uint32_t present = VECTOR[i];
        VECTOR[i] = words[i];
        words[i] = present;
    }
    cctl(CCTL_DCACHE_FLUSH);
    cctl(CCTL_ICACHE_INVALIDATE);
}

static int32_t time_exception(void) {
    uint32_t words[HANDLER_WORDS];
    for (int i = 0; i < HANDLER_WORDS; ++i) {
        words[i] = skipping_handler[i];
    }
    swap_handler(words);
    const int32_t time = time_of((struct job){system_calls, .laps = LAPS, .per_lap = 1});
    swap_handler(words);
    return time;
}

void probe_core(void) {
    print_time("instruction", time_of((struct job){nops, .laps = LAPS, .per_lap = 16}));
    // The operands are long, in case short ones end early.
    print_time("multiply",
               time_of((struct job){multiplications, 0x7654321f, 0x7abcdef1, LAPS, .per_lap = 4}));
    print_time("divide", time_of((struct job){divisions, 0x7654321f, 3, LAPS, .per_lap = 4}));
    print_time("exception", time_exception());
}

// SPDX-License-Identifier: MIT
// The D-cache: hits, misses, stores, its operations, and the rules that it follows.
#include "probes.h"

// A sweep outruns any cache, and the resident lines fit any.
enum { SWEEP_LINES = 4096, RESIDENT_LINES = 32, HIT_LAPS = 512, FAR = MIB + 2 * KIB };

LOOP(loads, "lw $t0, 0($a0)");
LOOP(two_loads, "lw $t0, 0($a0); lw $t0, 0($a1)");
LOOP(loads_and_work, "lw $t0, 0($a0)\n" REPEAT(16, "nop"));
LOOP(loads_and_stores, "lw $t0, 0($a0); sw $0, 0($a0)");
LOOP(line_stores,
     "sw $0, 0($a0); sw $0, 4($a0); sw $0, 8($a0); sw $0, 12($a0)\n"
     "sw $0, 16($a0); sw $0, 20($a0); sw $0, 24($a0); sw $0, 28($a0)");
LOOP(two_stores, "sw $0, 0($a0); sw $0, 0($a1)");
LOOP(load_hits, REPEAT(8, "lw $t0, 0($a0)"));
LOOP(store_hits, "lw $t0, 0($a0)\n" REPEAT(7, "sw $0, 0($a0)"));
LOOP(byte_store_hits, "lw $t0, 0($a0)\n" REPEAT(7, "sb $0, 0($a0)"));
LOOP(mixed_hits, REPEAT(4, "lw $t0, 0($a0); sw $0, 4($a0)"));
// The word is `cache 0x15, 0($a0)`: write back and invalidate.
LOOP(line_flushes, ".word 0xbc950000");
LOOP(loads_and_flushes, "lw $t0, 0($a0); .word 0xbc950000");
LOOP(changes_and_flushes, "lw $t0, 0($a0); sw $0, 0($a0); .word 0xbc950000");
LOOP(whole_flushes, "mtc0 $0, $20; nop; nop; mtc0 $a0, $20; nop; nop");

void flush_data(void) {
    cctl(CCTL_DCACHE_FLUSH);
}

static int32_t time_hits(loop_function* loop) {
    return time_of((struct job){loop, SOURCE_AREA, .laps = HIT_LAPS, .per_lap = 8});
}

// One miss a lap, from `offset` into each line.
static int32_t time_sweep(loop_function* loop, uint32_t offset) {
    return time_of(
        (struct job){loop, SOURCE_AREA + offset, 0, SWEEP_LINES, LINE_BYTES, 1, flush_data});
}

static int32_t time_two_sweeps(uint32_t distance) {
    return time_of((struct job){two_loads, SOURCE_AREA, SOURCE_AREA + distance, SWEEP_LINES,
                                LINE_BYTES, 2, flush_data});
}

static void touch_lines(loop_function* loop, uint32_t first, uint32_t second) {
    loop(first, second, RESIDENT_LINES, LINE_BYTES);
}

static void store_to_absent_lines(void) {
    flush_data();
    touch_lines(two_stores, SOURCE_AREA, SOURCE_AREA);
}

static void load_lines(void) {
    flush_data();
    touch_lines(two_loads, SOURCE_AREA, SOURCE_AREA + FAR);
}

static void read_resident_lines_uncached(void) {
    load_lines();
    touch_lines(loads, UNCACHED(SOURCE_AREA), 0);
}

// Whether the loop waits for DRAM after `prepare`.
static bool is_slow(loop_function* loop, void (*prepare)(void), int32_t miss) {
    const struct job job = {loop, SOURCE_AREA, SOURCE_AREA + FAR, RESIDENT_LINES, LINE_BYTES,
                            1,    prepare};
    return time_of(job) > miss / 3;
}

static bool uncached_read_sees_dirty_word(void) {
    flush_data();
    WORD(UNCACHED(SOURCE_AREA)) = 1;
    (void)WORD(SOURCE_AREA);
    WORD(SOURCE_AREA) = 2;
    return WORD(UNCACHED(SOURCE_AREA)) == 2;
}

static bool load_sees_uncached_store(void) {
    flush_data();
    (void)WORD(SOURCE_AREA);
    WORD(UNCACHED(SOURCE_AREA)) = 3;
    return WORD(SOURCE_AREA) == 3;
}

void probe_data_cache(void) {
    const int32_t miss = time_sweep(loads, 0);
    print_time("load-hit", time_hits(load_hits));
    print_time("store-hit", time_hits(store_hits));
    print_time("byte-store-hit", time_hits(byte_store_hits));
    print_time("load-after-store", time_hits(mixed_hits));

    print_time("miss", miss);
    print_time("miss-last-word", time_sweep(loads, LINE_BYTES - 4));
    print_time("miss-and-work", time_sweep(loads_and_work, 0));
    print_time("miss-dirty-victim", time_sweep(loads_and_stores, 0));
    print_time("miss-other-row", time_two_sweeps(MIB));
    print_time("miss-other-bank", time_two_sweeps(FAR));
    print_time("store-miss", time_of((struct job){line_stores, SOURCE_AREA, 0, SWEEP_LINES / 4,
                                                  2 * LINE_BYTES, 8, flush_data}));

    print_time("flush-absent", time_sweep(line_flushes, 0));
    print_time("miss-and-flush", time_sweep(loads_and_flushes, 0));
    print_time("miss-and-dirty-flush", time_sweep(changes_and_flushes, 0));
    print_time("flush-all",
               time_of((struct job){whole_flushes, CCTL_DCACHE_FLUSH, .laps = 16, .per_lap = 1}));

    print_fact("write-allocate", !is_slow(loads, store_to_absent_lines, miss));
    print_fact("write-through", is_slow(two_stores, load_lines, miss));
    print_fact("uncached-read-evicts", is_slow(loads, read_resident_lines_uncached, miss));
    print_fact("uncached-read-sees-dirty", uncached_read_sees_dirty_word());
    print_fact("load-sees-uncached-store", load_sees_uncached_store());
}

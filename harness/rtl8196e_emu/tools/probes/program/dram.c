// SPDX-License-Identifier: MIT
// The way to DRAM, past the cache: rows, banks and the write buffer.
#include "probes.h"

#define DRAM_CONFIGURATION WORD(0xb8001004)
#define DRAM_START UNCACHED(0)

enum { LAPS = 256, LOWEST_BIT = 6, FAR_BIT = 20 };
// Well under the time that closing a row and opening another can take.
enum { ROW_CHANGE_PICOSECONDS = 15000 };
enum { MOST_STORES = 17, DRAIN_LAPS = 2048, STALL_CYCLES = 5 };
// The registers from $t0 on each point into a row of their own.
enum { T0 = 8, ROWS = 8, ROW_DISTANCE = 64 * KIB };

LOOP(two_reads, "lw $t0, 0($a0); lw $t0, 0($a1)");
LOOP(word_writes, REPEAT(16, "sw $0, 0($a0)"));

static int32_t time_pair(uint32_t distance) {
    return time_of((struct job){two_reads, DRAM_START, DRAM_START + distance, LAPS, .per_lap = 2});
}

// Rows, columns, banks and the bus's two bytes. There may be nothing to answer beyond them.
static uint32_t address_bits(void) {
    const uint32_t word = DRAM_CONFIGURATION;
    return 11 + (word >> 25 & 3) + 8 + (word >> 22 & 7) + 1 + (word >> 19 & 1) + 1;
}

// Two addresses that differ in a row bit close each other's row. A bank bit keeps both rows open.
static void probe_address_map(void) {
    const int32_t open_row = time_pair(4);
    const int32_t limit = open_row + ROW_CHANGE_PICOSECONDS;
    uint32_t row_bits = 0, bank_bits = 0;
    for (uint32_t bit = LOWEST_BIT; bit < address_bits(); ++bit) {
        const uint32_t other = bit == FAR_BIT ? FAR_BIT - 1 : FAR_BIT;
        row_bits |= (time_pair(1 << bit) > limit) << bit;
        bank_bits |= (time_pair(1 << bit | 1 << other) <= limit) << bit;
    }
    print_time("uncached-read", open_row);
    print_time("uncached-read-other-row", time_pair(1 << FAR_BIT));
    print_fact("row-bits", row_bits);
    print_fact("bank-bits", bank_bits);
}

// A read, a burst of stores that each need another row, and a wait for them to drain.
static int32_t time_burst(uint32_t stores) {
    uint32_t* const start = (uint32_t*)CODE_AREA;
    uint32_t* code = start;
    for (uint32_t i = 0; i < ROWS; ++i) {
        *code++ =
            0x3c000000 | (T0 + i) << 16 | (UNCACHED(SOURCE_AREA) + i * ROW_DISTANCE) >> 16;  // lui
    }
    uint32_t* const lap = code;
    *code++ = 0x8c820000;  // lw $v0, 0($a0)
    for (uint32_t i = 0; i < MOST_STORES; ++i) {
        *code++ = i < stores ? 0xac000000 | (T0 + i % ROWS) << 21 : 0;  // sw, nop
    }
    *code++ = 0x24030000 | DRAIN_LAPS;                // li $v1, DRAIN_LAPS
    *code++ = 0x1460ffff;                             // 1: bnez $v1, 1b
    *code++ = 0x2463ffff;                             // addiu $v1, -1
    *code++ = 0x24c6ffff;                             // addiu $a2, -1
    *code = 0x14c00000 | (uint16_t)(lap - code - 1);  // bnez $a2, lap
    *++code = 0;
    *++code = 0x03e00008;  // jr $ra
    *++code = 0;
    cctl(CCTL_DCACHE_FLUSH);
    cctl(CCTL_ICACHE_INVALIDATE);
    return time_of(
        (struct job){(loop_function*)start, UNCACHED(SOURCE_AREA + MIB), .laps = 16, .per_lap = 1});
}

// The first store that finds no room stalls the CPU.
static uint32_t write_buffer_entries(void) {
    const int32_t no_store = time_burst(0);
    const int32_t limit = no_store + STALL_CYCLES * no_store / (2 * DRAIN_LAPS);
    uint32_t stores = 1;
    while (stores <= MOST_STORES && time_burst(stores) <= limit) {
        ++stores;
    }
    return stores - 1;
}

void probe_dram(void) {
    probe_address_map();
    print_time("uncached-write", time_of((struct job){word_writes, UNCACHED(SOURCE_AREA),
                                                      .laps = LAPS, .per_lap = 16}));
    print_fact("write-buffer-entries", write_buffer_entries());
}

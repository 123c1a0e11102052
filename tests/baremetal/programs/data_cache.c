// SPDX-License-Identifier: MIT
// The D-cache as the CPU alone can see it. An uncached read would flush the line that it looks at,
// so DRAM is read by throwing the line away.
#include "attempt.h"

#define OLD 0x01d01d01
#define NEW 0x0e0e0e0e
#define A (SCRATCH + 0x100)
#define B (SCRATCH + 0x200)

// Leaves OLD in DRAM and NEW in the cache.
static void make_dirty(uint32_t physical) {
    *UNCACHED(physical) = OLD;
    (void)*CACHED(physical);
    *CACHED(physical) = NEW;
}

static uint32_t in_dram(uint32_t physical) {
    CACHE_LINE(CACHE_INVALIDATE, CACHED(physical));
    return *UNCACHED(physical);
}

// Only a store that hits can be thrown away. Random DRAM does not hold the mark already.
static bool was_resident(uint32_t physical) {
    const uint32_t mark = 0x7e51de47;
    *CACHED(physical + 4) = mark;
    return in_dram(physical + 4) != mark;
}

CASE(a_store_hit_stays_in_the_cache) {
    make_dirty(A);
    CHECK_EQ(*CACHED(A), NEW);
    CHECK_EQ(in_dram(A), OLD);
}

CASE(a_store_miss_goes_to_dram) {
    *CACHED(A) = NEW;
    CHECK(!was_resident(A));
    CHECK_EQ(in_dram(A), NEW);
}

CASE(partial_stores_are_cached_too) {
    make_dirty(A);
    CACHE_LINE(CACHE_WRITE_BACK, CACHED(A));
    ATTEMPT(".set mips2; 1: swl $2, 3(%0); swr $2, 0(%0); sb $2, 1(%0); sc $2, 0(%0)", CACHED(A),
            0);
    CHECK_EQ(*CACHED(A), UNTOUCHED);
    CHECK_EQ(in_dram(A), NEW);
}

#define CHECK_DIRTIES(instruction, expected)                    \
    do {                                                        \
        *UNCACHED(A) = 0;                                       \
        ATTEMPT("lw $3, 0(%0); 1: " instruction, CACHED(A), 0); \
        CACHE_LINE(CACHE_WRITE_BACK, CACHED(A));                \
        CHECK_EQ(in_dram(A), expected);                         \
    } while (0)

CASE(every_kind_of_store_dirties_its_line) {
    CHECK_DIRTIES("sb $2, 3(%0)", 0x0000005a);
    CHECK_DIRTIES("sh $2, 0(%0)", 0x5a5a0000);
    CHECK_DIRTIES("sw $2, 0(%0)", 0x5a5a5a5a);
    CHECK_DIRTIES("swl $2, 1(%0)", 0x005a5a5a);
    CHECK_DIRTIES("swr $2, 2(%0)", 0x5a5a5a00);
    CHECK_DIRTIES(".set mips2; sc $2, 0(%0)", 0x5a5a5a5a);
}

CASE(a_line_is_16_bytes) {
    make_dirty(A - 4);
    make_dirty(A + 16);
    make_dirty(A + 12);
    CACHE_LINE(CACHE_INVALIDATE, CACHED(A));
    CHECK_EQ(*CACHED(A - 4), NEW);
    CHECK_EQ(*CACHED(A + 12), OLD);
    CHECK_EQ(*CACHED(A + 16), NEW);
}

CASE(a_set_holds_two_lines) {
    make_dirty(A);
    make_dirty(A + 4096);
    make_dirty(A + 2048);
    CHECK_EQ(in_dram(A), OLD);
    CHECK_EQ(in_dram(A + 4096), OLD);
}

CASE(a_third_line_evicts_the_least_recently_used) {
    make_dirty(A);
    make_dirty(A + 4096);
    (void)*CACHED(A);
    (void)*CACHED(A + 8192);
    CHECK_EQ(in_dram(A), OLD);
    CHECK_EQ(in_dram(A + 4096), NEW);
}

CASE(an_uncached_read_flushes_the_line) {
    make_dirty(A);
    CHECK_EQ(*UNCACHED(A), NEW);
    CHECK(!was_resident(A));
}

CASE(an_uncached_store_flushes_the_line_first) {
    make_dirty(A);
    *UNCACHED(A + 8) = 8;
    CHECK_EQ(*CACHED(A + 8), 8);
    CHECK_EQ(in_dram(A), NEW);
}

CASE(cache_0x11_discards_one_line) {
    make_dirty(A);
    make_dirty(B);
    CACHE_LINE(CACHE_INVALIDATE, CACHED(A));
    CHECK_EQ(*CACHED(A), OLD);
    CHECK_EQ(*CACHED(B), NEW);
}

CASE(cache_0x15_writes_one_line_back_and_drops_it) {
    make_dirty(A);
    make_dirty(B);
    CACHE_LINE(CACHE_FLUSH, CACHED(A));
    CHECK(!was_resident(A));
    CHECK_EQ(in_dram(A), NEW);
    CHECK_EQ(in_dram(B), OLD);
}

CASE(cache_0x19_writes_one_line_back_and_keeps_it) {
    make_dirty(A);
    make_dirty(B);
    CACHE_LINE(CACHE_WRITE_BACK, CACHED(A));
    CHECK(was_resident(A));
    CHECK_EQ(in_dram(A), NEW);
    CHECK_EQ(in_dram(B), OLD);
}

CASE(cache_leaves_the_other_line_of_the_set) {
    make_dirty(A);
    CACHE_LINE(CACHE_FLUSH, CACHED(A + SAME_SET));
    CHECK_EQ(in_dram(A), OLD);
}

CASE(cache_takes_any_address_of_the_line) {
    tlb_write(0, KSEG2, SCRATCH | PAGE_USUAL);
    const uint32_t addresses[] = {KSEG0 + A + 15, KSEG1 + A + 2, KSEG2 + A - SCRATCH};
    for (uint32_t i = 0; i < COUNT_OF(addresses); ++i) {
        make_dirty(A);
        ATTEMPT(".set mips3; 1: cache 0x15, -32(%0)", addresses[i] + 32, 0);
        CHECK_EQ(outcome.code, NO_EXCEPTION);
        CHECK_EQ(in_dram(A), NEW);
    }
}

CASE(cctl_bit_0_discards_every_line) {
    make_dirty(B);
    cctl(CCTL_DCACHE_WRITE_BACK);  // for the stack's sake
    *CACHED(B) = OLD;
    cctl(CCTL_DCACHE_INVALIDATE);
    CHECK_EQ(*CACHED(B), NEW);
}

CASE(cctl_bit_8_writes_every_line_back_and_keeps_it) {
    make_dirty(A);
    make_dirty(B);
    cctl(CCTL_DCACHE_WRITE_BACK);
    CHECK(was_resident(A));
    CHECK_EQ(in_dram(A), NEW);
    CHECK_EQ(in_dram(B), NEW);
}

CASE(cctl_bit_9_writes_every_line_back_and_drops_it) {
    make_dirty(A);
    make_dirty(B);
    cctl(CCTL_DCACHE_FLUSH);
    CHECK(!was_resident(A));
    CHECK_EQ(in_dram(A), NEW);
    CHECK_EQ(in_dram(B), NEW);
}

CASE(cctl_bit_1_leaves_data_alone) {
    make_dirty(A);
    cctl(CCTL_ICACHE_INVALIDATE);
    CHECK_EQ(*CACHED(A), NEW);
    CHECK_EQ(in_dram(A), OLD);
}

CASE(cctl_acts_on_rising_bits_and_reads_zero) {
    cctl(CCTL_DCACHE_WRITE_BACK);
    CHECK_EQ(READ_CP0(CP0_CCTL), 0);
    make_dirty(A);
    WRITE_CP0(CP0_CCTL, CCTL_DCACHE_WRITE_BACK | CCTL_ICACHE_INVALIDATE);
    WRITE_CP0(CP0_CCTL, 0);
    CHECK_EQ(in_dram(A), OLD);
}

CASE(dmem_hides_dram_from_both_segments) {
    *UNCACHED(SCRATCH) = OLD;
    *UNCACHED(SCRATCH + DMEM_BYTES) = OLD;
    set_dmem_window(SCRATCH, DMEM_BYTES);
    CHECK_EQ(*CACHED(SCRATCH), OLD);
    cctl(CCTL_DMEM_ON);
    *CACHED(SCRATCH) = 1;
    *UNCACHED(SCRATCH + DMEM_BYTES - 4) = 2;
    CHECK_EQ(*UNCACHED(SCRATCH), 1);
    CHECK_EQ(*CACHED(SCRATCH + DMEM_BYTES - 4), 2);
    CHECK_EQ(*CACHED(SCRATCH + DMEM_BYTES), OLD);
    cctl(CCTL_DCACHE_FLUSH);
    cctl(CCTL_DMEM_OFF);
    CHECK_EQ(*CACHED(SCRATCH), OLD);
}

CASE(dmem_keeps_its_contents_while_off_or_moved) {
    const uint32_t elsewhere = SCRATCH + 16 * DMEM_BYTES;
    *UNCACHED(SCRATCH) = OLD;
    set_dmem_window(SCRATCH, DMEM_BYTES);
    cctl(CCTL_DMEM_ON);
    *CACHED(SCRATCH) = NEW;
    cctl(CCTL_DMEM_OFF);
    set_dmem_window(elsewhere, DMEM_BYTES);
    cctl(CCTL_DMEM_ON);
    CHECK_EQ(*CACHED(elsewhere), NEW);
    CHECK_EQ(*CACHED(SCRATCH), OLD);
}

CASE(on_chip_windows_start_closed) {
    allow_cp3();
    CHECK_EQ(READ_CP3(CP3_IMEM_BASE), 0x20000000);
    CHECK_EQ(READ_CP3(CP3_IMEM_TOP), 0);
    CHECK_EQ(READ_CP3(CP3_DMEM_BASE), 0x20000000);
    CHECK_EQ(READ_CP3(CP3_DMEM_TOP), 0);
}

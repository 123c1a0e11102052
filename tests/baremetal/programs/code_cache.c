// SPDX-License-Identifier: MIT
// Which code runs after a change to it: the I-cache and I-MEM.
#include "runtime.h"

#define CODE QUIET_CODE

static void patch(uint32_t physical, uint16_t value) {
    write_function(UNCACHED(physical), value);
}

static uint32_t run(uint32_t physical) {
    return call(CACHED(physical));
}

CASE(cctl_bit_1_shows_new_code) {
    patch(CODE, 1);
    CHECK_EQ(run(CODE), 1);
    patch(CODE, 2);
    CHECK_EQ(run(CODE), 1);
    cctl(CCTL_ICACHE_INVALIDATE);
    CHECK_EQ(run(CODE), 2);
}

CASE(data_cache_operations_leave_old_code) {
    patch(CODE, 1);
    run(CODE);
    patch(CODE, 2);
    CACHE_LINE(CACHE_FLUSH, CACHED(CODE));
    CACHE_LINE(CACHE_INVALIDATE, CACHED(CODE));
    cctl(CCTL_DCACHE_FLUSH);
    cctl(CCTL_DCACHE_INVALIDATE);
    CHECK_EQ(run(CODE), 1);
}

CASE(a_fetch_misses_dirty_data) {
    patch(CODE, 1);
    (void)*CACHED(CODE);
    write_function(CACHED(CODE), 2);
    cctl(CCTL_ICACHE_INVALIDATE);
    CHECK_EQ(run(CODE), 1);
    cctl(CCTL_DCACHE_FLUSH | CCTL_ICACHE_INVALIDATE);
    CHECK_EQ(run(CODE), 2);
}

CASE(eviction_shows_new_code) {
    patch(CODE, 1);
    patch(CODE + SAME_SET, 0);
    patch(CODE + 2 * SAME_SET, 0);
    run(CODE);
    patch(CODE, 2);
    run(CODE + SAME_SET);
    CHECK_EQ(run(CODE), 1);
    run(CODE + 2 * SAME_SET);
    CHECK_EQ(run(CODE), 1);
    run(CODE + SAME_SET);
    run(CODE + 2 * SAME_SET);
    CHECK_EQ(run(CODE), 2);
}

CASE(staleness_ends_at_the_line) {
    for (uint32_t offset = 0; offset < 24; offset += 8) {
        patch(CODE + offset, 1);
    }
    run(CODE);
    patch(CODE + 8, 2);
    patch(CODE + 16, 2);
    CHECK_EQ(run(CODE + 8), 1);
    CHECK_EQ(run(CODE + 16), 2);
}

CASE(uncached_code_is_always_new) {
    patch(CODE, 1);
    run(CODE);
    for (uint16_t value = 2; value < 6; ++value) {
        patch(CODE, value);
        CHECK_EQ(call(UNCACHED(CODE)), value);
    }
    CHECK_EQ(run(CODE), 1);
}

#define SW_A1_AT_A0 0xac850000

// Runs code whose first instruction changes its instruction number `target` from 1 to 2.
static uint32_t run_self_patching(uint32_t segment, uint32_t target) {
    volatile uint32_t* code = UNCACHED(CODE);
    memset((void*)code, 0, 32);
    code[0] = SW_A1_AT_A0;
    code[target] = LI_V0(1);
    code[6] = JR_RA;
    cctl(CCTL_ICACHE_INVALIDATE);
    return ((uint32_t(*)(volatile uint32_t*, uint32_t))(segment + CODE))(&code[target], LI_V0(2));
}

CASE(running_code_sees_a_store_only_in_lines_not_yet_fetched) {
    CHECK_EQ(run_self_patching(KSEG0, 3), 1);
    CHECK_EQ(run_self_patching(KSEG0, 4), 2);
    CHECK_EQ(run_self_patching(KSEG0, 7), 2);
    CHECK_EQ(run_self_patching(KSEG1, 3), 2);
}

CASE(a_delay_slot_in_another_line_is_fetched_on_its_own) {
    patch(CODE + 12, 1);
    *UNCACHED(CODE) = JR_RA;
    *UNCACHED(CODE + 4) = NOP;
    CHECK_EQ(run(CODE + 12), 1);
    cctl(CCTL_ICACHE_INVALIDATE);
    run(CODE);
    patch(CODE + 12, 2);
    CHECK_EQ(run(CODE + 12), 2);
}

CASE(cctl_bit_4_copies_the_window_into_imem) {
    const uint32_t last = SCRATCH + IMEM_BYTES - 8;
    for (uint16_t value = 1; value < 3; ++value) {
        patch(SCRATCH, value);
        patch(last, value);
        patch(last + 8, value);
        if (value == 1) {
            set_imem_window(SCRATCH, IMEM_BYTES);
            cctl(CCTL_IMEM_FILL);
        }
    }
    cctl(CCTL_DCACHE_FLUSH | CCTL_ICACHE_INVALIDATE);
    CHECK_EQ(run(SCRATCH), 1);
    CHECK_EQ(run(last), 1);
    CHECK_EQ(run(last + 8), 2);
    CHECK_EQ(*CACHED(SCRATCH + 4), LI_V0(2));
    cctl(CCTL_IMEM_FILL);
    CHECK_EQ(run(SCRATCH), 2);
}

CASE(cctl_bit_5_turns_imem_off) {
    patch(CODE, 1);
    set_imem_window(SCRATCH, IMEM_BYTES);
    cctl(CCTL_IMEM_FILL);
    patch(CODE, 2);
    CHECK_EQ(run(CODE), 1);
    cctl(CCTL_IMEM_OFF);
    CHECK_EQ(run(CODE), 2);
}

CASE(imem_comes_before_the_icache) {
    patch(CODE, 1);
    run(CODE);
    patch(CODE, 2);
    set_imem_window(SCRATCH, IMEM_BYTES);
    CHECK_EQ(run(CODE), 1);
    cctl(CCTL_IMEM_FILL);
    CHECK_EQ(run(CODE), 2);
}

CASE(a_small_imem_window_ends_at_its_top) {
    patch(SCRATCH + 4096 - 4, 1);
    set_imem_window(SCRATCH, 4096);
    cctl(CCTL_IMEM_FILL);
    *UNCACHED(SCRATCH + 4096 - 4) = NOP;
    *UNCACHED(SCRATCH + 4096) = LI_V0(2);
    CHECK_EQ(run(SCRATCH + 4096 - 4), 2);
}

static __attribute__((noipa)) uint32_t answer(void) {
    return 42;
}

CASE(imem_can_take_over_the_running_program) {
    set_imem_window(0, IMEM_BYTES);
    cctl(CCTL_IMEM_FILL);
    patch((uint32_t)answer - KSEG0, 7);
    cctl(CCTL_ICACHE_INVALIDATE);
    CHECK_EQ(answer(), 42);
    cctl(CCTL_IMEM_OFF);
    CHECK_EQ(answer(), 7);
}

// SPDX-License-Identifier: MIT
#include "attempt.h"

#define PAGE 0x12345000
#define FRAME(number) (SCRATCH + (number)*PAGE_BYTES)
#define AT(address) (*(volatile uint32_t*)(address))

// The first word of each frame is its number.
static void number_frames(void) {
    for (uint32_t number = 0; number < 64; ++number) {
        *UNCACHED(FRAME(number)) = number;
    }
}

static uint32_t probe(uint32_t entry_hi) {
    WRITE_CP0(CP0_ENTRY_HI, entry_hi);
    TLB_OPERATION(tlbp);
    return READ_CP0(CP0_INDEX);
}

CASE(every_entry_translates_and_reads_back) {
    number_frames();
    for (uint32_t entry = 0; entry < TLB_ENTRIES; ++entry) {
        tlb_write(entry, (PAGE + entry * PAGE_BYTES) | ASID(entry), FRAME(entry) | PAGE_VALID);
    }
    for (uint32_t entry = 0; entry < TLB_ENTRIES; ++entry) {
        const uint32_t page = PAGE + entry * PAGE_BYTES;
        WRITE_CP0(CP0_INDEX, TLB_INDEX(entry));
        TLB_OPERATION(tlbr);
        CHECK_EQ(READ_CP0(CP0_ENTRY_HI), page | ASID(entry));
        CHECK_EQ(READ_CP0(CP0_ENTRY_LO), FRAME(entry) | PAGE_VALID);
        CHECK_EQ(AT(page), entry);
    }
}

CASE(registers_keep_only_their_fields) {
    WRITE_CP0(CP0_ENTRY_HI, ~0);
    WRITE_CP0(CP0_ENTRY_LO, ~0);
    WRITE_CP0(CP0_INDEX, ~0);
    CHECK_EQ(READ_CP0(CP0_ENTRY_HI), 0xffffffc0);
    CHECK_EQ(READ_CP0(CP0_ENTRY_LO), 0xffffff00);
    CHECK_EQ(READ_CP0(CP0_INDEX) & ~(TLB_PROBE_MISS | TLB_INDEX(63)), 0);
}

CASE(probe_matches_page_and_address_space) {
    tlb_write(5, PAGE | ASID(1), FRAME(0));
    tlb_write(31, (PAGE + PAGE_BYTES) | ASID(1), FRAME(0) | PAGE_GLOBAL);
    CHECK_EQ(probe(PAGE | ASID(1)), TLB_INDEX(5));
    CHECK(probe(PAGE | ASID(2)) & TLB_PROBE_MISS);
    CHECK_EQ(probe((PAGE + PAGE_BYTES) | ASID(2)), TLB_INDEX(31));
    CHECK(probe((PAGE - PAGE_BYTES) | ASID(1)) & TLB_PROBE_MISS);
}

CASE(a_user_miss_takes_the_refill_vector_and_describes_the_page) {
    WRITE_CP0(CP0_CONTEXT, 0xffe00000);
    WRITE_CP0(CP0_ENTRY_HI, ASID(9));
    ATTEMPT("1: lw $2, 0x678(%0)", PAGE, 0);
    CHECK_EXCEPTION(EXC_TLB_LOAD);
    CHECK_EQ(outcome.vector, 0);
    CHECK_EQ(outcome.bad_vaddr, PAGE + 0x678);
    CHECK_EQ(READ_CP0(CP0_ENTRY_HI), PAGE | ASID(9));
    CHECK_EQ(READ_CP0(CP0_CONTEXT), 0xffe00000 | PAGE >> 12 << 2);
    ATTEMPT("1: swl $2, 3(%0)", PAGE, 0);
    CHECK_EXCEPTION(EXC_TLB_STORE);
    CHECK_EQ(outcome.vector, 0);
    CHECK_EQ(outcome.bad_vaddr & -4, PAGE);
}

CASE(a_kseg2_miss_takes_the_general_vector) {
    WRITE_CP0(CP0_CONTEXT, 0);
    ATTEMPT("1: lw $2, 0(%0)", KSEG2 + PAGE, 0);
    CHECK_EXCEPTION(EXC_TLB_LOAD);
    CHECK_EQ(outcome.vector, 0x80);
    CHECK_EQ(READ_CP0(CP0_CONTEXT), (KSEG2 + PAGE) >> 12 << 2 & 0x1ffffc);
    number_frames();
    tlb_write(0, 0xfffff000, FRAME(3) | PAGE_VALID);
    CHECK_EQ(AT(0xfffff000), 3);
}

CASE(an_invalid_entry_takes_the_general_vector) {
    tlb_write(0, PAGE, FRAME(0) | PAGE_DIRTY);
    ATTEMPT("1: lw $2, 0(%0)", PAGE, 0);
    CHECK_EXCEPTION(EXC_TLB_LOAD);
    CHECK_EQ(outcome.vector, 0x80);
    ATTEMPT("1: sw $2, 0(%0)", PAGE, 0);
    CHECK_EXCEPTION(EXC_TLB_STORE);
    CHECK_EQ(outcome.vector, 0x80);
}

CASE(a_clean_page_refuses_stores_even_to_a_resident_line) {
    tlb_write(0, PAGE, FRAME(0) | PAGE_USUAL);
    ATTEMPT("lw $3, 0(%0); 1: sw %1, 0(%0)", PAGE, 7);
    tlb_write(0, PAGE, FRAME(0) | PAGE_VALID);
    ATTEMPT("lw $3, 0(%0); 1: sw $2, 0(%0)", PAGE, 0);
    CHECK_EXCEPTION(EXC_TLB_MODIFIED);
    CHECK_EQ(outcome.vector, 0x80);
    CHECK_EQ(outcome.bad_vaddr, PAGE);
    CHECK_EQ(AT(PAGE), 7);
}

CASE(the_asid_selects_among_entries) {
    number_frames();
    tlb_write(0, PAGE | ASID(1), FRAME(1) | PAGE_VALID);
    tlb_write(1, PAGE | ASID(63), FRAME(2) | PAGE_VALID);
    tlb_write(2, KSEG2 | ASID(7), FRAME(3) | PAGE_VALID | PAGE_GLOBAL);
    WRITE_CP0(CP0_ENTRY_HI, ASID(1));
    CHECK_EQ(AT(PAGE), 1);
    WRITE_CP0(CP0_ENTRY_HI, ASID(63));
    CHECK_EQ(AT(PAGE), 2);
    WRITE_CP0(CP0_INDEX, TLB_INDEX(0));
    TLB_OPERATION(tlbr);
    CHECK_EQ(AT(PAGE), 1);
    WRITE_CP0(CP0_ENTRY_HI, ASID(2));
    ATTEMPT("1: lw $2, 0(%0)", PAGE, 0);
    CHECK_EXCEPTION(EXC_TLB_LOAD);
    CHECK_EQ(AT(KSEG2), 3);
}

CASE(a_rewritten_entry_acts_at_once) {
    number_frames();
    tlb_write(4, PAGE, FRAME(1) | PAGE_VALID);
    CHECK_EQ(AT(PAGE), 1);
    tlb_write(4, PAGE, FRAME(2) | PAGE_VALID);
    CHECK_EQ(AT(PAGE), 2);
    tlb_write(4, PAGE + PAGE_BYTES, FRAME(2) | PAGE_VALID);
    ATTEMPT("1: lw $2, 0(%0)", PAGE, 0);
    CHECK_EXCEPTION(EXC_TLB_LOAD);
}

CASE(entries_for_kseg0_do_nothing) {
    number_frames();
    tlb_write(0, KSEG0 + FRAME(1), FRAME(2) | PAGE_VALID);
    tlb_write(1, KSEG0 + FRAME(1), FRAME(3) | PAGE_VALID);
    CHECK_EQ(*CACHED(FRAME(1)), 1);
}

CASE(the_cache_is_physical) {
    tlb_write(0, PAGE, FRAME(0) | PAGE_USUAL);
    tlb_write(1, PAGE + PAGE_BYTES, FRAME(0) | PAGE_USUAL);
    (void)AT(PAGE);
    AT(PAGE) = 1;
    CHECK_EQ(AT(PAGE + PAGE_BYTES), 1);
    *CACHED(FRAME(0)) = 2;
    CHECK_EQ(AT(PAGE), 2);
}

CASE(an_uncached_page_bypasses_the_cache) {
    tlb_write(0, PAGE, FRAME(0) | PAGE_USUAL | PAGE_UNCACHED);
    (void)AT(PAGE);
    AT(PAGE) = 7;
    CACHE_LINE(CACHE_INVALIDATE, CACHED(FRAME(0)));
    CHECK_EQ(*CACHED(FRAME(0)), 7);
    tlb_write(1, KSEG2, 0x18000000 | PAGE_VALID | PAGE_UNCACHED);
    CHECK_EQ(AT(KSEG2), 0x8196e001);
}

CASE(random_takes_every_value_from_wired_up) {
    uint32_t seen = 0;
    for (uint32_t i = 0; i < 2000; ++i) {
        uint32_t first, second;
        asm volatile("mfc0 %0, $1; mfc0 %1, $1" : "=r"(first), "=r"(second));
        CHECK_EQ(first & ~TLB_INDEX(31), 0);
        seen |= BIT(first >> 8) | BIT(second >> 8);
        spin(i * i % 31);
    }
    CHECK_EQ(seen, 0xfffffff0);
}

CASE(random_is_a_counter) {
    for (uint32_t i = 0; i < 100; ++i) {
        uint32_t first, second;
        asm volatile(".align 4; mfc0 %0, $1; nop; mfc0 %1, $1" : "=r"(first), "=r"(second));
        CHECK_EQ(((first >> 8) + 28 - (second >> 8)) % 28, 2);
        spin(i % 7);
    }
}

static volatile uint32_t refills;

static void refill(struct exception_frame* frame) {
    CHECK_EQ(frame->vector, 0);
    ++refills;
    WRITE_CP0(CP0_ENTRY_LO, (READ_CP0(CP0_ENTRY_HI) - PAGE + FRAME(0)) | PAGE_USUAL);
    TLB_OPERATION(tlbwr);
}

CASE(no_more_than_32_pages_stay_mapped) {
    number_frames();
    set_exception_handler(refill);
    for (uint32_t round = 0; round < 2; ++round) {
        refills = 0;
        for (uint32_t number = 0; number < 64; ++number) {
            CHECK_EQ(AT(PAGE + number * PAGE_BYTES), number);
        }
        CHECK_RANGE(refills, round == 0 ? 64 : 32, 64);
    }
}

CASE(a_fetch_misses_like_a_load) {
    ATTEMPT("1: jalr %0; nop", PAGE + 8, 0);
    CHECK_EXCEPTION_AT(EXC_TLB_LOAD, PAGE + 8, 0);
    CHECK_EQ(outcome.vector, 0);
    CHECK_EQ(outcome.bad_vaddr, PAGE + 8);
}

CASE(mapped_code_follows_the_tlb) {
    write_function(UNCACHED(FRAME(0)), 10);
    write_function(UNCACHED(FRAME(1)), 11);
    tlb_write(0, PAGE, FRAME(0) | PAGE_VALID);
    tlb_write(1, PAGE | ASID(1), FRAME(1) | PAGE_VALID);
    for (uint32_t i = 0; i < 6; ++i) {
        WRITE_CP0(CP0_ENTRY_HI, ASID(i % 2));
        CHECK_EQ(call((void*)PAGE), 10 + i % 2);
    }
    for (uint32_t i = 0; i < 6; ++i) {
        tlb_write(1, PAGE | ASID(1), FRAME(i % 2) | PAGE_VALID);
        CHECK_EQ(call((void*)PAGE), 10 + i % 2);
    }
    tlb_clear();
    ATTEMPT("1: jalr %0; nop", PAGE, 0);
    CHECK_EXCEPTION_AT(EXC_TLB_LOAD, PAGE, 0);
}

CASE(code_runs_up_to_an_unmapped_page) {
    *UNCACHED(FRAME(1) - 8) = LI_V0(1);
    *UNCACHED(FRAME(1) - 4) = LI_V0(2);
    tlb_write(0, PAGE, FRAME(0) | PAGE_VALID);
    ATTEMPT("1: jalr %0; nop", PAGE + PAGE_BYTES - 8, 0);
    CHECK_EXCEPTION_AT(EXC_TLB_LOAD, PAGE + PAGE_BYTES, 0);
    CHECK_EQ(outcome.v0, 2);
}

CASE(a_delay_slot_on_the_next_page_has_its_own_mapping) {
    const uint32_t branch = PAGE + PAGE_BYTES - 4;
    *UNCACHED(FRAME(1) - 4) = JR_RA;
    *UNCACHED(FRAME(2)) = LI_V0(2);
    *UNCACHED(FRAME(3)) = LI_V0(3);
    tlb_write(0, PAGE, FRAME(0) | PAGE_VALID);
    for (uint32_t number = 2; number < 4; ++number) {
        ATTEMPT("1: jalr %0; nop", branch, 0);
        CHECK_EXCEPTION_AT(EXC_TLB_LOAD, branch, CAUSE_BD);
        CHECK_EQ(outcome.bad_vaddr, branch + 4);
        tlb_write(1, branch + 4, FRAME(number) | PAGE_VALID);
        CHECK_EQ(call((void*)branch), number);
        tlb_write(1, KSEG0, 0);
    }
}

// SPDX-License-Identifier: MIT
// The corners of MIPS16 that neither a compiler nor a random program comes to.
#include "attempt.h"

#define MIPS16 1
#define CODE (KSEG0 + SCRATCH)

#define NOP16 0x6500
#define JR_RA16 0xe820
#define BREAK16 0xe805
#define LI_V0_16(value) (0x6a00 | (value))
#define LW_V0_V0 0x9a40
#define ADDIU_V0_PC 0x0a00
#define ADDU_V0 0xe249
#define B16 0x1000
#define EXTEND(value) (0xf000 | ((value)&0x7e0) | (value) >> 11)
#define LONG_LI_V0(value) EXTEND(value), LI_V0_16((value)&31)
#define JAL16(to) 0x1800 | ((to) >> 18 & 31) << 5 | ((to) >> 23 & 31), (to) >> 2 & 0xffff

static void put(uint32_t physical, const uint16_t* code, size_t halves) {
    for (size_t i = 0; i < halves; ++i) {
        ((volatile uint16_t*)UNCACHED(physical))[i] = code[i];
    }
}

#define PUT(physical, ...)                            \
    do {                                              \
        static const uint16_t code[] = {__VA_ARGS__}; \
        put(physical, code, COUNT_OF(code));          \
    } while (0)

static void enter(uint32_t address) {
    ATTEMPT("1: jalr %0; nop", address | MIPS16, 0);
}

#define RUN(...)                      \
    do {                              \
        PUT(SCRATCH, __VA_ARGS__);    \
        cctl(CCTL_ICACHE_INVALIDATE); \
        enter(CODE);                  \
    } while (0)

CASE(epc_holds_the_mode_and_the_first_half) {
    RUN(NOP16, BREAK16);
    CHECK_EXCEPTION_AT(EXC_BREAK, CODE + 2 + MIPS16, 0);
    RUN(LI_V0_16(1), EXTEND(0x40), LW_V0_V0);
    CHECK_EXCEPTION_AT(EXC_ADDRESS_LOAD, CODE + 2 + MIPS16, 0);
    CHECK_EQ(outcome.bad_vaddr, 0x41);
}

CASE(epc_is_the_jump_of_either_length) {
    RUN(NOP16, JR_RA16, BREAK16);
    CHECK_EXCEPTION_AT(EXC_BREAK, CODE + 2 + MIPS16, CAUSE_BD);
    RUN(NOP16, JAL16(CODE), BREAK16);
    CHECK_EXCEPTION_AT(EXC_BREAK, CODE + 2 + MIPS16, CAUSE_BD);
    CHECK_EQ(outcome.ra, CODE + 8 + MIPS16);
}

CASE(a_delay_slot_counts_from_its_jump) {
    RUN(NOP16, JR_RA16, ADDIU_V0_PC);
    CHECK_RESULT(CODE);
    RUN(NOP16, JAL16(CODE + 8), ADDIU_V0_PC, BREAK16);
    CHECK_EXCEPTION_AT(EXC_BREAK, CODE + 8 + MIPS16, 0);
    CHECK_EQ(outcome.v0, CODE);
}

CASE(mips16e_and_undefined_forms_are_reserved) {
    // save, restore, jrc ra, jalrc, zeb, seh, sdbbp and ld
    static const uint16_t absent[] = {0x64c1, 0x6441, 0xe8a0, 0xeac0,
                                      0xea11, 0xeab1, 0xe801, 0x3a40};
    for (size_t i = 0; i < COUNT_OF(absent); ++i) {
        put(SCRATCH, &absent[i], 1);
        cctl(CCTL_ICACHE_INVALIDATE);
        enter(CODE);
        CHECK_EXCEPTION_AT(EXC_RESERVED, CODE + MIPS16, 0);
    }
    RUN(EXTEND(0), ADDU_V0);
    CHECK_EXCEPTION_AT(EXC_RESERVED, CODE + MIPS16, 0);
    RUN(JR_RA16, LONG_LI_V0(1));
    CHECK_EXCEPTION_AT(EXC_RESERVED, CODE + MIPS16, CAUSE_BD);
    RUN(JR_RA16, B16);
    CHECK_EXCEPTION_AT(EXC_RESERVED, CODE + MIPS16, CAUSE_BD);
}

CASE(the_halves_may_lie_in_different_pages) {
    const uint32_t second_page = KSEG2 + PAGE_BYTES;
    const uint32_t elsewhere = SCRATCH + 5 * PAGE_BYTES;
    PUT(SCRATCH + PAGE_BYTES - 2, LONG_LI_V0(0x1234), JR_RA16, NOP16);
    PUT(elsewhere, LI_V0_16(7), JR_RA16, NOP16);
    tlb_write(0, KSEG2, SCRATCH | PAGE_USUAL);

    enter(second_page - 2);
    CHECK_EXCEPTION_AT(EXC_TLB_LOAD, second_page - 2 + MIPS16, 0);
    CHECK_EQ(outcome.bad_vaddr, second_page);

    tlb_write(1, second_page, (SCRATCH + PAGE_BYTES) | PAGE_USUAL);
    enter(second_page - 2);
    CHECK_RESULT(0x1234);
    tlb_write(1, second_page, elsewhere | PAGE_USUAL);
    enter(second_page - 2);
    CHECK_RESULT(0x1227);
}

CASE(uncached_code_is_always_new) {
    PUT(SCRATCH + 2, LONG_LI_V0(0x1234), JR_RA16, NOP16);
    enter(KSEG1 + SCRATCH + 2);
    CHECK_RESULT(0x1234);
    PUT(SCRATCH + 4, LI_V0_16(1));
    enter(KSEG1 + SCRATCH + 2);
    CHECK_RESULT(0x1221);
}

// Only the second half's line is resident when both are replaced.
SCENARIO(one_half_is_stale) {
    const uint32_t line = SCRATCH + LINE_BYTES;
    PUT(line, LI_V0_16(1), JR_RA16, NOP16);
    enter(KSEG0 + line);
    PUT(line - 2, LONG_LI_V0(0x1234));
    enter(KSEG0 + line - 2);
    CHECK_RESULT(0x1221);
    cctl(CCTL_ICACHE_INVALIDATE);
    enter(KSEG0 + line - 2);
    CHECK_RESULT(0x1234);
}

// The host has loaded the code.
SCENARIO(run_loaded) {
    enter(CODE);
    CHECK_EQ(outcome.code, NO_EXCEPTION);
}

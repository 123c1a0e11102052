// SPDX-License-Identifier: MIT
// What the RLX4181 has and lacks beyond MIPS-I. Random programs cover the common instructions.
#include "attempt.h"

#define LATER_ISA ".set mips32r2; .set hardfloat\n"

#define CHECK_RESERVED(instruction)                                       \
    do {                                                                  \
        ATTEMPT(LATER_ISA "1: " instruction "\nnop", CACHED(SCRATCH), 3); \
        CHECK_EXCEPTION(EXC_RESERVED);                                    \
        CHECK_EQ(outcome.v0, UNTOUCHED);                                  \
    } while (0)

#define CHECK_UNUSABLE(instruction, unit)                                 \
    do {                                                                  \
        ATTEMPT(LATER_ISA "1: " instruction "\nnop", CACHED(SCRATCH), 3); \
        CHECK_EXCEPTION(EXC_UNUSABLE);                                    \
        CHECK_EQ(CAUSE_UNIT(outcome.cause), unit);                        \
    } while (0)

CASE(unaligned_loads_and_stores_merge_bytes) {
    volatile uint32_t* words = CACHED(SCRATCH);
    words[0] = 0x00112233;
    words[1] = 0x44556677;
    ATTEMPT("1: lwl $2, 1(%0)", words, 0);
    CHECK_RESULT(0x1122335a);
    ATTEMPT("1: lwr $2, 5(%0)", words, 0);
    CHECK_RESULT(0x5a5a4455);
    ATTEMPT("1: lwl $2, 3(%0); lwr $2, 6(%0)", words, 0);
    CHECK_RESULT(0x33445566);
    ATTEMPT("1: swl %1, 1(%0); swr %1, 4(%0)", words, 0xaabbccdd);
    CHECK_EQ(words[0], 0x00aabbcc);
    CHECK_EQ(words[1], 0xdd556677);
}

CASE(conditional_moves_are_native) {
    ATTEMPT(LATER_ISA "1: movn $2, %0, %1", 7, 1);
    CHECK_RESULT(7);
    ATTEMPT(LATER_ISA "1: movn $2, %0, %1", 7, 0);
    CHECK_RESULT(UNTOUCHED);
    ATTEMPT(LATER_ISA "1: movz $2, %0, %1", 7, 0);
    CHECK_RESULT(7);
    ATTEMPT(LATER_ISA "1: movz $2, %0, %1", 7, 1);
    CHECK_RESULT(UNTOUCHED);
}

CASE(rotr_runs_as_srl) {
    ATTEMPT(LATER_ISA "1: rotr $2, %0, 4", 0x1234567f, 0);
    CHECK_RESULT(0x01234567);
}

CASE(register_zero_stays_zero) {
    ATTEMPT("1: addiu $0, %1, 1; lw $0, 0(%0); mfc0 $0, $15; nop; move $2, $0", CACHED(0), 1);
    CHECK_RESULT(0);
}

CASE(sc_stores_after_ll) {
    *CACHED(SCRATCH) = 41;
    ATTEMPT(LATER_ISA "1: ll $2, 0(%0); nop; addiu $2, 1; sc $2, 0(%0)", CACHED(SCRATCH), 0);
    CHECK_RESULT(1);
    CHECK_EQ(*CACHED(SCRATCH), 42);
}

CASE(sc_stores_without_ll) {
    ATTEMPT(LATER_ISA "move $2, %1; 1: sc $2, 0(%0)", CACHED(SCRATCH), 42);
    CHECK_RESULT(1);
    CHECK_EQ(*CACHED(SCRATCH), 42);
}

CASE(sc_fails_after_an_exception) {
    *CACHED(SCRATCH) = 41;
    ATTEMPT(LATER_ISA "ll $2, 0(%0); 1: syscall", CACHED(SCRATCH), 0);
    ATTEMPT(LATER_ISA "1: sc $2, 0(%0)", CACHED(SCRATCH), 0);
    CHECK_RESULT(0);
    CHECK_EQ(*CACHED(SCRATCH), 41);
    ATTEMPT(LATER_ISA "ll $3, 0(%0); 1: sc $2, 0(%0)", CACHED(SCRATCH), 0);
    CHECK_RESULT(1);
}

CASE(what_linux_emulates_is_reserved) {
    CHECK_RESERVED("sync");
    CHECK_RESERVED("rdhwr $3, $29");
}

CASE(mips32_arithmetic_is_reserved) {
    CHECK_RESERVED("mul $2, %0, %1");
    CHECK_RESERVED("clz $2, %0");
    CHECK_RESERVED("clo $2, %0");
    CHECK_RESERVED("ext $2, %0, 1, 4");
    CHECK_RESERVED("ins $2, %0, 1, 4");
    CHECK_RESERVED("seb $2, %0");
    CHECK_RESERVED("wsbh $2, %0");
}

CASE(branch_likely_is_reserved) {
    CHECK_RESERVED("beql %0, %0, 9f");
    CHECK_RESERVED("bnel %0, %1, 9f");
    CHECK_RESERVED("blezl %0, 9f");
    CHECK_RESERVED("bgtzl %0, 9f");
    CHECK_RESERVED("bltzl %0, 9f");
    CHECK_RESERVED("bgezl %0, 9f");
    CHECK_RESERVED("bltzall %0, 9f");
    CHECK_RESERVED("bgezall %0, 9f");
}

CASE(conditional_traps_are_reserved) {
    CHECK_RESERVED("teq %0, %0");
    CHECK_RESERVED("tne %0, %0");
    CHECK_RESERVED("tge %0, %1");
    CHECK_RESERVED("tgeu %0, %1");
    CHECK_RESERVED("tlt %0, %1");
    CHECK_RESERVED("tltu %0, %1");
    CHECK_RESERVED("teqi %1, 3");
    CHECK_RESERVED("tgei %1, 3");
}

CASE(doubleword_transfers_are_reserved) {
    CHECK_RESERVED("ldc1 $f0, 0(%0)");
    CHECK_RESERVED("sdc1 $f0, 0(%0)");
}

CASE(missing_coprocessors_are_unusable) {
    CHECK_UNUSABLE("mfc1 $2, $f0", 1);
    CHECK_UNUSABLE("add.s $f0, $f2, $f4", 1);
    CHECK_UNUSABLE("lwc1 $f0, 0(%0)", 1);
    CHECK_UNUSABLE("swc1 $f0, 0(%0)", 1);
    CHECK_UNUSABLE("mfc2 $2, $0", 2);
    CHECK_UNUSABLE("lwc2 $0, 0(%0)", 2);
    CHECK_UNUSABLE("swc2 $0, 0(%0)", 2);
    CHECK_UNUSABLE("pref 0, 0(%0)", 3);
}

CASE(cp3_needs_its_status_bit) {
    ATTEMPT("1: mtc3 %0, $0", SCRATCH, 0);
    CHECK_EXCEPTION(EXC_UNUSABLE);
    CHECK_EQ(CAUSE_UNIT(outcome.cause), 3);
    ATTEMPT("1: mfc3 $2, $0", 0, 0);
    CHECK_EXCEPTION(EXC_UNUSABLE);
    allow_cp3();
    ATTEMPT("1: mtc3 %0, $0; nop; mfc3 $2, $0", SCRATCH, 0);
    CHECK_RESULT(SCRATCH);
}

// mtlxc0 and mflxc0 of $2, which no assembler of Debian's knows.
#define THROUGH_LEXRA_CP0(number)                                                                 \
    "1: move $2, %0; .word 0x40e20000 | " #number " << 11; li $2, 0; .word 0x40620000 | " #number \
    " << 11"

CASE(lexra_cp0_is_present) {
    ATTEMPT(THROUGH_LEXRA_CP0(0), 0x00a50000, 0);
    CHECK_RESULT(0x00a50000);
    ATTEMPT(THROUGH_LEXRA_CP0(2), 0x80001000, 0);
    CHECK_RESULT(0x80001000);
}

CASE(mfc0_is_visible_to_the_next_instruction) {
    ATTEMPT("1: mfc0 $3, $15; addiu $2, $3, 1", 0, 0);
    CHECK_RESULT(0xcd02);
}

CASE(cp0_has_its_fixed_values) {
    WRITE_CP0(CP0_PRID, 0);
    WRITE_CP0(9, ~0);
    WRITE_CP0(11, ~0);
    WRITE_CP0(16, ~0);
    CHECK_EQ(READ_CP0(CP0_PRID), 0xcd01);
    CHECK_EQ(READ_CP0(6), 4);
    CHECK_EQ(READ_CP0(9), 0);
    CHECK_EQ(READ_CP0(11), 0);
    CHECK_EQ(READ_CP0(16), 0);
}

CASE(cp0_ignores_the_select_field) {
    ATTEMPT(LATER_ISA "1: mfc0 $2, $15, 1", 0, 0);
    CHECK_RESULT(0xcd01);
}

CASE(status_holds_only_its_own_bits) {
    const uint32_t held = STATUS_CU(3) | STATUS_CU(0) | STATUS_BEV | ALL_LINES | 0x3c;
    WRITE_CP0(CP0_STATUS, held | BIT(6) | BIT(16) | BIT(24));
    CHECK_EQ(READ_CP0(CP0_STATUS), held);
}

CASE(only_the_software_lines_of_cause_are_writable) {
    const uint32_t before = READ_CP0(CP0_CAUSE);
    WRITE_CP0(CP0_CAUSE, ~0);
    CHECK_EQ(READ_CP0(CP0_CAUSE), before | LINE(0) | LINE(1));
}

CASE(epc_is_read_only) {
    ATTEMPT("1: syscall", 0, 0);
    WRITE_CP0(CP0_EPC, 0x1234);
    CHECK_EQ(READ_CP0(CP0_EPC), outcome.mark);
}

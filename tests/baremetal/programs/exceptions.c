// SPDX-License-Identifier: MIT
#include "attempt.h"

#define INT_MAX 0x7fffffff
#define INT_MIN 0x80000000

CASE(syscall_and_break_stop_at_their_instruction) {
    ATTEMPT("li $2, 1; 1: syscall; li $2, 2", 0, 0);
    CHECK_EXCEPTION(EXC_SYSCALL);
    CHECK_EQ(outcome.v0, 1);
    CHECK_EQ(outcome.vector, 0x80);
    ATTEMPT("1: break 7", 0, 0);
    CHECK_EXCEPTION(EXC_BREAK);
}

CASE(overflow_leaves_the_destination_alone) {
    ATTEMPT("1: add $2, %0, %1", INT_MAX, 1);
    CHECK_EXCEPTION(EXC_OVERFLOW);
    CHECK_EQ(outcome.v0, UNTOUCHED);
    ATTEMPT("1: addi $2, %0, -1", INT_MIN, 0);
    CHECK_EXCEPTION(EXC_OVERFLOW);
    CHECK_EQ(outcome.v0, UNTOUCHED);
    ATTEMPT("1: sub $2, %0, %1", 0, INT_MIN);
    CHECK_EXCEPTION(EXC_OVERFLOW);
    CHECK_EQ(outcome.v0, UNTOUCHED);
    ATTEMPT("1: add $0, %0, %1", INT_MIN, INT_MIN);
    CHECK_EXCEPTION(EXC_OVERFLOW);
    ATTEMPT("1: sub $2, %0, %1", -1, INT_MAX);
    CHECK_RESULT(INT_MIN);
}

#define CHECK_MISALIGNED(instruction, offset, code)                             \
    do {                                                                        \
        ATTEMPT(".set mips2; 1: " instruction " $2, " #offset "(%0)", word, 0); \
        CHECK_EXCEPTION(code);                                                  \
        CHECK_EQ(outcome.bad_vaddr, (uint32_t)word + offset);                   \
        CHECK_EQ(outcome.v0, UNTOUCHED);                                        \
        CHECK_EQ(*word, 0);                                                     \
    } while (0)

// The checks keep the line resident, so a hit has to notice the alignment too.
CASE(misaligned_accesses_are_address_errors) {
    volatile uint32_t* word = CACHED(SCRATCH);
    *word = 0;
    CHECK_MISALIGNED("lw", 1, EXC_ADDRESS_LOAD);
    CHECK_MISALIGNED("lw", 2, EXC_ADDRESS_LOAD);
    CHECK_MISALIGNED("lh", 1, EXC_ADDRESS_LOAD);
    CHECK_MISALIGNED("lhu", 3, EXC_ADDRESS_LOAD);
    CHECK_MISALIGNED("ll", 2, EXC_ADDRESS_LOAD);
    CHECK_MISALIGNED("sw", 2, EXC_ADDRESS_STORE);
    CHECK_MISALIGNED("sw", 3, EXC_ADDRESS_STORE);
    CHECK_MISALIGNED("sh", 1, EXC_ADDRESS_STORE);
    ATTEMPT(".set mips2; ll $3, 0(%0); 1: sc $2, 2(%0)", word, 0);
    CHECK_EXCEPTION(EXC_ADDRESS_STORE);
    ATTEMPT("1: lw $0, 1(%0)", word, 0);
    CHECK_EXCEPTION(EXC_ADDRESS_LOAD);
}

CASE(a_misaligned_jump_faults_at_its_target) {
    ATTEMPT("1: jr %0; li $2, 1", KSEG0 + SCRATCH + 2, 0);
    CHECK_EXCEPTION_AT(EXC_ADDRESS_LOAD, KSEG0 + SCRATCH + 2, 0);
    CHECK_EQ(outcome.bad_vaddr, KSEG0 + SCRATCH + 2);
    CHECK_EQ(outcome.v0, 1);
}

CASE(entry_pushes_the_mode_stack) {
    ATTEMPT("mtc0 %0, $12; 1: syscall", 0x39, 0);
    CHECK_EQ(outcome.status, 0x24);
    ATTEMPT("mtc0 %0, $12; 1: syscall", STATUS_CU(3) | LINE(5) | 0x04, 0);
    CHECK_EQ(outcome.status, STATUS_CU(3) | LINE(5) | 0x10);
}

CASE(rfe_pops_the_mode_stack_and_keeps_the_old_pair) {
    ATTEMPT("la $3, 1f; mtc0 %0, $12; jr $3; rfe; 1: mfc0 $2, $12", 0x24, 0);
    CHECK_RESULT(0x29);
    ATTEMPT("mtc0 %0, $12; 1: rfe; mfc0 $2, $12", 0x11, 0);
    CHECK_RESULT(0x14);
}

#define CHECK_IN_SLOT_OF(branch)                                         \
    do {                                                                 \
        ATTEMPT("la $3, 9f; 1: " branch "; syscall", 0, 0);              \
        CHECK_DELAY_SLOT_EXCEPTION(EXC_SYSCALL);                         \
        ATTEMPT("la $3, 9f; 1: " branch "; lw $2, 1(%0)", CACHED(0), 0); \
        CHECK_DELAY_SLOT_EXCEPTION(EXC_ADDRESS_LOAD);                    \
    } while (0)

CASE(a_delay_slot_blames_any_kind_of_branch) {
    CHECK_IN_SLOT_OF("b 9f");
    CHECK_IN_SLOT_OF("bnez $3, 9f");
    CHECK_IN_SLOT_OF("beqz $3, 9f");
    CHECK_IN_SLOT_OF("bne $0, $0, 9f");
    CHECK_IN_SLOT_OF("bgtz $0, 9f");
    CHECK_IN_SLOT_OF("bltzal $0, 9f");
    CHECK_IN_SLOT_OF("j 9f");
    CHECK_IN_SLOT_OF("jr $3");
    CHECK_IN_SLOT_OF("jalr $3");
    CHECK_IN_SLOT_OF("jal 9f");
    CHECK_EQ(outcome.ra, outcome.mark + 8);
}

#define CHECK_IN_SLOT(instruction, a, code)            \
    do {                                               \
        ATTEMPT("1: bnez %1, 9f; " instruction, a, 1); \
        CHECK_DELAY_SLOT_EXCEPTION(code);              \
        CHECK_EQ(outcome.v0, UNTOUCHED);               \
    } while (0)

CASE(a_delay_slot_raises_any_kind_of_exception) {
    tlb_write(0, 0x5000, SCRATCH | PAGE_VALID);
    CHECK_IN_SLOT("break", 0, EXC_BREAK);
    CHECK_IN_SLOT("add $2, %0, %0", INT_MAX, EXC_OVERFLOW);
    CHECK_IN_SLOT(".set mips2; sync", 0, EXC_RESERVED);
    CHECK_IN_SLOT("mfc2 $2, $0", 0, EXC_UNUSABLE);
    CHECK_IN_SLOT("sh $2, 1(%0)", CACHED(SCRATCH), EXC_ADDRESS_STORE);
    CHECK_IN_SLOT("lwl $2, 1(%0)", 0x4000, EXC_TLB_LOAD);
    CHECK_IN_SLOT("swr $2, 1(%0)", 0x4000, EXC_TLB_STORE);
    CHECK_IN_SLOT("sb $2, 0(%0)", 0x5000, EXC_TLB_MODIFIED);
    ATTEMPT("1: syscall", 0, 0);
    CHECK_EXCEPTION(EXC_SYSCALL);
}

CASE(a_delay_slot_may_begin_a_page) {
    ATTEMPT("b 1f; nop; .balign 4096; .skip 4092; 1: bnez %1, 9f; lw $2, 1(%0)", CACHED(0), 1);
    CHECK_DELAY_SLOT_EXCEPTION(EXC_ADDRESS_LOAD);
}

static uint32_t repairs;

static void repair_address(struct exception_frame* frame) {
    ++repairs;
    frame->registers[3] &= ~3U;
}

CASE(a_repaired_delay_slot_runs_again_with_its_branch) {
    *CACHED(SCRATCH) = 100;
    set_exception_handler(repair_address);
    for (uint32_t taken = 0; taken < 2; ++taken) {
        uint32_t result;
        asm volatile(EXACTLY("move $3, %1; bnez %2, 1f; lw %0, 0($3); nop; addiu %0, 1; 1: nop")
                     : "=&r"(result)
                     : "r"(KSEG0 + SCRATCH + 1), "r"(taken)
                     : "$3", "memory");
        CHECK_EQ(result, taken ? 100 : 101);
    }
    CHECK_EQ(repairs, 2);
}

CASE(user_mode_cannot_reach_kernel_addresses) {
    map_program_for_user();
    tlb_write(0, KSEG2, SCRATCH | PAGE_USUAL | PAGE_GLOBAL);
    const uint32_t addresses[] = {KSEG0 + SCRATCH, KSEG1 + SCRATCH, KSEG2};
    for (uint32_t i = 0; i < COUNT_OF(addresses); ++i) {
        // The kernel's own access comes first, so that any short cut to the line is in place.
        ATTEMPT("lw $3, 0(%0); nop\n" IN_USER_MODE("1: lw $2, 0(%0)"), addresses[i], 0);
        CHECK_USER_EXCEPTION(EXC_ADDRESS_LOAD);
        CHECK_EQ(outcome.bad_vaddr, addresses[i]);
        CHECK_EQ(outcome.status & (STATUS_KUP | STATUS_KUC), STATUS_KUP);
        ATTEMPT("lw $3, 0(%0); sw $0, 0(%0)\n" IN_USER_MODE("1: sw $2, 0(%0)"), addresses[i], 0);
        CHECK_USER_EXCEPTION(EXC_ADDRESS_STORE);
        CHECK_EQ(*CACHED(SCRATCH), 0);
    }
}

CASE(user_mode_cannot_run_kernel_code) {
    map_program_for_user();
    write_function(UNCACHED(SCRATCH), 1);
    ATTEMPT("jalr %0; nop\n" IN_USER_MODE("1: jalr %0; li $2, 2"), CACHED(SCRATCH), 0);
    CHECK_EXCEPTION_AT(EXC_ADDRESS_LOAD, CACHED(SCRATCH), 0);
    CHECK_EQ(outcome.v0, 2);
}

CASE(entering_user_mode_in_kseg0_faults) {
    ATTEMPT("la $3, 1f; mtc0 %0, $12; jr $3; rfe; 1: li $2, 1", STATUS_KUP, 0);
    CHECK_EXCEPTION(EXC_ADDRESS_LOAD);
    ATTEMPT("mtc0 %0, $12; b 1f; rfe; 1: li $2, 1", STATUS_KUP, 0);
    CHECK_EXCEPTION(EXC_ADDRESS_LOAD);
}

#define CHECK_PRIVILEGED(instruction)                   \
    do {                                                \
        ATTEMPT(IN_USER_MODE("1: " instruction), 0, 0); \
        CHECK_USER_EXCEPTION(EXC_UNUSABLE);             \
        CHECK_EQ(CAUSE_UNIT(outcome.cause), 0);         \
    } while (0)

CASE(user_mode_needs_permission_for_cp0) {
    map_program_for_user();
    CHECK_PRIVILEGED("mfc0 $2, $15");
    CHECK_PRIVILEGED("mtc0 $0, $12");
    CHECK_PRIVILEGED("tlbwr");
    CHECK_PRIVILEGED("rfe");
    CHECK_PRIVILEGED(SLEEP);
    WRITE_CP0(CP0_STATUS, STATUS_CU(0));
    ATTEMPT(IN_USER_MODE("mfc0 $2, $15; 1:"), 0, 0);
    CHECK_USER_EXCEPTION(EXC_SYSCALL);
    CHECK_EQ(outcome.v0, 0xcd01);
}

SCENARIO(boot_vectors) {
    WRITE_CP0(CP0_STATUS, STATUS_BEV);
    ATTEMPT("1: lw $2, 0($0)", 0, 0);
    CHECK_EXCEPTION(EXC_TLB_LOAD);
    CHECK_EQ(outcome.vector, 0x100);
    ATTEMPT("1: syscall", 0, 0);
    CHECK_EXCEPTION(EXC_SYSCALL);
    CHECK_EQ(outcome.vector, 0x180);
}

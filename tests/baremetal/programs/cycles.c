// SPDX-License-Identifier: MIT
// Loops of ARGUMENT(0) turns. The host runs each at two lengths, and so learns the cost of a turn.
// They halt in silence, as the console would add cycles of its own.
#include "runtime.h"

// A turn is `body` and three instructions more. $2 and $3 are free; %1 is `operand`.
#define LOOP(body, operand)                                                 \
    do {                                                                    \
        uint32_t turns = ARGUMENT(0);                                       \
        asm volatile(EXACTLY("1: " body "\naddiu %0, -1; bnez %0, 1b; nop") \
                     : "+&r"(turns)                                         \
                     : "r"((uint32_t)(operand))                             \
                     : "$2", "$3", "$31", "hi", "lo", "memory");            \
        halt();                                                             \
    } while (0)

SCENARIO(empty) {
    LOOP("", 0);
}

SCENARIO(hundred_additions) {
    LOOP(".rept 100; addu $2, $3; .endr", 0);
}

SCENARIO(branches) {
    LOOP("beqz %0, 2f; nop; 2: jal 3f; nop; b 4f; nop; 3: jr $31; nop; 4:", 0);
}

SCENARIO(load_and_store_hits) {
    LOOP("lw $2, 0(%1); sw $3, 4(%1); lwl $2, 9(%1); sb $3, 15(%1)", CACHED(SCRATCH));
}

SCENARIO(dmem_accesses) {
    set_dmem_window(SCRATCH, DMEM_BYTES);
    cctl(CCTL_DMEM_ON);
    LOOP("lw $2, 0(%1); sw $3, 4(%1)", UNCACHED(SCRATCH));
}

SCENARIO(multiply) {
    LOOP("mult %1, %1; mflo $2", 7);
}

SCENARIO(divide) {
    LOOP("divu $0, %1, %1; mfhi $2", 7);
}

SCENARIO(divide_with_ten_instructions_between) {
    LOOP("div $0, %1, %1; b 2f; nop; 2: .rept 8; nop; .endr; mflo $2", 7);
}

SCENARIO(divide_with_fifty_instructions_between) {
    LOOP("div $0, %1, %1; .rept 50; nop; .endr; mflo $2", 7);
}

SCENARIO(cache_on_an_absent_line) {
    LOOP(".set mips3; cache 0x15, 0(%1)", CACHED(SCRATCH));
}

SCENARIO(register_read) {
    LOOP("lw $2, 0(%1)", &GIMR);
}

SCENARIO(flash_read) {
    LOOP("lw $2, 0(%1)", UNCACHED(FLASH_WINDOW));
}

SCENARIO(uncached_load) {
    LOOP("lw $2, 0(%1)", UNCACHED(SCRATCH));
}

SCENARIO(two_lines_in_a_set) {
    LOOP("lw $2, 0(%1); lw $2, 4096(%1)", CACHED(SCRATCH));
}

SCENARIO(three_lines_in_a_set) {
    LOOP("lw $2, 0(%1); lw $2, 4096(%1); lw $2, 8192(%1)", CACHED(SCRATCH));
}

#define JUMP_TO(physical) (0x08000000 | (physical) >> 2)

// Three lines of one I-cache set, with two instructions each. ARGUMENT(1) puts two in I-MEM.
SCENARIO(three_code_lines_in_a_set) {
    for (uint32_t line = QUIET_CODE; line < QUIET_CODE + 3 * SAME_SET; line += SAME_SET) {
        UNCACHED(line)[0] = line < QUIET_CODE + 2 * SAME_SET ? JUMP_TO(line + SAME_SET) : JR_RA;
        UNCACHED(line)[1] = NOP;
    }
    if (ARGUMENT(1)) {
        set_imem_window(SCRATCH, IMEM_BYTES);
        cctl(CCTL_IMEM_FILL);
    }
    LOOP("jalr %1; nop", CACHED(QUIET_CODE));
}

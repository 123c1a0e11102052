// SPDX-License-Identifier: MIT
// Code that breaks the load delay or uses unknown registers, and code that only seems to.
#include "runtime.h"

#define UNKNOWN_DEVICE 0x18003408

// A function of its own, which gets the address of a word that holds its own address.
#define ASSEMBLY(name, code)                                                      \
    void name(volatile uint32_t* word);                                           \
    asm(EXACTLY(".text; .balign 128; .type " #name ", @function; " #name ":" code \
                "; jr $31; nop; .size " #name ", . - " #name))

ASSEMBLY(straight, "lw $2, 0($4); addu $3, $0, $2");
ASSEMBLY(as_an_address, "lw $5, 0($4); sw $4, 0($5)");
ASSEMBLY(by_a_branch, "lbu $6, 0($4); beqz $6, 1f; nop; 1:");
ASSEMBLY(at_the_target, "b 1f; lw $7, 0($4); nop; 1: mtlo $7");
ASSEMBLY(when_not_taken, "beqz $4, 1f; lh $8, 0($4); sll $3, $8, 1; 1:");
ASSEMBLY(after_a_return,
         "move $3, $31; bal 1f; nop; mtc0 $9, $2; jr $3; nop; 1: jr $31; lw $9, 0($4)");
ASSEMBLY(across_a_check_point, ".skip 124; lwr $10, 3($4); ori $3, $10, 1");
ASSEMBLY(across_a_page, "b 1f; nop; .balign 4096; .skip 4092; 1: lw $11, 0($4); sb $11, 4($4)");

ASSEMBLY(all_is_well,
         "lw $2, 0($4); nop; addu $3, $2, $2\n"
         "lwl $2, 0($4); lwr $2, 3($4); nop\n"
         "lw $0, 0($4); addu $3, $0, $0\n"
         "lw $2, 0($4); lui $2, 1\n"
         "lw $2, 0($4); addiu $2, $3, 1\n"
         "lw $2, 0($4); lw $2, 0($4); nop\n"
         "mfc0 $2, $12; addu $3, $2, $2\n"
         "bnez $4, 1f; lw $2, 0($4); addu $3, $2, $2; 1: nop\n"
         "beqz $4, 2f; lw $2, 0($4); nop; 2: addu $3, $2, $2");

static volatile uint32_t* prepared_word(void) {
    volatile uint32_t* word = CACHED(SCRATCH);
    *word = (uint32_t)word;
    return word;
}

SCENARIO(break_the_load_delay) {
    static void (*const breakers[])(volatile uint32_t*) = {
        straight,       as_an_address,  by_a_branch,          at_the_target,
        when_not_taken, after_a_return, across_a_check_point, across_a_page,
    };
    for (uint32_t turn = 0; turn < ARGUMENT(0); ++turn) {
        for (size_t i = 0; i < COUNT_OF(breakers); ++i) {
            breakers[i](prepared_word());
        }
    }
}

SCENARIO(keep_the_load_delay) {
    all_is_well(prepared_word());
}

SCENARIO(use_unknown_registers) {
    allow_cp3();
    for (int turn = 0; turn < 3; ++turn) {
        CHECK_EQ(*UNCACHED(UNKNOWN_DEVICE), 0);
        *UNCACHED(UNKNOWN_DEVICE) = 1;
        CHECK_EQ(READ_CP0(9), 0);
        WRITE_CP0(11, 1);
        WRITE_CP3(20, 1);
        asm volatile(".word 0x40e02800");  // mtlxc0 zero, $5
        CACHE_LINE(0x01, KSEG0);
    }
}

SCENARIO(sweep_unknown_addresses) {
    for (uint32_t i = 0; i < ARGUMENT(0); ++i) {
        UNCACHED(0x10000000)[i] = i;
    }
}

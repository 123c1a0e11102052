// SPDX-License-Identifier: MIT
// A program for Linux. Builds with another SPIN and TURNS have the same code at the same addresses.
#include <stdint.h>

#define SYSCALL_EXIT 4001

static volatile uint32_t words[2];

__attribute__((noinline)) void SPIN(void) {
    // Three instructions a turn.
    asm volatile(".set push; .set noreorder; li $8, %0; 1: addiu $8, -1; bnez $8, 1b; nop; .set pop"
                 :
                 : "i"(TURNS)
                 : "$8");
}

// The compiler would not load a word from there in one piece.
__attribute__((noinline)) void read_word(uintptr_t address) {
    asm volatile("lw $8, 0(%0)" : : "r"(address) : "$8");
}

void __start(void) {
    for (int call = 0; call < CALLS; ++call) {
        SPIN();
        read_word((uintptr_t)words + MISALIGNMENT);
    }
    asm volatile("li $4, 0; li $2, %0; syscall" : : "i"(SYSCALL_EXIT));
}

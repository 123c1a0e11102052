// SPDX-License-Identifier: MIT
// Runs a few instructions that may raise an exception, and says what came of them.
#pragma once

#include "runtime.h"

#define NO_EXCEPTION 0xff
#define UNTOUCHED 0x5a5a5a5a

struct outcome {
    uint32_t mark;    // the address of the label 1
    uint32_t resume;  // the address after the attempt
    uint32_t v0;      // $2, which starts as UNTOUCHED
    uint32_t ra;      // $31, likewise
    uint32_t code;
    uint32_t epc;
    uint32_t cause;
    uint32_t status;
    uint32_t vector;
    uint32_t bad_vaddr;
};

extern struct outcome outcome;

void begin_attempt(void);

// `code` has the label 1 somewhere, gets `a` and `b` as %0 and %1, and may change $2, $3 and $31.
// An exception ends it, in kernel mode and with interrupts off.
#define ATTEMPT(code, a, b)                                                       \
    do {                                                                          \
        begin_attempt();                                                          \
        asm volatile(EXACTLY("la $2, 1f; sw $2, 0(%2); la $2, 9f; sw $2, 4(%2)\n" \
                             "li $2, 0x5a5a5a5a; move $31, $2\n"                  \
                             ".set push\n" code "\n.set pop\n"                    \
                             "9: nop; sw $2, 8(%2); sw $31, 12(%2)")              \
                     :                                                            \
                     : "r"((uint32_t)(a)), "r"((uint32_t)(b)), "r"(&outcome)      \
                     : "$2", "$3", "$31", "hi", "lo", "memory");                  \
        set_exception_handler(NULL);                                              \
    } while (0)

// Shows the program at address 0 too, for IN_USER_MODE. It takes the last 16 TLB entries.
void map_program_for_user(void);

// Runs `code` at its alias in kuseg. A system call follows it, as nothing else can come back.
#define IN_USER_MODE(code)                         \
    "mfc0 $3, $12; nop; ori $3, 8; mtc0 $3, $12\n" \
    "la $3, 8f - 0x80000000; jr $3; rfe\n"         \
    "8: " code "\nsyscall"

#define CHECK_RESULT(expected)                \
    do {                                      \
        CHECK_EQ(outcome.code, NO_EXCEPTION); \
        CHECK_EQ(outcome.v0, expected);       \
    } while (0)

#define CHECK_EXCEPTION_AT(expected_code, address, delay_slot_bit) \
    do {                                                           \
        CHECK_EQ(outcome.code, expected_code);                     \
        CHECK_EQ(outcome.epc, address);                            \
        CHECK_EQ(outcome.cause& CAUSE_BD, delay_slot_bit);         \
    } while (0)

// The exception came from the instruction at the label 1, or from its delay slot.
#define CHECK_EXCEPTION(code) CHECK_EXCEPTION_AT(code, outcome.mark, 0)
#define CHECK_DELAY_SLOT_EXCEPTION(code) CHECK_EXCEPTION_AT(code, outcome.mark, CAUSE_BD)
#define CHECK_USER_EXCEPTION(code) CHECK_EXCEPTION_AT(code, outcome.mark - KSEG0, 0)

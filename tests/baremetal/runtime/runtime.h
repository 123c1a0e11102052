// SPDX-License-Identifier: MIT
// What a bare-metal program is made of: cases, checks, the console and exception handlers.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "cpu.h"
#include "soc.h"

struct test_case {
    const char* name;
    void (*run)(void);
};

// A function that the host can start by name, on a fresh machine. Returning passes.
#define SCENARIO(name)                                            \
    static void name(void);                                       \
    static const struct test_case name##_entry                    \
        __attribute__((used, section(".cases"))) = {#name, name}; \
    static void name(void)

// A scenario that needs nothing from the host, so that test_cases.py runs it unasked.
#define CASE(name) SCENARIO(name)

// Written by the host. It lives through a reset.
struct boot_record {
    char name[96];
    uint32_t arguments[7];
    uint32_t boots;  // 1 in the first run
};
#define BOOT ((volatile struct boot_record*)UNCACHED(BOOT_RECORD))
#define ARGUMENT(number) (BOOT->arguments[number])

// Status as the program found it.
extern uint32_t initial_status;

void print(const char* text);
void print_hex(uint32_t value);
// Prints a line that the host finds in Board.values.
void print_value(const char* name, uint32_t value);

// These write the D-cache back, print the verdict and halt.
_Noreturn void pass(void);
_Noreturn void fail(const char* file, uint32_t line, const char* what, uint32_t value, uint32_t low,
                    uint32_t high);
// Sleeps for ever.
_Noreturn void halt(void);

#define CHECK_RANGE(expression, low, high)                                   \
    do {                                                                     \
        const uint32_t found_ = (uint32_t)(expression);                      \
        const uint32_t low_ = (uint32_t)(low);                               \
        const uint32_t high_ = (uint32_t)(high);                             \
        if (found_ < low_ || found_ > high_) {                               \
            fail(__FILE_NAME__, __LINE__, #expression, found_, low_, high_); \
        }                                                                    \
    } while (0)

#define CHECK_EQ(expression, expected)                                                \
    do {                                                                              \
        const uint32_t found_ = (uint32_t)(expression);                               \
        const uint32_t expected_ = (uint32_t)(expected);                              \
        if (found_ != expected_) {                                                    \
            fail(__FILE_NAME__, __LINE__, #expression, found_, expected_, expected_); \
        }                                                                             \
    } while (0)

#define CHECK(condition) CHECK_EQ(!!(condition), true)

// What a handler leaves here is what the interrupted code gets back.
struct exception_frame {
    uint32_t registers[32];
    uint32_t hi;
    uint32_t lo;
    uint32_t epc;
    uint32_t cause;
    uint32_t status;
    uint32_t vector;  // 0x000 or 0x080; 0x100 or 0x180 in the flash
};
_Static_assert(sizeof(struct exception_frame) == FRAME_BYTES, "start.S saves another frame");

typedef void (*exception_handler)(struct exception_frame* frame);

// Without a handler, an exception fails the case.
void set_exception_handler(exception_handler handler);
_Noreturn void fail_on_exception(const struct exception_frame* frame);

// A xorshift generator. The state must not be 0.
static inline uint32_t next_random(uint32_t* state) {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return *state;
}

static inline uint32_t random_state(uint32_t seed) {
    return (seed + 1) * 0x9e3779b9 | 1;
}

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

void* memset(void* to, int byte, size_t length);
void* memcpy(void* restrict to, const void* restrict from, size_t length);

// SPDX-License-Identifier: MIT
// What the tests of gdb run on the bare board.
#include "../baremetal/runtime/runtime.h"

#define OWN_FUNCTION __attribute__((noipa))

volatile uint32_t total, ticks, limit = 10;

OWN_FUNCTION uint32_t square(uint32_t number) {
    return number * number;
}

__attribute__((mips16)) OWN_FUNCTION uint32_t cube(uint32_t number) {
    const uint32_t squared = square(number);
    return squared * number;
}

// Its store is in a delay slot.
void store_and_return(volatile uint32_t* word, uint32_t value);
asm(
    EXACTLY(".text; .globl store_and_return; .type store_and_return, @function\n"
            "store_and_return: jr $31; sw $5, 0($4); .size store_and_return, 8"));

static void tick(struct exception_frame* frame) {
    (void)frame;
    timer_acknowledge(0);
    ++ticks;
}

OWN_FUNCTION void add_up(void) {
    for (uint32_t number = 1; number <= limit; ++number) {
        store_and_return(&total, total + cube(number));
    }
}

SCENARIO(sum_cubes) {
    set_exception_handler(tick);
    CDBR = DIVISOR(2);
    route_interrupt(SOURCE_TIMER0, 7);
    timer_start(0, 300, PERIODIC);
    WRITE_CP0(CP0_STATUS, LINE(7) | STATUS_IEC);
    add_up();
    WRITE_CP0(CP0_STATUS, 0);
    TCCNR = 0;
    print_value("total", total);
    print_value("ticks", ticks);
}

OWN_FUNCTION void discard(volatile uint32_t* word) {
    CACHE_LINE(CACHE_INVALIDATE, word);
}

SCENARIO(lose_a_store) {
    volatile uint32_t* word = CACHED(SCRATCH);
    *UNCACHED(SCRATCH) = 0x11111111;
    *word += 0x2200;
    discard(word);
    print_value("word", *word);
}

SCENARIO(spin_for_ever) {
    while (limit) {
    }
}

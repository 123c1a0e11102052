// SPDX-License-Identifier: MIT
// Planted waste of each kind. ARGUMENT(0) is the turns, and ARGUMENT(1) removes the waste.
#include "runtime.h"

#define FUNCTION(name, place, code)                            \
    void name(void);                                           \
    asm(".text; " place "; .type " #name ", @function\n" #name \
        ":\n" EXACTLY(code "; jr $31; nop") ".size " #name ", . - " #name)
#define NOPS(count) ".rept " #count "; nop; .endr"
// A way of the I-cache has 0x2000 bytes.
#define IN_WAY(offset) ".balign 0x2000; .space " #offset

FUNCTION(rival_a, IN_WAY(0x1200), NOPS(62));
FUNCTION(rival_b, IN_WAY(0x1200), NOPS(62));
FUNCTION(rival_c, IN_WAY(0x1200), NOPS(62));
FUNCTION(moved_c, ".space 0x100", NOPS(62));

// Three lines for each set, so that no place is better than another.
FUNCTION(long_way, ".balign 16", NOPS(6142));
FUNCTION(small, ".balign 16", NOPS(254));

#define BUFFER_WORDS 256
static volatile uint32_t buffer[BUFFER_WORDS] __attribute__((aligned(16)));

static void repeat(void (*turn)(bool is_cured)) {
    const uint32_t turns = ARGUMENT(0);
    const bool is_cured = ARGUMENT(1);
    turn(is_cured);
    print("warm\n");
    uart_wait(0, LSR_DATA_READY);
    for (uint32_t done = 0; done < turns; ++done) {
        turn(is_cured);
    }
}

static void call_rivals(bool is_cured) {
    rival_a();
    rival_b();
    (is_cured ? moved_c : rival_c)();
}

SCENARIO(evicting) {
    repeat(call_rivals);
}

// The host cures it.
static void overfill(bool is_cured) {
    (void)is_cured;
    long_way();
    small();
}

SCENARIO(overfilling) {
    repeat(overfill);
}

static void skip(struct exception_frame* frame) {
    frame->epc += 4;
}

static void load(bool is_cured) {
    asm volatile(EXACTLY("lw $8, 0(%0); nop") : : "r"((uint32_t)buffer + !is_cured) : "$8");
}

SCENARIO(trapping) {
    set_exception_handler(skip);
    repeat(load);
}

__attribute__((noinline)) static void flush(void) {
    for (uint32_t word = 0; word < BUFFER_WORDS; word += 4) {
        asm volatile(EXACTLY(".set mips3; cache 0x15, 0(%0)") : : "r"(&buffer[word]) : "memory");
    }
}

__attribute__((noinline)) static void flush_again(void) {
    flush();
}

// One flush has dirty lines, and one drops clean ones. The third does neither.
static void send(bool is_cured) {
    buffer[0] += 1;
    flush();
    (void)buffer[0];
    flush();
    if (!is_cured) {
        flush_again();
    }
}

SCENARIO(flushing) {
    repeat(send);
}

// SPDX-License-Identifier: MIT
// Functions whose every instruction is written out, so that test_known_cost.py can count them.
// Each scenario runs once to fill the caches, waits for a key, and then runs ARGUMENT(0) turns.
#include "runtime.h"

#define FUNCTION(name, code)                        \
    void name(uint32_t turns);                      \
    asm(".text; .type " #name ", @function\n" #name \
        ":\n" EXACTLY(".set mips3\n" code) ".size " #name ", . - " #name)

#define RETURN "jr $31; nop"
// These keep the return address in $25, as a stack would cost stalls.
#define LOOP(body) \
    "move $25, $31; 1: " body "; addiu $4, -1; bnez $4, 1b; nop; move $31, $25; " RETURN

FUNCTION(leaf, "nop; nop; nop; nop; " RETURN);
FUNCTION(shim, "j leaf; nop");
FUNCTION(flush, "lui $8, 0x8010; cache 0x15, 0($8); cache 0x15, 16($8); " RETURN);
FUNCTION(kick, "lui $8, 0xb800; lw $2, 0x3000($8); " RETURN);
FUNCTION(divide, "divu $0, $4, $4; mflo $2; " RETURN);
FUNCTION(send,
         LOOP("nop; nop; nop; jal flush; nop; jal kick; nop; jal divide; nop; jal shim; nop"));

// Three of five lines are dirty.
FUNCTION(flush_five,
         "cache 0x15, 0($8); cache 0x15, 16($8); cache 0x15, 32($8);"
         "cache 0x15, 48($8); cache 0x15, 64($8); " RETURN);
FUNCTION(fill, LOOP("lui $8, 0x8010; lw $2, 0($8); lw $2, 16($8); lw $2, 32($8); lw $2, 48($8);"
                    "sw $4, 0($8); sw $4, 16($8); sw $4, 32($8); jal flush_five; nop"));

// The other task's stack pointer and return address are in $14 and $15.
FUNCTION(switch_task,
         "move $8, $29; move $29, $14; move $14, $8; move $8, $31; move $31, $15;"
         "jr $31; move $15, $8");
FUNCTION(second_task, "1: jal shim; nop; jal leaf; nop; jal switch_task; nop; b 1b; nop");
FUNCTION(first_task,
         "addiu $14, $29, -512; lui $15, %hi(second_task);"
         "addiu $15, %lo(second_task);" LOOP("jal switch_task; nop; jal leaf; nop"));

FUNCTION(touch, "lui $8, 0x40; lw $2, 0($8); " RETURN);

static void wait_for_host(void) {
    print("warm\n");
    uart_wait(0, LSR_DATA_READY);
}

static void run(void (*function)(uint32_t)) {
    function(2);
    wait_for_host();
    function(ARGUMENT(0));
}

SCENARIO(sending) {
    run(send);
}

SCENARIO(flushing) {
    run(fill);
}

SCENARIO(two_tasks) {
    run(first_task);
}

static uint32_t ticks;

static void tick(struct exception_frame* frame) {
    (void)frame;
    timer_acknowledge(0);
    ++ticks;
}

SCENARIO(sending_with_interrupts) {
    set_exception_handler(tick);
    CDBR = MICROSECOND_TICKS;
    route_interrupt(SOURCE_TIMER0, 7);
    wait_for_host();
    timer_start(0, 13, PERIODIC);
    WRITE_CP0(CP0_STATUS, LINE(7) | STATUS_IEC);
    send(ARGUMENT(0));
    WRITE_CP0(CP0_STATUS, 0);
    print_value("ticks", ticks);
}

static void refill(struct exception_frame* frame) {
    (void)frame;
    tlb_write(0, READ_CP0(CP0_ENTRY_HI), SCRATCH | PAGE_USUAL);
}

SCENARIO(missing_the_tlb) {
    tlb_clear();
    set_exception_handler(refill);
    wait_for_host();
    touch(0);
}

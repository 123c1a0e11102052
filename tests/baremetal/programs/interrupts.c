// SPDX-License-Identifier: MIT
// The interrupt controller, when the CPU takes an interrupt, and sleep.
#include "attempt.h"
#include "switch.h"

static uint32_t lines(void) {
    return READ_CP0(CP0_CAUSE) & ALL_LINES;
}

static void expire(uint32_t timer) {
    CDBR = DIVISOR(2);
    timer_start(timer, 2, ONE_SHOT);
    while (!(TCIR & TC_PENDING(timer))) {
    }
}

// Timer 0 raises line 7 after that long.
static void interrupt_in(uint32_t microseconds) {
    clock_start(MICROSECOND_TICKS);
    route_interrupt(SOURCE_TIMER0, 7);
    timer_start(0, microseconds, ONE_SHOT);
}

CASE(the_controller_starts_cleared) {
    CHECK_EQ(GIMR, 0);
    CHECK_EQ(GISR, 0);
    for (uint32_t number = 0; number < 4; ++number) {
        CHECK_EQ(IRR(number), 0);
        IRR(number) = 0x76543276 >> number;
        CHECK_EQ(IRR(number), 0x76543276 >> number);
    }
}

CASE(status_is_the_live_level_masked_or_not) {
    IRR(1) = 7;
    expire(0);
    CHECK_EQ(GISR, BIT(SOURCE_TIMER0));
    CHECK_EQ(lines(), 0);
    GISR = ~0;
    GISR = 0;
    CHECK_EQ(GISR, BIT(SOURCE_TIMER0));
    GIMR = BIT(SOURCE_TIMER0);
    CHECK_EQ(lines(), LINE(7));
    timer_acknowledge(0);
    CHECK_EQ(GISR, 0);
    CHECK_EQ(lines(), 0);
}

CASE(each_source_can_drive_each_line) {
    expire(0);
    expire(1);
    uart_open(1);
    UART(0, UART_IER) = IER_TRANSMITTER_EMPTY;
    UART(1, UART_IER) = IER_TRANSMITTER_EMPTY;
    switch_open();
    CPUIIMR = CPUIISR_SENT;
    switch_send(SCRATCH, 60);
    sleep_until(SOURCE_SWITCH);

    const uint32_t sources[] = {SOURCE_TIMER0, SOURCE_TIMER1, SOURCE_UART0, SOURCE_UART1,
                                SOURCE_SWITCH};
    for (uint32_t i = 0; i < COUNT_OF(sources); ++i) {
        for (uint32_t line = 2; line < 8; ++line) {
            GIMR = 0;
            route_interrupt(sources[i], line);
            CHECK_EQ(lines(), LINE(line));
        }
    }
    CPUIISR = CPUIISR_SENT;
    CHECK_EQ(lines(), 0);
}

CASE(a_line_is_the_or_of_its_sources) {
    route_interrupt(SOURCE_TIMER0, 4);
    route_interrupt(SOURCE_TIMER1, 4);
    expire(0);
    expire(1);
    timer_acknowledge(0);
    CHECK_EQ(lines(), LINE(4));
    timer_acknowledge(1);
    CHECK_EQ(lines(), 0);
}

CASE(an_interrupt_needs_its_mask_bit_and_the_enable) {
    WRITE_CP0(CP0_CAUSE, LINE(1));
    ATTEMPT("mtc0 %0, $12; 1: b 9f; li $2, 1", LINE(1), 0);
    CHECK_RESULT(1);
    ATTEMPT("mtc0 %0, $12; 1: b 9f; li $2, 1", (ALL_LINES & ~LINE(1)) | STATUS_IEC, 0);
    CHECK_RESULT(1);
}

CASE(unmasking_takes_a_pending_interrupt_at_once) {
    route_interrupt(SOURCE_TIMER0, 7);
    expire(0);
    ATTEMPT("mtc0 %0, $12; 1: li $2, 1", LINE(7) | STATUS_IEC, 0);
    CHECK_EXCEPTION(EXC_INTERRUPT);
    CHECK_EQ(outcome.v0, UNTOUCHED);
    CHECK_EQ(outcome.vector, 0x80);
    CHECK_EQ(outcome.cause & ALL_LINES, LINE(7));
    CHECK_EQ(outcome.status, LINE(7) | STATUS_IEP);
}

CASE(a_software_interrupt_is_taken_at_once) {
    ATTEMPT("mtc0 %0, $12; mtc0 %1, $13; 1: li $2, 1", LINE(0) | STATUS_IEC, LINE(0));
    CHECK_EXCEPTION(EXC_INTERRUPT);
    CHECK_EQ(outcome.cause & ALL_LINES, LINE(0));
}

CASE(unmasking_in_a_delay_slot_interrupts_the_target) {
    WRITE_CP0(CP0_CAUSE, LINE(0));
    ATTEMPT("b 1f; mtc0 %0, $12; nop; 1: li $2, 1", LINE(0) | STATUS_IEC, 0);
    CHECK_EXCEPTION(EXC_INTERRUPT);
    ATTEMPT("beqz %0, 9f; mtc0 %0, $12; 1: li $2, 1", LINE(0) | STATUS_IEC, 0);
    CHECK_EXCEPTION(EXC_INTERRUPT);
    ATTEMPT("la $3, 1f; mtc0 %0, $12; jr $3; rfe; nop; 1: li $2, 1", LINE(0) | STATUS_IEP, 0);
    CHECK_EXCEPTION(EXC_INTERRUPT);
}

CASE(a_device_write_interrupts_at_the_next_check_point) {
    IRR(1) = 7;
    expire(0);
    WRITE_CP0(CP0_STATUS, LINE(7) | STATUS_IEC);
    ATTEMPT(".balign 128; sw %1, 0(%0); .skip 124; 1: nop", &GIMR, BIT(SOURCE_TIMER0));
    CHECK_EXCEPTION(EXC_INTERRUPT);
    GIMR = 0;
    WRITE_CP0(CP0_STATUS, LINE(7) | STATUS_IEC);
    ATTEMPT(".balign 128; sw %1, 0(%0); .skip 120; b 1f; nop; nop; 1: nop", &GIMR,
            BIT(SOURCE_TIMER0));
    CHECK_EXCEPTION(EXC_INTERRUPT);
}

CASE(a_timer_interrupts_an_endless_loop) {
    interrupt_in(50);
    ATTEMPT("mtc0 %0, $12; 1: b 1b; nop", LINE(7) | STATUS_IEC, 0);
    CHECK_EXCEPTION(EXC_INTERRUPT);
    CHECK_RANGE(clock_ticks(), 50, 70);  // The handler runs with cold caches.
    interrupt_in(50);
    ATTEMPT("la $3, 1f; mtc0 %0, $12; 1: jr $3; nop", LINE(7) | STATUS_IEC, 0);
    CHECK_EXCEPTION(EXC_INTERRUPT);
}

CASE(sleep_ends_without_taking_the_interrupt) {
    interrupt_in(1000);
    ATTEMPT("mtc0 %0, $12; 1: " SLEEP "; li $2, 1", LINE(7), 0);
    CHECK_RESULT(1);
    CHECK_RANGE(clock_ticks(), 1000, 1006);
    sleep();
    CHECK_RANGE(clock_ticks(), 1000, 1008);
}

CASE(sleep_ignores_masked_lines) {
    route_interrupt(SOURCE_UART0, 3);
    UART(0, UART_IER) = IER_TRANSMITTER_EMPTY;
    WRITE_CP0(CP0_CAUSE, LINE(0));
    interrupt_in(1000);
    WRITE_CP0(CP0_STATUS, LINE(7));
    sleep();
    CHECK_RANGE(clock_ticks(), 1000, 1006);
}

CASE(an_interrupt_returns_to_the_instruction_after_sleep) {
    interrupt_in(100);
    ATTEMPT("mtc0 %0, $12; " SLEEP "; 1: li $2, 1", LINE(7) | STATUS_IEC, 0);
    CHECK_EXCEPTION(EXC_INTERRUPT);
}

CASE(sleep_works_in_a_delay_slot) {
    interrupt_in(100);
    ATTEMPT("la $3, 1f; mtc0 %0, $12; jr $3; " SLEEP "; break; 1: li $2, 1", LINE(7), 0);
    CHECK_RESULT(1);
    CHECK_RANGE(clock_ticks(), 100, 106);
    interrupt_in(100);
    ATTEMPT("mtc0 %0, $12; bnez %0, 1f; " SLEEP "; break; 1: nop", LINE(7) | STATUS_IEC, 0);
    CHECK_EXCEPTION(EXC_INTERRUPT);
}

// SPDX-License-Identifier: MIT
// Runs a random program of random_program.py, which the host has loaded, up to its system call.
#include "runtime.h"

#define ENTRY ARGUMENT(0)
// In ticks of 10 ns; 0 for no interrupts.
#define INTERRUPT_PERIOD ARGUMENT(1)

static uint32_t interrupts, refills, trace;

// Any difference in where or when an exception is taken changes the trace.
static void handle(struct exception_frame* frame) {
    trace = trace * 33 + frame->epc + frame->cause + READ_CP0(CP0_RANDOM);
    switch (CAUSE_CODE(frame->cause)) {
        case EXC_INTERRUPT:
            trace += TC_COUNT(0);
            timer_acknowledge(0);
            if (++interrupts % 16 == 0) {
                WRITE_CP0(CP0_ENTRY_HI, ASID(interrupts / 16 % 64));
            }
            return;
        case EXC_TLB_LOAD:
        case EXC_TLB_STORE:
            ++refills;
            WRITE_CP0(CP0_ENTRY_LO, (READ_CP0(CP0_ENTRY_HI) & 0x0ffff000) | PAGE_USUAL);
            TLB_OPERATION(tlbwr);
            return;
        case EXC_SYSCALL:
            TCCNR = 0;
            print_value("interrupts", interrupts);
            print_value("refills", refills);
            print_value("trace", trace);
            pass();
        default:
            fail_on_exception(frame);
    }
}

SCENARIO(supervise) {
    set_exception_handler(handle);
    if (INTERRUPT_PERIOD) {
        CDBR = DIVISOR(2);
        route_interrupt(SOURCE_TIMER0, 7);
        timer_start(0, INTERRUPT_PERIOD, PERIODIC);
    }
    WRITE_CP0(CP0_STATUS, LINE(7) | STATUS_IEP | (ENTRY < KSEG0 ? STATUS_KUP : 0));
    asm volatile(EXACTLY("jr %0; rfe") : : "r"(ENTRY));
}

// SPDX-License-Identifier: MIT
#include "runtime.h"

extern const struct test_case first_case[], end_of_cases[];

uint32_t initial_status;
static exception_handler current_handler;

static void print_character(char character) {
    uart_wait(0, LSR_HOLDING_EMPTY);
    UART(0, UART_DATA) = character;
}

static void print_decimal(uint32_t value) {
    if (value >= 10) {
        print_decimal(value / 10);
    }
    print_character('0' + value % 10);
}

void print(const char* text) {
    while (*text) {
        print_character(*text++);
    }
}

void print_hex(uint32_t value) {
    print("0x");
    for (int shift = 28; shift >= 0; shift -= 4) {
        print_character("0123456789abcdef"[value >> shift & 15]);
    }
}

void print_value(const char* name, uint32_t value) {
    print(name);
    print("=");
    print_hex(value);
    print("\n");
}

void halt(void) {
    WRITE_CP0(CP0_STATUS, 0);
    for (;;) {
        sleep();
    }
}

// The case may have left interrupts on, or the console in loop-back.
static void take_over(void) {
    WRITE_CP0(CP0_STATUS, 0);
    cctl(CCTL_DCACHE_WRITE_BACK);
    uart_wait(0, LSR_IDLE);
    uart_open(0);
}

void pass(void) {
    take_over();
    print("PASS\n");
    halt();
}

void fail(const char* file, uint32_t line, const char* what, uint32_t value, uint32_t low,
          uint32_t high) {
    take_over();
    print(file);
    print(":");
    print_decimal(line);
    print(": ");
    print(what);
    print(" is ");
    print_hex(value);
    print(", not ");
    print_hex(low);
    if (high != low) {
        print(" to ");
        print_hex(high);
    }
    print("\nFAIL\n");
    halt();
}

void fail_on_exception(const struct exception_frame* frame) {
    take_over();
    print("unexpected exception\n");
    print_value("code", CAUSE_CODE(frame->cause));
    print_value("cause", frame->cause);
    print_value("epc", frame->epc);
    print_value("bad_vaddr", READ_CP0(CP0_BAD_VADDR));
    print("FAIL\n");
    halt();
}

void set_exception_handler(exception_handler handler) {
    current_handler = handler;
}

void handle_exception(struct exception_frame* frame) {
    if (!current_handler) {
        fail_on_exception(frame);
    }
    current_handler(frame);
}

static bool is_requested(const char* name) {
    const volatile char* requested = BOOT->name;
    while (*name && *name == *requested) {
        ++name;
        ++requested;
    }
    return *name == *requested;
}

_Noreturn void run_case(uint32_t status) {
    initial_status = status;
    ++BOOT->boots;
    WRITE_CP0(CP0_CAUSE, 0);
    tlb_clear();
    uart_open(0);
    for (const struct test_case* each = first_case; each < end_of_cases; ++each) {
        if (is_requested(each->name)) {
            each->run();
            pass();
        }
    }
    print("the program has no such case\nFAIL\n");
    halt();
}

void* memset(void* to, int byte, size_t length) {
    for (size_t i = 0; i < length; ++i) {
        ((volatile uint8_t*)to)[i] = byte;
    }
    return to;
}

void* memcpy(void* restrict to, const void* restrict from, size_t length) {
    for (size_t i = 0; i < length; ++i) {
        ((volatile uint8_t*)to)[i] = ((const volatile uint8_t*)from)[i];
    }
    return to;
}

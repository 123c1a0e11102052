// SPDX-License-Identifier: MIT
// One binary for the RTL8196E and for QEMU's Malta. It reads a count from the console, runs that
// many batches, prints the digest, and waits for the next count.
#include "workload.h"

enum { DATA = 0, DIVISOR_LOW = 0, DIVISOR_HIGH = 1, FCR = 2, LCR = 3, LSR = 5 };
enum { FCR_ENABLE = 0x01, LCR_8N1 = 0x03, LCR_DIVISOR_LATCH = 0x80 };
enum { LSR_DATA_READY = 0x01, LSR_FIFO_EMPTY = 0x20 };

#define RTL8196E_UART 0xb8002000
#define MALTA_UART 0xb80003f8
// CPUs from before MIPS32 leave this field of PRId zero.
#define PRID_COMPANY 0x00ff0000

static volatile uint8_t* uart;
static uint32_t uart_stride;

#define UART(number) uart[uart_stride * (number)]

__asm__(
    ".text\n"
    ".globl start\n"
    "start: la $sp, stack_top\n"
    "j main\n");

static void open_console(void) {
    uint32_t prid;
    __asm__("mfc0 %0, $15; nop" : "=r"(prid));
    uart = (volatile uint8_t*)(prid & PRID_COMPANY ? MALTA_UART : RTL8196E_UART);
    uart_stride = prid & PRID_COMPANY ? 1 : 4;
    // The highest baud rate, so that waiting for the console adds next to no instructions.
    UART(LCR) = LCR_DIVISOR_LATCH | LCR_8N1;
    UART(DIVISOR_LOW) = 1;
    UART(DIVISOR_HIGH) = 0;
    UART(LCR) = LCR_8N1;
    UART(FCR) = FCR_ENABLE;
}

static void wait_for(uint8_t lsr_bit) {
    while (!(UART(LSR) & lsr_bit)) {
    }
}

// The line fits in the FIFO.
static void print_line(uint32_t value) {
    wait_for(LSR_FIFO_EMPTY);
    for (int shift = 28; shift >= 0; shift -= 4) {
        UART(DATA) = "0123456789abcdef"[value >> shift & 15];
    }
    UART(DATA) = '\n';
}

int main(void) {
    open_console();
    workload_start();
    for (uint32_t digest = 0;;) {
        print_line(digest);
        wait_for(LSR_DATA_READY);
        for (uint32_t batches = UART(DATA); batches; batches--) {
            digest = workload_batch();
        }
    }
}

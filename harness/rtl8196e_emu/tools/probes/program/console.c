// SPDX-License-Identifier: MIT
// The lines that log.py reads: "probe NAME VALUE *SUM". The UART stays as the loader set it up.
#include "probes.h"

#define UART_DATA (*(volatile uint8_t*)0xb8002000)
#define UART_STATUS (*(volatile uint8_t*)0xb8002014)

enum { UART_IDLE = 0x40 };

// Of the line so far. A serial line may lose or change characters.
static uint16_t sum;

static void put(char character) {
    while (!(UART_STATUS & UART_IDLE)) {
    }
    UART_DATA = character;
    sum = 31 * sum + character;
}

static void put_text(const char* text) {
    while (*text) {
        put(*text++);
    }
}

static void put_number(uint32_t value, uint32_t base, int digits) {
    if (value >= base || digits > 1) {
        put_number(value / base, base, digits - 1);
    }
    put("0123456789abcdef"[value % base]);
}

static void begin_line(const char* name) {
    put_text("probe ");
    sum = 0;
    put_text(name);
    put(' ');
}

static void end_line(void) {
    const uint16_t checked = sum;
    put_text(" *");
    put_number(checked, 16, 4);
    put_text("\r\n");
}

void print_time(const char* name, int32_t picoseconds) {
    begin_line(name);
    if (picoseconds < 0) {
        put('-');
        picoseconds = -picoseconds;
    }
    put_number(picoseconds / 1000, 10, 1);
    put('.');
    put_number(picoseconds % 1000, 10, 3);
    put_text("ns");
    end_line();
}

void print_fact(const char* name, uint32_t value) {
    begin_line(name);
    put_text("0x");
    put_number(value, 16, 1);
    end_line();
}

void print_start(void) {
    put_text("\r\n");
    print_fact("rtl8196e", LOG_VERSION);
}

void print_end(void) {
    print_fact("end", LOG_VERSION);
    while (!(UART_STATUS & UART_IDLE)) {
    }
}

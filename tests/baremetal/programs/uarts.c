// SPDX-License-Identifier: MIT
// Both 16550s. Nothing is wired to UART1, so most cases use loop-back.
#include "runtime.h"

#define EACH_PORT(port) for (uint32_t port = 0; port < 2; ++port)

#define FCR_TRIGGER_AT_8 0x80
#define MCR_AUTOMATIC_FLOW BIT(5)

// With FIFOs on.
enum { IIR_NONE = 0xc1, IIR_EMPTY = 0xc2, IIR_RECEIVED = 0xc4, IIR_TIMEOUT = 0xcc };

static void open_loop(uint32_t port) {
    uart_open(port);
    UART(port, UART_MCR) = MCR_LOOP_BACK;
}

static void send(uint32_t port, uint32_t count) {
    for (uint32_t byte = 0; byte < count; ++byte) {
        uart_wait(port, LSR_HOLDING_EMPTY);
        UART(port, UART_DATA) = byte;
    }
    uart_wait(port, LSR_IDLE);
}

static bool is_interrupting(uint32_t port) {
    return GISR & BIT(SOURCE_UART0 + port);
}

CASE(uart1_starts_idle_at_8n1) {
    CHECK_EQ(UART(1, UART_LCR), LCR_8N1);
    CHECK_EQ(UART(1, UART_IER), 0);
    CHECK_EQ(UART(1, UART_IIR) & 15, 1);
    CHECK_EQ(UART(1, UART_LSR), LSR_IDLE | LSR_HOLDING_EMPTY);
}

CASE(a_register_is_the_top_byte_of_its_word) {
    EACH_PORT(port) {
        UART_WORD(port, UART_SCR) = 0xa5000011 + (port << 24);
    }
    EACH_PORT(port) {
        CHECK_EQ(UART(port, UART_SCR), 0xa5 + port);
        UART(port, UART_SCR) = 0x3c;
        CHECK_EQ(UART_WORD(port, UART_SCR), 0x3c000000);
    }
}

CASE(the_divisor_hides_behind_its_latch) {
    EACH_PORT(port) {
        UART(port, UART_LCR) = LCR_DIVISOR_LATCH | LCR_8N1;
        UART(port, UART_DLL) = 326 & 0xff;
        UART(port, UART_DLM) = 326 >> 8;
        CHECK_EQ(UART(port, UART_DLM) << 8 | UART(port, UART_DLL), 326);
        UART(port, UART_LCR) = LCR_8N1;
        CHECK_EQ(UART(port, UART_IER), 0);
    }
}

CASE(automatic_flow_control_reads_back) {
    UART_WORD(1, UART_MCR) = BIT(29) | 3 << 24;
    CHECK_EQ(UART(1, UART_MCR), MCR_AUTOMATIC_FLOW | 3);
}

CASE(the_receive_fifo_holds_16_bytes) {
    EACH_PORT(port) {
        open_loop(port);
        send(port, 16);
        UART(port, UART_DATA) = 16;
        spin(20000);
        CHECK(UART(port, UART_LSR) & LSR_OVERRUN);
        for (uint32_t byte = 0; byte < 16; ++byte) {
            CHECK_EQ(UART(port, UART_LSR) & (LSR_DATA_READY | LSR_OVERRUN), LSR_DATA_READY);
            CHECK_EQ(byte % 2 ? UART(port, UART_DATA) : UART_WORD(port, UART_DATA) >> 24, byte);
        }
        CHECK(!(UART(port, UART_LSR) & LSR_DATA_READY));
    }
}

CASE(the_fifo_can_be_cleared) {
    EACH_PORT(port) {
        open_loop(port);
        send(port, 3);
        UART(port, UART_FCR) = FCR_ENABLE | FCR_CLEAR;
        CHECK(!(UART(port, UART_LSR) & LSR_DATA_READY));
    }
}

CASE(an_empty_transmitter_interrupts_until_iir_is_read) {
    EACH_PORT(port) {
        open_loop(port);
        UART(port, UART_IER) = IER_TRANSMITTER_EMPTY;
        CHECK(is_interrupting(port));
        CHECK_EQ(UART(port, UART_IIR), IIR_EMPTY);
        CHECK_EQ(UART(port, UART_IIR), IIR_NONE);
        CHECK(!is_interrupting(port));
        UART(port, UART_DATA) = 0;
        sleep_until(SOURCE_UART0 + port);
        CHECK_EQ(UART(port, UART_IIR), IIR_EMPTY);
    }
}

CASE(received_bytes_interrupt_at_the_trigger_level) {
    EACH_PORT(port) {
        open_loop(port);
        UART(port, UART_FCR) = FCR_ENABLE | FCR_TRIGGER_AT_8;
        UART(port, UART_IER) = IER_RECEIVED;
        send(port, 7);
        CHECK(!is_interrupting(port));
        send(port, 1);
        CHECK(is_interrupting(port));
        CHECK_EQ(UART(port, UART_IIR), IIR_RECEIVED);
        (void)UART(port, UART_DATA);
        CHECK(!is_interrupting(port));
    }
}

// A character of 10 bits at 200 MHz / 16 / 27 takes 21.6 us.
CASE(fewer_bytes_interrupt_after_four_character_times) {
    EACH_PORT(port) {
        open_loop(port);
        UART(port, UART_FCR) = FCR_ENABLE | FCR_TRIGGER_AT_8;
        UART(port, UART_IER) = IER_RECEIVED;
        clock_start(MICROSECOND_TICKS);
        send(port, 1);
        const uint32_t sent = clock_ticks();
        sleep_until(SOURCE_UART0 + port);
        CHECK_RANGE(clock_ticks() - sent, 85, 90);
        CHECK_EQ(UART(port, UART_IIR), IIR_TIMEOUT);
        (void)UART(port, UART_DATA);
        CHECK_EQ(UART(port, UART_IIR), IIR_NONE);
    }
}

// Sends back ARGUMENT(0) typed bytes, each plus one, sleeping between them.
SCENARIO(echo) {
    UART(0, UART_IER) = IER_RECEIVED;
    print("ready\n");
    for (uint32_t count = 0; count < ARGUMENT(0); ++count) {
        sleep_until(SOURCE_UART0);
        CHECK_EQ(UART(0, UART_LSR) & (LSR_DATA_READY | LSR_OVERRUN), LSR_DATA_READY);
        const uint8_t byte = UART(0, UART_DATA);
        uart_wait(0, LSR_HOLDING_EMPTY);
        UART(0, UART_DATA) = byte + 1;
    }
}

// The arguments are the port, its divisor and its LCR.
SCENARIO(time_twenty_characters) {
    const uint32_t port = ARGUMENT(0);
    open_loop(port);
    UART(port, UART_LCR) = LCR_DIVISOR_LATCH;
    UART(port, UART_DLL) = ARGUMENT(1);
    UART(port, UART_DLM) = ARGUMENT(1) >> 8;
    UART(port, UART_LCR) = ARGUMENT(2);
    clock_start(MICROSECOND_TICKS);
    send(port, 20);
    const uint32_t microseconds = clock_ticks();
    uart_open(port);
    print_value("microseconds", microseconds);
}

SCENARIO(talk_to_the_radio) {
    uart_open(1);
    send(1, 100);
    CHECK(!(UART(1, UART_LSR) & LSR_DATA_READY));
}

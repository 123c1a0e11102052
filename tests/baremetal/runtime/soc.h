// SPDX-License-Identifier: MIT
// The RTL8196E's devices, apart from the switch.
#pragma once

#include "cpu.h"

#define REGISTER(physical) (*UNCACHED(physical))

#define SYSTEM(offset) REGISTER(0x18000000 + (offset))
#define CLOCK_MANAGEMENT SYSTEM(0x10)
#define CLOCK_SWITCH BIT(11)
#define CLOCK_WRITE_GUARD BIT(27)

#define GIMR REGISTER(0x18003000)
#define GISR REGISTER(0x18003004)
#define IRR(number) REGISTER(0x18003008 + 4 * (number))

enum {
    SOURCE_TIMER0 = 8,
    SOURCE_TIMER1 = 9,
    SOURCE_UART0 = 12,
    SOURCE_UART1 = 13,
    SOURCE_SWITCH = 15,
    SOURCE_GPIO = 16,
};

// Enables a source, and routes it to a CPU line from 2 to 7.
static inline void route_interrupt(uint32_t source, uint32_t line) {
    const uint32_t shift = source % 8 * 4;
    IRR(source / 8) = (IRR(source / 8) & ~(15U << shift)) | line << shift;
    GIMR |= BIT(source);
}

// Sleeps, without taking the interrupt, until the source is active. It uses line 2.
static inline void sleep_until(uint32_t source) {
    const uint32_t status = READ_CP0(CP0_STATUS);
    route_interrupt(source, 2);
    WRITE_CP0(CP0_STATUS, (status & ~(ALL_LINES | STATUS_IEC)) | LINE(2));
    sleep();
    GIMR &= ~BIT(source);
    WRITE_CP0(CP0_STATUS, status);
}

#define TC_DATA(timer) REGISTER(0x18003100 + 4 * (timer))
#define TC_COUNT(timer) REGISTER(0x18003108 + 4 * (timer))
#define TCCNR REGISTER(0x18003110)
#define TCIR REGISTER(0x18003114)
#define CDBR REGISTER(0x18003118)
#define TICKS(count) ((uint32_t)(count) << 4)
#define TC_ENABLE(timer) BIT(31 - 2 * (timer))
#define TC_PERIODIC(timer) BIT(30 - 2 * (timer))
#define TC_INTERRUPT(timer) BIT(31 - (timer))
#define TC_PENDING(timer) BIT(29 - (timer))
// The base tick is 5 ns times the divisor.
#define DIVISOR(value) ((uint32_t)(value) << 16)
#define MICROSECOND_TICKS DIVISOR(200)

enum timer_mode { ONE_SHOT, PERIODIC };

static inline void timer_acknowledge(uint32_t timer) {
    TCIR = (TCIR & (TC_INTERRUPT(0) | TC_INTERRUPT(1))) | TC_INTERRUPT(timer) | TC_PENDING(timer);
}

// Starts a timer from 0, with its interrupt enabled at the device.
static inline void timer_start(uint32_t timer, uint32_t ticks, enum timer_mode mode) {
    TCCNR &= ~(TC_ENABLE(timer) | TC_PERIODIC(timer));
    TC_DATA(timer) = TICKS(ticks);
    timer_acknowledge(timer);
    TCCNR |= TC_ENABLE(timer) | (mode == PERIODIC ? TC_PERIODIC(timer) : 0);
}

// Timer 1 as a free-running clock of base ticks.
static inline void clock_start(uint32_t divisor) {
    CDBR = divisor;
    timer_start(1, 0x0fffffff, PERIODIC);
}

static inline uint32_t clock_ticks(void) {
    return TC_COUNT(1) >> 4;
}

#define WDTCNR REGISTER(0x1800311c)
#define WATCHDOG_STOP 0xa5000000
#define WATCHDOG_KICK BIT(23)
// The timeout is 2 ^ (15 + n) base ticks.
#define WATCHDOG_TIMEOUT(n) (((n)&3) << 21 | ((n) >> 2) << 17)

#define UART_WORD(port, number) REGISTER(0x18002000 + 0x100 * (port) + 4 * (number))
#define UART(port, number) (*(volatile uint8_t*)&UART_WORD(port, number))

enum { UART_DATA, UART_IER, UART_IIR, UART_LCR, UART_MCR, UART_LSR, UART_MSR, UART_SCR };
enum { UART_DLL = 0, UART_DLM = 1, UART_FCR = 2 };

#define IER_RECEIVED BIT(0)
#define IER_TRANSMITTER_EMPTY BIT(1)
#define FCR_ENABLE BIT(0)
#define FCR_CLEAR (BIT(1) | BIT(2))
#define LCR_8N1 0x03
#define LCR_DIVISOR_LATCH BIT(7)
#define MCR_LOOP_BACK BIT(4)
#define LSR_DATA_READY BIT(0)
#define LSR_OVERRUN BIT(1)
#define LSR_HOLDING_EMPTY BIT(5)
#define LSR_IDLE BIT(6)

static inline void uart_wait(uint32_t port, uint8_t lsr_bit) {
    while (!(UART(port, UART_LSR) & lsr_bit)) {
    }
}

// 460800 baud, 8N1, with FIFOs.
static inline void uart_open(uint32_t port) {
    UART(port, UART_LCR) = LCR_DIVISOR_LATCH | LCR_8N1;
    UART(port, UART_DLL) = 26;
    UART(port, UART_DLM) = 0;
    UART(port, UART_LCR) = LCR_8N1;
    UART(port, UART_IER) = 0;
    UART(port, UART_MCR) = 0;
    UART(port, UART_FCR) = FCR_ENABLE;
}

#define GPIO_CNR REGISTER(0x18003500)
#define GPIO_DIR REGISTER(0x18003508)
#define GPIO_DAT REGISTER(0x1800350c)
#define GPIO_ISR REGISTER(0x18003510)
#define GPIO_IMR(half) REGISTER(0x18003514 + 4 * (half))

#define SFCR REGISTER(0x18001200)
#define SFCR2 REGISTER(0x18001204)
#define SFCSR REGISTER(0x18001208)
#define SFDR REGISTER(0x1800120c)
#define FLASH_WINDOW 0x1d000000
#define BOOT_WINDOW 0x1fc00000

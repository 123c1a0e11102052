// SPDX-License-Identifier: MIT
// System control, GPIO and the memory map.
#include "attempt.h"

#define DRAM_BYTES (32 << 20)
#define BUTTON BIT(9)
#define RADIO_RESET BIT(12)
#define LED BIT(11)

CASE(the_chip_identifies_itself) {
    SYSTEM(0x00) = 0;
    CHECK_EQ(SYSTEM(0x00), 0x8196e001);
    CHECK_EQ(SYSTEM(0x04), 2);
    CHECK_EQ(SYSTEM(0x08) >> 10 & 7, 0);  // the 156 MHz DRAM clock
    CHECK_EQ(SYSTEM(0x0c), 0xf);
}

CASE(pin_and_dram_settings_are_storage) {
    const uint32_t offsets[] = {0x30,   0x40,   0x44,   0x48,   0x88,  0x8c,
                                0x1000, 0x1004, 0x1008, 0x1040, 0x1050};
    for (uint32_t i = 0; i < COUNT_OF(offsets); ++i) {
        SYSTEM(offsets[i]) = ~offsets[i];
    }
    for (uint32_t i = 0; i < COUNT_OF(offsets); ++i) {
        CHECK_EQ(SYSTEM(offsets[i]), ~offsets[i]);
    }
    CLOCK_MANAGEMENT = 0xb08;
    CHECK_EQ(CLOCK_MANAGEMENT, 0xb08);
}

SCENARIO(count_mebibytes) {
    uint32_t distinct = 0;
    for (uint32_t end = 1 << 20; end <= 4 * DRAM_BYTES; end += 1 << 20) {
        *UNCACHED(end - 4) = end;
    }
    for (uint32_t end = 1 << 20; end <= 4 * DRAM_BYTES; end += 1 << 20) {
        distinct += *CACHED(end - 4) == end;
    }
    print_value("mebibytes", distinct);
    print_value("configuration", SYSTEM(0x1004));
    print_value("timing", SYSTEM(0x1008));
}

CASE(unmapped_addresses_read_zero_and_ignore_writes) {
    tlb_write(0, KSEG2, 0xfffff000 | PAGE_USUAL);
    const uint32_t addresses[] = {KSEG0 + DRAM_BYTES, KSEG1 + DRAM_BYTES, KSEG1 + 0x18003408,
                                  KSEG1 + 0x19000000, KSEG2 + 0xffc};
    for (uint32_t i = 0; i < COUNT_OF(addresses); ++i) {
        ATTEMPT("1: sw $2, 0(%0); swl $2, 1(%0); lw $2, 0(%0); nop; lwr $2, 2(%0)", addresses[i],
                0);
        CHECK_RESULT(0);
    }
}

CASE(gpio_starts_as_inputs_with_the_button_up) {
    CHECK_EQ(GPIO_CNR, 0xffffffff);
    CHECK_EQ(GPIO_DIR, 0);
    CHECK_EQ(GPIO_ISR, 0);
    CHECK_EQ(GPIO_IMR(0) | GPIO_IMR(1), 0);
    GPIO_CNR = ~BUTTON;
    CHECK_EQ(GPIO_CNR, ~BUTTON);
    CHECK_EQ(GPIO_DAT, BUTTON | RADIO_RESET);
}

CASE(gpio_outputs_read_their_latch_and_inputs_their_pin) {
    GPIO_CNR = 0;
    GPIO_DIR = LED;
    GPIO_DAT = ~BUTTON;
    CHECK_EQ(GPIO_DAT, BUTTON | RADIO_RESET | LED);
    GPIO_DAT = 0;
    CHECK_EQ(GPIO_DAT, BUTTON | RADIO_RESET);
    CHECK_EQ(GPIO_DIR, LED);
}

CASE(gpio_sees_no_edge_on_a_quiet_pin) {
    GPIO_CNR = 0;
    GPIO_IMR(0) = 0xffffffff;
    GPIO_IMR(1) = 0x55555555;
    CHECK_EQ(GPIO_IMR(0), 0xffffffff);
    CHECK_EQ(GPIO_IMR(1), 0x55555555);
    GPIO_ISR = ~0;
    CHECK_EQ(GPIO_ISR, 0);
    CHECK_EQ(GISR, 0);
}

// A failure has to reach the host, or no case would prove anything.
SCENARIO(fail_a_check) {
    CHECK_EQ(ARGUMENT(0), 2);
}

SCENARIO(crash) {
    asm volatile("break");
}

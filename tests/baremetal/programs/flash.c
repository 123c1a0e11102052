// SPDX-License-Identifier: MIT
// The SPI controller, the GD25Q127C and the two memory windows.
#include "runtime.h"

#define CS0_HIGH BIT(31)
#define CS1_HIGH BIT(30)
#define LENGTH(bytes) (((bytes)-1) << 28)
#define READY BIT(27)

enum {
    PROGRAM = 0x02,
    READ = 0x03,
    WRITE_DISABLE = 0x04,
    READ_STATUS = 0x05,
    WRITE_ENABLE = 0x06,
    FAST_READ = 0x0b,
    ERASE_4K = 0x20,
    READ_SFDP = 0x5a,
    ERASE_CHIP = 0x60,
    READ_ID = 0x9f,
    ERASE_64K = 0xd8,
};

#define BUSY BIT(0)
#define WRITE_ENABLED BIT(1)
#define ERASED 0xffffffff
#define AT 0x230000

static void set_length(uint32_t bytes) {
    SFCSR = CS1_HIGH | LENGTH(bytes) | READY;
    while (!(SFCSR & READY)) {
    }
}

static void deselect(void) {
    SFCSR = CS0_HIGH | CS1_HIGH | READY;
}

static void begin(uint32_t opcode) {
    set_length(1);
    SFDR = opcode << 24;
}

static void begin_at(uint32_t opcode, uint32_t offset) {
    set_length(4);
    SFDR = opcode << 24 | offset;
}

static uint32_t finish_reading(uint32_t bytes) {
    set_length(bytes);
    const uint32_t value = SFDR;
    deselect();
    return value;
}

static void command(uint32_t opcode) {
    begin(opcode);
    deselect();
}

static uint32_t status(void) {
    begin(READ_STATUS);
    return finish_reading(1) >> 24;
}

// Sleeps between polls, as an erase may take its real time.
static void finish_writing(void) {
    deselect();
    CDBR = MICROSECOND_TICKS;
    while (status() & BUSY) {
        timer_start(0, 1000, ONE_SHOT);
        sleep_until(SOURCE_TIMER0);
    }
}

static uint32_t read_word(uint32_t offset) {
    begin_at(READ, offset);
    return finish_reading(4);
}

static void program_word(uint32_t offset, uint32_t value) {
    command(WRITE_ENABLE);
    begin_at(PROGRAM, offset);
    SFDR = value;
    finish_writing();
}

static void erase(uint32_t opcode, uint32_t offset) {
    command(WRITE_ENABLE);
    begin_at(opcode, offset);
    finish_writing();
}

CASE(the_controller_is_as_a_boot_loader_leaves_it) {
    CHECK_EQ(SFCR, 0x1fc00000);
    CHECK_EQ(SFCR2, 0x03e00000);
    CHECK_EQ(SFCSR, 0xf8000000);
    SFCR2 = 0x0be08000;
    CHECK_EQ(SFCR2, 0x0be08000);
}

CASE(the_id_is_gigadevices) {
    begin(READ_ID);
    CHECK_EQ(finish_reading(3), 0xc8401800);
    begin(READ_ID);
    CHECK_EQ(SFDR, 0xc8000000);
    CHECK_EQ(finish_reading(2), 0x40180000);
}

CASE(nothing_is_attached_to_the_second_select) {
    SFCSR = CS0_HIGH | READY;
    SFDR = WRITE_ENABLE << 24;
    deselect();
    CHECK_EQ(status(), 0);
    begin(WRITE_ENABLE);
    SFCSR = CS0_HIGH | READY;
    CHECK_EQ(status(), WRITE_ENABLED);
}

CASE(sfdp_does_not_disturb_the_next_command) {
    begin_at(READ_SFDP, 0);
    set_length(1);
    SFDR = 0;
    finish_reading(4);
    begin(READ_ID);
    CHECK_EQ(finish_reading(3), 0xc8401800);
}

CASE(writing_needs_the_enable_each_time) {
    command(WRITE_ENABLE);
    CHECK_EQ(status(), WRITE_ENABLED);
    command(WRITE_DISABLE);
    CHECK_EQ(status(), 0);
    begin_at(PROGRAM, AT);
    SFDR = 0;
    finish_writing();
    CHECK_EQ(read_word(AT), ERASED);

    program_word(AT, 1);
    CHECK_EQ(status(), 0);
    begin_at(ERASE_4K, AT);
    finish_writing();
    CHECK_EQ(read_word(AT), 1);
    erase(ERASE_4K, AT);
    CHECK_EQ(status(), 0);
}

CASE(a_busy_flash_ignores_commands) {
    command(WRITE_ENABLE);
    begin_at(ERASE_4K, AT);
    deselect();
    command(WRITE_ENABLE);
    CHECK_EQ(status(), BUSY);
    finish_writing();
    CHECK_EQ(status(), 0);
}

CASE(there_is_no_four_byte_address_mode) {
    program_word(AT, 0x01020304);
    command(0xb7);
    CHECK_EQ(read_word(AT), 0x01020304);
}

CASE(programming_only_clears_bits) {
    program_word(AT, 0xff00f0aa);
    program_word(AT, 0x0ff0ff55);
    CHECK_EQ(read_word(AT), 0x0f00f000);
}

CASE(programming_wraps_in_its_page) {
    program_word(AT + 254, 0x11223344);
    CHECK_EQ(read_word(AT + 254), 0x1122ffff);
    CHECK_EQ(read_word(AT), 0x3344ffff);
}

CASE(reads_run_on_across_pages) {
    program_word(AT + 252, 0x00112233);
    program_word(AT + 256, 0x44556677);
    begin_at(FAST_READ, AT + 253);
    set_length(1);
    SFDR = 0;
    set_length(4);
    CHECK_EQ(SFDR, 0x11223344);
    CHECK_EQ(finish_reading(2), 0x55660000);
}

static void check_erase(uint32_t opcode, uint32_t bytes) {
    const uint32_t edges[] = {AT - 4, AT, AT + bytes - 4, AT + bytes};
    for (uint32_t i = 0; i < COUNT_OF(edges); ++i) {
        program_word(edges[i], 0);
    }
    erase(opcode, AT + 0x123);
    for (uint32_t i = 0; i < COUNT_OF(edges); ++i) {
        const uint32_t expected = edges[i] - AT < bytes ? ERASED : 0;
        CHECK_EQ(read_word(edges[i]), expected);
        CHECK_EQ(*UNCACHED(FLASH_WINDOW + edges[i]), expected);
    }
}

CASE(a_sector_erase_clears_the_4k_around_its_address) {
    check_erase(ERASE_4K, 0x1000);
}

CASE(a_block_erase_clears_the_64k_around_its_address) {
    check_erase(ERASE_64K, 0x10000);
}

CASE(a_chip_erase_clears_everything) {
    program_word(0, 0);
    program_word(0xfffffc, 0);
    command(WRITE_ENABLE);
    begin(ERASE_CHIP);
    finish_writing();
    CHECK_EQ(read_word(0), ERASED);
    CHECK_EQ(read_word(0xfffffc), ERASED);
}

CASE(both_windows_show_the_flash_and_refuse_stores) {
    program_word(AT, 0x11223344);
    const uint32_t windows[] = {FLASH_WINDOW, BOOT_WINDOW};
    for (uint32_t i = 0; i < COUNT_OF(windows); ++i) {
        volatile uint32_t* word = UNCACHED(windows[i] + AT);
        *word = 0;
        CHECK_EQ(*word, 0x11223344);
        CHECK_EQ(((volatile uint16_t*)word)[1], 0x3344);
        CHECK_EQ(((volatile uint8_t*)word)[1], 0x22);
        CHECK_EQ(*CACHED(windows[i] + AT), 0x11223344);
    }
}

CASE(code_runs_from_the_flash_as_it_is_now) {
    for (uint16_t value = 1; value < 3; ++value) {
        erase(ERASE_4K, AT);
        program_word(AT, JR_RA);
        program_word(AT + 4, LI_V0(value));
        cctl(CCTL_ICACHE_INVALIDATE);
        CHECK_EQ(call(UNCACHED(BOOT_WINDOW + AT)), value);
        CHECK_EQ(call(CACHED(BOOT_WINDOW + AT)), value);
    }
}

// The word at offset ARGUMENT(0) of the host's image.
SCENARIO(read_image) {
    print_value("command", read_word(ARGUMENT(0)));
    print_value("window", *UNCACHED(FLASH_WINDOW + ARGUMENT(0)));
}

// In microseconds.
static uint32_t time_reads(const volatile uint32_t* word) {
    clock_start(MICROSECOND_TICKS);
    for (uint32_t i = 0; i < 1000; ++i) {
        (void)*word;
    }
    return clock_ticks();
}

// The arguments are SFCR's divider and the bytes of a read.
SCENARIO(time_a_thousand_reads) {
    SFCR = ARGUMENT(0) << 29 | 0x1fc00000;
    begin_at(READ, 0);
    set_length(ARGUMENT(1));
    print_value("data", time_reads(&SFDR));
    CHECK(SFCSR & READY);
    print_value("status", time_reads(&SFCSR));
}

SCENARIO(erase_once) {
    command(WRITE_ENABLE);
    if (ARGUMENT(0) == ERASE_CHIP) {
        begin(ERASE_CHIP);
    } else {
        begin_at(ARGUMENT(0), AT);
    }
    finish_writing();
}

SCENARIO(keep_through_a_reset) {
    if (BOOT->boots == 1) {
        program_word(AT, 0x11223344);
        begin_at(READ, 0);
        CDBR = DIVISOR(2);
        WDTCNR = 0;
        halt();
    }
    CHECK_EQ(read_word(AT), 0x11223344);
}

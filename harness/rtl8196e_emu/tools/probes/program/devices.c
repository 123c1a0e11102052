// SPDX-License-Identifier: MIT
// Registers, the flash window, and the DRAM's clock, which also drives the flash's controller.
#include "probes.h"

#define CHIP_ID 0xb8000000
#define STRAP 0xb8000008
#define DRAM_CONFIGURATION 0xb8001004
#define DRAM_TIMING 0xb8001008
#define SFCR 0xb8001200
#define SFCSR 0xb8001208
#define SFDR 0xb800120c
#define GISR 0xb8003004
#define FLASH_WINDOW 0xbd000000

enum { LAPS = 256, SPI_DESELECTED = 1U << 31 };

LOOP(register_reads, REPEAT(4, "lw $t0, 0($a0)"));
LOOP(register_writes, REPEAT(4, "sw $a1, 0($a0)"));

static int32_t time_reads(uint32_t address) {
    return time_of((struct job){register_reads, address, .laps = LAPS, .per_lap = 4});
}

// Each write leaves the value that is there.
static int32_t time_writes(uint32_t address) {
    return time_of((struct job){register_writes, address, WORD(address), LAPS, .per_lap = 4});
}

// A read of the data register shifts bits past a flash that is not selected, and so ignores them.
static int32_t time_dram_clock(void) {
    const uint32_t status = WORD(SFCSR);
    if (!(status & SPI_DESELECTED)) {
        return 0;
    }
    const int32_t clocks = 8 * ((status >> 28 & 3) + 1) * (2 * (WORD(SFCR) >> 29) + 2);
    return (time_reads(SFDR) - time_reads(SFCSR)) / clocks;
}

void probe_devices(void) {
    print_fact("chip-id", WORD(CHIP_ID));
    print_fact("strap", WORD(STRAP));
    print_fact("dram-configuration", WORD(DRAM_CONFIGURATION));
    print_fact("dram-timing", WORD(DRAM_TIMING));
    print_time("dram-clock", time_dram_clock());
    print_time("switch-read", time_reads(CPUIIMR));
    print_time("switch-write", time_writes(CPUIIMR));
    print_time("timer-read", time_reads(TIMER0_PERIOD));
    print_time("timer-write", time_writes(TIMER0_PERIOD));
    print_time("interrupt-read", time_reads(GISR));
    print_time("flash-read", time_reads(FLASH_WINDOW));
}

// SPDX-License-Identifier: MIT
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "memory_map.h"

#define KIB 1024
#define MIB (1024 * KIB)
#define LINE_BYTES 16
#define UNCACHED(address) ((address) | 0xa0000000)
#define WORD(address) (*(volatile uint32_t*)(address))

#define TIMER0_PERIOD 0xb8003100
#define CPUIIMR 0xb8010028

enum {
    CCTL_ICACHE_INVALIDATE = 0x002,
    CCTL_IMEM_FILL = 0x010,
    CCTL_IMEM_OFF = 0x020,
    CCTL_DCACHE_FLUSH = 0x200,
};

// A bit acts as it rises.
static inline void cctl(uint32_t bits) {
    __asm__ volatile("mtc0 $0, $20; nop; nop; mtc0 %0, $20; nop; nop" : : "r"(bits) : "memory");
}

// Runs its body `laps` times, and moves both pointers on by `stride` after each.
typedef void loop_function(uint32_t first, uint32_t second, uint32_t laps, uint32_t stride);

// The body finds the pointers in $a0 and $a1, and may change $t0 to $t7. It is assembly, so that
// no compiler has a say in what is timed.
#define LOOP(name, body)                                                    \
    loop_function name;                                                     \
    __asm__(".text; .set push; .set noreorder; .align 4\n" #name ":\n" body \
            "\naddiu $a2, -1; addu $a0, $a3; bnez $a2, " #name              \
            "; addu $a1, $a3; jr $ra; nop\n"                                \
            ".set pop")
#define REPEAT(count, code) ".rept " #count "\n" code "\n.endr\n"

struct job {
    loop_function* loop;
    uint32_t first, second, laps, stride;
    // How many of the things that are reported one lap does.
    uint32_t per_lap;
    // Runs before each round, and is not timed.
    void (*prepare)(void);
};

// stopwatch.c
void start_clock(void);
void restore_clock(void);
uint32_t read_clock(void);
int32_t ticks_since(uint32_t reading);
int32_t picoseconds(int32_t ticks, uint32_t count);
// The time of one thing, less that of the loop around it.
int32_t time_of(struct job job);

// console.c
void print_start(void);
void print_time(const char* name, int32_t picoseconds);
void print_fact(const char* name, uint32_t value);
void print_end(void);

// Each prints its own results.
void probe_core(void);
void probe_devices(void);
void probe_dram(void);
void probe_data_cache(void);
void probe_code(void);
void probe_dma(void);

void flush_data(void);
void stop_dma(void);

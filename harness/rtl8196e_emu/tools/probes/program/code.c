// SPDX-License-Identifier: MIT
// Instruction fetches: from DRAM, with and without the I-cache, and from I-MEM.
#include "probes.h"

#define PHYSICAL(address) ((address)&0x1fffffff)

enum { NOP = 0, JUMP = 2 << 26, RETURN = 0x03e00008 };
enum { BLOCKS = 1024, IMEM_BYTES = 16 * KIB };

static void forget_code(void) {
    cctl(CCTL_ICACHE_INVALIDATE);
}

// Each block fills a line. It ends with a jump to the next, unless that follows anyway.
static void write_blocks(uint32_t first_word, uint32_t odd_offset) {
    for (uint32_t block = 0; block < BLOCKS; ++block) {
        uint32_t* words = (uint32_t*)(CODE_AREA + block * LINE_BYTES + block % 2 * odd_offset);
        const uint32_t next = CODE_AREA + (block + 1) * LINE_BYTES + (block + 1) % 2 * odd_offset;
        const bool is_straight = first_word == 0 && odd_offset == 0;
        words[0] = words[1] = words[3] = NOP;
        words[2] = block + 1 == BLOCKS ? RETURN
                   : is_straight       ? NOP
                                       : JUMP | (PHYSICAL(next) / 4 + first_word);
    }
    cctl(CCTL_DCACHE_FLUSH);
}

static int32_t time_blocks(uint32_t address) {
    return time_of(
        (struct job){(loop_function*)address, .laps = 1, .per_lap = BLOCKS, forget_code});
}

static void fill_imem(uint32_t first, uint32_t last, uint32_t laps, uint32_t stride) {
    (void)laps;
    (void)stride;
    cctl(CCTL_IMEM_OFF);
    __asm__ volatile("mtc3 %0, $0; mtc3 %1, $1; nop; nop" : : "r"(first), "r"(last));
    cctl(CCTL_IMEM_FILL);
}

void probe_code(void) {
    write_blocks(0, 0);
    print_time("fetch", time_blocks(CODE_AREA));
    print_time("fetch-uncached", time_blocks(UNCACHED(CODE_AREA)));

    const uint32_t window = PHYSICAL(CODE_AREA);
    print_time("imem-fill", time_of((struct job){fill_imem, window, window + IMEM_BYTES - 1, 1,
                                                 .per_lap = IMEM_BYTES / LINE_BYTES}));
    print_time("fetch-imem", time_blocks(CODE_AREA));
    cctl(CCTL_IMEM_OFF);

    write_blocks(2, 0);
    print_time("fetch-mid-line", time_blocks(CODE_AREA));
    write_blocks(0, MIB);
    print_time("fetch-other-row", time_blocks(CODE_AREA));
}

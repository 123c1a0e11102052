// SPDX-License-Identifier: MIT
// Four classic cache bugs. Each has its cure beside it, which ARGUMENT(0) turns on.
// The host finds what the CPU saw at SEEN.
#include "switch.h"

#define CURED ARGUMENT(0)
#define BUFFER SCRATCH
#define SEEN (SCRATCH + 0x800)
#define FRAME_LENGTH 64
#define HEADER_LENGTH 14

static void fill_payload(volatile uint32_t* buffer, char byte) {
    memset((char*)buffer + HEADER_LENGTH, byte, FRAME_LENGTH - HEADER_LENGTH);
}

// A broadcast whose payload is all 'o', in DRAM and in the cache.
static void make_resident_frame(void) {
    memcpy((void*)UNCACHED(BUFFER), "\xff\xff\xff\xff\xff\xff\2\0\0\0\0\1\x88\xb5", HEADER_LENGTH);
    fill_payload(UNCACHED(BUFFER), 'o');
    for (uint32_t offset = 0; offset < FRAME_LENGTH; offset += LINE_BYTES) {
        (void)*CACHED(BUFFER + offset);
    }
}

static void receive_frame(void) {
    switch_offer(BUFFER);
    print("ready\n");
    CHECK_EQ(switch_receive(), FRAME_LENGTH);
}

static void show_buffer(void) {
    memcpy((void*)UNCACHED(SEEN), (void*)CACHED(BUFFER), FRAME_LENGTH);
}

SCENARIO(missing_write_back) {
    switch_open();
    make_resident_frame();
    fill_payload(CACHED(BUFFER), 'n');
    if (CURED) {
        CACHE_RANGE(CACHE_WRITE_BACK, BUFFER, FRAME_LENGTH);
    }
    switch_send(BUFFER, FRAME_LENGTH);
    switch_wait_until_sent();
    show_buffer();
}

SCENARIO(missing_invalidate) {
    switch_open();
    make_resident_frame();
    if (CURED) {
        CACHE_RANGE(CACHE_INVALIDATE, BUFFER, FRAME_LENGTH);
    }
    receive_frame();
    show_buffer();
}

// One byte of a recycled buffer is still dirty when the switch gets it.
SCENARIO(eviction_over_dma) {
    switch_open();
    make_resident_frame();
    ((volatile char*)CACHED(BUFFER))[36] = 'd';
    if (CURED) {
        CACHE_RANGE(CACHE_FLUSH, BUFFER, FRAME_LENGTH);
    }
    receive_frame();
    for (uint32_t offset = 0; offset < FRAME_LENGTH; offset += LINE_BYTES) {
        (void)*CACHED(BUFFER + offset + SAME_SET);
        (void)*CACHED(BUFFER + offset + 2 * SAME_SET);
    }
    show_buffer();
}

SCENARIO(unflushed_icache) {
    write_function(CACHED(BUFFER), 1);
    cctl(CCTL_DCACHE_FLUSH | CCTL_ICACHE_INVALIDATE);
    call(CACHED(BUFFER));
    write_function(CACHED(BUFFER), 2);
    cctl(CCTL_DCACHE_WRITE_BACK);
    if (CURED) {
        cctl(CCTL_ICACHE_INVALIDATE);
    }
    print_value("version", call(CACHED(BUFFER)));
}

// The buffer was never read, so only write-allocate can keep the stores from DRAM.
SCENARIO(send_from_a_cold_buffer) {
    switch_open();
    make_resident_frame();
    CACHE_RANGE(CACHE_INVALIDATE, BUFFER, FRAME_LENGTH);
    fill_payload(CACHED(BUFFER), 'n');
    switch_send(BUFFER, FRAME_LENGTH);
    switch_wait_until_sent();
}

SCENARIO(send_from_dmem) {
    switch_open();
    make_resident_frame();
    set_dmem_window(BUFFER, DMEM_BYTES);
    cctl(CCTL_DMEM_ON);
    fill_payload(UNCACHED(BUFFER), 'n');
    switch_send(BUFFER, FRAME_LENGTH);
    switch_wait_until_sent();
}

// Sends back ARGUMENT(0) frames, from buffers at 2 modulo 4 as Linux has them.
SCENARIO(echo) {
    switch_open();
    for (uint32_t entry = 0; entry < RING_ENTRIES; ++entry) {
        switch_offer(BUFFER + 2 + entry * PAGE_BYTES);
    }
    print("ready\n");
    for (uint32_t count = 0; count < ARGUMENT(0); ++count) {
        const uint32_t buffer = BUFFER + 2 + count % RING_ENTRIES * PAGE_BYTES;
        switch_send(buffer, switch_receive());
        switch_wait_until_sent();
        switch_offer(buffer);
    }
}

// SPDX-License-Identifier: MIT
// A bug for each kind of finding that coherency.c does not show. ARGUMENT(0) chooses whether its
// store hits the cache, misses it, or is followed by the cure.
#include "switch.h"

enum { HITS, MISSES, CURED };

#define VARIANT ARGUMENT(0)
#define BUFFER SCRATCH
#define FRAME_LENGTH 60
#define FLAG 0x484f4c44

static void store_through_the_cache(volatile uint32_t* word, uint32_t value) {
    if (VARIANT != MISSES) {
        (void)*word;
    }
    *word = value;
}

static void cure(uint32_t physical) {
    if (VARIANT == CURED) {
        CACHE_LINE(CACHE_WRITE_BACK, KSEG0 + physical);
    }
}

static void make_arp_request(void) {
    memset((void*)UNCACHED(BUFFER), 0, FRAME_LENGTH);
    memcpy((void*)UNCACHED(BUFFER), "\xff\xff\xff\xff\xff\xff\2\0\0\0\0\1\x08\x06\0\1\x08\0\6\4",
           20);
}

static _Noreturn void reboot(void) {
    CDBR = DIVISOR(2);
    WDTCNR = 0;
    halt();
}

SCENARIO(uncached_alias) {
    store_through_the_cache(CACHED(BUFFER), FLAG);
    cure(BUFFER);
    *UNCACHED(BUFFER) = 1;
}

SCENARIO(invalidate_too_far) {
    *UNCACHED(BUFFER + 64) = 0;
    store_through_the_cache(CACHED(BUFFER + 64), FLAG);
    CACHE_RANGE(CACHE_INVALIDATE, BUFFER, VARIANT == CURED ? 64U : 65U);
    CHECK_EQ(*CACHED(BUFFER + 64), VARIANT == HITS ? 0 : FLAG);
}

// The stack is dirty at the reset too, and nobody minds.
SCENARIO(flag_before_reset) {
    if (BOOT->boots == 1) {
        *UNCACHED(BUFFER) = 0;
        store_through_the_cache(CACHED(BUFFER), FLAG);
        cure(BUFFER);
        reboot();
    }
    CHECK_EQ(*CACHED(BUFFER), VARIANT == HITS ? 0 : FLAG);
}

SCENARIO(jump_into_fresh_code) {
    write_function(UNCACHED(QUIET_CODE), 1);
    store_through_the_cache(CACHED(QUIET_CODE + 4), LI_V0(2));
    cure(QUIET_CODE);
    CHECK_EQ(call(CACHED(QUIET_CODE)), VARIANT == HITS ? 1 : 2);
}

// The code replaces the next instruction but one, which is in its own line.
SCENARIO(patch_ahead) {
    static const uint32_t code[] = {
        0xac85000c,  // sw a1, 12(a0)
        NOP,
        JR_RA,
        LI_V0(1),
    };
    memcpy((void*)UNCACHED(QUIET_CODE), code, sizeof(code));
    uint32_t (*function)(uint32_t, uint32_t) = (void*)CACHED(QUIET_CODE);
    CHECK_EQ(function(KSEG0 + QUIET_CODE, LI_V0(VARIANT == CURED ? 1 : 2)), 1);
}

SCENARIO(patch_imem) {
    write_function(UNCACHED(BUFFER), 1);
    set_imem_window(BUFFER, IMEM_BYTES);
    cctl(CCTL_IMEM_FILL);
    call(CACHED(BUFFER));
    write_function(CACHED(BUFFER), 2);
    cctl(CCTL_DCACHE_FLUSH | CCTL_ICACHE_INVALIDATE | (VARIANT == CURED ? CCTL_IMEM_FILL : 0));
    CHECK_EQ(call(CACHED(BUFFER)), VARIANT == CURED ? 2 : 1);
}

SCENARIO(receive_across_reset) {
    if (BOOT->boots == 1) {
        switch_open();
        switch_offer(BUFFER);
        if (VARIANT == CURED) {
            CPUICR = 0;
        }
        reboot();
    }
    *UNCACHED(BUFFER) = FLAG;
    print("ready\n");
    spin(200000);
    CHECK_EQ(*UNCACHED(BUFFER) == FLAG, VARIANT == CURED);
}

SCENARIO(send_from_outside_ram) {
    switch_open();
    make_arp_request();
    switch_send(VARIANT == CURED ? BUFFER : 0x08000000, FRAME_LENGTH);
    switch_wait_until_sent();
}

SCENARIO(write_an_offered_buffer) {
    switch_open();
    switch_offer(BUFFER);
    *UNCACHED(BUFFER + (VARIANT == CURED ? 2048 : 2044)) = FLAG;
}

[[gnu::noipa]] static void copy_header(void) {
    memcpy((void*)UNCACHED(BUFFER), "head", 4);
}

[[gnu::noipa]] static void copy_trailer(void) {
    memcpy((void*)UNCACHED(BUFFER + 56), "end", 3);
}

[[gnu::noipa]] static void set_flag(void) {
    *UNCACHED(BUFFER + 32) = FLAG;
}

// Three bugs, at two instructions.
SCENARIO(copy_into_an_offered_buffer) {
    switch_open();
    switch_offer(BUFFER);
    copy_header();
    copy_trailer();
    set_flag();
    set_flag();
}

// The stale word branches past its delay slot, or with HITS past the next instruction too.
SCENARIO(patch_a_branch_in_imem) {
    const uint32_t code[] = {
        LI_V0(1), VARIANT == HITS ? 0x10000002 : 0x10000001, NOP, LI_V0(2), JR_RA, NOP,
    };
    memcpy((void*)UNCACHED(BUFFER), code, sizeof(code));
    set_imem_window(BUFFER, IMEM_BYTES);
    cctl(CCTL_IMEM_FILL);
    *UNCACHED(BUFFER + 4) = NOP;
    CHECK_EQ(call(CACHED(BUFFER)), VARIANT == HITS ? 1 : 2);
}

SCENARIO(offer_a_dirty_buffer) {
    switch_open();
    store_through_the_cache(CACHED(BUFFER + 32), FLAG);
    cure(BUFFER + 32);
    switch_offer(BUFFER);
}

SCENARIO(pad_with_old_bytes) {
    switch_open();
    make_arp_request();
    *UNCACHED(BUFFER + (VARIANT == CURED ? FRAME_LENGTH : 44)) = FLAG;
    switch_send(BUFFER, FRAME_LENGTH);
    switch_wait_until_sent();
}

static void use_address_space(uint32_t id) {
    WRITE_CP0(CP0_ENTRY_HI, ASID(id));
}

SCENARIO(flush_most_of_the_tlb) {
    const uint32_t page = 0x12345000;
    *UNCACHED(BUFFER) = FLAG;
    tlb_write(3, page | ASID(2), BUFFER | PAGE_VALID | PAGE_GLOBAL * (VARIANT == CURED));
    use_address_space(63);
    for (uint32_t entry = 8; entry < TLB_ENTRIES; ++entry) {
        tlb_write(entry, KSEG0, 0);
    }
    for (uint32_t id = 0; id <= 2; ++id) {
        use_address_space(id);
    }
    CHECK_EQ(*(volatile uint32_t*)page, FLAG);
}

// SPDX-License-Identifier: MIT
// A guest that does senseless things, seeded by ARGUMENT(0). It may well wreck itself;
// the watchdog then gives it another start.
#include "switch.h"

// The host fills it with random instructions, or with what looks like descriptors.
#define ARENA SCRATCH
#define ARENA_BYTES 0x10000

static const struct {
    uint32_t base;
    uint32_t bytes;
} blocks[] = {
    {0x18000000, 0x100}, {0x18001000, 0x100},     {0x18001200, 0x20},    {0x18001208, 0x8},
    {0x18002000, 0x20},  {0x18002100, 0x20},      {0x18002000, 0x200},   {0x18003000, 0x20},
    {0x18003100, 0x1c},  {0x18003500, 0x20},      {0x18010000, 0x40},    {0x18010000, 0x4},
    {0x18010000, 0x100}, {0x1b000000, 0x100000},  {0x1b800000, 0x10000}, {0x1b801000, 0x1000},
    {0x1b804000, 0x10},  {0x1b804100, 0x50},      {0x1b804204, 0x4},     {0x1b804400, 0x30},
    {0x1b804d00, 0x40},  {0x1d000000, 0x1000000}, {0x1ffffff0, 0x10},    {0x01fffff0, 0x20},
};

// Exceptions from the arena, or accesses to devices: the host checks that there were many.
#define PROGRESS ARGUMENT(1)

static uint32_t state;

static uint32_t below(uint32_t limit) {
    return (next_random(&state) >> 4) % limit;
}

static uint32_t device_address(void) {
    const uint32_t block = below(COUNT_OF(blocks));
    return blocks[block].base + (below(blocks[block].bytes) & -4);
}

static uint32_t arena_address(void) {
    static const uint32_t segments[] = {KSEG0, KSEG0, KSEG0, KSEG0, KSEG1, 0, 0, KSEG2};
    return segments[below(COUNT_OF(segments))] + ARENA + (below(ARENA_BYTES) & -4);
}

static uint32_t any_value(void) {
    switch (below(8)) {
        case 0:
            return below(4) - 1;
        case 1:
            return BIT(below(32));
        case 2:
            return below(256) << 24;
        case 3:
            return KSEG1 + device_address();
        case 4:
        case 5:
            return arena_address();
        default:
            return next_random(&state);
    }
}

// A pointer to this program would soon end the run.
static uint32_t register_value(void) {
    const uint32_t value = below(2) ? arena_address() : any_value();
    return value >> 30 == 2 && (value & 0x1fffffff) < ARENA ? arena_address() : value;
}

static void begin(uint32_t divisor) {
    state = random_state(ARGUMENT(0) * 1000 + BOOT->boots);
    CDBR = divisor;
    WDTCNR = WATCHDOG_KICK;
}

// Maps the missing page to the arena, or now and then to a device.
static void refill(void) {
    const uint32_t frame = below(16) ? ARENA + below(ARENA_BYTES) : device_address();
    const uint32_t flags = below(4) ? PAGE_USUAL : below(16) << 8;
    WRITE_CP0(CP0_ENTRY_LO, (frame & -PAGE_BYTES) | flags);
    TLB_OPERATION(tlbwr);
}

static void carry_on(struct exception_frame* frame) {
    const uint32_t code = CAUSE_CODE(frame->cause);
    const bool in_arena = (frame->epc & 0x1fffffff) - ARENA < ARENA_BYTES;
    PROGRESS += in_arena;
    frame->registers[1 + below(31)] = register_value();
    for (uint32_t number = 1; frame->epc - KSEG0 < ARENA && number < 32; ++number) {
        frame->registers[number] = register_value();
    }
    if (code == EXC_INTERRUPT) {
        WDTCNR = WATCHDOG_KICK;
        WRITE_CP0(CP0_CAUSE, 0);
        timer_acknowledge(0);
    }
    if (code == EXC_INTERRUPT || !in_arena || below(16) == 0) {
        frame->epc = arena_address();
        frame->status = STATUS_CU(3) | LINE(7) | STATUS_IEP;
        if (frame->epc < KSEG0) {
            frame->status |= STATUS_KUP | below(2) << 28;
        }
    } else if ((code == EXC_TLB_LOAD || code == EXC_TLB_STORE) && below(4) != 0) {
        refill();
    } else {
        frame->epc += 4;
    }
}

SCENARIO(random_instructions) {
    begin(DIVISOR(2));
    set_exception_handler(carry_on);
    route_interrupt(SOURCE_TIMER0, 7);
    timer_start(0, 2000, PERIODIC);
    asm volatile("syscall");
}

// Random writes soon stop the switch. This sets it going again, on rings that are more or less
// sound.
static void restart_dma(void) {
    switch_open();
    for (uint32_t entry = 0; entry < RING_ENTRIES; ++entry) {
        switch_offer(ARENA + below(ARENA_BYTES));
        switch_send(ARENA + below(ARENA_BYTES), below(8) ? below(300) : below(0x10000));
    }
    for (uint32_t count = below(8); count > 0; --count) {
        UNCACHED(SWITCH_RINGS)
        [below(100)] = below(2) ? arena_address() | below(4) : next_random(&state);
    }
    if (below(4) == 0) {
        CPUTPDCR0 = arena_address();
        CPURPDCR0 = arena_address();
        CPURMDCR0 = arena_address();
    }
}

SCENARIO(random_registers) {
    begin(DIVISOR(32));
    for (uint32_t count = 0; count < 3000; ++count, ++PROGRESS) {
        if (count % 100 == 0) {
            restart_dma();
        }
        const uint32_t address = KSEG1 + device_address();
        const uint32_t value = any_value();
        switch (below(12)) {
            case 0:
                *(volatile uint8_t*)(address + below(4)) = value;
                break;
            case 1:
                *(volatile uint16_t*)(address + 2 * below(2)) = value;
                break;
            case 2:
                asm volatile("swl %0, 0(%1)" : : "r"(value), "r"(address + below(4)));
                break;
            case 3:
                (void)*(volatile uint8_t*)(address + below(4));
                break;
            case 4:
            case 5:
                (void)*(volatile uint32_t*)address;
                break;
            default:
                *(volatile uint32_t*)address = value;
        }
    }
    CDBR = DIVISOR(2);
    WDTCNR = 0;
    halt();
}

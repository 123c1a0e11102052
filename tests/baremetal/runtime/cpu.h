// SPDX-License-Identifier: MIT
// The RLX4181 as software sees it: CP0, the TLB, the caches and the on-chip memories.
#pragma once

#include <stdint.h>

#include "layout.h"

#define BIT(n) (1U << (n))
#define PAGE_BYTES 4096
#define LINE_BYTES 16
// Addresses this far apart share a set in both caches.
#define SAME_SET 8192

#define CACHED(physical) ((volatile uint32_t*)(KSEG0 + (physical)))
#define UNCACHED(physical) ((volatile uint32_t*)(KSEG1 + (physical)))

// Assembly that the assembler neither reorders nor pads.
#define EXACTLY(code) ".set push\n.set noreorder\n" code "\n.set pop\n"
#define SLEEP ".word 0x42000038"

#define READ_COPROCESSOR(unit, number)                                          \
    ({                                                                          \
        uint32_t value_;                                                        \
        asm volatile("mfc" #unit " %0, $%1\nnop" : "=r"(value_) : "n"(number)); \
        value_;                                                                 \
    })
#define WRITE_COPROCESSOR(unit, number, value) \
    asm volatile("mtc" #unit " %0, $%1\nnop" : : "r"((uint32_t)(value)), "n"(number) : "memory")
#define READ_CP0(number) READ_COPROCESSOR(0, number)
#define WRITE_CP0(number, value) WRITE_COPROCESSOR(0, number, value)
#define READ_CP3(number) READ_COPROCESSOR(3, number)
#define WRITE_CP3(number, value) WRITE_COPROCESSOR(3, number, value)

enum {
    CP0_INDEX = 0,
    CP0_RANDOM = 1,
    CP0_ENTRY_LO = 2,
    CP0_CONTEXT = 4,
    CP0_BAD_VADDR = 8,
    CP0_ENTRY_HI = 10,
    CP0_STATUS = 12,
    CP0_CAUSE = 13,
    CP0_EPC = 14,
    CP0_PRID = 15,
    CP0_CCTL = 20,
};

enum { CP3_IMEM_BASE = 0, CP3_IMEM_TOP = 1, CP3_DMEM_BASE = 4, CP3_DMEM_TOP = 5 };

#define STATUS_IEC BIT(0)
#define STATUS_KUC BIT(1)
#define STATUS_IEP BIT(2)
#define STATUS_KUP BIT(3)
#define STATUS_BEV BIT(22)
#define STATUS_CU(unit) BIT(28 + (unit))
// An interrupt line's bit, in Status and in Cause.
#define LINE(number) BIT(8 + (number))
#define ALL_LINES 0xff00
#define CAUSE_BD BIT(31)
#define CAUSE_CODE(cause) ((cause) >> 2 & 31)
#define CAUSE_UNIT(cause) ((cause) >> 28 & 3)

enum {
    EXC_INTERRUPT = 0,
    EXC_TLB_MODIFIED = 1,
    EXC_TLB_LOAD = 2,
    EXC_TLB_STORE = 3,
    EXC_ADDRESS_LOAD = 4,
    EXC_ADDRESS_STORE = 5,
    EXC_SYSCALL = 8,
    EXC_BREAK = 9,
    EXC_RESERVED = 10,
    EXC_UNUSABLE = 11,
    EXC_OVERFLOW = 12,
};

static inline void sleep(void) {
    asm volatile(SLEEP : : : "memory");
}

// Two instructions a turn.
static inline void spin(uint32_t turns) {
    asm volatile(EXACTLY("1: bnez %0, 1b; addiu %0, -1") : "+r"(turns) : : "memory");
}

#define TLB_ENTRIES 32
#define TLB_INDEX(entry) ((entry) << 8)
#define TLB_PROBE_MISS BIT(31)
#define ASID(number) ((number) << 6)
#define PAGE_UNCACHED BIT(11)
#define PAGE_DIRTY BIT(10)
#define PAGE_VALID BIT(9)
#define PAGE_GLOBAL BIT(8)
#define PAGE_USUAL (PAGE_VALID | PAGE_DIRTY)

#define TLB_OPERATION(name) asm volatile(#name "\nnop" : : : "memory")

// Leaves the current ASID as it was.
static inline void tlb_write(uint32_t entry, uint32_t entry_hi, uint32_t entry_lo) {
    const uint32_t saved = READ_CP0(CP0_ENTRY_HI);
    WRITE_CP0(CP0_INDEX, TLB_INDEX(entry));
    WRITE_CP0(CP0_ENTRY_HI, entry_hi);
    WRITE_CP0(CP0_ENTRY_LO, entry_lo);
    TLB_OPERATION(tlbwi);
    WRITE_CP0(CP0_ENTRY_HI, saved);
}

// As Linux does it: every entry gets the same kseg0 page.
static inline void tlb_clear(void) {
    for (uint32_t entry = 0; entry < TLB_ENTRIES; ++entry) {
        tlb_write(entry, KSEG0, 0);
    }
    WRITE_CP0(CP0_ENTRY_HI, 0);
}

#define CCTL_DCACHE_INVALIDATE BIT(0)
#define CCTL_ICACHE_INVALIDATE BIT(1)
#define CCTL_IMEM_FILL BIT(4)
#define CCTL_IMEM_OFF BIT(5)
#define CCTL_DCACHE_WRITE_BACK BIT(8)
#define CCTL_DCACHE_FLUSH BIT(9)
#define CCTL_DMEM_ON BIT(10)
#define CCTL_DMEM_OFF BIT(11)

static inline void cctl(uint32_t bits) {
    WRITE_CP0(CP0_CCTL, 0);
    WRITE_CP0(CP0_CCTL, bits);
}

enum { CACHE_INVALIDATE = 0x11, CACHE_FLUSH = 0x15, CACHE_WRITE_BACK = 0x19 };

#define CACHE_LINE(operation, address)                      \
    asm volatile(EXACTLY(".set mips3; cache %0, 0(%1)")     \
                 :                                          \
                 : "n"(operation), "r"((uint32_t)(address)) \
                 : "memory")

#define CACHE_RANGE(operation, physical, bytes)                                   \
    for (uint32_t line_ = (physical) & -LINE_BYTES; line_ < (physical) + (bytes); \
         line_ += LINE_BYTES)                                                     \
    CACHE_LINE(operation, KSEG0 + line_)

#define IMEM_BYTES 16384
#define DMEM_BYTES 8192

static inline void allow_cp3(void) {
    WRITE_CP0(CP0_STATUS, READ_CP0(CP0_STATUS) | STATUS_CU(3));
}

static inline void set_imem_window(uint32_t physical, uint32_t bytes) {
    allow_cp3();
    WRITE_CP3(CP3_IMEM_BASE, physical);
    WRITE_CP3(CP3_IMEM_TOP, physical + bytes - 1);
}

static inline void set_dmem_window(uint32_t physical, uint32_t bytes) {
    allow_cp3();
    WRITE_CP3(CP3_DMEM_BASE, physical);
    WRITE_CP3(CP3_DMEM_TOP, physical + bytes - 1);
}

// Instructions for code that is written at run time.
#define JR_RA 0x03e00008
#define LI_V0(value) (0x34020000 | (value))
#define NOP 0

// Writes a function of two instructions that returns `value`, and flushes nothing.
static inline void write_function(volatile uint32_t* code, uint16_t value) {
    code[0] = JR_RA;
    code[1] = LI_V0(value);
}

static inline uint32_t call(const volatile void* code) {
    return ((uint32_t(*)(void))code)();
}

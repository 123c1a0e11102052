/* SPDX-License-Identifier: MIT */
/* Plain C types that the memory model shares with the CPU that drives it. */
#ifndef CACHE_SHARED_TYPES_H
#define CACHE_SHARED_TYPES_H

#include <stdint.h>

/* Who makes an access, and when. A stall moves `cycle` forward. */
typedef struct RtlOrigin {
    uint64_t cycle;
    uint32_t pc;
    uint32_t stack; /* a node of the call tree in models/trace */
} RtlOrigin;

enum {
    RTL_PAGE_BITS = 12,
    RTL_MAX_LINE_BYTES = 32,
    RTL_DATA_MEMOS = 256,
    RTL_FETCH_MEMOS = 4096,
    /* From a byte of a line to its dirty mark. */
    RTL_DIRTY_OFFSET = RTL_MAX_LINE_BYTES,
    /* From a word of a line to the RtlOrigin of its last store, with 32 bits of the cycle. */
    RTL_STORE_PC_OFFSET = 2 * RTL_MAX_LINE_BYTES,
    RTL_STORE_STACK_OFFSET = 3 * RTL_MAX_LINE_BYTES,
    RTL_STORE_CYCLE_OFFSET = 4 * RTL_MAX_LINE_BYTES,
};

/* What address translation says of a page. */
enum {
    RTL_CACHED = 1,
    RTL_WRITABLE = 2,
};

/* Bits of CCTL. */
enum {
    RTL_CCTL_DCACHE_INVALIDATE = 1 << 0,
    RTL_CCTL_ICACHE_INVALIDATE = 1 << 1,
    RTL_CCTL_IMEM_FILL = 1 << 4,
    RTL_CCTL_IMEM_OFF = 1 << 5,
    RTL_CCTL_DCACHE_WRITE_BACK = 1 << 8,
    RTL_CCTL_DCACHE_FLUSH = 1 << 9,
    RTL_CCTL_DMEM_ON = 1 << 10,
    RTL_CCTL_DMEM_OFF = 1 << 11,
};

/* Parts of an operation on a D-cache line. */
enum {
    RTL_WRITE_BACK = 1,
    RTL_INVALIDATE = 2,
};

/*
 * A promise that accesses to one virtual line (a page, with ideal timing) cost
 * nothing and change nothing but its bytes. Tags are indexed by Status.KUc.
 */
typedef struct RtlDataMemo {
    uint32_t read_tag[2];
    uint32_t write_tag[2];
    uintptr_t addend; /* virtual address to host address */
} __attribute__((aligned(32))) RtlDataMemo;

typedef struct RtlMemos {
    RtlDataMemo data[RTL_DATA_MEMOS];
    /* The physical address of each I-cache set's most recently used line. */
    uint32_t fetch[RTL_FETCH_MEMOS];
} RtlMemos;

/* The memo of an address is number (address >> shift) & mask. */
typedef struct RtlMemoIndex {
    uint32_t shift;
    uint32_t mask;
} RtlMemoIndex;

#endif

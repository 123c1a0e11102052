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
    RTL_MAX_CACHE_BYTES = 65536,
    /*
     * What is known of the D-cache's bytes lies in planes beside them, so that loads stay in few
     * of the host's lines. The odd size keeps the planes out of each other's sets there.
     */
    RTL_PLANE_BYTES = RTL_MAX_CACHE_BYTES + 13 * 64,
    /* From a byte of a line to its dirty mark. */
    RTL_DIRTY_OFFSET = RTL_PLANE_BYTES,
    /* From a word of a line to the RtlOrigin of its last store, with 32 bits of the cycle. */
    RTL_STORE_PC_OFFSET = 2 * RTL_PLANE_BYTES,
    RTL_STORE_STACK_OFFSET = 3 * RTL_PLANE_BYTES,
    RTL_STORE_CYCLE_OFFSET = 4 * RTL_PLANE_BYTES,
    RTL_PLANES = 5,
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
    /* The I-cache's tags: each set's most recently used line, then each set's next, and so on. */
    uint32_t fetch[RTL_FETCH_MEMOS];
} RtlMemos;

/* The memo of an address is number (address >> shift) & mask. */
typedef struct RtlMemoIndex {
    uint32_t shift;
    uint32_t mask;
} RtlMemoIndex;

#endif

/*
 * TCG ops that consult a table in env, and call out only when it fails
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TCG_MEMO_H
#define TCG_MEMO_H

#include "tcg/tcg.h"

#if defined(HOST_X86_64) && !defined(CONFIG_TCG_INTERPRETER)
#define TCG_HAS_MEMO 1
#else
#define TCG_HAS_MEMO 0
#endif

/*
 * May read globals, change the rest of env and leave the CPU loop, but must not
 * change a global and then return.
 */
typedef void *TCGMemoMiss(void *env, uint64_t cookie, uint32_t address,
                          uint32_t value);

typedef struct TCGMemo {
    TCGMemoMiss *miss;
    uint64_t cookie;
    intptr_t tag_offset;

    /* tcg_gen_memo_check */
    uint32_t tag;

    /* tcg_gen_memo_lookup */
    intptr_t addend_offset;
    int index_shift;            /* to the right; negative for left */
    uint32_t index_mask;
    uint32_t tag_mask;
} TCGMemo;

/* Adds to a 64-bit counter in env, in place. */
void tcg_gen_memo_add(intptr_t offset, int8_t amount);

/* Calls miss, with tag as the address, unless env holds tag at tag_offset. */
void tcg_gen_memo_check(const TCGMemo *memo);

/*
 *   entry = env + (address >> index_shift & index_mask);
 *   host = entry[tag_offset] == (address & tag_mask)
 *          ? entry[addend_offset] + address
 *          : miss(env, cookie, address, value);
 */
void tcg_gen_memo_lookup(TCGv_ptr host, TCGv_i32 address, TCGv_i32 value,
                         const TCGMemo *memo);

#endif

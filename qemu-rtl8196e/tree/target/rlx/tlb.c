/*
 * Lexra RLX4181 CPU: the R3000-style TLB
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "exec/cputlb.h"
#include "exec/helper-proto.h"
#include "internal.h"

#define NO_ENTRY RLX_TLB_ENTRIES

static bool entry_matches(const CPURlxState *env, unsigned entry, uint32_t hi)
{
    uint32_t mask = env->tlb_lo[entry] & ENTRY_LO_GLOBAL
                    ? TARGET_PAGE_MASK : ENTRY_HI_WRITABLE;

    return !((env->tlb_hi[entry] ^ hi) & mask);
}

static uint8_t *hint_for(CPURlxState *env, uint32_t address)
{
    return &env->tlb_hint[(address >> TARGET_PAGE_BITS) % RLX_TLB_HINTS];
}

/* Of duplicate entries, which are legal, the first wins. */
static unsigned find_entry(CPURlxState *env, uint32_t address)
{
    uint32_t hi = (address & TARGET_PAGE_MASK) |
                  (env->entry_hi & ENTRY_HI_ASID);
    uint8_t *hint = hint_for(env, address);

    if (entry_matches(env, *hint, hi)) {
        return *hint;
    }
    for (unsigned entry = 0; entry < RLX_TLB_ENTRIES; entry++) {
        if (entry_matches(env, entry, hi)) {
            *hint = entry;
            return entry;
        }
    }
    return NO_ENTRY;
}

RlxFault rlx_map_through_tlb(CPURlxState *env, uint32_t address, bool store,
                             RlxMapping *mapping)
{
    unsigned entry = find_entry(env, address);
    uint32_t lo;

    if (entry == NO_ENTRY) {
        return RLX_FAULT_TLB_MISS;
    }
    lo = env->tlb_lo[entry];
    if (!(lo & ENTRY_LO_VALID)) {
        return RLX_FAULT_TLB_INVALID;
    }
    if (store && !(lo & ENTRY_LO_DIRTY)) {
        return RLX_FAULT_TLB_MODIFIED;
    }
    mapping->address = (lo & TARGET_PAGE_MASK) | (address & ~TARGET_PAGE_MASK);
    mapping->page_flags = (lo & ENTRY_LO_UNCACHED ? 0 : RTL_CACHED) |
                          (lo & ENTRY_LO_DIRTY ? RTL_WRITABLE : 0);
    return RLX_FAULT_NONE;
}

void rlx_note_tlb_use(CPURlxState *env, uint64_t site, uint32_t address,
                      const RlxMapping *mapping)
{
    RtlOrigin origin = site_origin(env, site);

    rtl_check_tlb_use(&origin, find_entry(env, address), mapping->address);
}

/* QEMU's own TLB serves fetches only, so few entries ever need it flushed. */
void rlx_note_code_page(CPURlxState *env, uint32_t address)
{
    env->tlb_used_for_code |= 1u << find_entry(env, address);
}

static void forget_code_page(CPURlxState *env, unsigned entry)
{
    if (env->tlb_used_for_code & (1u << entry)) {
        env->tlb_used_for_code &= ~(1u << entry);
        rlx_forget_jumps(env, true);
        tlb_flush_page(env_cpu(env), env->tlb_hi[entry] & TARGET_PAGE_MASK);
    }
}

static void forget_entry(CPURlxState *env, unsigned entry)
{
    if (is_mapped(env->tlb_hi[entry]) &&
        (env->tlb_lo[entry] & ENTRY_LO_VALID)) {
        forget_code_page(env, entry);
        rlx_forget_plugin_page(env, entry);
        rtl_memory_unmap_page(env->tlb_hi[entry] & TARGET_PAGE_MASK);
    }
}

static void write_entry(CPURlxState *env, uint64_t site, unsigned entry)
{
    RtlOrigin origin = site_origin(env, site);
    unsigned shadowed = find_entry(env, env->entry_hi);

    if (shadowed != NO_ENTRY && shadowed > entry) {
        forget_entry(env, shadowed);
    }
    forget_entry(env, entry);
    env->tlb_hi[entry] = env->entry_hi;
    env->tlb_lo[entry] = env->entry_lo;
    *hint_for(env, env->entry_hi) = 0;
    rtl_check_tlb_write(&origin, entry, env->entry_hi, env->entry_lo);
}

void rlx_set_entry_hi(CPURlxState *env, uint32_t value)
{
    if ((env->entry_hi ^ value) & ENTRY_HI_ASID) {
        while (env->tlb_used_for_code) {
            forget_code_page(env, ctz32(env->tlb_used_for_code));
        }
        for (int i = 0; env->has_plugin_pages && i < RLX_TLB_ENTRIES; i++) {
            rlx_forget_plugin_page(env, i);
        }
        memset(env->tlb_hint, 0, sizeof(env->tlb_hint));
        rtl_memory_unmap_all();
    }
    env->entry_hi = value & ENTRY_HI_WRITABLE;
}

/* The reset contents are unknown; these match no mapped address. */
void rlx_tlb_reset(CPURlxState *env)
{
    for (unsigned entry = 0; entry < RLX_TLB_ENTRIES; entry++) {
        env->tlb_hi[entry] = KSEG0 + entry * TARGET_PAGE_SIZE;
        env->tlb_lo[entry] = 0;
    }
    memset(env->tlb_hint, 0, sizeof(env->tlb_hint));
    env->tlb_used_for_code = 0;
}

/* It counts down, as on the R3000, and starts again after Wired. */
uint32_t rlx_random_index(uint64_t cycle)
{
    return RLX_TLB_ENTRIES - 1 - cycle % (RLX_TLB_ENTRIES - RLX4181_WIRED);
}

static unsigned indexed_entry(const CPURlxState *env)
{
    return (env->index >> INDEX_SHIFT) % RLX_TLB_ENTRIES;
}

void HELPER(tlbp)(CPURlxState *env)
{
    unsigned entry = find_entry(env, env->entry_hi);

    env->index = entry == NO_ENTRY ? env->index | INDEX_MISS
                                   : entry << INDEX_SHIFT;
}

void HELPER(tlbr)(CPURlxState *env)
{
    rlx_set_entry_hi(env, env->tlb_hi[indexed_entry(env)]);
    env->entry_lo = env->tlb_lo[indexed_entry(env)];
}

void HELPER(tlbwi)(CPURlxState *env, uint64_t site)
{
    write_entry(env, site, indexed_entry(env));
}

void HELPER(tlbwr)(CPURlxState *env, uint64_t site)
{
    write_entry(env, site, rlx_random_index(site_origin(env, site).cycle));
}

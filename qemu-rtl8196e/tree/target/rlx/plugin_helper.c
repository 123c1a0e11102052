/*
 * Lexra RLX4181 CPU: physical addresses for TCG plugins
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

/*
 * A plugin asks QEMU's TLB where an access went. Data never passes through that
 * TLB here, so an MMU index of its own is filled for plugins alone.
 */

#include "qemu/osdep.h"
#include "exec/cpu_ldst.h"
#include "exec/cputlb.h"
#include "exec/helper-proto.h"
#include "exec/page-protection.h"
#include "internal.h"

void HELPER(map_for_plugin)(CPURlxState *env, uint32_t address)
{
    tlb_vaddr_to_host(env, address, MMU_DATA_LOAD, MMU_PLUGIN_IDX);
}

void rlx_fill_plugin_page(CPURlxState *env, uint32_t address,
                          const RlxMapping *mapping)
{
    env->has_plugin_pages = true;
    tlb_set_page(env_cpu(env), address & TARGET_PAGE_MASK,
                 mapping->address & TARGET_PAGE_MASK, PAGE_READ | PAGE_WRITE,
                 MMU_PLUGIN_IDX, TARGET_PAGE_SIZE);
}

void rlx_forget_plugin_page(CPURlxState *env, unsigned entry)
{
    if (env->has_plugin_pages) {
        tlb_flush_page_by_mmuidx(env_cpu(env),
                                 env->tlb_hi[entry] & TARGET_PAGE_MASK,
                                 1 << MMU_PLUGIN_IDX);
    }
}

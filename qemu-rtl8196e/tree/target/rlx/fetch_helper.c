/*
 * Lexra RLX4181 CPU: instruction fetch
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "exec/cputlb.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"
#include "exec/memory.h"
#include "exec/page-protection.h"
#include "internal.h"

static void discard_blocks(RlxCPU *cpu, MemoryRegion *ram, uint32_t offset,
                           uint32_t length)
{
    ram_addr_t first = memory_region_get_ram_addr(ram) + offset;

    tb_invalidate_phys_range(first, first + length - 1);
    rlx_forget_jumps(&cpu->env, false);
    rlx_forget_jumps(&cpu->env, true);
}

void rlx_discard_translations(void *opaque, uint32_t address, uint32_t length)
{
    RlxCPU *cpu = opaque;

    discard_blocks(cpu, cpu->dram, address, length);
    cpu->env.code_discarded = true;
}

void rlx_discard_all_blocks(RlxCPU *cpu)
{
    discard_blocks(cpu, cpu->dram, 0, memory_region_size(cpu->dram));
    discard_blocks(cpu, cpu->uncached_code, 0, TARGET_PAGE_SIZE);
}

bool rlx_is_cached_code(RlxCPU *cpu, const RlxMapping *mapping)
{
    return (mapping->page_flags & RTL_CACHED) &&
           mapping->address < memory_region_size(cpu->dram);
}

/* Device registers and holes in the map are fetched as zeros. */
uint32_t rlx_peek_uncached_code(RlxCPU *cpu, uint32_t address)
{
    int64_t word = rtl_memory_peek_uncached_code(address);

    if (word >= 0) {
        return word;
    }
    return cpu->board->is_flash(address)
           ? cpu->board->peek_flash(cpu->board_opaque, address) : 0;
}

static void profile_user_page(RlxCPU *cpu, uint32_t address,
                              const RlxMapping *mapping)
{
    uint32_t frame = mapping->address & TARGET_PAGE_MASK;
    const uint8_t *dram = memory_region_get_ram_ptr(cpu->dram);

    rtl_profile_user_page(cpu->env.entry_hi & ENTRY_HI_ASID,
                          address & TARGET_PAGE_MASK, frame,
                          frame < memory_region_size(cpu->dram)
                          ? dram + frame : NULL);
}

/* Fetches come here between blocks. Data bypasses QEMU's TLB. */
bool rlx_cpu_tlb_fill(CPUState *cs, vaddr address, int size,
                      MMUAccessType access_type, int mmu_idx, bool probe,
                      uintptr_t retaddr)
{
    CPURlxState *env = cpu_env(cs);
    RlxMapping mapping;
    RlxFault fault = rlx_map(env, address, false, &mapping);
    bool is_profiled_user = RLX_CPU(cs)->profile && address < KSEG0;

    if (fault) {
        if (probe) {
            return false;
        }
        if (is_profiled_user) {
            rtl_profile_failed_user_fetch(env->stack, address);
        }
        rlx_raise_fault(env, make_site(address, 0, env->position),
                        address % 4 == 2 ? RLX_FAULT_ADDRESS : fault,
                        address & ~PC_MIPS16, false);
    }
    if (mmu_idx == MMU_PLUGIN_IDX) {
        rlx_fill_plugin_page(env, address, &mapping);
        return true;
    }
    if (is_profiled_user) {
        profile_user_page(RLX_CPU(cs), address, &mapping);
    }
    if (is_mapped(address)) {
        rlx_note_code_page(env, address);
        rlx_note_tlb_use(env, make_site(address, 0, 0), address, &mapping);
    }
    tlb_set_page(cs, address & TARGET_PAGE_MASK,
                 rlx_is_cached_code(RLX_CPU(cs), &mapping)
                 ? mapping.address & TARGET_PAGE_MASK : RLX_UNCACHED_CODE_PAGE,
                 PAGE_EXEC, mmu_idx, TARGET_PAGE_SIZE);
    return true;
}

void *rlx_miss_fetch(void *env, uint64_t site, uint32_t address,
                     uint32_t unused)
{
    RtlOrigin origin = site_origin(env, site);
    bool as_translated = rtl_memory_fetch(&origin, address);

    charge_stall(env, site, &origin);
    if (unlikely(!as_translated)) {
        rlx_resume_at(env, site);
    }
    return NULL;
}

void HELPER(fetch)(CPURlxState *env, uint64_t site, uint32_t address)
{
    rlx_miss_fetch(env, site, address, 0);
}

/* The coherency checker wants to see this instruction run. */
void HELPER(fetch_suspect)(CPURlxState *env, uint64_t site, uint32_t address)
{
    RtlOrigin origin = site_origin(env, site);

    rtl_memory_check_fetch(&origin, address);
}

void HELPER(fetch_misaligned)(CPURlxState *env, uint64_t site)
{
    rlx_raise_fault(env, site, RLX_FAULT_ADDRESS, site_pc(site), false);
}

void HELPER(fetch_uncached)(CPURlxState *env, uint64_t site, uint32_t expected)
{
    RlxCPU *cpu = env_archcpu(env);
    RtlOrigin origin = site_origin(env, site);
    RlxMapping mapping = { };

    /* The block was found through this mapping, and ends if it changes. */
    rlx_map(env, origin.pc & ~3, false, &mapping);
    if (rlx_peek_uncached_code(cpu, mapping.address) != expected) {
        discard_blocks(cpu, cpu->uncached_code, 0, TARGET_PAGE_SIZE);
        rlx_resume_at(env, site);
    }
    if (rtl_memory_peek_uncached_code(mapping.address) >= 0) {
        rtl_memory_fetch_uncached(&origin, mapping.address);
    } else {
        rtl_memory_wait_for_device(&origin,
                                   cpu->board->is_flash(mapping.address), 0);
    }
    charge_stall(env, site, &origin);
}

/*
 * Lexra RLX4181 CPU: loads and stores that translated code cannot finish
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/bswap.h"
#include "exec/helper-proto.h"
#include "internal.h"

static inline QEMU_ALWAYS_INLINE RlxMapping
map_or_fault(CPURlxState *env, uint64_t site, uint32_t address, bool store)
{
    RlxMapping mapping;
    RlxFault fault = rlx_map(env, address, store, &mapping);

    if (unlikely(fault)) {
        rlx_raise_fault(env, site, fault, address, store);
    }
    if (is_mapped(address)) {
        rlx_note_tlb_use(env, site, address, &mapping);
    }
    return mapping;
}

/*
 * The peripheral bus carries whole words. A narrow store leaves the other byte
 * lanes at zero.
 */
static uint32_t access_device(CPURlxState *env, uint64_t site, uint32_t address,
                              unsigned size, bool store, uint32_t value)
{
    RlxCPU *cpu = env_archcpu(env);
    RtlOrigin origin = site_origin(env, site);
    unsigned shift = 8 * (4 - size - address % 4);

    address &= ~3;
    rtl_memory_wait_for_device(&origin, cpu->board->is_flash(address),
                               cpu->board->busy_clocks(cpu->board_opaque,
                                                       address));
    charge_stall(env, site, &origin);
    rtl_check_time(origin.cycle, env->idle_cycles);

    /* The board reads the time, and may pause and report where we are. */
    env->under_way = site_before(site);
    env->cycles += env->under_way;
    env->pc = site_pc(site);
    env->access_position = position_again(site_position(site)) &
                           ~R_TB_FLAG_LOADING_MASK;
    if (store) {
        cpu->board->write(cpu->board_opaque, address,
                          deposit32(0, shift, 8 * size, value));
    } else {
        value = extract32(cpu->board->read(cpu->board_opaque, address),
                          shift, 8 * size);
    }
    env->cycles -= env->under_way;
    env->under_way = 0;
    env->access_position = 0;
    return value;
}

/* Both reach @size bytes, from @back bytes before the instruction's address. */
static inline QEMU_ALWAYS_INLINE uint32_t
load(CPURlxState *env, uint64_t site, uint32_t address, unsigned back,
     unsigned size)
{
    RlxMapping mapping = map_or_fault(env, site, address, false);
    RtlOrigin origin = site_origin(env, site);
    int64_t value = rtl_memory_load(&origin, address - back,
                                    mapping.address - back, size,
                                    mapping.page_flags);

    if (unlikely(value < 0)) {
        return access_device(env, site, mapping.address - back, size, false, 0);
    }
    charge_stall(env, site, &origin);
    return value;
}

static inline QEMU_ALWAYS_INLINE void
store(CPURlxState *env, uint64_t site, uint32_t address, unsigned back,
      unsigned size, uint32_t value)
{
    RlxMapping mapping = map_or_fault(env, site, address, true);
    RtlOrigin origin = site_origin(env, site);

    env->code_discarded = false;
    if (likely(rtl_memory_store(&origin, address - back, mapping.address - back,
                                size, mapping.page_flags, value))) {
        charge_stall(env, site, &origin);
    } else {
        access_device(env, site, mapping.address - back, size, true, value);
    }
}

/* Without an I-cache, a store can change the very next instruction. */
static void finish_store(CPURlxState *env, uint64_t site)
{
    if (unlikely(env->code_discarded)) {
        rlx_resume_after(env, site,
                         position_after(site_pc(site), site_position(site)));
    }
}

static void require_aligned(CPURlxState *env, uint64_t site, uint32_t address,
                            unsigned size, bool is_store)
{
    if (unlikely(address & (size - 1))) {
        if (!(env->status & STATUS_KUC)) {
            RtlOrigin origin = site_origin(env, site);

            rtl_check_alignment_trap(&origin, address, size, is_store);
        }
        rlx_raise_fault(env, site, RLX_FAULT_ADDRESS, address, is_store);
    }
}

uint32_t HELPER(load)(CPURlxState *env, uint64_t site, uint32_t address,
                      uint32_t size)
{
    require_aligned(env, site, address, size, false);
    return load(env, site, address, 0, size);
}

uint32_t HELPER(load_left)(CPURlxState *env, uint64_t site, uint32_t address,
                           uint32_t old)
{
    unsigned size = 4 - address % 4;

    return deposit32(old, 32 - 8 * size, 8 * size,
                     load(env, site, address, 0, size));
}

uint32_t HELPER(load_right)(CPURlxState *env, uint64_t site, uint32_t address,
                            uint32_t old)
{
    unsigned size = address % 4 + 1;

    return deposit32(old, 0, 8 * size,
                     load(env, site, address, size - 1, size));
}

void HELPER(store)(CPURlxState *env, uint64_t site, uint32_t address,
                   uint32_t size, uint32_t value)
{
    require_aligned(env, site, address, size, true);
    store(env, site, address, 0, size, value);
    finish_store(env, site);
}

void HELPER(store_left)(CPURlxState *env, uint64_t site, uint32_t address,
                        uint32_t value)
{
    store(env, site, address, 0, 4 - address % 4, value >> (8 * (address % 4)));
    finish_store(env, site);
}

void HELPER(store_right)(CPURlxState *env, uint64_t site, uint32_t address,
                         uint32_t value)
{
    store(env, site, address, address % 4, address % 4 + 1, value);
    finish_store(env, site);
}

/* Translated code goes on as after a hit, but with the bytes of miss_line. */
#define MISS_LOAD(name, size, put)                                          \
    static void *miss_##name(void *opaque, uint64_t site,                   \
                             uint32_t address, uint32_t unused)             \
    {                                                                       \
        CPURlxState *env = opaque;                                          \
                                                                            \
        require_aligned(env, site, address, size, false);                   \
        put(env->miss_line, load(env, site, address, 0, size));             \
        return env->miss_line;                                              \
    }

#define MISS_STORE(name, size)                                              \
    static void *miss_##name(void *env, uint64_t site,                      \
                             uint32_t address, uint32_t value)              \
    {                                                                       \
        require_aligned(env, site, address, size, true);                    \
        store(env, site, address, 0, size, value);                          \
        finish_store(env, site);                                            \
        return rtl_memory_nowhere();                                        \
    }

MISS_LOAD(lb, 1, stb_p)
MISS_LOAD(lh, 2, stw_be_p)
MISS_LOAD(lw, 4, stl_be_p)
MISS_STORE(sb, 1)
MISS_STORE(sh, 2)
MISS_STORE(sw, 4)

static void *miss_lwl(void *opaque, uint64_t site, uint32_t address,
                      uint32_t unused)
{
    CPURlxState *env = opaque;

    stl_be_p(env->miss_line, load(env, site, address, 0, 4 - address % 4));
    return env->miss_line;
}

static void *miss_lwr(void *opaque, uint64_t site, uint32_t address,
                      uint32_t unused)
{
    CPURlxState *env = opaque;
    unsigned size = address % 4 + 1;

    stl_be_p(env->miss_line,
             load(env, site, address, size - 1, size) << (32 - 8 * size));
    return env->miss_line;
}

void rlx_attach_to_memory(RlxCPU *cpu)
{
    rtl_memory_attach_core(&(RtlCore) {
        .cycles = &cpu->env.cycles,
        .stall_cycles = &cpu->env.stall_cycles,
        .stack = &cpu->env.stack,
        .profiled = cpu->profile,
        .general_paths = {
            [RTL_MISS_FETCH] = rlx_miss_fetch,
            [RTL_MISS_LOAD_1] = miss_lb,
            [RTL_MISS_LOAD_2] = miss_lh,
            [RTL_MISS_LOAD_4] = miss_lw,
            [RTL_MISS_LOAD_LEFT] = miss_lwl,
            [RTL_MISS_LOAD_RIGHT] = miss_lwr,
            [RTL_MISS_STORE_1] = miss_sb,
            [RTL_MISS_STORE_2] = miss_sh,
            [RTL_MISS_STORE_4] = miss_sw,
        },
    });
}

/* As on silicon, it stores without a prior ll. */
void HELPER(store_conditional)(CPURlxState *env, uint64_t site,
                               uint32_t address, uint32_t reg)
{
    bool succeeds = env->link_state != RLX_LINK_BROKEN;

    require_aligned(env, site, address, 4, true);
    env->code_discarded = false;
    if (succeeds) {
        store(env, site, address, 0, 4, env->gpr[reg]);
    }
    if (reg) {
        env->gpr[reg] = succeeds;
    }
    finish_store(env, site);
}

void HELPER(cache)(CPURlxState *env, uint64_t site, uint32_t address,
                   uint32_t operation)
{
    RlxMapping mapping = map_or_fault(env, site, address, false);
    RtlOrigin origin = site_origin(env, site);

    rtl_memory_operate_on_line(&origin, mapping.address, operation);
    charge_stall(env, site, &origin);
}

/*
 * Lexra RLX4181 CPU: breakpoints, watchpoints and stepping
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

/*
 * QEMU's own are looked for between blocks and in its TLB, both of which this
 * CPU bypasses. These are translated into the blocks instead. A stop is a call
 * that returns, so nothing is fetched, charged or checked twice.
 */

#include "qemu/osdep.h"
#include "exec/helper-proto.h"
#include "exec/translation-block.h"
#include "internal.h"

#define STEPPING_CFLAGS (CF_SINGLE_STEP | CF_NO_GOTO_TB | CF_NO_GOTO_PTR)

struct RlxDebug {
    RlxDebugStop *stop;
    void *opaque;

    GHashTable *breakpoints;
    GArray *watchpoints;
    uint64_t stop_cycle;

    /*
     * What blocks are translated for. gdb takes all its points out at each
     * stop, so these only grow.
     */
    GHashTable *ever_breakpoints;
    bool sees_accesses;

    /* The last stop, which an instruction that starts over must not repeat. */
    uint64_t stopped_after;     /* instructions */
    uint32_t stopped_pc;
};

void rlx_debug_enable(RlxCPU *cpu, RlxDebugStop *stop, void *opaque)
{
    cpu->debug = g_new(RlxDebug, 1);
    *cpu->debug = (RlxDebug) {
        .stop = stop,
        .opaque = opaque,
        .breakpoints = g_hash_table_new(NULL, NULL),
        .watchpoints = g_array_new(false, false, sizeof(RlxWatchpoint)),
        .stop_cycle = RTL_NEVER,
        .ever_breakpoints = g_hash_table_new(NULL, NULL),
        .stopped_after = UINT64_MAX,
    };
}

static gpointer breakpoint_key(uint32_t pc)
{
    return GUINT_TO_POINTER(pc & ~PC_MIPS16);
}

bool rlx_debug_may_break_at(const RlxDebug *debug, uint32_t pc)
{
    return g_hash_table_contains(debug->ever_breakpoints, breakpoint_key(pc));
}

bool rlx_debug_sees_accesses(const RlxDebug *debug)
{
    return debug->sees_accesses;
}

static void translate_again(RlxCPU *cpu)
{
    rlx_discard_all_blocks(cpu);
    cpu_exit(CPU(cpu));
}

void rlx_debug_clear_points(RlxCPU *cpu)
{
    g_hash_table_remove_all(cpu->debug->breakpoints);
    g_array_set_size(cpu->debug->watchpoints, 0);
}

void rlx_debug_add_breakpoint(RlxCPU *cpu, uint32_t address)
{
    RlxDebug *debug = cpu->debug;

    g_hash_table_add(debug->breakpoints, breakpoint_key(address));
    if (g_hash_table_add(debug->ever_breakpoints, breakpoint_key(address))) {
        translate_again(cpu);
    }
}

void rlx_debug_see_accesses(RlxCPU *cpu)
{
    if (!cpu->debug->sees_accesses) {
        cpu->debug->sees_accesses = true;
        translate_again(cpu);
    }
}

void rlx_debug_add_watchpoint(RlxCPU *cpu, const RlxWatchpoint *watchpoint)
{
    g_array_append_vals(cpu->debug->watchpoints, watchpoint, 1);
    rlx_debug_see_accesses(cpu);
}

void rlx_debug_stop_at(RlxCPU *cpu, uint64_t cycle)
{
    CPUState *cs = CPU(cpu);

    cpu->debug->stop_cycle = cycle;
    cs->tcg_cflags &= ~STEPPING_CFLAGS;
    cs->tcg_cflags |= cycle == RTL_NEVER ? 0 : STEPPING_CFLAGS;
    cpu_exit(cs);
}

uint32_t rlx_debug_pc(const RlxCPU *cpu)
{
    return restart_pc(cpu->env.pc, cpu->env.position);
}

void rlx_debug_set_pc(RlxCPU *cpu, uint32_t pc)
{
    if (pc != rlx_debug_pc(cpu)) {
        cpu_set_pc(CPU(cpu), pc);
    }
}

bool rlx_debug_map(RlxCPU *cpu, uint32_t address, uint32_t *physical,
                   bool *cached)
{
    RlxMapping mapping = {
        address & KSEG_PHYSICAL, address < KSEG1 ? RTL_CACHED : 0
    };

    if (is_mapped(address) &&
        rlx_map_through_tlb(&cpu->env, address, false, &mapping)) {
        return false;
    }
    *physical = mapping.address;
    *cached = mapping.page_flags & RTL_CACHED;
    return true;
}

static uint64_t instructions_before(const CPURlxState *env, uint64_t site)
{
    return site_origin(env, site).cycle - env->stall_cycles - env->idle_cycles;
}

/* Does not return if the debugger moves the PC. */
static void hold(CPURlxState *env, uint64_t site, RlxStopReason reason,
                 const RlxWatchpoint *hit)
{
    RlxDebug *debug = env_archcpu(env)->debug;
    bool moved;

    debug->stopped_after = instructions_before(env, site);
    debug->stopped_pc = site_pc(site);

    env->cycles += site_before(site);
    env->pc = site_pc(site);
    env->position = site_position(site);
    debug->stop(debug->opaque, reason, hit);
    env->cycles -= site_before(site);

    moved = env->pc != site_pc(site) || env->position != site_position(site);
    env->position = 0;
    if (moved) {
        rlx_resume_elsewhere(env, site, env->pc);
    }
}

/* Comes before the fetch, so that the instruction can start over for free. */
void HELPER(debug_instruction)(CPURlxState *env, uint64_t site)
{
    RlxDebug *debug = env_archcpu(env)->debug;
    uint32_t pc = site_pc(site);

    if ((site_position(site) & TB_FLAG_SECOND_HALF) ||
        (debug->stopped_after == instructions_before(env, site) &&
         debug->stopped_pc == pc)) {
        return;
    }
    if (g_hash_table_contains(debug->breakpoints, breakpoint_key(pc))) {
        hold(env, site, RLX_STOP_BREAKPOINT, NULL);
    } else if (site_origin(env, site).cycle >= debug->stop_cycle &&
               !(site_position(site) & TB_FLAG_DELAY_SLOT)) {
        hold(env, site, RLX_STOP_CYCLE, NULL);
    } else {
        return;
    }
    rlx_resume_at(env, site);
}

/* gdb expects a MIPS to stop before the access, and steps over it itself. */
void HELPER(debug_access)(CPURlxState *env, uint64_t site, uint32_t address,
                          uint32_t size, uint32_t access)
{
    GArray *watchpoints = env_archcpu(env)->debug->watchpoints;
    uint64_t first = size == ACCESS_RIGHT ? address & ~3 : address;
    uint64_t last = size == ACCESS_RIGHT ? address :
                    size == ACCESS_LEFT ? address | 3 : first + size - 1;

    for (int i = 0; i < watchpoints->len; i++) {
        RlxWatchpoint hit = g_array_index(watchpoints, RlxWatchpoint, i);

        if ((hit.accesses & access) && last >= hit.address &&
            first < (uint64_t)hit.address + hit.length) {
            hit.address = MAX(hit.address, first);
            hold(env, site, RLX_STOP_WATCHPOINT, &hit);
            return;
        }
    }
}

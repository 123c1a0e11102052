/*
 * Lexra RLX4181 CPU: coprocessors 0 and 3
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "exec/helper-proto.h"
#include "internal.h"

#define INDEX_WRITABLE 0x3f00u

uint32_t HELPER(read_random)(CPURlxState *env, uint64_t site)
{
    return rlx_random_index(site_origin(env, site).cycle) << INDEX_SHIFT;
}

/* An interrupt that an instruction lets in is taken right after it. */
static void look_at_interrupts(CPURlxState *env, uint64_t site)
{
    rlx_update_deadline(env);
    if (rlx_interrupt_due(env)) {
        rlx_resume_after(env, site, 0);
    }
}

void HELPER(status_written)(CPURlxState *env, uint64_t site, uint32_t was_user)
{
    look_at_interrupts(env, site);
    if (!!(env->status & STATUS_KUC) != was_user) {
        rlx_resume_after(env, site, 0);
    }
}

static void write_cctl(CPURlxState *env, uint64_t site, uint32_t value)
{
    RtlOrigin origin = site_origin(env, site);
    uint32_t risen = value & ~env->cctl;

    env->cctl = value;
    rtl_memory_control(&origin, risen);
    charge_stall(env, site, &origin);
}

static void write_entry_hi(CPURlxState *env, uint64_t site, uint32_t value)
{
    RtlOrigin origin = site_origin(env, site);

    rlx_set_entry_hi(env, value);
    rtl_check_entry_hi(&origin, env->entry_hi);
}

void HELPER(mtc0)(CPURlxState *env, uint64_t site, uint32_t reg, uint32_t value)
{
    switch (reg) {
    case CP0_INDEX:
        env->index = (env->index & INDEX_MISS) | (value & INDEX_WRITABLE);
        break;
    case CP0_CONTEXT:
        env->context = (env->context & ~CONTEXT_BASE) | (value & CONTEXT_BASE);
        break;
    case CP0_ENTRY_HI:
        write_entry_hi(env, site, value);
        break;
    case CP0_CAUSE:
        env->cause = (env->cause & ~CAUSE_SOFTWARE) | (value & CAUSE_SOFTWARE);
        look_at_interrupts(env, site);
        break;
    case CP0_CCTL:
        write_cctl(env, site, value);
        break;
    }
}

void HELPER(mtc3)(CPURlxState *env, uint32_t reg, uint32_t value)
{
    env->cp3[reg] = value;
    switch (reg) {
    case CP3_IMEM_BASE:
    case CP3_IMEM_TOP:
        rtl_memory_set_imem_window(env->cp3[CP3_IMEM_BASE] & KSEG_PHYSICAL,
                                   env->cp3[CP3_IMEM_TOP] & KSEG_PHYSICAL);
        break;
    case CP3_DMEM_BASE:
    case CP3_DMEM_TOP:
        rtl_memory_set_dmem_window(env->cp3[CP3_DMEM_BASE] & KSEG_PHYSICAL,
                                   env->cp3[CP3_DMEM_TOP] & KSEG_PHYSICAL);
        break;
    }
}

void HELPER(rfe)(CPURlxState *env)
{
    env->status = deposit32(env->status, 0, 4, env->status >> 2);
    rlx_update_deadline(env);
}

void HELPER(sleep)(CPURlxState *env)
{
    env->sleeping = true;
    rlx_update_deadline(env);
}

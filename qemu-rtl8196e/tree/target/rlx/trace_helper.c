/*
 * Lexra RLX4181 CPU: what call stacks and the profile are told
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "exec/helper-proto.h"
#include "internal.h"

/*
 * @site is what stands before the delay slot. A call of its own return address
 * only reads the PC, or was not taken.
 */
void HELPER(trace_call)(CPURlxState *env, uint32_t site)
{
    if (env->branch_target != site + 2 * insn_bytes(site)) {
        env->stack = rtl_trace_call(env->stack, site, env->branch_target,
                                    env->gpr[RLX_REG_SP]);
    }
}

/* MIPS16 cannot load ra, and so returns through any register. */
void HELPER(trace_return)(CPURlxState *env, uint32_t pc)
{
    uint32_t sp = env->gpr[RLX_REG_SP];

    env->stack = pc & PC_MIPS16
                 ? rtl_trace_jump(env->stack, env->branch_target, sp)
                 : rtl_trace_return(env->branch_target, env->gpr);
}

/* A function that the checker follows begins. A fault may make it fail. */
void HELPER(probe)(CPURlxState *env, uint64_t site)
{
    RtlOrigin origin = site_origin(env, site);
    int64_t failure = rtl_check_call(&origin, env->gpr);

    if (failure >= 0) {
        env->gpr[RLX_REG_V0] = failure;
        env->stack = rtl_trace_return(env->gpr[RLX_REG_RA], env->gpr);
        rlx_resume_elsewhere(env, site, env->gpr[RLX_REG_RA]);
    }
}

void HELPER(trace_exception_return)(CPURlxState *env)
{
    env->stack = rtl_trace_exception_return(env->gpr[RLX_REG_SP]);
}

void HELPER(profile_run)(CPURlxState *env, uint32_t pc, uint32_t instructions)
{
    rtl_profile_run(env->stack, pc, instructions, 1);
}

void rlx_trace_exception(CPURlxState *env, RtlContext context)
{
    if (env_archcpu(env)->call_stacks) {
        env->stack = rtl_trace_exception(env->stack, context, env->epc,
                                         env->gpr[RLX_REG_SP]);
    }
}

void rlx_profile_wait(CPURlxState *env, uint32_t pc, bool idle, uint64_t cycles)
{
    if (env_archcpu(env)->profile) {
        rtl_profile_wait(&(RtlOrigin) { env->cycles, pc, env->stack }, idle,
                         cycles);
    }
}

void rlx_profile_under_way(CPURlxState *env, int times)
{
    uint32_t start = env->pc - insn_bytes(env->pc) * env->under_way;

    if (env->under_way) {
        rtl_profile_run(env->stack, start, env->under_way, times);
    }
}

/* The block that waits for a device will count its first part again. */
const char *rlx_take_profile(CPURlxState *env)
{
    const char *json;

    rlx_profile_under_way(env, 1);
    json = rtl_profile_take();
    rlx_profile_under_way(env, -1);
    return json;
}

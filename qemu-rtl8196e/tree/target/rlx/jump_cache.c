/*
 * Lexra RLX4181 CPU: a cache of indirect jumps that translated code can probe
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "exec/helper-proto.h"
#include "tcg/tcg.h"
#include "internal.h"

/* A new epoch drops a mode's entries without touching them. */
void rlx_forget_jumps(CPURlxState *env, bool user)
{
    env->jump_epoch[user] += 2ull << 32;
    if (env->jump_epoch[user] >> 33 == 0) {
        rlx_cpu_flush_jump_cache(env_cpu(env));
    }
}

void rlx_cpu_flush_jump_cache(CPUState *cs)
{
    CPURlxState *env = cpu_env(cs);

    memset(env->jumps, 0, sizeof(env->jumps));
    env->jump_epoch[false] = 2ull << 32;
    env->jump_epoch[true] = 3ull << 32;
}

const void *HELPER(find_block)(CPURlxState *env)
{
    bool user = env->status & STATUS_KUC;
    RlxJump *jump = &env->jumps[env->pc / 4 % RLX_JUMPS];
    uint64_t key = env->jump_epoch[user] | env->pc;
    const void *code;

    if (jump->key == key && !env->position) {
        return jump->code;
    }
    code = helper_lookup_tb_ptr(env);
    /* Changes of the TLB leave the kernel's entries alone. */
    if (code != tcg_code_gen_epilogue && !env->position &&
        (user || !is_mapped(env->pc))) {
        *jump = (RlxJump) { key, code };
    }
    return code;
}

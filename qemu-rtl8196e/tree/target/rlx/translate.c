/*
 * Lexra RLX4181 CPU: translation blocks, their cycles and their fetches
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "cpu.h"
#include "tcg/tcg-op.h"
#include "qemu/plugin.h"
#include "exec/helper-gen.h"
#include "exec/helper-proto.h"
#include "exec/translation-block.h"
#include "exec/translator.h"
#include "internal.h"

#define HELPER_H "helper.h"
#include "exec/helper-info.c.inc"
#undef HELPER_H

/* The next instruction is a check point, or follows a branch. */
#define DISAS_END DISAS_TARGET_0

/* One for each instruction, a last delay slot, the check point, two exits. */
#define MAX_SLOW_PATHS (CHECK_POINT_INSNS + 4)

typedef struct DisasContext DisasContext;
typedef struct SlowPath SlowPath;

/* Rare work, emitted behind the block so that the usual path falls through. */
struct SlowPath {
    void (*emit)(DisasContext *ctx, const SlowPath *path);
    TCGLabel *entry;
    TCGLabel *resume;
    TCGv_i64 site;
    RlxException exception;
    int exit;
    uint32_t target;
};

typedef enum BranchKind {
    BRANCH_INDIRECT,
    BRANCH_ALWAYS,
    BRANCH_CONDITIONAL,
} BranchKind;

struct DisasContext {
    DisasContextBase base;
    RlxCPU *cpu;
    bool user;
    bool cached;
    uint32_t physical_offset;   /* from a PC of this block to its address */

    uint32_t pc;
    unsigned position;
    unsigned next_position;
    int loading;                /* the register that this instruction loads */
    /* A delay slot, or a MIPS16 branch, which has none. */
    bool leaves;
    /* The mode, the mapping or the code may have changed under the block. */
    bool must_look_up;
    bool ends_with_rfe;

    /* Valid in a delay slot, where cpu_branch_target holds the outcome. */
    BranchKind branch;
    uint32_t branch_taken;
    TCGCond branch_condition;
    TCGv branch_operands[2];

    int slow_path_count;
    SlowPath slow_paths[MAX_SLOW_PATHS];
};

static TCGv cpu_gpr[32], cpu_hi, cpu_lo, cpu_branch_target;

#define ENV_OFFSET(field) offsetof(CPURlxState, field)

#define TRANS(name, generate, ...)                              \
    static bool trans_##name(DisasContext *ctx,                 \
                             arg_##name * a)                    \
    {                                                           \
        return generate(ctx, a, __VA_ARGS__);                   \
    }

static TCGv get_gpr(int reg)
{
    return reg ? cpu_gpr[reg] : tcg_constant_tl(0);
}

static TCGv dest_gpr(int reg)
{
    return reg ? cpu_gpr[reg] : tcg_temp_new();
}

static void gen_set_env(size_t offset, uint32_t value)
{
    tcg_gen_st_i32(tcg_constant_i32(value), tcg_env, offset);
}

static int insns_before(DisasContext *ctx)
{
    return ctx->base.num_insns - 1;
}

static uint64_t site_of(DisasContext *ctx)
{
    return make_site(ctx->pc, insns_before(ctx), ctx->position);
}

static TCGv_i64 current_site(DisasContext *ctx)
{
    return tcg_constant_i64(site_of(ctx));
}

/* No TCG global, because a memo's miss adds its stall. */
static TCGv_i64 gen_cycles_plus(int more)
{
    TCGv_i64 cycles = tcg_temp_new_i64();

    tcg_gen_ld_i64(cycles, tcg_env, ENV_OFFSET(cycles));
    tcg_gen_addi_i64(cycles, cycles, more);
    return cycles;
}

static void gen_count_cycles(int more)
{
    if (TCG_HAS_MEMO) {
        tcg_gen_memo_add(ENV_OFFSET(cycles), more);
    } else {
        tcg_gen_st_i64(gen_cycles_plus(more), tcg_env, ENV_OFFSET(cycles));
    }
}

static bool inline_hits(DisasContext *ctx)
{
    return TCG_HAS_MEMO && ctx->cpu->inline_hits;
}

static SlowPath *new_slow_path(DisasContext *ctx,
                               void (*emit)(DisasContext *, const SlowPath *))
{
    SlowPath *path;

    assert(ctx->slow_path_count < MAX_SLOW_PATHS);
    path = &ctx->slow_paths[ctx->slow_path_count++];
    *path = (SlowPath) {
        .emit = emit,
        .entry = gen_new_label(),
        .site = current_site(ctx),
    };
    path->entry->cold = true;
    return path;
}

/* Where the slow path comes back to. Without this, it must leave the block. */
static void gen_resume_point(SlowPath *path)
{
    path->resume = gen_new_label();
    gen_set_label(path->resume);
}

/* Goes on at env->pc, in whatever mode and position env gives. */
static void gen_find_block(DisasContext *ctx)
{
    TCGv_ptr code;

    if (tb_cflags(ctx->base.tb) & CF_NO_GOTO_PTR) {
        tcg_gen_exit_tb(NULL, 0);
        return;
    }
    code = tcg_temp_new_ptr();
    gen_helper_find_block(code, tcg_env);
    tcg_gen_goto_ptr(code);
}

static void emit_raise(DisasContext *ctx, const SlowPath *path)
{
    gen_helper_raise(tcg_env, path->site, tcg_constant_i32(path->exception));
    gen_find_block(ctx);
}

static bool gen_raise(DisasContext *ctx, RlxException code)
{
    SlowPath path = { .site = current_site(ctx), .exception = code };

    emit_raise(ctx, &path);
    ctx->base.is_jmp = DISAS_NORETURN;
    return true;
}

/* Ends the block, at no check point, for the next to be looked up afresh. */
static void end_and_look_up(DisasContext *ctx)
{
    ctx->must_look_up = true;
    ctx->base.is_jmp = DISAS_END;
}

#include "decode-insns.c.inc"
#include "load_delay.c.inc"
#include "trans_arith.c.inc"
#include "trans_branch.c.inc"
#include "trans_system.c.inc"
#include "trans_ldst.c.inc"
#include "trans_mips16.c.inc"

/* Nothing needs doing if the line is the most recently used of its set. */
static void gen_icache_fetch(DisasContext *ctx, uint32_t address)
{
    RtlMemoIndex index = rtl_memory_fetch_memo_index();
    uint32_t line = address >> index.shift;

    if (!inline_hits(ctx)) {
        gen_helper_fetch(tcg_env, current_site(ctx),
                         tcg_constant_i32(address & ~3));
    } else if (!insns_before(ctx) || address == line << index.shift) {
        tcg_gen_memo_check(&(TCGMemo) {
            .miss = rtl_memory_miss_handler(RTL_MISS_FETCH, ctx->user),
            .cookie = site_of(ctx),
            .tag_offset = ENV_OFFSET(memos.fetch[line & index.mask]),
            .tag = line << index.shift,
        });
    }
}

/* Returns the whole word that holds the instruction. */
static uint32_t gen_fetch(DisasContext *ctx)
{
    uint32_t first_byte = (ctx->pc & ~PC_MIPS16) + ctx->physical_offset;
    uint32_t address = first_byte & ~3;
    uint32_t insn;
    bool in_icache;

    if (!ctx->cached) {
        insn = rlx_peek_uncached_code(ctx->cpu, address);
        gen_helper_fetch_uncached(tcg_env, current_site(ctx),
                                  tcg_constant_i32(insn));
        return insn;
    }
    in_icache = rtl_memory_is_in_icache_range(address);
    if (ctx->cpu->move_fetch && !ctx->cpu->ideal_timing) {
        in_icache = ctx->cpu->move_fetch(&first_byte, in_icache);
    }
    if (in_icache) {
        gen_icache_fetch(ctx, first_byte);
    }
    if (rtl_memory_is_suspect_code(address)) {
        gen_helper_fetch_suspect(tcg_env, current_site(ctx),
                                 tcg_constant_i32(address));
    }
    return rtl_memory_translate(address);
}

static bool is_stepping(DisasContext *ctx)
{
    return tb_cflags(ctx->base.tb) & CF_SINGLE_STEP;
}

static void rlx_tr_init_disas_context(DisasContextBase *db, CPUState *cs)
{
    DisasContext *ctx = container_of(db, DisasContext, base);
    RlxMapping mapping = { };

    ctx->cpu = RLX_CPU(cs);
    /* It cannot fail: QEMU has just looked the page up. */
    rlx_map(cpu_env(cs), db->pc_first, false, &mapping);
    ctx->cached = rlx_is_cached_code(ctx->cpu, &mapping);
    ctx->physical_offset = mapping.address - db->pc_first;
    ctx->user = db->tb->flags & TB_FLAG_USER;
    ctx->pc = db->pc_first;
    ctx->position = db->tb->flags & TB_FLAG_POSITION;
    ctx->next_position = ctx->position;
    ctx->must_look_up = false;
    ctx->ends_with_rfe = false;
    ctx->branch = BRANCH_INDIRECT;
    ctx->slow_path_count = 0;
    if (is_stepping(ctx)) {
        db->max_insns = 1;
    }
}

static void emit_check_point(DisasContext *ctx, const SlowPath *path)
{
    gen_set_env(ENV_OFFSET(pc), ctx->base.pc_first);
    gen_helper_check_point(tcg_env);
    gen_find_block(ctx);
}

static void rlx_tr_tb_start(DisasContextBase *db, CPUState *cs)
{
    DisasContext *ctx = container_of(db, DisasContext, base);

    if (is_check_point(ctx->position)) {
        TCGv_i64 deadline = tcg_temp_new_i64();

        tcg_gen_ld_i64(deadline, tcg_env, ENV_OFFSET(deadline));
        tcg_gen_brcond_i64(TCG_COND_GEU, gen_cycles_plus(0), deadline,
                           new_slow_path(ctx, emit_check_point)->entry);
    }
    if (ctx->position) {
        gen_set_env(ENV_OFFSET(position), 0);
    }
}

static void rlx_tr_insn_start(DisasContextBase *db, CPUState *cs)
{
    tcg_gen_insn_start(db->pc_next);
}

static void rlx_tr_translate_insn(DisasContextBase *db, CPUState *cs)
{
    DisasContext *ctx = container_of(db, DisasContext, base);
    uint32_t insn;

    ctx->pc = db->pc_next;
    ctx->position = ctx->next_position;
    ctx->next_position = position_after(ctx->pc, ctx->position);
    ctx->leaves = ctx->position & TB_FLAG_DELAY_SLOT;
    ctx->loading = 0;

    if (ctx->cpu->debug &&
        (is_stepping(ctx) ||
         rlx_debug_may_break_at(ctx->cpu->debug, ctx->pc))) {
        gen_helper_debug_instruction(tcg_env, current_site(ctx));
    }
    if (ctx->pc % 4 == 2) {
        db->pc_next += 1;
        gen_helper_fetch_misaligned(tcg_env, current_site(ctx));
        db->is_jmp = DISAS_NORETURN;
        return;
    }
    db->pc_next += insn_bytes(ctx->pc);

    insn = gen_fetch(ctx);
    if (ctx->pc & PC_MIPS16) {
        translate_mips16(ctx, ctx->pc & 2 ? insn : insn >> 16);
    } else {
        if (!ctx->user && !ctx->leaves && rtl_check_is_probed(ctx->pc, insn)) {
            gen_helper_probe(tcg_env, current_site(ctx));
        }
        gen_check_load_delay(ctx, insn);
        if (!decode(ctx, insn)) {
            gen_undecoded(ctx, insn);
        }
    }
    ctx->next_position = FIELD_DP32(ctx->leaves ? 0 : ctx->next_position,
                                    TB_FLAG, LOADING, ctx->loading);

    if (db->is_jmp == DISAS_NEXT &&
        (is_check_point(ctx->next_position) ||
         !translator_is_same_page(db, db->pc_next))) {
        db->is_jmp = DISAS_END;
    }
}

/* A page of kseg0 or kseg1 never moves, so jumps into it can be chained. */
static bool can_chain(DisasContext *ctx, uint32_t target)
{
    if (ctx->must_look_up || (tb_cflags(ctx->base.tb) & CF_NO_GOTO_TB)) {
        return false;
    }
    return translator_is_same_page(&ctx->base, target) ||
           (!ctx->user && !is_mapped(target));
}

static void emit_unchained_exit(DisasContext *ctx, const SlowPath *path)
{
    gen_set_env(ENV_OFFSET(pc), path->target);
    tcg_gen_exit_tb(ctx->base.tb, path->exit);
}

static void gen_goto(DisasContext *ctx, int exit, uint32_t target)
{
    if (can_chain(ctx, target)) {
        SlowPath *path = new_slow_path(ctx, emit_unchained_exit);

        path->exit = exit;
        path->target = target;
        tcg_gen_goto_tb(exit);
        tcg_gen_br(path->entry);
    } else {
        gen_set_env(ENV_OFFSET(pc), target);
        gen_find_block(ctx);
    }
}

static void emit_find_branch_target(DisasContext *ctx, const SlowPath *path)
{
    tcg_gen_st_i32(cpu_branch_target, tcg_env, ENV_OFFSET(pc));
    gen_find_block(ctx);
}

static void gen_goto_branch_target(DisasContext *ctx)
{
    if (!ctx->must_look_up && !ctx->next_position &&
        !(tb_cflags(ctx->base.tb) & CF_NO_GOTO_PTR)) {
        TCGLabel *miss = new_slow_path(ctx, emit_find_branch_target)->entry;
        TCGv_i64 wanted = tcg_temp_new_i64();
        TCGv_i64 value = tcg_temp_new_i64();
        TCGv_ptr jump = tcg_temp_new_ptr();

        tcg_gen_extu_i32_i64(wanted, cpu_branch_target);
        tcg_gen_andi_i64(value, wanted, 4 * (RLX_JUMPS - 1));
        tcg_gen_muli_i64(value, value, sizeof(RlxJump) / 4);
        tcg_gen_add_ptr(jump, (TCGv_ptr)value, tcg_env);
        tcg_gen_ld_i64(value, tcg_env, ENV_OFFSET(jump_epoch[ctx->user]));
        tcg_gen_or_i64(wanted, wanted, value);
        tcg_gen_ld_i64(value, jump, ENV_OFFSET(jumps[0].key));
        tcg_gen_brcond_i64(TCG_COND_NE, value, wanted, miss);
        tcg_gen_ld_ptr(jump, jump, ENV_OFFSET(jumps[0].code));
        tcg_gen_goto_ptr(jump);
    } else {
        emit_find_branch_target(ctx, NULL);
    }
}

static void gen_finish_branch(DisasContext *ctx)
{
    TCGLabel *not_taken;

    /* Unless the delay slot can be interrupted, it is then never computed. */
    if (ctx->branch != BRANCH_INDIRECT) {
        tcg_gen_discard_tl(cpu_branch_target);
    }
    switch (ctx->branch) {
    case BRANCH_INDIRECT:
        gen_goto_branch_target(ctx);
        break;
    case BRANCH_ALWAYS:
        gen_goto(ctx, 0, ctx->branch_taken);
        break;
    case BRANCH_CONDITIONAL:
        not_taken = gen_new_label();
        tcg_gen_brcond_tl(tcg_invert_cond(ctx->branch_condition),
                          ctx->branch_operands[0], ctx->branch_operands[1],
                          not_taken);
        gen_goto(ctx, 0, ctx->branch_taken);
        gen_set_label(not_taken);
        gen_goto(ctx, 1, ctx->base.pc_next);
        break;
    }
}

static void gen_trace(DisasContext *ctx)
{
    if (ctx->cpu->profile) {
        gen_helper_profile_run(tcg_env, tcg_constant_i32(ctx->base.pc_first),
                               tcg_constant_i32(ctx->base.num_insns));
    }
    if (ctx->ends_with_rfe && ctx->cpu->call_stacks) {
        gen_helper_trace_exception_return(tcg_env);
    } else if (ctx->position & TB_FLAG_CALL) {
        gen_helper_trace_call(tcg_env,
                              tcg_constant_i32(ctx->pc - insn_bytes(ctx->pc)));
    } else if (ctx->position & TB_FLAG_RETURN) {
        gen_helper_trace_return(tcg_env, tcg_constant_i32(ctx->pc));
    }
}

static void rlx_tr_tb_stop(DisasContextBase *db, CPUState *cs)
{
    DisasContext *ctx = container_of(db, DisasContext, base);

    if (db->is_jmp != DISAS_NORETURN) {
        gen_count_cycles(db->num_insns);
        gen_trace(ctx);
        if (ctx->next_position) {
            gen_set_env(ENV_OFFSET(position), ctx->next_position);
        }
        if (ctx->leaves) {
            gen_finish_branch(ctx);
        } else {
            gen_goto(ctx, 0, db->pc_next);
        }
    }

    for (int i = 0; i < ctx->slow_path_count; i++) {
        const SlowPath *path = &ctx->slow_paths[i];

        gen_set_label(path->entry);
        path->emit(ctx, path);
        if (path->resume) {
            tcg_gen_br(path->resume);
        }
    }
}

void rlx_translate_code(CPUState *cs, TranslationBlock *tb, int *max_insns,
                        vaddr pc, void *host_pc)
{
    const TranslatorOps ops = {
        .init_disas_context = rlx_tr_init_disas_context,
        .tb_start = rlx_tr_tb_start,
        .insn_start = rlx_tr_insn_start,
        .translate_insn = rlx_tr_translate_insn,
        .tb_stop = rlx_tr_tb_stop,
        /* A debugger's requests cannot wait for a check point. */
        .self_contained = !RLX_CPU(cs)->debug,
    };
    DisasContext ctx;

    translator_loop(cs, tb, max_insns, pc, host_pc, &ops, &ctx.base);
}

void rlx_translate_init(void)
{
    static const char names[32][5] = {
        "zero", "at", "v0", "v1", "a0", "a1", "a2", "a3",
        "t0", "t1", "t2", "t3", "t4", "t5", "t6", "t7",
        "s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7",
        "t8", "t9", "k0", "k1", "gp", "sp", "s8", "ra",
    };

    for (int i = 1; i < ARRAY_SIZE(cpu_gpr); i++) {
        cpu_gpr[i] = tcg_global_mem_new(tcg_env, ENV_OFFSET(gpr[i]), names[i]);
    }
    cpu_hi = tcg_global_mem_new(tcg_env, ENV_OFFSET(hi), "hi");
    cpu_lo = tcg_global_mem_new(tcg_env, ENV_OFFSET(lo), "lo");
    cpu_branch_target = tcg_global_mem_new(tcg_env, ENV_OFFSET(branch_target),
                                           "branch_target");
}

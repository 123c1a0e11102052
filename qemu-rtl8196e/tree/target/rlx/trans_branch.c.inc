/*
 * Lexra RLX4181 CPU: branches and jumps
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

/* A branch in a delay slot is undefined, and is a reserved instruction here. */
static bool begin_branch(DisasContext *ctx, BranchKind kind, uint32_t taken)
{
    if (ctx->position & TB_FLAG_DELAY_SLOT) {
        return false;
    }
    ctx->next_position = TB_FLAG_DELAY_SLOT;
    ctx->branch = kind;
    ctx->branch_taken = taken;
    return true;
}

/* The operands are copied, since the delay slot may change them. */
static void gen_condition(DisasContext *ctx, TCGCond cond, int rs, int rt,
                          uint32_t not_taken)
{
    TCGv *operands = ctx->branch_operands;

    ctx->branch_condition = cond;
    operands[0] = tcg_temp_new();
    operands[1] = tcg_temp_new();
    tcg_gen_mov_tl(operands[0], get_gpr(rs));
    tcg_gen_mov_tl(operands[1], get_gpr(rt));
    tcg_gen_movcond_tl(cond, cpu_branch_target, operands[0], operands[1],
                       tcg_constant_tl(ctx->branch_taken),
                       tcg_constant_tl(not_taken));
}

static void note_for_call_stack(DisasContext *ctx, unsigned flag)
{
    if (ctx->cpu->call_stacks) {
        ctx->next_position |= flag;
    }
}

static void gen_link(DisasContext *ctx, int reg)
{
    if (reg) {
        note_for_call_stack(ctx, TB_FLAG_CALL);
        tcg_gen_movi_tl(cpu_gpr[reg], ctx->pc + 2 * insn_bytes(ctx->pc));
    }
}

static bool gen_branch(DisasContext *ctx, arg_i *a, TCGCond cond, int link)
{
    uint32_t taken = ctx->pc + 4 + a->imm * 4;
    int rt = cond == TCG_COND_EQ || cond == TCG_COND_NE ? a->rt : 0;
    bool always = a->rs == rt && (cond == TCG_COND_EQ || cond == TCG_COND_GE);

    if (!begin_branch(ctx, always ? BRANCH_ALWAYS : BRANCH_CONDITIONAL,
                      taken)) {
        return false;
    }
    gen_condition(ctx, cond, a->rs, rt, ctx->pc + 8);
    gen_link(ctx, link);
    return true;
}

TRANS(beq, gen_branch, TCG_COND_EQ, 0)
TRANS(bne, gen_branch, TCG_COND_NE, 0)
TRANS(blez, gen_branch, TCG_COND_LE, 0)
TRANS(bgtz, gen_branch, TCG_COND_GT, 0)
TRANS(bltz, gen_branch, TCG_COND_LT, 0)
TRANS(bgez, gen_branch, TCG_COND_GE, 0)
TRANS(bltzal, gen_branch, TCG_COND_LT, RLX_REG_RA)
TRANS(bgezal, gen_branch, TCG_COND_GE, RLX_REG_RA)

static bool gen_jump(DisasContext *ctx, uint32_t word, int link, bool exchange)
{
    uint32_t mode = (ctx->pc & PC_MIPS16) ^ exchange;
    uint32_t target = deposit32(ctx->base.pc_next, 0, 28, word << 2 | mode);

    if (!begin_branch(ctx, BRANCH_ALWAYS, target)) {
        return false;
    }
    tcg_gen_movi_tl(cpu_branch_target, target);
    gen_link(ctx, link);
    return true;
}

static bool trans_j(DisasContext *ctx, arg_j *a)
{
    return gen_jump(ctx, a->target, 0, false);
}

static bool trans_jal(DisasContext *ctx, arg_j *a)
{
    return gen_jump(ctx, a->target, RLX_REG_RA, false);
}

static bool trans_jalx(DisasContext *ctx, arg_j *a)
{
    return gen_jump(ctx, a->target, RLX_REG_RA, true);
}

static bool gen_jump_register(DisasContext *ctx, arg_r *a, int link)
{
    if (!begin_branch(ctx, BRANCH_INDIRECT, 0)) {
        return false;
    }
    tcg_gen_mov_tl(cpu_branch_target, get_gpr(a->rs));
    gen_link(ctx, link);
    if (ctx->pc & PC_MIPS16) {
        ctx->next_position |= TB_FLAG_SHORT_BRANCH;
    }
    if (!link && (a->rs == RLX_REG_RA || (ctx->pc & PC_MIPS16))) {
        note_for_call_stack(ctx, TB_FLAG_RETURN);
    }
    return true;
}

TRANS(jr, gen_jump_register, 0)
TRANS(jalr, gen_jump_register, a->rd)

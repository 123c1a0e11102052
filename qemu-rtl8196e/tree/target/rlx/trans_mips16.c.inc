/*
 * Lexra RLX4181 CPU: what MIPS16 does not share with the 32-bit instructions
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#define MIPS16_OPCODE_SHIFT 11
#define MIPS16_JAL 0x03
#define MIPS16_EXTEND 0x1e

static int mips16_register(DisasContext *ctx, int field)
{
    return field < 2 ? field + 16 : field;
}

static int mips16_shift(DisasContext *ctx, int field)
{
    return field ?: 8;
}

static int times_2(DisasContext *ctx, int field)
{
    return field * 2;
}

static int times_4(DisasContext *ctx, int field)
{
    return field * 4;
}

static int times_8(DisasContext *ctx, int field)
{
    return field * 8;
}

#include "decode-mips16.c.inc"

/* In a delay slot, these count from the jump. */
static bool gen_pc_relative(DisasContext *ctx, arg_i *a,
                            bool (*trans)(DisasContext *, arg_i *))
{
    a->imm += restart_pc(ctx->pc, ctx->position) & ~3;
    return trans(ctx, a);
}

TRANS(addiupc, gen_pc_relative, trans_addiu)
TRANS(lwpc, gen_pc_relative, trans_lw)

static bool gen_branch_at_once(DisasContext *ctx, arg_i *a, TCGCond cond)
{
    uint32_t next = ctx->base.pc_next;
    uint32_t taken = next + a->imm * 2;

    if (!begin_branch(ctx, a->rs ? BRANCH_CONDITIONAL : BRANCH_ALWAYS, taken)) {
        return false;
    }
    gen_condition(ctx, cond, a->rs, 0, next);
    ctx->leaves = true;
    return true;
}

TRANS(beqz, gen_branch_at_once, TCG_COND_EQ)
TRANS(bnez, gen_branch_at_once, TCG_COND_NE)

/* A long instruction in a delay slot is undefined, and is reserved here. */
static bool begin_long_insn(DisasContext *ctx, uint16_t half, unsigned flag)
{
    ctx->next_position = FIELD_DP32(TB_FLAG_MID_RUN | flag, TB_FLAG, FIRST_HALF,
                                    half % (1 << MIPS16_OPCODE_SHIFT));
    return !(ctx->position & TB_FLAG_DELAY_SLOT);
}

static void translate_mips16(DisasContext *ctx, uint16_t half)
{
    unsigned opcode = half >> MIPS16_OPCODE_SHIFT;
    bool valid;

    if (ctx->position & TB_FLAG_SECOND_HALF) {
        uint32_t first = FIELD_EX32(ctx->position, TB_FLAG, FIRST_HALF);

        first |= (ctx->position & TB_FLAG_JAL ? MIPS16_JAL : MIPS16_EXTEND)
                 << MIPS16_OPCODE_SHIFT;
        valid = decode_mips16(ctx, first << 16 | half);
    } else if (opcode == MIPS16_EXTEND) {
        valid = begin_long_insn(ctx, half, TB_FLAG_EXTENDED);
    } else if (opcode == MIPS16_JAL) {
        valid = begin_long_insn(ctx, half, TB_FLAG_JAL);
    } else {
        valid = decode_mips16(ctx, half);
    }
    if (!valid) {
        gen_raise(ctx, RLX_EXC_RESERVED);
    }
}

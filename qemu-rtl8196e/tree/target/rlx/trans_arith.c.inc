/*
 * Lexra RLX4181 CPU: arithmetic, logic, multiplication and division
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

typedef void GenRegisters(TCGv, TCGv, TCGv);
typedef void GenImmediate(TCGv, TCGv, int32_t);

static bool gen_registers(DisasContext *ctx, arg_r *a, GenRegisters *gen)
{
    gen(dest_gpr(a->rd), get_gpr(a->rs), get_gpr(a->rt));
    return true;
}

static bool gen_immediate(DisasContext *ctx, arg_i *a, GenRegisters *gen)
{
    gen(dest_gpr(a->rt), get_gpr(a->rs), tcg_constant_tl(a->imm));
    return true;
}

static void gen_slt(TCGv result, TCGv left, TCGv right)
{
    tcg_gen_setcond_tl(TCG_COND_LT, result, left, right);
}

static void gen_sltu(TCGv result, TCGv left, TCGv right)
{
    tcg_gen_setcond_tl(TCG_COND_LTU, result, left, right);
}

TRANS(addu, gen_registers, tcg_gen_add_tl)
TRANS(subu, gen_registers, tcg_gen_sub_tl)
TRANS(and, gen_registers, tcg_gen_and_tl)
TRANS(or, gen_registers, tcg_gen_or_tl)
TRANS(xor, gen_registers, tcg_gen_xor_tl)
TRANS(nor, gen_registers, tcg_gen_nor_tl)
TRANS(slt, gen_registers, gen_slt)
TRANS(sltu, gen_registers, gen_sltu)
TRANS(addiu, gen_immediate, tcg_gen_add_tl)
TRANS(andi, gen_immediate, tcg_gen_and_tl)
TRANS(ori, gen_immediate, tcg_gen_or_tl)
TRANS(xori, gen_immediate, tcg_gen_xor_tl)
TRANS(slti, gen_immediate, gen_slt)
TRANS(sltiu, gen_immediate, gen_sltu)

static bool trans_lui(DisasContext *ctx, arg_i *a)
{
    tcg_gen_movi_tl(dest_gpr(a->rt), (uint32_t)a->imm << 16);
    return true;
}

static bool gen_trapping(DisasContext *ctx, int rd, TCGv left, TCGv right,
                         bool subtract)
{
    SlowPath *overflow = new_slow_path(ctx, emit_raise);
    TCGv result = tcg_temp_new();
    TCGv signs = tcg_temp_new();
    TCGv flipped = tcg_temp_new();

    (subtract ? tcg_gen_sub_tl : tcg_gen_add_tl)(result, left, right);
    (subtract ? tcg_gen_xor_tl : tcg_gen_eqv_tl)(signs, left, right);
    tcg_gen_xor_tl(flipped, left, result);
    tcg_gen_and_tl(signs, signs, flipped);
    overflow->exception = RLX_EXC_OVERFLOW;
    tcg_gen_brcondi_tl(TCG_COND_LT, signs, 0, overflow->entry);
    tcg_gen_mov_tl(dest_gpr(rd), result);
    return true;
}

static bool trans_add(DisasContext *ctx, arg_r *a)
{
    return gen_trapping(ctx, a->rd, get_gpr(a->rs), get_gpr(a->rt), false);
}

static bool trans_sub(DisasContext *ctx, arg_r *a)
{
    return gen_trapping(ctx, a->rd, get_gpr(a->rs), get_gpr(a->rt), true);
}

static bool trans_addi(DisasContext *ctx, arg_i *a)
{
    return gen_trapping(ctx, a->rt, get_gpr(a->rs), tcg_constant_tl(a->imm),
                        false);
}

static bool gen_shift(DisasContext *ctx, arg_r *a, GenImmediate *gen)
{
    gen(dest_gpr(a->rd), get_gpr(a->rt), a->sa);
    return true;
}

static bool gen_variable_shift(DisasContext *ctx, arg_r *a, GenRegisters *gen)
{
    TCGv amount = tcg_temp_new();

    tcg_gen_andi_tl(amount, get_gpr(a->rs), 31);
    gen(dest_gpr(a->rd), get_gpr(a->rt), amount);
    return true;
}

TRANS(sll, gen_shift, tcg_gen_shli_tl)
TRANS(srl, gen_shift, tcg_gen_shri_tl)
TRANS(sra, gen_shift, tcg_gen_sari_tl)
TRANS(sllv, gen_variable_shift, tcg_gen_shl_tl)
TRANS(srlv, gen_variable_shift, tcg_gen_shr_tl)
TRANS(srav, gen_variable_shift, tcg_gen_sar_tl)

static bool gen_move_if(DisasContext *ctx, arg_r *a, TCGCond cond)
{
    tcg_gen_movcond_tl(cond, dest_gpr(a->rd), get_gpr(a->rt),
                       tcg_constant_tl(0), get_gpr(a->rs), get_gpr(a->rd));
    return true;
}

TRANS(movz, gen_move_if, TCG_COND_EQ)
TRANS(movn, gen_move_if, TCG_COND_NE)

static void gen_hilo_busy(DisasContext *ctx, unsigned cycles)
{
    if (!ctx->cpu->ideal_timing) {
        tcg_gen_st_i64(gen_cycles_plus(insns_before(ctx) + cycles), tcg_env,
                       ENV_OFFSET(hilo_ready));
    }
}

static void emit_wait_for_hilo(DisasContext *ctx, const SlowPath *path)
{
    gen_helper_wait_for_hilo(tcg_env, path->site);
}

static void gen_hilo_interlock(DisasContext *ctx)
{
    if (!ctx->cpu->ideal_timing) {
        SlowPath *path = new_slow_path(ctx, emit_wait_for_hilo);
        TCGv_i64 now = gen_cycles_plus(insns_before(ctx));
        TCGv_i64 ready = tcg_temp_new_i64();

        tcg_gen_ld_i64(ready, tcg_env, ENV_OFFSET(hilo_ready));
        tcg_gen_brcond_i64(TCG_COND_LTU, now, ready, path->entry);
        gen_resume_point(path);
    }
}

static bool gen_move_from(DisasContext *ctx, arg_r *a, TCGv source)
{
    gen_hilo_interlock(ctx);
    tcg_gen_mov_tl(dest_gpr(a->rd), source);
    return true;
}

static bool gen_move_to(DisasContext *ctx, arg_r *a, TCGv dest)
{
    tcg_gen_mov_tl(dest, get_gpr(a->rs));
    return true;
}

TRANS(mfhi, gen_move_from, cpu_hi)
TRANS(mflo, gen_move_from, cpu_lo)
TRANS(mthi, gen_move_to, cpu_hi)
TRANS(mtlo, gen_move_to, cpu_lo)

static bool gen_multiply(DisasContext *ctx, arg_r *a,
                         void (*gen)(TCGv, TCGv, TCGv, TCGv), bool accumulate)
{
    if (accumulate) {
        TCGv low = tcg_temp_new();
        TCGv high = tcg_temp_new();

        gen(low, high, get_gpr(a->rs), get_gpr(a->rt));
        tcg_gen_add2_tl(cpu_lo, cpu_hi, cpu_lo, cpu_hi, low, high);
    } else {
        gen(cpu_lo, cpu_hi, get_gpr(a->rs), get_gpr(a->rt));
    }
    gen_hilo_busy(ctx, ctx->cpu->multiply_cycles);
    return true;
}

TRANS(mult, gen_multiply, tcg_gen_muls2_tl, false)
TRANS(multu, gen_multiply, tcg_gen_mulu2_tl, false)
TRANS(madd, gen_multiply, tcg_gen_muls2_tl, true)
TRANS(maddu, gen_multiply, tcg_gen_mulu2_tl, true)

/* The architecture leaves the bad cases open; they divide by 1 here. */
static bool gen_divide(DisasContext *ctx, arg_r *a, bool is_signed)
{
    TCGv dividend = get_gpr(a->rs);
    TCGv divisor = tcg_temp_new();
    TCGv one = tcg_constant_tl(1);

    tcg_gen_umax_tl(divisor, get_gpr(a->rt), one);
    if (is_signed) {
        TCGv if_lowest = tcg_temp_new();

        tcg_gen_movcond_tl(TCG_COND_EQ, if_lowest, divisor, tcg_constant_tl(-1),
                           one, divisor);
        tcg_gen_movcond_tl(TCG_COND_EQ, divisor, dividend,
                           tcg_constant_tl(INT32_MIN), if_lowest, divisor);
        tcg_gen_div_tl(cpu_lo, dividend, divisor);
    } else {
        tcg_gen_divu_tl(cpu_lo, dividend, divisor);
    }
    tcg_gen_mul_tl(divisor, divisor, cpu_lo);
    tcg_gen_sub_tl(cpu_hi, dividend, divisor);
    gen_hilo_busy(ctx, ctx->cpu->divide_cycles);
    return true;
}

TRANS(div, gen_divide, true)
TRANS(divu, gen_divide, false)

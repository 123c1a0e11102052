/*
 * Lexra RLX4181 CPU: traps and coprocessor instructions
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#define RLX4181_PRID 0x0000cd01

#define CP0_KNOWN (BIT(CP0_INDEX) | BIT(CP0_RANDOM) | BIT(CP0_ENTRY_LO) |     \
                   BIT(CP0_CONTEXT) | BIT(CP0_WIRED) | BIT(CP0_BAD_VADDR) |   \
                   BIT(CP0_ENTRY_HI) | BIT(CP0_STATUS) | BIT(CP0_CAUSE) |     \
                   BIT(CP0_EPC) | BIT(CP0_PRID) | BIT(CP0_CCTL))
#define CP3_KNOWN (BIT(CP3_IMEM_BASE) | BIT(CP3_IMEM_TOP) |                   \
                   BIT(CP3_DMEM_BASE) | BIT(CP3_DMEM_TOP))

typedef void GenOperation(TCGv_env);

static bool trans_syscall(DisasContext *ctx, arg_r *a)
{
    return gen_raise(ctx, RLX_EXC_SYSCALL);
}

static bool trans_break(DisasContext *ctx, arg_r *a)
{
    return gen_raise(ctx, RLX_EXC_BREAK);
}

static void gen_require_coprocessor(DisasContext *ctx, int number)
{
    if (number || ctx->user) {
        gen_helper_require_coprocessor(tcg_env, current_site(ctx),
                                       tcg_constant_i32(number));
    }
}

static void gen_unknown(DisasContext *ctx, RlxSpace space, int number,
                        RlxAccess access)
{
    gen_helper_unknown_register(tcg_env, current_site(ctx),
                                tcg_constant_i32(space),
                                tcg_constant_i32(number),
                                tcg_constant_i32(access));
}

static void gen_read_unknown(DisasContext *ctx, arg_r *a, RlxSpace space)
{
    gen_unknown(ctx, space, a->rd, RLX_ACCESS_READ);
    tcg_gen_movi_tl(dest_gpr(a->rt), 0);
}

/* COPz, LWCz and SWCz ask for their coprocessor first. */
static void gen_undecoded(DisasContext *ctx, uint32_t insn)
{
    unsigned group = insn >> 28;

    if (group == 0x4 || group == 0xc || group == 0xe) {
        gen_require_coprocessor(ctx, extract32(insn, 26, 2));
    }
    gen_raise(ctx, RLX_EXC_RESERVED);
}

static bool trans_mfc0(DisasContext *ctx, arg_r *a)
{
    static const uint16_t fields[32] = {
        [CP0_INDEX] = ENV_OFFSET(index),
        [CP0_ENTRY_LO] = ENV_OFFSET(entry_lo),
        [CP0_CONTEXT] = ENV_OFFSET(context),
        [CP0_BAD_VADDR] = ENV_OFFSET(bad_vaddr),
        [CP0_ENTRY_HI] = ENV_OFFSET(entry_hi),
        [CP0_STATUS] = ENV_OFFSET(status),
        [CP0_CAUSE] = ENV_OFFSET(cause),
        [CP0_EPC] = ENV_OFFSET(epc),
    };
    static const uint32_t constants[32] = {
        [CP0_WIRED] = RLX4181_WIRED,
        [CP0_PRID] = RLX4181_PRID,
    };

    gen_require_coprocessor(ctx, 0);
    if (!(CP0_KNOWN & BIT(a->rd))) {
        gen_read_unknown(ctx, a, RLX_SPACE_CP0);
    } else if (a->rd == CP0_RANDOM) {
        gen_helper_read_random(dest_gpr(a->rt), tcg_env, current_site(ctx));
    } else if (fields[a->rd]) {
        tcg_gen_ld_tl(dest_gpr(a->rt), tcg_env, fields[a->rd]);
    } else {
        tcg_gen_movi_tl(dest_gpr(a->rt), constants[a->rd]);
    }
    return true;
}

static void emit_status_written(DisasContext *ctx, const SlowPath *path)
{
    gen_helper_status_written(tcg_env, path->site, tcg_constant_i32(ctx->user));
}

static void gen_store_if_on(TCGv status, TCGv value, size_t offset)
{
    TCGv kept = tcg_temp_new();

    tcg_gen_ld_tl(kept, tcg_env, offset);
    tcg_gen_movcond_tl(TCG_COND_TSTNE, kept, status,
                       tcg_constant_tl(STATUS_IEC), value, kept);
    tcg_gen_st_tl(kept, tcg_env, offset);
}

/* The last write that found interrupts on is the one that turned them off. */
static void gen_note_masking(DisasContext *ctx)
{
    TCGv status = tcg_temp_new();
    TCGv stack = tcg_temp_new();
    TCGv_i64 wide_status = tcg_temp_new_i64();
    TCGv_i64 cycle = tcg_temp_new_i64();

    tcg_gen_ld_tl(status, tcg_env, ENV_OFFSET(status));
    tcg_gen_ld_tl(stack, tcg_env, ENV_OFFSET(stack));
    gen_store_if_on(status, tcg_constant_tl(ctx->pc), ENV_OFFSET(masking.pc));
    gen_store_if_on(status, get_gpr(RLX_REG_RA), ENV_OFFSET(masking.ra));
    gen_store_if_on(status, stack, ENV_OFFSET(masking.stack));

    tcg_gen_extu_tl_i64(wide_status, status);
    tcg_gen_ld_i64(cycle, tcg_env, ENV_OFFSET(masking.cycle));
    tcg_gen_movcond_i64(TCG_COND_TSTNE, cycle, wide_status,
                        tcg_constant_i64(STATUS_IEC),
                        gen_cycles_plus(insns_before(ctx)), cycle);
    tcg_gen_st_i64(cycle, tcg_env, ENV_OFFSET(masking.cycle));
}

/* Linux does this all the time, and it seldom lets an interrupt in. */
static void gen_write_status(DisasContext *ctx, TCGv value)
{
    SlowPath *path = new_slow_path(ctx, emit_status_written);
    TCGv status = tcg_temp_new();
    TCGv news = tcg_temp_new();

    gen_note_masking(ctx);
    tcg_gen_andi_tl(status, value, STATUS_WRITABLE);
    tcg_gen_st_tl(status, tcg_env, ENV_OFFSET(status));

    /* The requested interrupts, and KUc if it differs from the block's. */
    tcg_gen_ld_tl(news, tcg_env, ENV_OFFSET(cause));
    tcg_gen_ori_tl(news, news, STATUS_KUC);
    tcg_gen_xori_tl(status, status, ctx->user ? STATUS_KUC : 0);
    tcg_gen_and_tl(news, news, status);
    tcg_gen_brcondi_tl(TCG_COND_TSTNE, news, CAUSE_IP | STATUS_KUC,
                       path->entry);
    gen_resume_point(path);
}

/* Code that runs from a mapped page may just have unmapped itself. */
static void note_tlb_change(DisasContext *ctx)
{
    if (is_mapped(ctx->pc)) {
        end_and_look_up(ctx);
    }
}

static bool trans_mtc0(DisasContext *ctx, arg_r *a)
{
    TCGv value = get_gpr(a->rt);

    gen_require_coprocessor(ctx, 0);
    if (!(CP0_KNOWN & BIT(a->rd))) {
        gen_unknown(ctx, RLX_SPACE_CP0, a->rd, RLX_ACCESS_WRITE);
    } else if (a->rd == CP0_STATUS) {
        gen_write_status(ctx, value);
    } else if (a->rd == CP0_ENTRY_LO) {
        TCGv masked = tcg_temp_new();

        tcg_gen_andi_tl(masked, value, ENTRY_LO_WRITABLE);
        tcg_gen_st_tl(masked, tcg_env, ENV_OFFSET(entry_lo));
    } else {
        gen_helper_mtc0(tcg_env, current_site(ctx), tcg_constant_i32(a->rd),
                        value);
    }

    if (a->rd == CP0_CCTL) {
        end_and_look_up(ctx);
    } else if (a->rd == CP0_ENTRY_HI) {
        note_tlb_change(ctx);
    }
    return true;
}

/* ESTATUS, ECAUSE and INTVEC only hold values: no source drives their lines. */
static bool trans_mflxc0(DisasContext *ctx, arg_r *a)
{
    gen_require_coprocessor(ctx, 0);
    if (a->rd < ARRAY_SIZE(ctx->cpu->env.lexra_cp0)) {
        tcg_gen_ld_tl(dest_gpr(a->rt), tcg_env, ENV_OFFSET(lexra_cp0[a->rd]));
    } else {
        gen_read_unknown(ctx, a, RLX_SPACE_LEXRA_CP0);
    }
    return true;
}

static bool trans_mtlxc0(DisasContext *ctx, arg_r *a)
{
    gen_require_coprocessor(ctx, 0);
    if (a->rd < ARRAY_SIZE(ctx->cpu->env.lexra_cp0)) {
        tcg_gen_st_tl(get_gpr(a->rt), tcg_env, ENV_OFFSET(lexra_cp0[a->rd]));
    } else {
        gen_unknown(ctx, RLX_SPACE_LEXRA_CP0, a->rd, RLX_ACCESS_WRITE);
    }
    return true;
}

static bool trans_mfc3(DisasContext *ctx, arg_r *a)
{
    gen_require_coprocessor(ctx, 3);
    if (!(CP3_KNOWN & BIT(a->rd))) {
        gen_unknown(ctx, RLX_SPACE_CP3, a->rd, RLX_ACCESS_READ);
    }
    if (a->rd < ARRAY_SIZE(ctx->cpu->env.cp3)) {
        tcg_gen_ld_tl(dest_gpr(a->rt), tcg_env, ENV_OFFSET(cp3[a->rd]));
    } else {
        tcg_gen_movi_tl(dest_gpr(a->rt), 0);
    }
    return true;
}

static bool trans_mtc3(DisasContext *ctx, arg_r *a)
{
    gen_require_coprocessor(ctx, 3);
    if (!(CP3_KNOWN & BIT(a->rd))) {
        gen_unknown(ctx, RLX_SPACE_CP3, a->rd, RLX_ACCESS_WRITE);
    }
    if (a->rd < ARRAY_SIZE(ctx->cpu->env.cp3)) {
        gen_helper_mtc3(tcg_env, tcg_constant_i32(a->rd), get_gpr(a->rt));
        end_and_look_up(ctx);
    }
    return true;
}

static bool gen_tlb_write(DisasContext *ctx, const void *no_arguments,
                          void (*gen)(TCGv_env, TCGv_i64))
{
    gen_require_coprocessor(ctx, 0);
    gen(tcg_env, current_site(ctx));
    note_tlb_change(ctx);
    return true;
}

TRANS(tlbwi, gen_tlb_write, gen_helper_tlbwi)
TRANS(tlbwr, gen_tlb_write, gen_helper_tlbwr)

static bool gen_tlb_operation(DisasContext *ctx, const void *no_arguments,
                              GenOperation *gen)
{
    gen_require_coprocessor(ctx, 0);
    gen(tcg_env);
    note_tlb_change(ctx);
    return true;
}

TRANS(tlbp, gen_tlb_operation, gen_helper_tlbp)
TRANS(tlbr, gen_tlb_operation, gen_helper_tlbr)

/* A check point follows. */
static bool gen_state_change(DisasContext *ctx, GenOperation *gen)
{
    gen_require_coprocessor(ctx, 0);
    gen(tcg_env);
    ctx->next_position = 0;
    end_and_look_up(ctx);
    return true;
}

static bool trans_rfe(DisasContext *ctx, arg_rfe *a)
{
    ctx->ends_with_rfe = true;
    return gen_state_change(ctx, gen_helper_rfe);
}

static bool trans_sleep(DisasContext *ctx, arg_sleep *a)
{
    return gen_state_change(ctx, gen_helper_sleep);
}

/*
 * Lexra RLX4181 CPU: loads and stores, with cache hits done inline
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#define MEMO_SHIFT 5
QEMU_BUILD_BUG_ON(sizeof(RtlDataMemo) != 1 << MEMO_SHIFT);
/* The hit path handles host pointers as i64, and always swaps bytes. */
QEMU_BUILD_BUG_ON(sizeof(void *) != 8 || HOST_BIG_ENDIAN);

enum {
    CACHE_OP_INVALIDATE = 0x11,
    CACHE_OP_FLUSH = 0x15,
    CACHE_OP_WRITE_BACK = 0x19,
};

static TCGv gen_address(int rs, int32_t offset)
{
    TCGv address = tcg_temp_new();

    tcg_gen_addi_tl(address, get_gpr(rs), offset);
    return address;
}

/*
 * Returns where the bytes at @address are kept, or goes to @miss if no memo
 * covers them or they are misaligned.
 */
static TCGv_ptr gen_memo_lookup(DisasContext *ctx, TCGv address, unsigned size,
                                bool store, TCGLabel *miss)
{
    RtlMemoIndex index = rtl_memory_data_memo_index();
    TCGv_ptr memo = tcg_temp_new_ptr();
    TCGv_ptr host = tcg_temp_new_ptr();
    TCGv tag = tcg_temp_new();
    TCGv bits = tcg_temp_new();

    if (index.shift < MEMO_SHIFT) {
        tcg_gen_shli_tl(bits, address, MEMO_SHIFT - index.shift);
    } else {
        tcg_gen_shri_tl(bits, address, index.shift - MEMO_SHIFT);
    }
    tcg_gen_andi_tl(bits, bits, index.mask << MEMO_SHIFT);
    tcg_gen_extu_i32_i64((TCGv_i64)memo, bits);
    tcg_gen_add_ptr(memo, memo, tcg_env);

    tcg_gen_ld_tl(tag, memo,
                  store ? ENV_OFFSET(memos.data[0].write_tag[ctx->user])
                        : ENV_OFFSET(memos.data[0].read_tag[ctx->user]));
    tcg_gen_andi_tl(bits, address, -(1u << index.shift) | (size - 1));
    tcg_gen_brcond_tl(TCG_COND_NE, bits, tag, miss);

    tcg_gen_ld_ptr(memo, memo, ENV_OFFSET(memos.data[0].addend));
    tcg_gen_extu_i32_i64((TCGv_i64)host, address);
    tcg_gen_add_ptr(host, host, memo);
    return host;
}

typedef void GenAccess(DisasContext *ctx, const SlowPath *access);

/* Emits @hit with @slow behind the block, or @slow alone as the reference. */
static bool gen_access(DisasContext *ctx, arg_i *a, MemOp memop, GenAccess *hit,
                       GenAccess *slow)
{
    SlowPath alone = { .site = current_site(ctx) };
    bool try_hit = hit && ctx->cpu->inline_hits;
    SlowPath *access = try_hit ? new_slow_path(ctx, slow) : &alone;

    access->rs = a->rs;
    access->rt = a->rt;
    access->imm = a->imm;
    access->memop = memop;
    if (try_hit) {
        hit(ctx, access);
        gen_resume_point(access);
    } else {
        slow(ctx, access);
    }
    return true;
}

static void gen_host_load(TCGv value, TCGv_ptr host, MemOp memop)
{
    switch (memop) {
    case MO_UB:
        tcg_gen_ld8u_tl(value, host, 0);
        break;
    case MO_SB:
        tcg_gen_ld8s_tl(value, host, 0);
        break;
    case MO_UW:
    case MO_SW:
        tcg_gen_ld16u_tl(value, host, 0);
        tcg_gen_bswap16_tl(value, value, TCG_BSWAP_IZ |
                           (memop & MO_SIGN ? TCG_BSWAP_OS : TCG_BSWAP_OZ));
        break;
    default:
        tcg_gen_ld_tl(value, host, 0);
        tcg_gen_bswap32_i32(value, value);
        break;
    }
}

static void gen_host_store(TCGv value, TCGv_ptr host, int offset, MemOp memop)
{
    TCGv swapped = tcg_temp_new();

    switch (memop) {
    case MO_UB:
        tcg_gen_st8_tl(value, host, offset);
        break;
    case MO_UW:
        tcg_gen_bswap16_tl(swapped, value, 0);
        tcg_gen_st16_tl(swapped, host, offset);
        break;
    default:
        tcg_gen_bswap32_i32(swapped, value);
        tcg_gen_st_tl(swapped, host, offset);
        break;
    }
}

static void gen_load_hit(DisasContext *ctx, const SlowPath *a)
{
    TCGv_ptr host = gen_memo_lookup(ctx, gen_address(a->rs, a->imm),
                                    memop_size(a->memop), false, a->entry);

    gen_host_load(dest_gpr(a->rt), host, a->memop);
}

static void gen_load_slow(DisasContext *ctx, const SlowPath *a)
{
    TCGv value = tcg_temp_new();

    gen_helper_load(value, tcg_env, a->site, gen_address(a->rs, a->imm),
                    tcg_constant_i32(memop_size(a->memop)));
    if (a->memop & MO_SIGN) {
        tcg_gen_ext_tl(value, value, a->memop);
    }
    tcg_gen_mov_tl(dest_gpr(a->rt), value);
}

TRANS(lb, gen_access, MO_SB, gen_load_hit, gen_load_slow)
TRANS(lbu, gen_access, MO_UB, gen_load_hit, gen_load_slow)
TRANS(lh, gen_access, MO_SW, gen_load_hit, gen_load_slow)
TRANS(lhu, gen_access, MO_UW, gen_load_hit, gen_load_slow)
TRANS(lw, gen_access, MO_UL, gen_load_hit, gen_load_slow)

/* Shifts the addressed word into the register, by the bytes that it skips. */
static void gen_partial_load_hit(DisasContext *ctx, const SlowPath *a,
                                 bool left)
{
    GenRegisters *shift = left ? tcg_gen_shl_tl : tcg_gen_shr_tl;
    TCGv address = gen_address(a->rs, a->imm);
    TCGv aligned = tcg_temp_new();
    TCGv word = tcg_temp_new();
    TCGv kept = tcg_temp_new();
    TCGv skipped = tcg_temp_new();

    tcg_gen_andi_tl(aligned, address, ~3);
    gen_host_load(word, gen_memo_lookup(ctx, aligned, 4, false, a->entry),
                  MO_UL);
    tcg_gen_andi_tl(skipped, address, 3);
    tcg_gen_xori_tl(skipped, skipped, left ? 0 : 3);
    tcg_gen_shli_tl(skipped, skipped, 3);
    shift(word, word, skipped);
    shift(kept, tcg_constant_tl(-1), skipped);
    tcg_gen_andc_tl(kept, get_gpr(a->rt), kept);
    tcg_gen_or_tl(dest_gpr(a->rt), word, kept);
}

static void gen_lwl_hit(DisasContext *ctx, const SlowPath *a)
{
    gen_partial_load_hit(ctx, a, true);
}

static void gen_lwr_hit(DisasContext *ctx, const SlowPath *a)
{
    gen_partial_load_hit(ctx, a, false);
}

static void gen_lwl_slow(DisasContext *ctx, const SlowPath *a)
{
    gen_helper_load_left(dest_gpr(a->rt), tcg_env, a->site,
                         gen_address(a->rs, a->imm), get_gpr(a->rt));
}

static void gen_lwr_slow(DisasContext *ctx, const SlowPath *a)
{
    gen_helper_load_right(dest_gpr(a->rt), tcg_env, a->site,
                          gen_address(a->rs, a->imm), get_gpr(a->rt));
}

TRANS(lwl, gen_access, MO_UL, gen_lwl_hit, gen_lwl_slow)
TRANS(lwr, gen_access, MO_UL, gen_lwr_hit, gen_lwr_slow)

/* Leaves word of who stored, for the coherency checker's reports. */
static void gen_record_store(DisasContext *ctx, TCGv_ptr host, MemOp memop)
{
    TCGv value = tcg_temp_new();

    if (memop != MO_UL) {
        tcg_gen_andi_i64((TCGv_i64)host, (TCGv_i64)host, ~3);
    }
    tcg_gen_st_tl(tcg_constant_tl(ctx->pc), host, RTL_STORE_PC_OFFSET);
    tcg_gen_ld_tl(value, tcg_env, ENV_OFFSET(stack));
    tcg_gen_st_tl(value, host, RTL_STORE_STACK_OFFSET);
    tcg_gen_extrl_i64_i32(value, cpu_cycles);
    tcg_gen_addi_tl(value, value, insns_before(ctx));
    tcg_gen_st_tl(value, host, RTL_STORE_CYCLE_OFFSET);
}

static void gen_store_hit(DisasContext *ctx, const SlowPath *a)
{
    TCGv_ptr host = gen_memo_lookup(ctx, gen_address(a->rs, a->imm),
                                    memop_size(a->memop), true, a->entry);

    gen_host_store(get_gpr(a->rt), host, 0, a->memop);
    if (!ctx->cpu->ideal_timing) {
        gen_host_store(tcg_constant_tl(-1), host, RTL_DIRTY_OFFSET, a->memop);
    }
    if (rtl_memory_records_stores()) {
        gen_record_store(ctx, host, a->memop);
    }
}

static void gen_store_slow(DisasContext *ctx, const SlowPath *a)
{
    gen_helper_store(tcg_env, a->site, gen_address(a->rs, a->imm),
                     tcg_constant_i32(memop_size(a->memop)), get_gpr(a->rt));
}

static void gen_swl_slow(DisasContext *ctx, const SlowPath *a)
{
    gen_helper_store_left(tcg_env, a->site, gen_address(a->rs, a->imm),
                          get_gpr(a->rt));
}

static void gen_swr_slow(DisasContext *ctx, const SlowPath *a)
{
    gen_helper_store_right(tcg_env, a->site, gen_address(a->rs, a->imm),
                           get_gpr(a->rt));
}

TRANS(sb, gen_access, MO_UB, gen_store_hit, gen_store_slow)
TRANS(sh, gen_access, MO_UW, gen_store_hit, gen_store_slow)
TRANS(sw, gen_access, MO_UL, gen_store_hit, gen_store_slow)
TRANS(swl, gen_access, MO_UL, NULL, gen_swl_slow)
TRANS(swr, gen_access, MO_UL, NULL, gen_swr_slow)

static bool trans_ll(DisasContext *ctx, arg_i *a)
{
    trans_lw(ctx, a);
    gen_set_env(ENV_OFFSET(link_state), RLX_LINK_HELD);
    return true;
}

static bool trans_sc(DisasContext *ctx, arg_i *a)
{
    gen_helper_store_conditional(tcg_env, current_site(ctx),
                                 gen_address(a->rs, a->imm),
                                 tcg_constant_i32(a->rt));
    return true;
}

/* Operations that no source describes do nothing. */
static bool trans_cache(DisasContext *ctx, arg_i *a)
{
    static const uint8_t operations[32] = {
        [CACHE_OP_INVALIDATE] = RTL_INVALIDATE,
        [CACHE_OP_FLUSH] = RTL_WRITE_BACK | RTL_INVALIDATE,
        [CACHE_OP_WRITE_BACK] = RTL_WRITE_BACK,
    };

    gen_require_coprocessor(ctx, 0);
    if (operations[a->rt]) {
        gen_helper_cache(tcg_env, current_site(ctx), gen_address(a->rs, a->imm),
                         tcg_constant_i32(operations[a->rt]));
    }
    return true;
}

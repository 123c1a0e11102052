/*
 * Lexra RLX4181 CPU: loads and stores, with cache hits done inline
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#define MEMO_SHIFT 5
QEMU_BUILD_BUG_ON(sizeof(RtlDataMemo) != 1 << MEMO_SHIFT);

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
 * Returns where the bytes at @address are kept. If no memo covers them, or
 * they are not aligned to @align, a handler finds them, or does the access and
 * gives a stand-in.
 */
static TCGv_ptr gen_host_address(DisasContext *ctx, TCGv address,
                                 unsigned align, TCGv stored, RtlMissKind miss)
{
    RtlMemoIndex index = rtl_memory_data_memo_index();
    TCGv_ptr host = tcg_temp_new_ptr();

    tcg_gen_memo_lookup(host, address, stored ?: address, &(TCGMemo) {
        .miss = rtl_memory_miss_handler(miss, ctx->user),
        .cookie = site_of(ctx),
        .tag_offset = stored ? ENV_OFFSET(memos.data[0].write_tag[ctx->user])
                             : ENV_OFFSET(memos.data[0].read_tag[ctx->user]),
        .addend_offset = ENV_OFFSET(memos.data[0].addend),
        .index_shift = (int)index.shift - MEMO_SHIFT,
        .index_mask = index.mask << MEMO_SHIFT,
        .tag_mask = -(1u << index.shift) | (align - 1),
    });
    return host;
}

static void gen_tell_plugins(DisasContext *ctx, TCGv address, TCGv value,
                             MemOp memop, enum qemu_plugin_mem_rw direction)
{
#ifdef CONFIG_PLUGIN
    if (ctx->base.plugin_enabled) {
        MemOpIdx access = make_memop_idx(memop | MO_BE, MMU_PLUGIN_IDX);
        TCGv_i64 wide = tcg_temp_new_i64();

        gen_helper_map_for_plugin(tcg_env, address);
        tcg_gen_extu_i32_i64(wide, value);
        tcg_gen_st_i64(wide, tcg_env,
                       offsetof(CPUState, neg.plugin_mem_value_low) -
                       sizeof(CPUState));
        tcg_gen_extu_i32_i64(wide, address);
        tcg_gen_plugin_mem_cb(wide, make_plugin_meminfo(access, direction));
    }
#endif
}

/* Hosts with memo ops have 64-bit pointers, and are little-endian. */
static void gen_align_to_word(TCGv_ptr host)
{
    tcg_gen_andi_i64((TCGv_i64)host, (TCGv_i64)host, ~3);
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

/* The block ends here, so that a debugger can stop right after the access. */
static void gen_tell_debugger(DisasContext *ctx, TCGv address, unsigned size,
                              RlxAccess access)
{
    if (ctx->cpu->debug && rlx_debug_sees_accesses(ctx->cpu->debug)) {
        gen_helper_debug_access(tcg_env, current_site(ctx), address,
                                tcg_constant_i32(size),
                                tcg_constant_i32(access));
        ctx->base.is_jmp = DISAS_END;
    }
}

/* The left part of a word is from @address on, and the right part up to it. */
static void gen_tell_debugger_of_part(DisasContext *ctx, TCGv address,
                                      bool left, RlxAccess access)
{
    gen_tell_debugger(ctx, address, left ? ACCESS_LEFT : ACCESS_RIGHT, access);
}

static bool gen_load(DisasContext *ctx, arg_i *a, MemOp memop,
                     RtlMissKind miss)
{
    TCGv address = gen_address(a->rs, a->imm);
    TCGv value = dest_gpr(a->rt);
    unsigned size = memop_size(memop);

    note_load(ctx, a->rt);
    gen_tell_debugger(ctx, address, size, RLX_ACCESS_READ);
    if (inline_hits(ctx)) {
        gen_host_load(value, gen_host_address(ctx, address, size, NULL, miss),
                      memop);
    } else {
        gen_helper_load(value, tcg_env, current_site(ctx), address,
                        tcg_constant_i32(size));
        tcg_gen_ext_tl(value, value, memop);
    }
    gen_tell_plugins(ctx, address, value, memop, QEMU_PLUGIN_MEM_R);
    return true;
}

TRANS(lb, gen_load, MO_SB, RTL_MISS_LOAD_1)
TRANS(lbu, gen_load, MO_UB, RTL_MISS_LOAD_1)
TRANS(lh, gen_load, MO_SW, RTL_MISS_LOAD_2)
TRANS(lhu, gen_load, MO_UW, RTL_MISS_LOAD_2)
TRANS(lw, gen_load, MO_UL, RTL_MISS_LOAD_4)

/* Shifts the addressed word into the register, by the bytes that it skips. */
static void gen_merge_word(DisasContext *ctx, int rt, TCGv address, bool left)
{
    GenRegisters *shift = left ? tcg_gen_shl_tl : tcg_gen_shr_tl;
    TCGv_ptr host = gen_host_address(ctx, address, 1, NULL,
                                     left ? RTL_MISS_LOAD_LEFT
                                          : RTL_MISS_LOAD_RIGHT);
    TCGv word = tcg_temp_new();
    TCGv kept = tcg_temp_new();
    TCGv skipped = tcg_temp_new();

    gen_align_to_word(host);
    gen_host_load(word, host, MO_UL);
    tcg_gen_andi_tl(skipped, address, 3);
    tcg_gen_xori_tl(skipped, skipped, left ? 0 : 3);
    tcg_gen_shli_tl(skipped, skipped, 3);
    shift(word, word, skipped);
    shift(kept, tcg_constant_tl(-1), skipped);
    tcg_gen_andc_tl(kept, get_gpr(rt), kept);
    tcg_gen_or_tl(dest_gpr(rt), word, kept);
}

static bool gen_partial_load(DisasContext *ctx, arg_i *a, bool left)
{
    TCGv address = gen_address(a->rs, a->imm);

    note_load(ctx, a->rt);
    gen_tell_debugger_of_part(ctx, address, left, RLX_ACCESS_READ);
    if (inline_hits(ctx)) {
        gen_merge_word(ctx, a->rt, address, left);
    } else {
        (left ? gen_helper_load_left : gen_helper_load_right)(
            dest_gpr(a->rt), tcg_env, current_site(ctx), address,
            get_gpr(a->rt));
    }
    gen_tell_plugins(ctx, address, get_gpr(a->rt), MO_UL, QEMU_PLUGIN_MEM_R);
    return true;
}

TRANS(lwl, gen_partial_load, true)
TRANS(lwr, gen_partial_load, false)

/* Leaves word of who stored, for the coherency checker's reports. */
static void gen_record_store(DisasContext *ctx, TCGv_ptr host, MemOp memop)
{
    TCGv stack = tcg_temp_new();

    if (memop != MO_UL) {
        gen_align_to_word(host);
    }
    tcg_gen_st_tl(tcg_constant_tl(ctx->pc), host, RTL_STORE_PC_OFFSET);
    tcg_gen_ld_tl(stack, tcg_env, ENV_OFFSET(stack));
    tcg_gen_st_tl(stack, host, RTL_STORE_STACK_OFFSET);
    tcg_gen_st32_i64(gen_cycles_plus(insns_before(ctx)), host,
                     RTL_STORE_CYCLE_OFFSET);
}

static void gen_inline_store(DisasContext *ctx, TCGv address, TCGv value,
                             MemOp memop, RtlMissKind miss)
{
    TCGv_ptr host = gen_host_address(ctx, address, memop_size(memop), value,
                                     miss);

    gen_host_store(value, host, 0, memop);
    if (!ctx->cpu->ideal_timing) {
        gen_host_store(tcg_constant_tl(-1), host, RTL_DIRTY_OFFSET, memop);
    }
    if (rtl_memory_records_stores()) {
        gen_record_store(ctx, host, memop);
    }
}

static bool gen_store(DisasContext *ctx, arg_i *a, MemOp memop,
                      RtlMissKind miss)
{
    TCGv address = gen_address(a->rs, a->imm);

    gen_tell_debugger(ctx, address, memop_size(memop), RLX_ACCESS_WRITE);
    if (inline_hits(ctx)) {
        gen_inline_store(ctx, address, get_gpr(a->rt), memop, miss);
    } else {
        gen_helper_store(tcg_env, current_site(ctx), address,
                         tcg_constant_i32(memop_size(memop)), get_gpr(a->rt));
    }
    gen_tell_plugins(ctx, address, get_gpr(a->rt), memop, QEMU_PLUGIN_MEM_W);
    return true;
}

TRANS(sb, gen_store, MO_UB, RTL_MISS_STORE_1)
TRANS(sh, gen_store, MO_UW, RTL_MISS_STORE_2)
TRANS(sw, gen_store, MO_UL, RTL_MISS_STORE_4)

static bool gen_partial_store(DisasContext *ctx, arg_i *a, bool left)
{
    TCGv address = gen_address(a->rs, a->imm);

    gen_tell_debugger_of_part(ctx, address, left, RLX_ACCESS_WRITE);
    (left ? gen_helper_store_left : gen_helper_store_right)(
        tcg_env, current_site(ctx), address, get_gpr(a->rt));
    gen_tell_plugins(ctx, address, get_gpr(a->rt), MO_UL, QEMU_PLUGIN_MEM_W);
    return true;
}

TRANS(swl, gen_partial_store, true)
TRANS(swr, gen_partial_store, false)

static bool trans_ll(DisasContext *ctx, arg_i *a)
{
    trans_lw(ctx, a);
    gen_set_env(ENV_OFFSET(link_state), RLX_LINK_HELD);
    return true;
}

static bool trans_sc(DisasContext *ctx, arg_i *a)
{
    TCGv address = gen_address(a->rs, a->imm);

    gen_tell_debugger(ctx, address, 4, RLX_ACCESS_WRITE);
    gen_helper_store_conditional(tcg_env, current_site(ctx), address,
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
    } else {
        gen_unknown(ctx, RLX_SPACE_CACHE_OP, a->rt, RLX_ACCESS_WRITE);
    }
    if (ctx->cpu->debug) {
        ctx->base.is_jmp = DISAS_END;
    }
    return true;
}

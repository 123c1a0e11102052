/*
 * The ops of tcg/tcg-memo.h for x86-64
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

/* Follows a comparison. */
static TCGLabelQemuLdst *tcg_out_memo_branch(TCGContext *s, const TCGMemo *memo)
{
    TCGLabelQemuLdst *miss = new_ldst_label(s);

    miss->is_ld = true;
    miss->memo = memo;
    tcg_out_opc(s, OPC_JCC_long + JCC_JNE, 0, 0, 0);
    miss->label_ptr[0] = s->code_ptr;
    s->code_ptr += 4;
    return miss;
}

static void tcg_out_memo_add(TCGContext *s, intptr_t offset, int8_t amount)
{
    tcg_out_modrm_offset(s, OPC_ARITH_EvIb + P_REXW, ARITH_ADD, TCG_AREG0,
                         offset);
    tcg_out8(s, amount);
}

static void tcg_out_memo_check(TCGContext *s, const TCGMemo *memo)
{
    TCGLabelQemuLdst *miss;

    tcg_out_modrm_offset(s, OPC_ARITH_EvIz, ARITH_CMP, TCG_AREG0,
                         memo->tag_offset);
    tcg_out32(s, memo->tag);
    miss = tcg_out_memo_branch(s, memo);
    miss->type = TCG_TYPE_I32;
    miss->raddr = tcg_splitwx_to_rx(s->code_ptr);
}

static void tcg_out_memo_lookup(TCGContext *s, TCGReg host, TCGReg address,
                                TCGReg value, const TCGMemo *memo)
{
    TCGLabelQemuLdst *miss;

    if (memo->index_shift == -1) {
        tcg_out_modrm_sib_offset(s, OPC_LEA, TCG_REG_L0, address, address, 0,
                                 0);
    } else {
        tcg_out_mov(s, TCG_TYPE_I32, TCG_REG_L0, address);
        tcg_out_shifti(s, memo->index_shift < 0 ? SHIFT_SHL : SHIFT_SHR,
                       TCG_REG_L0, abs(memo->index_shift));
    }
    tgen_arithi(s, ARITH_AND, TCG_REG_L0, memo->index_mask, 0);
    tcg_out_mov(s, TCG_TYPE_I32, TCG_REG_L1, address);
    tgen_arithi(s, ARITH_AND, TCG_REG_L1, (int32_t)memo->tag_mask, 0);
    tcg_out_modrm_sib_offset(s, OPC_CMP_GvEv, TCG_REG_L1, TCG_AREG0, TCG_REG_L0,
                             0, memo->tag_offset);
    miss = tcg_out_memo_branch(s, memo);

    tcg_out_modrm_sib_offset(s, OPC_MOVL_GvEv + P_REXW, TCG_REG_L0, TCG_AREG0,
                             TCG_REG_L0, 0, memo->addend_offset);
    /* As for qemu_ld, the upper half of a 32-bit register is zero. */
    tcg_out_modrm_sib_offset(s, OPC_LEA + P_REXW, host, TCG_REG_L0, address, 0,
                             0);
    miss->type = TCG_TYPE_I64;
    miss->addr_reg = address;
    miss->datalo_reg = host;
    miss->datahi_reg = value;
    miss->raddr = tcg_splitwx_to_rx(s->code_ptr);
}

static void tcg_out_memo_miss(TCGContext *s, const TCGLabelQemuLdst *l)
{
#if TCG_HAS_MEMO
    const int *args = tcg_target_call_iarg_regs;
    bool lookup = l->type == TCG_TYPE_I64;

    tcg_patch32(l->label_ptr[0], s->code_ptr - l->label_ptr[0] - 4);
    if (!lookup) {
        tcg_out_movi(s, TCG_TYPE_I32, args[2], l->memo->tag);
    } else if (l->datahi_reg == l->addr_reg) {
        tcg_out_mov(s, TCG_TYPE_I32, args[2], l->addr_reg);
        tcg_out_mov(s, TCG_TYPE_I32, args[3], args[2]);
    } else {
        /* Neither input is in the first two argument registers. */
        tcg_out_mov(s, TCG_TYPE_I32, args[1], l->datahi_reg);
        tcg_out_mov(s, TCG_TYPE_I32, args[2], l->addr_reg);
        tcg_out_mov(s, TCG_TYPE_I32, args[3], args[1]);
    }
    tcg_out_movi(s, TCG_TYPE_I64, args[1], l->memo->cookie);
    tcg_out_mov(s, TCG_TYPE_PTR, args[0], TCG_AREG0);
    tcg_out_branch(s, 1, (const void *)l->memo->miss);
    if (lookup) {
        tcg_out_mov(s, TCG_TYPE_PTR, l->datalo_reg, TCG_REG_EAX);
    }
    tcg_out_jmp(s, l->raddr);
#endif
}

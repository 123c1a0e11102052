/*
 * Lexra RLX4181 CPU: reads of a register in the delay slot of its load
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

/*
 * On the chip such a read gets the old value. Here it gets the new one, and a
 * notice. The register is part of the next instruction's position, so this is
 * settled in translation, and code that is right pays nothing.
 */

enum {
    READS_RS = 1,
    READS_RT = 2,
    READS_BOTH = READS_RS | READS_RT,
};

/* MIPS16 is interlocked, and compilers rely on it. */
static void note_load(DisasContext *ctx, int reg)
{
    ctx->loading = ctx->pc & PC_MIPS16 ? 0 : reg;
}

static unsigned operands_of(uint32_t insn)
{
    static const uint8_t by_function[64] = {
        [0x00] = READS_RT,              /* sll */
        [0x02 ... 0x03] = READS_RT,     /* srl, sra */
        [0x04] = READS_BOTH,            /* sllv */
        [0x06 ... 0x07] = READS_BOTH,   /* srlv, srav */
        [0x08 ... 0x09] = READS_RS,     /* jr, jalr */
        [0x0a ... 0x0b] = READS_BOTH,   /* movz, movn */
        [0x11] = READS_RS,              /* mthi */
        [0x13] = READS_RS,              /* mtlo */
        [0x18 ... 0x1b] = READS_BOTH,   /* mult to divu */
        [0x20 ... 0x27] = READS_BOTH,   /* add to nor */
        [0x2a ... 0x2b] = READS_BOTH,   /* slt, sltu */
    };
    /* lwl and lwr merge with a load under way, and so do not read rt. */
    static const uint8_t by_opcode[64] = {
        [0x01] = READS_RS,              /* bltz to bgezal */
        [0x04 ... 0x05] = READS_BOTH,   /* beq, bne */
        [0x06 ... 0x0e] = READS_RS,     /* blez to xori */
        [0x1c] = READS_BOTH,            /* madd, maddu */
        [0x20 ... 0x26] = READS_RS,     /* lb to lwr */
        [0x28 ... 0x2b] = READS_BOTH,   /* sb to sw */
        [0x2e] = READS_BOTH,            /* swr */
        [0x2f ... 0x30] = READS_RS,     /* cache, ll */
        [0x38] = READS_BOTH,            /* sc */
    };
    unsigned opcode = insn >> 26;

    /* mtc0, mtlxc0 and mtc3 */
    if ((insn & 0xf3800000) == 0x40800000) {
        return READS_RT;
    }
    return opcode ? by_opcode[opcode] : by_function[insn & 0x3f];
}

static void gen_check_load_delay(DisasContext *ctx, uint32_t insn)
{
    unsigned reg = FIELD_EX32(ctx->position, TB_FLAG, LOADING);
    unsigned fields = (extract32(insn, 21, 5) == reg ? READS_RS : 0) |
                      (extract32(insn, 16, 5) == reg ? READS_RT : 0);

    if (reg && (fields & operands_of(insn))) {
        gen_helper_load_delay(tcg_env, current_site(ctx));
    }
}

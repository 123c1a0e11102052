/*
 * Keeps TB structs and code that seldom runs out of the way of the rest
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

/*
 * A kernel's path through its code is far larger than the host's caches. When
 * its blocks lie back to back, the host's prefetcher finds the next one.
 * Other hosts have short branches, and instruction caches to flush.
 */
#define TCG_HAS_COLD TCG_HAS_MEMO

#define COLD_PIECE (256 * 1024)
/* A block that needs more than is left is translated again, but shorter. */
#define COLD_RESERVE (16 * 1024)
#define COLD_LONGEST_OP 1024

static TranslationBlock *tcg_cold_tb_alloc(TCGContext *s)
{
    uintptr_t align = qemu_icache_linesize;

    /* With this much room, no block can overflow the buffer. */
    while (!s->code_gen_ptr ||
           s->code_gen_ptr + 2 * COLD_PIECE > s->code_gen_highwater) {
        if (!tcg_region_alloc(s)) {
            return NULL;
        }
    }
    if (s->cold_high - s->cold_low < COLD_RESERVE) {
        s->cold_low = (void *)ROUND_UP((uintptr_t)s->code_gen_ptr, align);
        s->cold_high = s->cold_low + COLD_PIECE;
        qatomic_set(&s->code_gen_ptr, s->cold_high);
    }
    s->cold_high -= ROUND_UP(sizeof(TranslationBlock), align);
    return s->cold_high;
}

/* Nothing may fall through to the label. */
static bool tcg_cold_starts_at(TCGOp *set_label)
{
    TCGOpcode before = QTAILQ_PREV(set_label, link)->opc;

    return TCG_HAS_COLD && arg_label(set_label->args[0])->cold &&
           (before == INDEX_op_br || before == INDEX_op_exit_tb ||
            before == INDEX_op_goto_ptr);
}

/* Returns where the hot code ends. */
static tcg_insn_unit *tcg_cold_enter(TCGContext *s)
{
    tcg_insn_unit *hot_end = s->code_ptr;

    if (TCG_HAS_COLD) {
        s->code_ptr = s->cold_low;
    }
    return hot_end;
}

static bool tcg_cold_is_full(TCGContext *s)
{
    return TCG_HAS_COLD && (void *)s->code_ptr + COLD_LONGEST_OP > s->cold_high;
}

static void tcg_cold_leave(TCGContext *s, tcg_insn_unit *hot_end)
{
    if (TCG_HAS_COLD) {
        s->cold_low = s->code_ptr;
        s->code_ptr = hot_end;
    }
}

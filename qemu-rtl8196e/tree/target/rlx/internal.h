/*
 * Lexra RLX4181 CPU: what its own files share
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef RLX_INTERNAL_H
#define RLX_INTERNAL_H

#include "cpu.h"
#include "debug.h"
#include "tcg/tcg-memo.h"

#define KSEG0 0x80000000u
#define KSEG1 0xa0000000u
#define KSEG2 0xc0000000u
#define KSEG_PHYSICAL 0x1fffffffu

/* 0 and 1 are Status.KUc, and serve fetches. */
#define MMU_PLUGIN_IDX 2

/* Straight-line code meets a check point this often. */
#define CHECK_POINT_INSNS 32

#define INDEX_MISS (1u << 31)
#define INDEX_SHIFT 8
#define ENTRY_HI_ASID 0x00000fc0u
#define ENTRY_HI_WRITABLE 0xffffffc0u
#define ENTRY_LO_GLOBAL (1u << 8)
#define ENTRY_LO_VALID (1u << 9)
#define ENTRY_LO_DIRTY (1u << 10)
#define ENTRY_LO_UNCACHED (1u << 11)
#define ENTRY_LO_WRITABLE 0xffffff00u
#define CONTEXT_BASE 0xffe00000u

/* Random replacement spares the TLB entries below this. */
#define RLX4181_WIRED 4

enum {
    CP0_INDEX = 0,
    CP0_RANDOM = 1,
    CP0_ENTRY_LO = 2,
    CP0_CONTEXT = 4,
    CP0_WIRED = 6,
    CP0_BAD_VADDR = 8,
    CP0_ENTRY_HI = 10,
    CP0_STATUS = 12,
    CP0_CAUSE = 13,
    CP0_EPC = 14,
    CP0_PRID = 15,
    CP0_CCTL = 20,
};

enum {
    CP3_IMEM_BASE = 0,
    CP3_IMEM_TOP = 1,
    CP3_DMEM_BASE = 4,
    CP3_DMEM_TOP = 5,
};

/* Cause.ExcCode */
typedef enum RlxException {
    RLX_EXC_INTERRUPT = 0,
    RLX_EXC_TLB_MODIFIED = 1,
    RLX_EXC_TLB_LOAD = 2,
    RLX_EXC_TLB_STORE = 3,
    RLX_EXC_ADDRESS_LOAD = 4,
    RLX_EXC_ADDRESS_STORE = 5,
    RLX_EXC_SYSCALL = 8,
    RLX_EXC_BREAK = 9,
    RLX_EXC_RESERVED = 10,
    RLX_EXC_COPROCESSOR = 11,
    RLX_EXC_OVERFLOW = 12,
} RlxException;

typedef enum RlxFault {
    RLX_FAULT_NONE,
    RLX_FAULT_ADDRESS,
    RLX_FAULT_TLB_MISS,
    RLX_FAULT_TLB_INVALID,
    RLX_FAULT_TLB_MODIFIED,
} RlxFault;

typedef struct RlxMapping {
    uint32_t address;
    uint32_t page_flags;        /* RTL_CACHED and RTL_WRITABLE */
} RlxMapping;

/*
 * A site tells a helper which instruction calls it, so that nothing has to be
 * unwound: its address, the instructions before it in its block, and its
 * TB_FLAG_POSITION bits.
 */
static inline uint64_t make_site(uint32_t pc, unsigned before,
                                 unsigned position)
{
    return pc | (uint64_t)before << 32 | (uint64_t)position << 40;
}

static inline uint32_t site_pc(uint64_t site)
{
    return rtl_site_pc(site);
}

static inline unsigned site_before(uint64_t site)
{
    return rtl_site_before(site);
}

static inline unsigned site_position(uint64_t site)
{
    return site >> 40;
}

/* From one instruction, or half of a long MIPS16 one, to the next. */
static inline unsigned insn_bytes(uint32_t pc)
{
    return pc & PC_MIPS16 ? 2 : 4;
}

static inline bool is_check_point(unsigned position)
{
    return !(position & (TB_FLAG_MID_RUN | TB_FLAG_DELAY_SLOT));
}

/* The position of what follows the instruction at @pc, without a branch. */
static inline unsigned position_after(uint32_t pc, unsigned position)
{
    unsigned number = pc / insn_bytes(pc) % CHECK_POINT_INSNS;
    bool postponed = number == 0 && (position & TB_FLAG_SECOND_HALF);

    return number == CHECK_POINT_INSNS - 1 || postponed ? 0 : TB_FLAG_MID_RUN;
}

/* For an instruction that starts over: a check point has been passed. */
static inline unsigned position_again(unsigned position)
{
    return is_check_point(position) ? position | TB_FLAG_MID_RUN : position;
}

/* Where the instruction starts. */
static inline uint32_t first_half_pc(uint32_t pc, unsigned position)
{
    return position & TB_FLAG_SECOND_HALF ? pc - 2 : pc;
}

/* What EPC gets: in a delay slot, the branch. */
static inline uint32_t restart_pc(uint32_t pc, unsigned position)
{
    if (position & TB_FLAG_DELAY_SLOT) {
        return pc - (position & TB_FLAG_SHORT_BRANCH ? 2 : 4);
    }
    return first_half_pc(pc, position);
}

static inline RtlOrigin site_origin(const CPURlxState *env, uint64_t site)
{
    return (RtlOrigin) {
        env->cycles + site_before(site), site_pc(site), env->stack
    };
}

/* Charges the time for which the memory system has held up @origin. */
static inline void charge_stall(CPURlxState *env, uint64_t site,
                                const RtlOrigin *origin)
{
    uint64_t stall = origin->cycle - site_before(site) - env->cycles;

    env->cycles += stall;
    env->stall_cycles += stall;
}

static inline bool is_mapped(uint32_t address)
{
    return address < KSEG0 || address >= KSEG2;
}

/* exception.c */
G_NORETURN void rlx_raise_fault(CPURlxState *env, uint64_t site, RlxFault fault,
                                uint32_t address, bool store);
/* These leave the block, and the guest cannot tell. */
G_NORETURN void rlx_resume_elsewhere(CPURlxState *env, uint64_t site,
                                     uint32_t pc);
G_NORETURN void rlx_resume_at(CPURlxState *env, uint64_t site);
G_NORETURN void rlx_resume_after(CPURlxState *env, uint64_t site,
                                 unsigned position);

/* tlb.c */
RlxFault rlx_map_through_tlb(CPURlxState *env, uint32_t address, bool store,
                             RlxMapping *mapping);
void rlx_tlb_reset(CPURlxState *env);
void rlx_set_entry_hi(CPURlxState *env, uint32_t value);
uint32_t rlx_random_index(uint64_t cycle);
void rlx_note_code_page(CPURlxState *env, uint32_t address);
void rlx_note_tlb_use(CPURlxState *env, uint64_t site, uint32_t address,
                      const RlxMapping *mapping);

/* Has no effect that the guest can see. */
static inline RlxFault rlx_map(CPURlxState *env, uint32_t address, bool store,
                               RlxMapping *mapping)
{
    if (address >= KSEG0 && (env->status & STATUS_KUC)) {
        return RLX_FAULT_ADDRESS;
    }
    if (is_mapped(address)) {
        return rlx_map_through_tlb(env, address, store, mapping);
    }
    mapping->address = address & KSEG_PHYSICAL;
    mapping->page_flags = RTL_WRITABLE | (address < KSEG1 ? RTL_CACHED : 0);
    return RLX_FAULT_NONE;
}

/* fetch_helper.c */
void rlx_discard_all_blocks(RlxCPU *cpu);
bool rlx_is_cached_code(RlxCPU *cpu, const RlxMapping *mapping);
uint32_t rlx_peek_uncached_code(RlxCPU *cpu, uint32_t address);
bool rlx_cpu_tlb_fill(CPUState *cs, vaddr address, int size,
                      MMUAccessType access_type, int mmu_idx, bool probe,
                      uintptr_t retaddr);
RtlMiss rlx_miss_fetch;

/* ldst_helper.c */
void rlx_attach_to_memory(RlxCPU *cpu);

/* plugin_helper.c */
void rlx_fill_plugin_page(CPURlxState *env, uint32_t address,
                          const RlxMapping *mapping);
void rlx_forget_plugin_page(CPURlxState *env, unsigned entry);

/* debug.c; these two stand in for the size of an unaligned access. */
enum { ACCESS_LEFT = 5, ACCESS_RIGHT };
bool rlx_debug_may_break_at(const RlxDebug *debug, uint32_t pc);
bool rlx_debug_sees_accesses(const RlxDebug *debug);

/* jump_cache.c */
void rlx_forget_jumps(CPURlxState *env, bool user);
void rlx_cpu_flush_jump_cache(CPUState *cs);

/* trace_helper.c */
void rlx_trace_exception(CPURlxState *env, RtlContext context);

/* translate.c */
void rlx_translate_init(void);
void rlx_translate_code(CPUState *cs, TranslationBlock *tb, int *max_insns,
                        vaddr pc, void *host_pc);

/* machine.c */
extern const VMStateDescription vmstate_rlx_cpu;

#endif

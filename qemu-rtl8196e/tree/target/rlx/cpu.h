/*
 * Lexra RLX4181 CPU
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef RLX_CPU_H
#define RLX_CPU_H

#include "cpu-qom.h"
#include "exec/cpu-defs.h"
#include "hw/registerfields.h"
#include "notices.h"
#include "rtl8196e-models.h"

#define RLX_TLB_ENTRIES 32
#define RLX_TLB_HINTS 128
#define RLX_JUMPS 16384
#define RLX_IRQ_LINES 8
#define RLX_REG_V0 2
#define RLX_REG_SP 29
#define RLX_REG_RA 31

/*
 * Code that is not fetched through the I-cache or I-MEM is checked against
 * memory at every instruction. TCG files it all under one page of RAM, which
 * the board must provide at this address.
 */
#define RLX_UNCACHED_CODE_PAGE (1ULL << 32)

#define STATUS_IEC (1u << 0)
#define STATUS_KUC (1u << 1)
#define STATUS_BEV (1u << 22)
#define STATUS_CU(n) (1u << (28 + (n)))
#define STATUS_WRITABLE 0xf040ff3fu

#define CAUSE_IP_SHIFT 8
#define CAUSE_IP 0xff00u
#define CAUSE_SOFTWARE 0x0300u
#define CAUSE_BD (1u << 31)

/*
 * Time and interrupts are looked at only at check points, which depend on the
 * guest's code and never on where translation blocks end. An instruction with
 * neither of the first two flags is one.
 */
#define TB_FLAG_MID_RUN (1u << 2)
#define TB_FLAG_DELAY_SLOT (1u << 3)
/* What the branch before a delay slot does to the call stack. */
#define TB_FLAG_CALL (1u << 4)
#define TB_FLAG_RETURN (1u << 5)
/* The branch before a delay slot is two bytes long. */
#define TB_FLAG_SHORT_BRANCH (1u << 0)
/* The register that the previous instruction is still loading, or 0. */
FIELD(TB_FLAG, LOADING, 6, 5)
/*
 * Each half of a long MIPS16 instruction is fetched and counted on its own,
 * since they may lie in different lines or pages. The second gets the low bits
 * of the first, which was an EXTEND or a JAL.
 */
#define TB_FLAG_EXTENDED (1u << 11)
#define TB_FLAG_JAL (1u << 12)
#define TB_FLAG_SECOND_HALF (TB_FLAG_EXTENDED | TB_FLAG_JAL)
FIELD(TB_FLAG, FIRST_HALF, 13, 11)
#define TB_FLAG_USER STATUS_KUC
#define TB_FLAG_POSITION (MAKE_64BIT_MASK(0, 24) & ~TB_FLAG_USER)

/* In the PC, as in EPC and in the target of a jump, this bit selects MIPS16. */
#define PC_MIPS16 1u

typedef enum RlxLinkState {
    RLX_LINK_UNUSED,
    RLX_LINK_HELD,
    RLX_LINK_BROKEN,
} RlxLinkState;

/* While interrupts are off: when and where they went off. */
typedef struct RlxMasking {
    uint64_t cycle;
    uint32_t pc;
    uint32_t ra;                /* 0 for an exception or a reset */
    uint32_t stack;
} RlxMasking;

extern const VMStateDescription vmstate_rlx_masking;

typedef struct RlxJump {
    uint64_t key;               /* the mode's epoch and the PC */
    const void *code;
} RlxJump;

typedef struct CPUArchState {
    uint32_t gpr[32];
    uint32_t hi;
    uint32_t lo;
    uint32_t pc;
    uint32_t position;          /* TB_FLAG_POSITION bits of pc */
    uint32_t branch_target;     /* what follows the delay slot */
    uint32_t link_state;
    uint32_t stack;             /* a node of the call tree */

    /* Within a block, this lacks the block's own instructions. */
    uint64_t cycles;
    uint64_t deadline;          /* when a check point has work to do */
    uint64_t board_deadline;
    uint64_t stall_cycles;
    uint64_t idle_cycles;
    uint64_t hilo_ready;
    /* During a device access, the block's instructions before it. */
    uint32_t under_way;
    uint32_t access_position;   /* and where it could be started again */
    bool sleeping;

    uint32_t index;
    uint32_t entry_lo;
    uint32_t context;
    uint32_t bad_vaddr;
    uint32_t entry_hi;
    uint32_t status;
    uint32_t cause;
    uint32_t epc;
    uint32_t cctl;
    uint32_t lexra_cp0[3];
    uint32_t cp3[8];
    uint32_t tlb_hi[RLX_TLB_ENTRIES];
    uint32_t tlb_lo[RLX_TLB_ENTRIES];

    RlxNotices load_delays;
    RlxNotices unknown_registers;
    RlxMasking masking;

    /* The rest only saves time, and is not part of the chip's state. */
    uint8_t tlb_hint[RLX_TLB_HINTS];
    uint32_t tlb_used_for_code; /* a bit per entry */
    bool code_discarded;
    bool has_plugin_pages;
    /* Where translated code finishes a load that missed its memo. */
    uint8_t miss_line[4] QEMU_ALIGNED(4);
    uint64_t jump_epoch[2];     /* by Status.KUc */
    RtlMemos memos;
    RlxJump jumps[RLX_JUMPS];
} CPURlxState;

/* What the core needs of the chip around it. All run on the vCPU thread. */
typedef struct RlxBoardOps {
    /*
     * Brings the devices up to the CPU's time, and ends its sleep. May reset
     * the CPU.
     */
    void (*check_point)(void *opaque);
    void (*interrupt_taken)(void *opaque, uint32_t lines);
    /* Whole words at aligned physical addresses, at the CPU's time. */
    uint32_t (*read)(void *opaque, uint32_t address);
    void (*write)(void *opaque, uint32_t address, uint32_t value);
    bool (*is_flash)(uint32_t address);
    /* DRAM clocks for which the device itself holds up an access. */
    uint32_t (*busy_clocks)(void *opaque, uint32_t address);
    /* Takes no time, and the guest cannot tell. */
    uint32_t (*peek_flash)(void *opaque, uint32_t address);
} RlxBoardOps;

typedef struct RlxDebug RlxDebug;

struct ArchCPU {
    CPUState parent_obj;

    CPURlxState env;

    const RlxBoardOps *board;
    void *board_opaque;
    MemoryRegion *dram;
    MemoryRegion *uncached_code;
    RlxDebug *debug;            /* NULL without a debugger */

    bool ideal_timing;
    bool inline_hits;
    bool call_stacks;
    bool profile;
    /*
     * If set, may change the physical address that the I-cache sees for a
     * fetch, and says whether it sees the fetch at all. Asked at translation.
     */
    bool (*move_fetch)(uint32_t *address, bool in_icache);
    uint32_t multiply_cycles;
    uint32_t divide_cycles;
};

struct RlxCPUClass {
    CPUClass parent_class;

    DeviceRealize parent_realize;
    ResettablePhases parent_phases;
};

#define CPU_RESOLVING_TYPE TYPE_RLX_CPU

#include "exec/cpu-all.h"

/* What ends a sleep, whether or not interrupts are enabled. */
static inline bool rlx_interrupt_requested(const CPURlxState *env)
{
    return env->cause & env->status & CAUSE_IP;
}

static inline bool rlx_interrupt_due(const CPURlxState *env)
{
    return (env->status & STATUS_IEC) && rlx_interrupt_requested(env);
}

static inline void rlx_update_deadline(CPURlxState *env)
{
    env->deadline = env->sleeping || rlx_interrupt_due(env)
                    ? 0 : env->board_deadline;
}

void rlx_profile_wait(CPURlxState *env, uint32_t pc, bool idle,
                      uint64_t cycles);
/* Counts what a block that waits for a device has run so far, @times times. */
void rlx_profile_under_way(CPURlxState *env, int times);
/* As rtl_profile_take(), but exact wherever the machine has paused. */
const char *rlx_take_profile(CPURlxState *env);

/* For RtlMemoryHost; @opaque is the CPU. */
void rlx_discard_translations(void *opaque, uint32_t address, uint32_t length);

static inline void cpu_get_tb_cpu_state(CPURlxState *env, vaddr *pc,
                                        uint64_t *cs_base, uint32_t *flags)
{
    *pc = env->pc;
    *cs_base = 0;
    *flags = env->position | (env->status & TB_FLAG_USER);
}

#endif

/*
 * Lexra RLX4181 CPU: saved state
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "migration/vmstate.h"
#include "internal.h"

static const VMStateDescription vmstate_notice = {
    .name = "cpu/notice",
    .fields = (const VMStateField[]) {
        VMSTATE_UINT32(space, RlxNotice),
        VMSTATE_UINT32(number, RlxNotice),
        VMSTATE_UINT32(pc, RlxNotice),
        VMSTATE_UINT32(stack, RlxNotice),
        VMSTATE_UINT64(cycle, RlxNotice),
        VMSTATE_UINT64(reads, RlxNotice),
        VMSTATE_UINT64(writes, RlxNotice),
        VMSTATE_END_OF_LIST()
    }
};

static const VMStateDescription vmstate_notices = {
    .name = "cpu/notices",
    .fields = (const VMStateField[]) {
        VMSTATE_STRUCT_ARRAY(listed, RlxNotices, RLX_MAX_NOTICES, 0,
                             vmstate_notice, RlxNotice),
        VMSTATE_UINT64(dropped, RlxNotices),
        VMSTATE_END_OF_LIST()
    }
};

const VMStateDescription vmstate_rlx_masking = {
    .name = "cpu/masking",
    .fields = (const VMStateField[]) {
        VMSTATE_UINT64(cycle, RlxMasking),
        VMSTATE_UINT32(pc, RlxMasking),
        VMSTATE_UINT32(ra, RlxMasking),
        VMSTATE_UINT32(stack, RlxMasking),
        VMSTATE_END_OF_LIST()
    }
};

/* Elsewhere, what is left in it depends on where blocks have ended. */
static int rlx_cpu_pre_save(void *opaque)
{
    CPURlxState *env = &RLX_CPU(opaque)->env;

    if (!((env->position | env->access_position) & TB_FLAG_DELAY_SLOT)) {
        env->branch_target = 0;
    }
    return 0;
}

const VMStateDescription vmstate_rlx_cpu = {
    .name = "cpu",
    .version_id = 1,
    .minimum_version_id = 1,
    .pre_save = rlx_cpu_pre_save,
    .fields = (const VMStateField[]) {
        VMSTATE_UINT32_ARRAY(env.gpr, RlxCPU, 32),
        VMSTATE_UINT32(env.hi, RlxCPU),
        VMSTATE_UINT32(env.lo, RlxCPU),
        VMSTATE_UINT32(env.pc, RlxCPU),
        VMSTATE_UINT32(env.position, RlxCPU),
        VMSTATE_UINT32(env.branch_target, RlxCPU),
        VMSTATE_UINT32(env.link_state, RlxCPU),
        VMSTATE_UINT32(env.access_position, RlxCPU),
        VMSTATE_UINT32(env.stack, RlxCPU),
        VMSTATE_UINT64(env.cycles, RlxCPU),
        VMSTATE_UINT64(env.stall_cycles, RlxCPU),
        VMSTATE_UINT64(env.idle_cycles, RlxCPU),
        VMSTATE_UINT64(env.hilo_ready, RlxCPU),
        VMSTATE_BOOL(env.sleeping, RlxCPU),
        VMSTATE_UINT32(env.index, RlxCPU),
        VMSTATE_UINT32(env.entry_lo, RlxCPU),
        VMSTATE_UINT32(env.context, RlxCPU),
        VMSTATE_UINT32(env.bad_vaddr, RlxCPU),
        VMSTATE_UINT32(env.entry_hi, RlxCPU),
        VMSTATE_UINT32(env.status, RlxCPU),
        VMSTATE_UINT32(env.cause, RlxCPU),
        VMSTATE_UINT32(env.epc, RlxCPU),
        VMSTATE_UINT32(env.cctl, RlxCPU),
        VMSTATE_UINT32_ARRAY(env.lexra_cp0, RlxCPU, 3),
        VMSTATE_UINT32_ARRAY(env.cp3, RlxCPU, 8),
        VMSTATE_UINT32_ARRAY(env.tlb_hi, RlxCPU, RLX_TLB_ENTRIES),
        VMSTATE_UINT32_ARRAY(env.tlb_lo, RlxCPU, RLX_TLB_ENTRIES),
        VMSTATE_STRUCT(env.load_delays, RlxCPU, 0, vmstate_notices, RlxNotices),
        VMSTATE_STRUCT(env.unknown_registers, RlxCPU, 0, vmstate_notices,
                       RlxNotices),
        VMSTATE_STRUCT(env.masking, RlxCPU, 0, vmstate_rlx_masking, RlxMasking),
        VMSTATE_END_OF_LIST()
    }
};

/*
 * Lexra RLX4181 CPU: exceptions, interrupts and ways out of a block
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/log.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"
#include "internal.h"

#define BOOT_VECTORS 0xbfc00100
#define GENERAL_VECTOR_OFFSET 0x80
#define STATUS_STACK_BITS 6

/* Enters a handler from the instruction at env->pc. */
static void enter_handler(CPURlxState *env, RlxException code,
                          RtlContext context)
{
    bool delay_slot = env->position & TB_FLAG_DELAY_SLOT;
    bool took_interrupts = env->status & STATUS_IEC;

    qemu_log_mask(CPU_LOG_INT, "exception %d at %08x, cycle %" PRIu64 "\n",
                  code, env->pc, env->cycles);
    env->epc = restart_pc(env->pc, env->position);
    env->cause = (env->cause & CAUSE_IP) | code << 2 |
                 (delay_slot ? CAUSE_BD : 0);
    env->status = deposit32(env->status, 0, STATUS_STACK_BITS,
                            env->status << 2);
    env->pc = (env->status & STATUS_BEV ? BOOT_VECTORS : KSEG0) +
              (context == RTL_CONTEXT_TLB_REFILL ? 0 : GENERAL_VECTOR_OFFSET);
    env->position = 0;
    if (env->link_state == RLX_LINK_HELD) {
        env->link_state = RLX_LINK_BROKEN;
    }
    rlx_update_deadline(env);
    rlx_trace_exception(env, context);
    if (took_interrupts) {
        env->masking = (RlxMasking) { env->cycles, env->pc, 0, env->stack };
    }
}

static void enter_exception(CPURlxState *env, RlxException code)
{
    enter_handler(env, code,
                  code == RLX_EXC_INTERRUPT ? RTL_CONTEXT_INTERRUPT :
                  code == RLX_EXC_SYSCALL ? RTL_CONTEXT_SYSCALL :
                  RTL_CONTEXT_EXCEPTION);
}

/* Ends the block at @site. @executed says whether that instruction counts. */
static void stop_at(CPURlxState *env, uint64_t site, bool executed)
{
    unsigned instructions = site_before(site) + executed;
    uint32_t pc = site_pc(site);

    if (env_archcpu(env)->profile && instructions) {
        helper_profile_run(env, pc - insn_bytes(pc) * site_before(site),
                           instructions);
    }
    env->cycles += instructions;
    env->pc = pc;
    env->position = site_position(site);
}

void rlx_resume_at(CPURlxState *env, uint64_t site)
{
    stop_at(env, site, false);
    env->position = position_again(env->position);
    cpu_loop_exit_noexc(env_cpu(env));
}

void rlx_resume_elsewhere(CPURlxState *env, uint64_t site, uint32_t pc)
{
    stop_at(env, site, false);
    env->pc = pc;
    env->position = TB_FLAG_MID_RUN;
    cpu_loop_exit_noexc(env_cpu(env));
}

void rlx_resume_after(CPURlxState *env, uint64_t site, unsigned position)
{
    stop_at(env, site, true);
    if (env->position & TB_FLAG_DELAY_SLOT) {
        if (env->position & TB_FLAG_CALL) {
            helper_trace_call(env, env->pc - insn_bytes(env->pc));
        } else if (env->position & TB_FLAG_RETURN) {
            helper_trace_return(env, env->pc);
        }
        env->pc = env->branch_target;
        env->position = 0;
    } else {
        env->pc += insn_bytes(env->pc);
        env->position = position;
    }
    cpu_loop_exit_noexc(env_cpu(env));
}

void rlx_raise_fault(CPURlxState *env, uint64_t site, RlxFault fault,
                     uint32_t address, bool store)
{
    stop_at(env, site, true);
    env->bad_vaddr = address;
    if (fault == RLX_FAULT_ADDRESS) {
        uint32_t trapped = env->stack;

        enter_exception(env, store ? RLX_EXC_ADDRESS_STORE
                                   : RLX_EXC_ADDRESS_LOAD);
        if (env_archcpu(env)->profile) {
            env->stack = rtl_profile_alignment_trap(trapped, site_pc(site));
        }
        cpu_loop_exit_noexc(env_cpu(env));
    }

    env->context = deposit32(env->context, 2, 19, address >> TARGET_PAGE_BITS);
    env->entry_hi = (env->entry_hi & ENTRY_HI_ASID) |
                    (address & TARGET_PAGE_MASK);
    if (fault == RLX_FAULT_TLB_MODIFIED) {
        enter_exception(env, RLX_EXC_TLB_MODIFIED);
    } else {
        enter_handler(env, store ? RLX_EXC_TLB_STORE : RLX_EXC_TLB_LOAD,
                      fault == RLX_FAULT_TLB_MISS && address < KSEG0
                      ? RTL_CONTEXT_TLB_REFILL : RTL_CONTEXT_EXCEPTION);
    }
    cpu_loop_exit_noexc(env_cpu(env));
}

void HELPER(raise)(CPURlxState *env, uint64_t site, uint32_t code)
{
    stop_at(env, site, true);
    enter_exception(env, code);
}

void HELPER(require_coprocessor)(CPURlxState *env, uint64_t site,
                                 uint32_t number)
{
    if (!(env->status & STATUS_CU(number))) {
        stop_at(env, site, true);
        enter_exception(env, RLX_EXC_COPROCESSOR);
        env->cause = deposit32(env->cause, 28, 2, number);
        cpu_loop_exit_noexc(env_cpu(env));
    }
}

void HELPER(check_point)(CPURlxState *env)
{
    RlxCPU *cpu = env_archcpu(env);

    if (env->sleeping || env->cycles >= env->board_deadline) {
        cpu->board->check_point(cpu->board_opaque);
    }
    if (rlx_interrupt_due(env)) {
        cpu->board->interrupt_taken(cpu->board_opaque,
                                    (env->status & CAUSE_IP) >> CAUSE_IP_SHIFT);
        enter_exception(env, RLX_EXC_INTERRUPT);
    }
    rlx_update_deadline(env);
    if (cpu_loop_exit_requested(CPU(cpu))) {
        cpu_loop_exit_noexc(CPU(cpu));
    }
}

void HELPER(wait_for_hilo)(CPURlxState *env, uint64_t site)
{
    RtlOrigin origin = site_origin(env, site);

    rlx_profile_wait(env, origin.pc, false, env->hilo_ready - origin.cycle);
    origin.cycle = env->hilo_ready;
    charge_stall(env, site, &origin);
}

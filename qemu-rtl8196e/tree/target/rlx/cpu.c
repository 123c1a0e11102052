/*
 * Lexra RLX4181 CPU
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/qemu-print.h"
#include "accel/tcg/cpu-ops.h"
#include "disas/dis-asm.h"
#include "exec/translation-block.h"
#include "hw/core/sysemu-cpu-ops.h"
#include "hw/qdev-properties.h"
#include "internal.h"

#define RESET_VECTOR 0xbfc00000
#define ON_CHIP_MEMORY_RESET_BASE 0x20000000

static void rlx_cpu_set_pc(CPUState *cs, vaddr value)
{
    cpu_env(cs)->pc = value;
    cpu_env(cs)->position = 0;
}

static vaddr rlx_cpu_get_pc(CPUState *cs)
{
    return cpu_env(cs)->pc;
}

static void rlx_cpu_synchronize_from_tb(CPUState *cs,
                                        const TranslationBlock *tb)
{
    cpu_env(cs)->pc = tb->pc;
    cpu_env(cs)->position = tb->flags & TB_FLAG_POSITION;
}

/* Sleep and interrupts are handled at check points, in the guest's time. */
static bool rlx_cpu_has_work(CPUState *cs)
{
    return true;
}

static bool rlx_cpu_exec_interrupt(CPUState *cs, int interrupt_request)
{
    return false;
}

static int rlx_cpu_mmu_index(CPUState *cs, bool ifetch)
{
    return !!(cpu_env(cs)->status & STATUS_KUC);
}

static hwaddr rlx_cpu_get_phys_page_debug(CPUState *cs, vaddr address)
{
    RlxMapping mapping;

    if (!is_mapped(address)) {
        return address & KSEG_PHYSICAL;
    }
    if (rlx_map_through_tlb(cpu_env(cs), address, false, &mapping)) {
        return -1;
    }
    return mapping.address;
}

static void rlx_cpu_dump_state(CPUState *cs, FILE *f, int flags)
{
    CPURlxState *env = cpu_env(cs);

    qemu_fprintf(f, "pc=%08x hi=%08x lo=%08x cycle=%" PRIu64 "\n",
                 env->pc, env->hi, env->lo, env->cycles);
    for (int i = 0; i < ARRAY_SIZE(env->gpr); i++) {
        qemu_fprintf(f, "r%02d=%08x%c", i, env->gpr[i],
                     i % 4 == 3 ? '\n' : ' ');
    }
    qemu_fprintf(f, "status=%08x cause=%08x epc=%08x badvaddr=%08x\n",
                 env->status, env->cause, env->epc, env->bad_vaddr);
}

static void rlx_cpu_disas_set_info(CPUState *cs, disassemble_info *info)
{
    info->endian = BFD_ENDIAN_BIG;
    info->print_insn = print_insn_big_mips;
}

static void rlx_cpu_set_irq(void *opaque, int line, int level)
{
    CPURlxState *env = &RLX_CPU(opaque)->env;

    env->cause = deposit32(env->cause, CAUSE_IP_SHIFT + line, 1, !!level);
    rlx_update_deadline(env);
}

/* The general registers and the counts of cycles live through a reset. */
static void rlx_cpu_reset_hold(Object *obj, ResetType type)
{
    RlxCPUClass *rcc = RLX_CPU_GET_CLASS(obj);
    CPURlxState *env = &RLX_CPU(obj)->env;

    if (rcc->parent_phases.hold) {
        rcc->parent_phases.hold(obj, type);
    }

    env->pc = RESET_VECTOR;
    env->position = 0;
    env->link_state = RLX_LINK_UNUSED;
    env->stack = RTL_CONTEXT_THREAD;
    env->sleeping = false;
    env->status = STATUS_BEV;
    env->masking = (RlxMasking) { env->cycles, env->pc, 0, env->stack };
    env->cause &= CAUSE_IP & ~CAUSE_SOFTWARE;
    env->entry_hi = 0;
    env->cctl = 0;
    memset(env->lexra_cp0, 0, sizeof(env->lexra_cp0));
    memset(env->cp3, 0, sizeof(env->cp3));
    env->cp3[CP3_IMEM_BASE] = ON_CHIP_MEMORY_RESET_BASE;
    env->cp3[CP3_DMEM_BASE] = ON_CHIP_MEMORY_RESET_BASE;
    rlx_tlb_reset(env);
    env->board_deadline = 0;
    rlx_update_deadline(env);
}

static void rlx_cpu_realize(DeviceState *dev, Error **errp)
{
    ERRP_GUARD();
    CPUState *cs = CPU(dev);

    cpu_exec_realizefn(cs, errp);
    if (*errp) {
        return;
    }
    rlx_attach_to_memory(RLX_CPU(dev));
    qemu_init_vcpu(cs);
    RLX_CPU_GET_CLASS(dev)->parent_realize(dev, errp);
}

static void rlx_cpu_init(Object *obj)
{
    qdev_init_gpio_in(DEVICE(obj), rlx_cpu_set_irq, RLX_IRQ_LINES);
    rlx_cpu_flush_jump_cache(CPU(obj));
}

static ObjectClass *rlx_cpu_class_by_name(const char *model)
{
    g_autofree char *name = g_strdup_printf("%s-cpu", model);

    return object_class_by_name(name);
}

static const Property rlx_cpu_properties[] = {
    DEFINE_PROP_BOOL("ideal-timing", RlxCPU, ideal_timing, false),
    DEFINE_PROP_BOOL("inline-hits", RlxCPU, inline_hits, true),
    DEFINE_PROP_BOOL("call-stacks", RlxCPU, call_stacks, false),
    DEFINE_PROP_BOOL("profile", RlxCPU, profile, false),
    DEFINE_PROP_UINT32("multiply-cycles", RlxCPU, multiply_cycles, 1),
    DEFINE_PROP_UINT32("divide-cycles", RlxCPU, divide_cycles, 1),
};

static const SysemuCPUOps rlx_sysemu_ops = {
    .has_work = rlx_cpu_has_work,
    .get_phys_page_debug = rlx_cpu_get_phys_page_debug,
};

/* Helpers are told their site, so nothing needs restore_state_to_opc. */
static const TCGCPUOps rlx_tcg_ops = {
    .initialize = rlx_translate_init,
    .translate_code = rlx_translate_code,
    .synchronize_from_tb = rlx_cpu_synchronize_from_tb,
    .flush_jump_cache = rlx_cpu_flush_jump_cache,
    .tlb_fill = rlx_cpu_tlb_fill,
    .cpu_exec_interrupt = rlx_cpu_exec_interrupt,
    .cpu_exec_halt = rlx_cpu_has_work,
};

static void rlx_cpu_class_init(ObjectClass *oc, void *data)
{
    RlxCPUClass *rcc = RLX_CPU_CLASS(oc);
    CPUClass *cc = CPU_CLASS(oc);
    DeviceClass *dc = DEVICE_CLASS(oc);

    device_class_set_parent_realize(dc, rlx_cpu_realize, &rcc->parent_realize);
    resettable_class_set_parent_phases(RESETTABLE_CLASS(oc), NULL,
                                       rlx_cpu_reset_hold, NULL,
                                       &rcc->parent_phases);
    device_class_set_props(dc, rlx_cpu_properties);
    dc->vmsd = &vmstate_rlx_cpu;

    cc->class_by_name = rlx_cpu_class_by_name;
    cc->mmu_index = rlx_cpu_mmu_index;
    cc->dump_state = rlx_cpu_dump_state;
    cc->set_pc = rlx_cpu_set_pc;
    cc->get_pc = rlx_cpu_get_pc;
    cc->disas_set_info = rlx_cpu_disas_set_info;
    cc->sysemu_ops = &rlx_sysemu_ops;
    cc->tcg_ops = &rlx_tcg_ops;
}

static const TypeInfo rlx_cpu_types[] = {
    {
        .name = TYPE_RLX_CPU,
        .parent = TYPE_CPU,
        .instance_size = sizeof(RlxCPU),
        .instance_align = __alignof(RlxCPU),
        .instance_init = rlx_cpu_init,
        .class_size = sizeof(RlxCPUClass),
        .class_init = rlx_cpu_class_init,
    },
};

DEFINE_TYPES(rlx_cpu_types)

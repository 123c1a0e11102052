// SPDX-License-Identifier: GPL-2.0-only
/* Idle and restart. The watchdog is the only way to reset the chip. */
#include <linux/cpu.h>
#include <linux/init.h>
#include <linux/io.h>
#include <linux/irqflags.h>
#include <linux/panic_notifier.h>

#include <asm/idle.h>
#include <asm/mipsregs.h>
#include <asm/reboot.h>
#include <asm/rlx.h>

#include "rtl8196e.h"

#define WDTCNR			RTL8196E_REG(0x311c)
#define WDTCNR_RUN_SHORTEST	0
#define CPUICR			RTL8196E_REG(0x10000)

static void __cpuidle rtl8196e_idle(void)
{
	rlx_sleep();
}

static void __noreturn rtl8196e_restart(char *command)
{
	local_irq_disable();
	clear_c0_status(ST0_IM);

	/* DRAM survives the reset, so it may carry a message for the boot loader. */
	rlx_cctl(RLX_CCTL_DCACHE_WBACK_INV);
	__raw_writel(WDTCNR_RUN_SHORTEST, WDTCNR);
	for (;;)
		rlx_sleep();
}

/*
 * The switch outlives a reset, and would go on receiving into the next kernel's
 * memory. Its driver stops it at a shutdown, which a panic skips.
 */
static int rtl8196e_stop_dma(struct notifier_block *block, unsigned long event, void *message)
{
	__raw_writel(0, CPUICR);
	return NOTIFY_DONE;
}

static struct notifier_block rtl8196e_panic_block = {
	.notifier_call = rtl8196e_stop_dma,
};

void __init rtl8196e_power_init(void)
{
	cpu_wait = rtl8196e_idle;
	_machine_restart = rtl8196e_restart;
	atomic_notifier_chain_register(&panic_notifier_list, &rtl8196e_panic_block);
}

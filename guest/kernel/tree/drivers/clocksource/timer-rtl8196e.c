// SPDX-License-Identifier: GPL-2.0-only
/*
 * Timers of the Realtek RTL8196E. Timer 0 gives one-shot events and timer 1
 * runs free as the clock source. Both count 28 bits, held in bits 31:4.
 */
#include <linux/bitfield.h>
#include <linux/clockchips.h>
#include <linux/clocksource.h>
#include <linux/interrupt.h>
#include <linux/io.h>
#include <linux/of_address.h>
#include <linux/of_irq.h>
#include <linux/sched_clock.h>

#define TC0DATA			0x00
#define TC1DATA			0x04
#define TC1CNT			0x0c
#define  TC_TICKS		GENMASK(31, 4)
#define TCCNR			0x10
#define  TCCNR_TC0_ENABLE	BIT(31)
#define  TCCNR_TC1_ENABLE	BIT(29)
#define  TCCNR_TC1_PERIODIC	BIT(28)
#define  TCCNR_TC1_FREE		(TCCNR_TC1_ENABLE | TCCNR_TC1_PERIODIC)
#define TCIR			0x14
#define  TCIR_TC0_ENABLE	BIT(31)
#define  TCIR_TC0_PENDING	BIT(29)
#define  TCIR_TC1_PENDING	BIT(28)
#define CDBR			0x18
#define  CDBR_DIVISOR		GENMASK(31, 16)

#define TIMER_HZ		25000000
#define TIMER_BITS		28
#define TIMER_MIN_TICKS		25
#define TIMER_MAX_TICKS		FIELD_MAX(TC_TICKS)
#define TIMER_RATING		300

static void __iomem *timer_base __ro_after_init;

static u64 notrace rtl8196e_timer_count(void)
{
	return FIELD_GET(TC_TICKS, readl_relaxed(timer_base + TC1CNT));
}

static u64 rtl8196e_clocksource_read(struct clocksource *source)
{
	return rtl8196e_timer_count();
}

static struct clocksource rtl8196e_clocksource = {
	.name	= "rtl8196e",
	.rating	= TIMER_RATING,
	.read	= rtl8196e_clocksource_read,
	.mask	= CLOCKSOURCE_MASK(TIMER_BITS),
	.flags	= CLOCK_SOURCE_IS_CONTINUOUS,
};

static int rtl8196e_timer_stop(struct clock_event_device *event)
{
	writel(TCCNR_TC1_FREE, timer_base + TCCNR);
	return 0;
}

static int rtl8196e_timer_arm(unsigned long ticks, struct clock_event_device *event)
{
	/* The count restarts when the enable bit rises. */
	rtl8196e_timer_stop(event);
	writel(FIELD_PREP(TC_TICKS, ticks), timer_base + TC0DATA);
	writel(TCCNR_TC1_FREE | TCCNR_TC0_ENABLE, timer_base + TCCNR);
	return 0;
}

static struct clock_event_device rtl8196e_clockevent = {
	.name				= "rtl8196e",
	.rating				= TIMER_RATING,
	.features			= CLOCK_EVT_FEAT_ONESHOT,
	.set_next_event			= rtl8196e_timer_arm,
	.set_state_shutdown		= rtl8196e_timer_stop,
	.set_state_oneshot_stopped	= rtl8196e_timer_stop,
};

static irqreturn_t rtl8196e_timer_interrupt(int irq, void *data)
{
	struct clock_event_device *event = data;

	writel(TCIR_TC0_ENABLE | TCIR_TC0_PENDING, timer_base + TCIR);
	event->event_handler(event);
	return IRQ_HANDLED;
}

static int __init rtl8196e_timer_init(struct device_node *node)
{
	unsigned int irq = irq_of_parse_and_map(node, 0);
	u32 bus_hz, rate;
	int err;

	if (!irq || of_property_read_u32(node, "clock-frequency", &bus_hz) ||
	    bus_hz < 2 * TIMER_HZ)
		return -EINVAL;
	rate = bus_hz / (bus_hz / TIMER_HZ);

	timer_base = of_iomap(node, 0);
	if (!timer_base)
		return -ENXIO;

	/* The boot loader leaves timer 0 ticking. */
	writel(0, timer_base + TCCNR);
	writel(TCIR_TC0_ENABLE | TCIR_TC0_PENDING | TCIR_TC1_PENDING, timer_base + TCIR);
	writel(FIELD_PREP(CDBR_DIVISOR, bus_hz / TIMER_HZ), timer_base + CDBR);
	writel(TC_TICKS, timer_base + TC1DATA);
	writel(TCCNR_TC1_FREE, timer_base + TCCNR);

	sched_clock_register(rtl8196e_timer_count, TIMER_BITS, rate);
	err = clocksource_register_hz(&rtl8196e_clocksource, rate);
	if (err)
		return err;

	err = request_irq(irq, rtl8196e_timer_interrupt, IRQF_TIMER, "timer",
			  &rtl8196e_clockevent);
	if (err)
		return err;

	rtl8196e_clockevent.irq = irq;
	rtl8196e_clockevent.cpumask = cpumask_of(0);
	clockevents_config_and_register(&rtl8196e_clockevent, rate, TIMER_MIN_TICKS,
					TIMER_MAX_TICKS);
	return 0;
}

TIMER_OF_DECLARE(rtl8196e_timer, "realtek,rtl8196e-timer", rtl8196e_timer_init);

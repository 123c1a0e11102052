// SPDX-License-Identifier: GPL-2.0-only
/*
 * Interrupt controller of the Realtek RTL8196E: 32 level-triggered sources,
 * each cleared at its device. All are routed to the one parent CPU line.
 */
#include <linux/io.h>
#include <linux/irq.h>
#include <linux/irqchip.h>
#include <linux/irqchip/chained_irq.h>
#include <linux/irqdomain.h>
#include <linux/of_address.h>
#include <linux/of_irq.h>

#define INTC_GIMR		0x00
#define INTC_GISR		0x04
#define INTC_IRR(n)		(0x08 + 4 * (n))

#define INTC_SOURCES		32
/* A routing register holds the CPU line of eight sources, a nibble each. */
#define INTC_IRR_COUNT		(INTC_SOURCES / 8)
#define INTC_IRR_ALL_TO(line)	((line) * 0x11111111U)

/* There is one CPU, and these are only used with its interrupts off. */
static struct {
	void __iomem *base;
	struct irq_domain *domain;
	u32 enabled;
} intc;

static void rtl8196e_intc_mask(struct irq_data *data)
{
	intc.enabled &= ~BIT(data->hwirq);
	writel(intc.enabled, intc.base + INTC_GIMR);
}

static void rtl8196e_intc_unmask(struct irq_data *data)
{
	intc.enabled |= BIT(data->hwirq);
	writel(intc.enabled, intc.base + INTC_GIMR);
}

static const struct irq_chip rtl8196e_intc_chip = {
	.name		= "rtl8196e-intc",
	.irq_mask	= rtl8196e_intc_mask,
	.irq_unmask	= rtl8196e_intc_unmask,
};

static void rtl8196e_intc_dispatch(struct irq_desc *desc)
{
	struct irq_chip *parent = irq_desc_get_chip(desc);
	u32 pending;

	chained_irq_enter(parent, desc);
	pending = readl(intc.base + INTC_GISR) & intc.enabled;
	for (; pending; pending &= pending - 1)
		generic_handle_domain_irq(intc.domain, __ffs(pending));
	chained_irq_exit(parent, desc);
}

static int rtl8196e_intc_map(struct irq_domain *domain, unsigned int irq, irq_hw_number_t source)
{
	irq_set_chip_and_handler(irq, &rtl8196e_intc_chip, handle_level_irq);
	irq_set_status_flags(irq, IRQ_LEVEL);
	return 0;
}

static const struct irq_domain_ops rtl8196e_intc_domain_ops = {
	.map	= rtl8196e_intc_map,
	.xlate	= irq_domain_xlate_onecell,
};

static int __init rtl8196e_intc_init(struct device_node *node, struct device_node *parent)
{
	unsigned int parent_irq = irq_of_parse_and_map(node, 0);
	irq_hw_number_t line;

	if (!parent_irq)
		return -EINVAL;
	line = irqd_to_hwirq(irq_get_irq_data(parent_irq));

	intc.base = of_iomap(node, 0);
	if (!intc.base)
		return -ENXIO;

	writel(0, intc.base + INTC_GIMR);
	for (int i = 0; i < INTC_IRR_COUNT; i++)
		writel(INTC_IRR_ALL_TO(line), intc.base + INTC_IRR(i));

	intc.domain = irq_domain_create_linear(of_fwnode_handle(node), INTC_SOURCES,
					       &rtl8196e_intc_domain_ops, NULL);
	if (!intc.domain) {
		iounmap(intc.base);
		return -ENOMEM;
	}

	irq_set_chained_handler(parent_irq, rtl8196e_intc_dispatch);
	return 0;
}

IRQCHIP_DECLARE(rtl8196e_intc, "realtek,rtl8196e-intc", rtl8196e_intc_init);

// SPDX-License-Identifier: GPL-2.0-only
/* The CPU port's DMA engine: starting, stopping and its interrupt. */
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/phy.h>

#include "rtl8196e.h"

#define RTL_IRQ_RUNOUT	(RTL_IRQ_PKTHDR_RUNOUT | RTL_IRQ_MBUF_RUNOUT)
#define RTL_IRQ_EVENTS	(RTL_IRQ_RX_DONE | RTL_IRQ_TX_DONE | RTL_IRQ_RUNOUT | RTL_IRQ_LINK)
#define RTL_IRQ_ENABLES	(RTL_IRQ_EVENTS | RTL_IRQ_MBUF_RUNOUT_ENABLE)

/* No register tells when a frame in flight has landed. The longest takes 125 us on the wire. */
#define RTL_DRAIN_US	500

static void rtl8196e_irq_mask(struct rtl8196e_priv *priv)
{
	writel(0, priv->dma_regs + RTL_CPUIIMR);
}

static void rtl8196e_irq_unmask(struct rtl8196e_priv *priv)
{
	writel(RTL_IRQ_ENABLES, priv->dma_regs + RTL_CPUIIMR);
}

/* The hardware goes back to the first slot of each ring, so the driver must too. */
static void rtl8196e_dma_rewind(struct rtl8196e_priv *priv)
{
	struct rtl8196e_ring *rx = &priv->rx.ring;
	struct rtl8196e_ring *tx = &priv->tx.ring;
	void __iomem *regs = priv->dma_regs;
	int i;

	rtl8196e_rx_reset(&priv->rx);
	writel(rtl8196e_ring_addr(rx, rx->pkthdr_words), regs + RTL_CPURPDCR(0));
	writel(rtl8196e_ring_addr(rx, rx->mbuf_words), regs + RTL_CPURMDCR);
	for (i = 1; i < RTL_RX_RINGS; i++)
		writel(rtl8196e_ring_addr(rx, rx->parked_word), regs + RTL_CPURPDCR(i));
	for (i = 0; i < RTL_CPUQDM_COUNT; i++)
		writel(0, regs + RTL_CPUQDM(i));

	rtl8196e_tx_reset(&priv->tx);
	writel(rtl8196e_ring_addr(tx, tx->pkthdr_words), regs + RTL_CPUTPDCR0);
	writel(rtl8196e_ring_addr(tx, tx->parked_word), regs + RTL_CPUTPDCR1);
	writel(rtl8196e_ring_addr(tx, tx->parked_word), regs + RTL_CPUTPDCR2);
	writel(rtl8196e_ring_addr(tx, tx->parked_word), regs + RTL_CPUTPDCR3);
}

void rtl8196e_dma_start(struct rtl8196e_priv *priv)
{
	rtl8196e_dma_rewind(priv);
	writel(RTL_CPUICR_RUN, priv->dma_regs + RTL_CPUICR);
	writel(RTL_SIRR_RUN, priv->switch_regs + RTL_SIRR);
	rtl8196e_irq_unmask(priv);
}

/* On return the switch no longer touches memory. */
void rtl8196e_dma_stop(struct rtl8196e_priv *priv)
{
	rtl8196e_irq_mask(priv);
	writel(0, priv->dma_regs + RTL_CPUICR);
	writel(0, priv->switch_regs + RTL_SIRR);
	fsleep(RTL_DRAIN_US);
}

irqreturn_t rtl8196e_interrupt(int irq, void *data)
{
	struct rtl8196e_priv *priv = data;

	if (!(readl(priv->dma_regs + RTL_CPUIISR) & RTL_IRQ_EVENTS))
		return IRQ_NONE;

	priv->counters.interrupts++;
	rtl8196e_irq_mask(priv);
	napi_schedule_irqoff(&priv->napi);
	return IRQ_HANDLED;
}

/* Deferred polls come without an interrupt, so events are acknowledged here. */
static u32 rtl8196e_take_events(struct rtl8196e_priv *priv)
{
	u32 events = readl(priv->dma_regs + RTL_CPUIISR) & RTL_IRQ_EVENTS;

	writel(events, priv->dma_regs + RTL_CPUIISR);

	if (unlikely(events & RTL_IRQ_LINK))
		phy_mac_interrupt(priv->ndev->phydev);
	if (unlikely(events & RTL_IRQ_RUNOUT))
		priv->counters.rx_ring_runouts++;
	if (unlikely(events & RTL_IRQ_MBUF_RUNOUT))
		priv->rx.mbufs_astray = true;
	return events;
}

/* NAPI defers interrupts only after work. A one-way stream must count as work,
 * or each of its frames would interrupt; a lone request must not, or its reply
 * would wait for the timer.
 */
static bool rtl8196e_is_streaming(struct rtl8196e_priv *priv, u32 events, int received)
{
	bool before = priv->sent_unanswered;

	priv->sent_unanswered = (events & RTL_IRQ_TX_DONE) && !received;
	return before && priv->sent_unanswered;
}

int rtl8196e_poll(struct napi_struct *napi, int budget)
{
	struct rtl8196e_priv *priv = container_of(napi, struct rtl8196e_priv, napi);
	int work;
	u32 events;

	if (unlikely(!budget)) {
		rtl8196e_tx_poll(priv, 0);
		return 0;
	}

	priv->counters.polls++;
	events = rtl8196e_take_events(priv);
	rtl8196e_tx_poll(priv, budget);
	work = rtl8196e_rx_poll(priv, budget);
	if (work == budget)
		return budget;

	if (napi_complete_done(napi, work + rtl8196e_is_streaming(priv, events, work)))
		rtl8196e_irq_unmask(priv);
	return work;
}

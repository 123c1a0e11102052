// SPDX-License-Identifier: GPL-2.0-only
/* Sending. Each frame takes one slot: a pkthdr, and an mbuf for each piece of the skb. */
#include <linux/dma-mapping.h>
#include <linux/etherdevice.h>
#include <linux/slab.h>

#include "rtl8196e.h"

static void rtl8196e_tx_unmap_frags(struct rtl8196e_priv *priv,
				    const struct rtl8196e_tx_buffer *buffer, unsigned int count)
{
	const skb_frag_t *frags = skb_shinfo(buffer->skb)->frags;

	while (count--)
		dma_unmap_page(priv->dev, buffer->frag_dma[count], skb_frag_size(&frags[count]),
			       DMA_TO_DEVICE);
}

/* On failure nothing stays mapped, not even the skb's head. */
static noinline int rtl8196e_tx_map_frags(struct rtl8196e_priv *priv,
					  struct rtl8196e_tx_buffer *buffer)
{
	const struct skb_shared_info *info = skb_shinfo(buffer->skb);
	unsigned int i;

	for (i = 0; i < info->nr_frags; i++) {
		buffer->frag_dma[i] = skb_frag_dma_map(priv->dev, &info->frags[i]);
		if (dma_mapping_error(priv->dev, buffer->frag_dma[i])) {
			rtl8196e_tx_unmap_frags(priv, buffer, i);
			dma_unmap_single(priv->dev, buffer->dma, skb_headlen(buffer->skb),
					 DMA_TO_DEVICE);
			return -ENOMEM;
		}
	}
	return 0;
}

/* Mapping writes the frame back from the cache. The CPU must then leave it unchanged. */
static __rtl_phase int rtl8196e_tx_flush(struct rtl8196e_priv *priv,
					 struct rtl8196e_tx_buffer *buffer, struct sk_buff *skb)
{
	buffer->skb = skb;
	buffer->dma = dma_map_single(priv->dev, skb->data, skb_headlen(skb), DMA_TO_DEVICE);
	if (dma_mapping_error(priv->dev, buffer->dma))
		return -ENOMEM;

	return skb_is_nonlinear(skb) ? rtl8196e_tx_map_frags(priv, buffer) : 0;
}

static __always_inline void rtl8196e_tx_fill_mbuf(struct rtl8196e_mbuf *mbuf, dma_addr_t dma,
						  unsigned int len)
{
	mbuf->len = cpu_to_be16(len);
	mbuf->data = cpu_to_be32(rtl8196e_bus_addr(dma));
	mbuf->buffer = cpu_to_be32(rtl8196e_bus_addr(dma));
	mbuf->size = cpu_to_be16(len);
}

/* Hangs an mbuf for each fragment behind that of the slot at the head. */
static noinline void rtl8196e_tx_chain(struct rtl8196e_tx *tx,
				       const struct rtl8196e_tx_buffer *buffer)
{
	u32 pkthdr = rtl8196e_ring_addr(&tx->ring, &tx->ring.pkthdrs[tx->head]);
	const struct skb_shared_info *info = skb_shinfo(buffer->skb);
	struct rtl8196e_mbuf *last = &tx->ring.mbufs[tx->head];
	unsigned int i, index = tx->head * RTL_TX_MAX_FRAGS;

	for (i = 0; i < info->nr_frags; i++, index++) {
		dma_addr_t next = tx->frag_mbufs_dma + index * sizeof(*last);

		last->next = cpu_to_be32(rtl8196e_bus_addr(next));
		last = &tx->frag_mbufs[index];
		last->pkthdr = cpu_to_be32(pkthdr);
		last->flags = cpu_to_be16(RTL_MBUF_FLAGS);
		rtl8196e_tx_fill_mbuf(last, buffer->frag_dma[i], skb_frag_size(&info->frags[i]));
	}
	last->next = 0;
}

static __rtl_phase void rtl8196e_tx_submit(struct rtl8196e_priv *priv,
					   const struct rtl8196e_tx_buffer *buffer)
{
	struct rtl8196e_tx *tx = &priv->tx;
	struct rtl8196e_pkthdr *pkthdr = &tx->ring.pkthdrs[tx->head];
	struct rtl8196e_mbuf *mbuf = &tx->ring.mbufs[tx->head];
	const struct sk_buff *skb = buffer->skb;

	rtl8196e_tx_fill_mbuf(mbuf, buffer->dma, skb_headlen(skb));
	if (skb_is_nonlinear(skb)) {
		rtl8196e_tx_chain(tx, buffer);
		priv->counters.tx_chained++;
	}

	pkthdr->len = cpu_to_be16(skb->len);
	pkthdr->flags = cpu_to_be16(RTL_PKTHDR_IN_USE | RTL_PKTHDR_OUTGOING);
	pkthdr->ports = BIT(priv->port);
	pkthdr->vlan = cpu_to_be16(RTL_VID);

	rtl8196e_give_pkthdr(&tx->ring, tx->head);
	tx->head = rtl8196e_ring_next(&tx->ring, tx->head);
	tx->used++;
}

/* The engine then runs until it meets a slot that the CPU owns. */
static __rtl_phase void rtl8196e_tx_kick(struct rtl8196e_priv *priv)
{
	writel(RTL_CPUICR_RUN | RTL_CPUICR_TX_FETCH, priv->dma_regs + RTL_CPUICR);
	priv->counters.tx_kicks++;
}

static __always_inline struct sk_buff *rtl8196e_tx_take_oldest(struct rtl8196e_priv *priv)
{
	struct rtl8196e_tx *tx = &priv->tx;
	struct rtl8196e_tx_buffer *buffer = &tx->buffers[tx->tail];

	dma_unmap_single(priv->dev, buffer->dma, skb_headlen(buffer->skb), DMA_TO_DEVICE);
	if (skb_is_nonlinear(buffer->skb)) {
		rtl8196e_tx_unmap_frags(priv, buffer, skb_shinfo(buffer->skb)->nr_frags);
		/* Linear frames rely on this, and save an uncached store each. */
		tx->ring.mbufs[tx->tail].next = 0;
	}
	tx->tail = rtl8196e_ring_next(&tx->ring, tx->tail);
	tx->used--;
	return buffer->skb;
}

/* Frees the frames that the switch has sent. The caller holds the queue's lock. */
static __rtl_phase void rtl8196e_tx_reclaim(struct rtl8196e_priv *priv, struct netdev_queue *txq,
					    int budget)
{
	unsigned int packets = 0, bytes = 0;
	struct rtl8196e_tx *tx = &priv->tx;

	while (tx->used && rtl8196e_cpu_owns(&tx->ring.pkthdr_words[tx->tail])) {
		struct sk_buff *skb = rtl8196e_tx_take_oldest(priv);

		packets++;
		bytes += skb->len;
		napi_consume_skb(skb, budget);
	}
	if (!packets)
		return;

	dev_sw_netstats_tx_add(priv->ndev, packets, bytes);
	netdev_tx_completed_queue(txq, packets, bytes);
	if (unlikely(netif_tx_queue_stopped(txq)))
		netif_tx_wake_queue(txq);
}

void rtl8196e_tx_poll(struct rtl8196e_priv *priv, int budget)
{
	struct netdev_queue *txq = netdev_get_tx_queue(priv->ndev, 0);

	__netif_tx_lock(txq, smp_processor_id());
	rtl8196e_tx_reclaim(priv, txq, budget);
	__netif_tx_unlock(txq);
}

netdev_tx_t rtl8196e_start_xmit(struct sk_buff *skb, struct net_device *ndev)
{
	struct netdev_queue *txq = netdev_get_tx_queue(ndev, 0);
	struct rtl8196e_priv *priv = netdev_priv(ndev);
	struct rtl8196e_tx *tx = &priv->tx;
	struct rtl8196e_tx_buffer *buffer = &tx->buffers[tx->head];
	unsigned int len;

	/* The switch is not known to pad. On failure this frees the skb. */
	if (unlikely(skb_put_padto(skb, ETH_ZLEN)))
		goto dropped;
	len = skb->len;

	if (skb_is_nonlinear(skb) && skb_shinfo(skb)->nr_frags > RTL_TX_MAX_FRAGS &&
	    __skb_linearize(skb)) {
		dev_kfree_skb_any(skb);
		goto dropped;
	}

	if (unlikely(rtl8196e_tx_flush(priv, buffer, skb))) {
		priv->counters.tx_map_failures++;
		dev_kfree_skb_any(skb);
		goto dropped;
	}

	skb_tx_timestamp(skb);
	rtl8196e_tx_submit(priv, buffer);
	if (unlikely(tx->used == tx->ring.size)) {
		priv->counters.tx_ring_full++;
		netif_tx_stop_queue(txq);
	}

	if (__netdev_tx_sent_queue(txq, len, netdev_xmit_more())) {
		rtl8196e_tx_kick(priv);
		/* Polls may be deferred for longer than a socket can wait for its memory. */
		rtl8196e_tx_reclaim(priv, txq, 0);
	}
	return NETDEV_TX_OK;

dropped:
	dev_core_stats_tx_dropped_inc(ndev);
	/* Earlier frames of this batch may still wait for their kick. */
	rtl8196e_tx_kick(priv);
	return NETDEV_TX_OK;
}

/* Empties the queue. The stack, NAPI and DMA must all be stopped. */
void rtl8196e_tx_purge(struct rtl8196e_priv *priv)
{
	struct rtl8196e_tx *tx = &priv->tx;

	while (tx->used) {
		bool sent = rtl8196e_cpu_owns(&tx->ring.pkthdr_words[tx->tail]);
		struct sk_buff *skb = rtl8196e_tx_take_oldest(priv);

		local_bh_disable();
		if (sent)
			dev_sw_netstats_tx_add(priv->ndev, 1, skb->len);
		else
			dev_core_stats_tx_dropped_inc(priv->ndev);
		local_bh_enable();
		dev_kfree_skb(skb);
	}
	netdev_reset_queue(priv->ndev);
}

/* The queue must be empty, and DMA stopped. */
void rtl8196e_tx_reset(struct rtl8196e_tx *tx)
{
	rtl8196e_ring_reset(&tx->ring);
	tx->head = 0;
	tx->tail = 0;
	tx->used = 0;
}

static size_t rtl8196e_tx_frag_mbufs_bytes(unsigned int size)
{
	return size * RTL_TX_MAX_FRAGS * sizeof(struct rtl8196e_mbuf);
}

void rtl8196e_tx_destroy(struct rtl8196e_priv *priv, struct rtl8196e_tx *tx)
{
	dma_free_coherent(priv->dev, rtl8196e_tx_frag_mbufs_bytes(tx->ring.size), tx->frag_mbufs,
			  tx->frag_mbufs_dma);
	rtl8196e_ring_free(priv->dev, &tx->ring);
	kfree(tx->buffers);
}

int rtl8196e_tx_create(struct rtl8196e_priv *priv, struct rtl8196e_tx *tx, unsigned int size)
{
	int err;

	tx->buffers = kcalloc(size, sizeof(*tx->buffers), GFP_KERNEL);
	if (!tx->buffers)
		return -ENOMEM;

	err = rtl8196e_ring_alloc(priv->dev, &tx->ring, size);
	if (err)
		goto free_buffers;

	tx->frag_mbufs = dma_alloc_coherent(priv->dev, rtl8196e_tx_frag_mbufs_bytes(size),
					    &tx->frag_mbufs_dma, GFP_KERNEL);
	if (!tx->frag_mbufs) {
		err = -ENOMEM;
		goto free_ring;
	}
	return 0;

free_ring:
	rtl8196e_ring_free(priv->dev, &tx->ring);
free_buffers:
	kfree(tx->buffers);
	return err;
}

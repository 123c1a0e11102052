// SPDX-License-Identifier: GPL-2.0-only
/* Receiving. The switch takes a pkthdr from one ring and an mbuf from another.
 * The two can drift apart, so only the pkthdr's pointer tells where a frame is.
 */
#include <linux/bitfield.h>
#include <linux/dma-mapping.h>
#include <linux/etherdevice.h>
#include <linux/page_frag_cache.h>
#include <linux/slab.h>
#include <net/ip.h>

#include "rtl8196e.h"

/* A buffer is headroom, the mapped part and the skb's shared info, each in
 * cache lines of its own. The frame starts NET_IP_ALIGN into the mapped part.
 */
#define RTL_RX_HEADROOM		SKB_DATA_ALIGN(NET_SKB_PAD)
#define RTL_RX_MAPPED		SKB_DATA_ALIGN(NET_IP_ALIGN + RTL_RX_MAX_FRAME)
#define RTL_RX_FRAG_SIZE	SKB_HEAD_ALIGN(RTL_RX_HEADROOM + RTL_RX_MAPPED)

#define RTL_RX_CSUM_OK		(RTL_PKTHDR_IP_CSUM_OK | RTL_PKTHDR_L4_CSUM_OK)

static __rtl_phase void *rtl8196e_rx_allocate(void)
{
	return napi_alloc_frag_align(RTL_RX_FRAG_SIZE, SMP_CACHE_BYTES);
}

/* Mapping drops the buffer's lines from the cache. The CPU must then stay out of it. */
static __rtl_phase int rtl8196e_rx_invalidate(struct rtl8196e_priv *priv,
					      struct rtl8196e_rx_buffer *buffer)
{
	buffer->dma = dma_map_single(priv->dev, buffer->frag + RTL_RX_HEADROOM, RTL_RX_MAPPED,
				     DMA_FROM_DEVICE);
	return dma_mapping_error(priv->dev, buffer->dma);
}

static void rtl8196e_rx_unmap(struct rtl8196e_priv *priv, const struct rtl8196e_rx_buffer *buffer)
{
	dma_unmap_single(priv->dev, buffer->dma, RTL_RX_MAPPED, DMA_FROM_DEVICE);
}

/* Takes over a fresh allocation, which may have failed. */
static __always_inline int rtl8196e_rx_new_buffer(struct rtl8196e_priv *priv,
						  struct rtl8196e_rx_buffer *buffer, void *frag)
{
	buffer->frag = frag;
	if (unlikely(!buffer->frag))
		return -ENOMEM;

	if (unlikely(rtl8196e_rx_invalidate(priv, buffer))) {
		skb_free_frag(buffer->frag);
		buffer->frag = NULL;
		return -ENOMEM;
	}
	return 0;
}

static void rtl8196e_rx_arm_mbuf(struct rtl8196e_rx *rx, unsigned int slot)
{
	u32 data = rtl8196e_bus_addr(rx->buffers[slot].dma + NET_IP_ALIGN);
	struct rtl8196e_mbuf *mbuf = &rx->ring.mbufs[slot];

	mbuf->data = cpu_to_be32(data);
	mbuf->buffer = cpu_to_be32(data);
	mbuf->size = cpu_to_be16(RTL_RX_MAX_FRAME);
	rtl8196e_give_mbuf(&rx->ring, slot);
}

static void rtl8196e_rx_arm_pkthdr(struct rtl8196e_rx *rx, unsigned int slot)
{
	struct rtl8196e_pkthdr *pkthdr = &rx->ring.pkthdrs[slot];

	pkthdr->mbuf = 0;
	pkthdr->flags = cpu_to_be16(RTL_PKTHDR_IN_USE | RTL_PKTHDR_INCOMING);
	rtl8196e_give_pkthdr(&rx->ring, slot);
}

/* Returns the current frame's descriptors to the switch, and moves on. */
static __rtl_phase void rtl8196e_rx_rearm(struct rtl8196e_rx *rx, unsigned int mbuf_slot)
{
	if (likely(mbuf_slot < rx->ring.size)) {
		rtl8196e_rx_arm_mbuf(rx, mbuf_slot);
		rx->next_mbuf = rtl8196e_ring_next(&rx->ring, mbuf_slot);
	}
	rtl8196e_rx_arm_pkthdr(rx, rx->next_pkthdr);
	rx->next_pkthdr = rtl8196e_ring_next(&rx->ring, rx->next_pkthdr);
}

/* The switch flags every frame as good unless it finds a wrong sum, so the
 * flags prove nothing about frames that it cannot check.
 */
static __always_inline void rtl8196e_rx_checksum(struct rtl8196e_priv *priv, struct sk_buff *skb,
						 const struct rtl8196e_pkthdr *pkthdr)
{
	unsigned int type;

	if (!(priv->ndev->features & NETIF_F_RXCSUM) || skb->protocol != htons(ETH_P_IP))
		return;

	if (unlikely((be16_to_cpu(pkthdr->flags) & RTL_RX_CSUM_OK) != RTL_RX_CSUM_OK)) {
		priv->counters.rx_csum_bad++;
		return;
	}

	type = FIELD_GET(RTL_PKTHDR_TYPE, be16_to_cpu(pkthdr->type));
	if ((type == RTL_TYPE_TCP4 || type == RTL_TYPE_UDP4) &&
	    !ip_is_fragment((struct iphdr *)skb->data)) {
		skb->ip_summed = CHECKSUM_UNNECESSARY;
		priv->counters.rx_csum_offloaded++;
	}
}

static __always_inline void rtl8196e_rx_pass_up(struct rtl8196e_priv *priv, struct sk_buff *skb,
						const struct rtl8196e_pkthdr *pkthdr)
{
	dev_sw_netstats_rx_add(priv->ndev, skb->len);
	skb->protocol = eth_type_trans(skb, priv->ndev);
	rtl8196e_rx_checksum(priv, skb, pkthdr);
	napi_gro_receive(&priv->napi, skb);
}

static void rtl8196e_rx_no_memory(struct rtl8196e_priv *priv)
{
	priv->counters.rx_alloc_failures++;
	dev_core_stats_rx_dropped_inc(priv->ndev);
}

/* Gives the stack the buffer itself. */
static __rtl_phase void rtl8196e_rx_deliver(struct rtl8196e_priv *priv,
					    const struct rtl8196e_rx_buffer *buffer,
					    const struct rtl8196e_pkthdr *pkthdr, unsigned int len)
{
	struct sk_buff *skb;

	rtl8196e_rx_unmap(priv, buffer);
	skb = napi_build_skb(buffer->frag, RTL_RX_FRAG_SIZE);
	if (unlikely(!skb)) {
		skb_free_frag(buffer->frag);
		rtl8196e_rx_no_memory(priv);
		return;
	}

	skb_reserve(skb, RTL_RX_HEADROOM + NET_IP_ALIGN);
	__skb_put(skb, len);
	rtl8196e_rx_pass_up(priv, skb, pkthdr);
}

/* Gives the stack a copy. The buffer stays mapped, and in the ring. */
static __rtl_phase void rtl8196e_rx_copy(struct rtl8196e_priv *priv,
					 const struct rtl8196e_rx_buffer *buffer,
					 const struct rtl8196e_pkthdr *pkthdr, unsigned int len)
{
	struct sk_buff *skb = napi_alloc_skb(&priv->napi, len);

	if (unlikely(!skb)) {
		rtl8196e_rx_no_memory(priv);
		return;
	}

	dma_sync_single_for_cpu(priv->dev, buffer->dma, NET_IP_ALIGN + len, DMA_FROM_DEVICE);
	skb_put_data(skb, buffer->frag + RTL_RX_HEADROOM + NET_IP_ALIGN, len);
	dma_sync_single_for_device(priv->dev, buffer->dma, NET_IP_ALIGN + len, DMA_FROM_DEVICE);
	priv->counters.rx_copied++;
	rtl8196e_rx_pass_up(priv, skb, pkthdr);
}

/* A frame that is dropped leaves its buffer in place, so the ring never runs dry. */
static void rtl8196e_rx_frame(struct rtl8196e_priv *priv, const struct rtl8196e_pkthdr *pkthdr,
			      struct rtl8196e_rx_buffer *buffer)
{
	unsigned int len = be16_to_cpu(READ_ONCE(pkthdr->len));
	struct rtl8196e_rx_buffer fresh;

	if (unlikely(len < ETH_ZLEN || len > RTL_RX_MAX_FRAME)) {
		DEV_STATS_INC(priv->ndev, rx_length_errors);
		DEV_STATS_INC(priv->ndev, rx_errors);
		return;
	}

	if (len <= READ_ONCE(priv->rx_copybreak)) {
		rtl8196e_rx_copy(priv, buffer, pkthdr, len);
		return;
	}

	if (unlikely(rtl8196e_rx_new_buffer(priv, &fresh, rtl8196e_rx_allocate()))) {
		rtl8196e_rx_no_memory(priv);
		return;
	}

	rtl8196e_rx_deliver(priv, buffer, pkthdr, len);
	*buffer = fresh;
}

/* Returns the ring's size or more if the pointer is not to one of its mbufs. */
static unsigned int rtl8196e_rx_mbuf_slot(const struct rtl8196e_ring *ring,
					  const struct rtl8196e_pkthdr *pkthdr)
{
	u32 offset = be32_to_cpu(READ_ONCE(pkthdr->mbuf)) - rtl8196e_ring_addr(ring, ring->mbufs);

	return offset % sizeof(*ring->mbufs) ? ring->size : offset / sizeof(*ring->mbufs);
}

/* With no frame waiting, an mbuf that the CPU owns is one that the switch used
 * up without reporting it. Left alone, it would stop the receiver for good.
 */
static noinline void rtl8196e_rx_recover_mbufs(struct rtl8196e_rx *rx)
{
	struct rtl8196e_ring *ring = &rx->ring;
	unsigned int slot;

	for (slot = 0; slot < ring->size; slot++) {
		if (!rtl8196e_cpu_owns(&ring->mbuf_words[slot]))
			continue;

		/* A new frame may have taken this mbuf. Its poll will try again. */
		if (READ_ONCE(ring->pkthdrs[rx->next_pkthdr].mbuf))
			return;
		rtl8196e_rx_arm_mbuf(rx, slot);
	}
	rx->mbufs_astray = false;
}

/* Dropped frames count against the budget too, so that a flood of them ends the poll. */
int rtl8196e_rx_poll(struct rtl8196e_priv *priv, int budget)
{
	struct rtl8196e_rx *rx = &priv->rx;
	struct rtl8196e_ring *ring = &rx->ring;
	int work;

	for (work = 0; work < budget; work++) {
		struct rtl8196e_pkthdr *pkthdr = &ring->pkthdrs[rx->next_pkthdr];
		unsigned int slot;

		if (!rtl8196e_cpu_owns(&ring->pkthdr_words[rx->next_pkthdr]))
			break;

		slot = rtl8196e_rx_mbuf_slot(ring, pkthdr);
		/* The switch releases the two words one after the other, then interrupts. */
		if (slot < ring->size && !rtl8196e_cpu_owns(&ring->mbuf_words[slot]))
			break;

		if (unlikely(slot != rx->next_mbuf)) {
			priv->counters.rx_ring_drifts++;
			rx->mbufs_astray = true;
		}

		if (likely(slot < ring->size))
			rtl8196e_rx_frame(priv, pkthdr, &rx->buffers[slot]);
		else
			DEV_STATS_INC(priv->ndev, rx_errors);
		rtl8196e_rx_rearm(rx, slot);
	}

	if (unlikely(rx->mbufs_astray) && work < budget)
		rtl8196e_rx_recover_mbufs(rx);
	return work;
}

/* Drops the frames that wait, and gives every slot to the switch. DMA must be stopped. */
void rtl8196e_rx_reset(struct rtl8196e_rx *rx)
{
	unsigned int slot;

	rtl8196e_ring_reset(&rx->ring);
	for (slot = 0; slot < rx->ring.size; slot++) {
		rtl8196e_rx_arm_mbuf(rx, slot);
		rtl8196e_rx_arm_pkthdr(rx, slot);
	}
	rx->next_pkthdr = 0;
	rx->next_mbuf = 0;
	rx->mbufs_astray = false;
}

void rtl8196e_rx_destroy(struct rtl8196e_priv *priv, struct rtl8196e_rx *rx)
{
	unsigned int slot;

	for (slot = 0; slot < rx->ring.size && rx->buffers[slot].frag; slot++) {
		rtl8196e_rx_unmap(priv, &rx->buffers[slot]);
		skb_free_frag(rx->buffers[slot].frag);
	}
	rtl8196e_ring_free(priv->dev, &rx->ring);
	kfree(rx->buffers);
}

/* NAPI's fragment cache cannot wait for memory, so the first buffers come from another. */
static int rtl8196e_rx_fill(struct rtl8196e_priv *priv, struct rtl8196e_rx *rx)
{
	struct page_frag_cache cache;
	unsigned int slot;
	int err = 0;

	page_frag_cache_init(&cache);
	for (slot = 0; slot < rx->ring.size && !err; slot++) {
		void *frag = page_frag_alloc_align(&cache, RTL_RX_FRAG_SIZE, GFP_KERNEL,
						   SMP_CACHE_BYTES);

		err = rtl8196e_rx_new_buffer(priv, &rx->buffers[slot], frag);
	}
	page_frag_cache_drain(&cache);
	return err;
}

int rtl8196e_rx_create(struct rtl8196e_priv *priv, struct rtl8196e_rx *rx, unsigned int size)
{
	int err;

	rx->buffers = kcalloc(size, sizeof(*rx->buffers), GFP_KERNEL);
	if (!rx->buffers)
		return -ENOMEM;

	err = rtl8196e_ring_alloc(priv->dev, &rx->ring, size);
	if (err) {
		kfree(rx->buffers);
		return err;
	}

	err = rtl8196e_rx_fill(priv, rx);
	if (err)
		rtl8196e_rx_destroy(priv, rx);
	return err;
}

// SPDX-License-Identifier: GPL-2.0-only
/* The memory of a ring, in either direction. */
#include <linux/dma-mapping.h>

#include "rtl8196e_ring.h"

static size_t rtl8196e_ring_bytes(unsigned int size)
{
	return size * (sizeof(struct rtl8196e_pkthdr) + sizeof(struct rtl8196e_mbuf)) +
	       (2 * size + 1) * sizeof(__be32);
}

int rtl8196e_ring_alloc(struct device *dev, struct rtl8196e_ring *ring, unsigned int size)
{
	ring->pkthdrs = dma_alloc_coherent(dev, rtl8196e_ring_bytes(size), &ring->dma, GFP_KERNEL);
	if (!ring->pkthdrs)
		return -ENOMEM;

	ring->mbufs = (struct rtl8196e_mbuf *)(ring->pkthdrs + size);
	ring->pkthdr_words = (__be32 *)(ring->mbufs + size);
	ring->mbuf_words = ring->pkthdr_words + size;
	ring->parked_word = ring->mbuf_words + size;
	ring->size = size;
	return 0;
}

void rtl8196e_ring_free(struct device *dev, struct rtl8196e_ring *ring)
{
	dma_free_coherent(dev, rtl8196e_ring_bytes(ring->size), ring->pkthdrs, ring->dma);
	ring->pkthdrs = NULL;
}

/* Links each pkthdr to its mbuf and gives every slot to the CPU. DMA must be stopped. */
void rtl8196e_ring_reset(struct rtl8196e_ring *ring)
{
	unsigned int slot;

	for (slot = 0; slot < ring->size; slot++) {
		struct rtl8196e_pkthdr *pkthdr = &ring->pkthdrs[slot];
		struct rtl8196e_mbuf *mbuf = &ring->mbufs[slot];

		pkthdr->mbuf = cpu_to_be32(rtl8196e_ring_addr(ring, mbuf));
		mbuf->flags = cpu_to_be16(RTL_MBUF_FLAGS);
		mbuf->pkthdr = cpu_to_be32(rtl8196e_ring_addr(ring, pkthdr));
		ring->pkthdr_words[slot] = rtl8196e_ring_word(ring, slot, pkthdr, 0);
		ring->mbuf_words[slot] = rtl8196e_ring_word(ring, slot, mbuf, 0);
	}
	*ring->parked_word = cpu_to_be32(rtl8196e_ring_addr(ring, ring->pkthdrs) | RTL_WORD_WRAP);
}

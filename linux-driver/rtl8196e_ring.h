/* SPDX-License-Identifier: GPL-2.0-only */
/* Rings and descriptors: the memory that the CPU shares with the switch. */
#ifndef RTL8196E_RING_H
#define RTL8196E_RING_H

#include <linux/bits.h>
#include <linux/device.h>
#include <linux/types.h>

/* The switch reads 29 address bits, and is only known to work with these above them. */
#define RTL_DMA_BITS		29
#define RTL_DMA_SEGMENT		0xa0000000

/* A ring is an array of words: a descriptor's address and these two flags. */
#define RTL_WORD_WRAP		BIT(1)
#define RTL_WORD_SWITCH_OWNS	BIT(0)

/* Neighbouring descriptors have different owners, so each gets lines of its own. */
#define RTL_DESC_ALIGN		32

#define RTL_PKTHDR_TYPE		GENMASK(15, 13)
#define  RTL_TYPE_TCP4		5
#define  RTL_TYPE_UDP4		6

#define RTL_PKTHDR_IN_USE	BIT(15)
#define RTL_PKTHDR_INCOMING	BIT(12)
#define RTL_PKTHDR_OUTGOING	BIT(11)
#define RTL_PKTHDR_IP_CSUM_OK	BIT(1)
#define RTL_PKTHDR_L4_CSUM_OK	BIT(0)

/* Describes a frame. */
struct rtl8196e_pkthdr {
	__be32 mbuf;
	__be16 len;
	__be16 queue;
	__be16 type;
	__be16 reason;
	__be16 flags;
	u8 tos;
	u8 ports;
	__be16 vlan;
	__be16 outer_vlan;
} __aligned(RTL_DESC_ALIGN);

#define RTL_MBUF_USED		BIT(15)
#define RTL_MBUF_EXTERNAL	BIT(12)
#define RTL_MBUF_FIRST		BIT(11)
#define RTL_MBUF_LAST		BIT(10)
/* Every driver that is known to work on the chip sets all four. */
#define RTL_MBUF_FLAGS		(RTL_MBUF_USED | RTL_MBUF_EXTERNAL | RTL_MBUF_FIRST | RTL_MBUF_LAST)

/* Describes a buffer. */
struct rtl8196e_mbuf {
	__be32 next;
	__be32 pkthdr;
	__be16 len;
	__be16 flags;
	__be32 data;
	__be32 buffer;
	__be16 size;
	__be16 reserved;
} __aligned(RTL_DESC_ALIGN);

/**
 * struct rtl8196e_ring - one direction's descriptors, in one coherent block
 * @pkthdrs: frame descriptors, and the start of the block
 * @mbufs: buffer descriptors
 * @pkthdr_words: the ring that points to @pkthdrs
 * @mbuf_words: the ring that points to @mbufs; only the receiver has one
 * @parked_word: a ring that stays empty, for the hardware's unused queues
 * @dma: the block's DMA address
 * @size: entries in each array
 */
struct rtl8196e_ring {
	struct rtl8196e_pkthdr *pkthdrs;
	struct rtl8196e_mbuf *mbufs;
	__be32 *pkthdr_words;
	__be32 *mbuf_words;
	__be32 *parked_word;
	dma_addr_t dma;
	unsigned int size;
};

int rtl8196e_ring_alloc(struct device *dev, struct rtl8196e_ring *ring, unsigned int size);
void rtl8196e_ring_free(struct device *dev, struct rtl8196e_ring *ring);
void rtl8196e_ring_reset(struct rtl8196e_ring *ring);

static inline u32 rtl8196e_bus_addr(dma_addr_t dma)
{
	return lower_32_bits(dma) | RTL_DMA_SEGMENT;
}

/* How the switch addresses a part of the ring's block. */
static inline u32 rtl8196e_ring_addr(const struct rtl8196e_ring *ring, const void *part)
{
	return rtl8196e_bus_addr(ring->dma + (part - (const void *)ring->pkthdrs));
}

static inline unsigned int rtl8196e_ring_next(const struct rtl8196e_ring *ring, unsigned int slot)
{
	return slot + 1 == ring->size ? 0 : slot + 1;
}

static inline __be32 rtl8196e_ring_word(const struct rtl8196e_ring *ring, unsigned int slot,
					const void *desc, u32 owner)
{
	u32 wrap = slot + 1 == ring->size ? RTL_WORD_WRAP : 0;

	return cpu_to_be32(rtl8196e_ring_addr(ring, desc) | wrap | owner);
}

static __always_inline void rtl8196e_give_pkthdr(struct rtl8196e_ring *ring, unsigned int slot)
{
	/* The switch may read the descriptors as soon as it owns the word. */
	dma_wmb();
	WRITE_ONCE(ring->pkthdr_words[slot],
		   rtl8196e_ring_word(ring, slot, &ring->pkthdrs[slot], RTL_WORD_SWITCH_OWNS));
}

static __always_inline void rtl8196e_give_mbuf(struct rtl8196e_ring *ring, unsigned int slot)
{
	/* The switch may read the descriptor as soon as it owns the word. */
	dma_wmb();
	WRITE_ONCE(ring->mbuf_words[slot],
		   rtl8196e_ring_word(ring, slot, &ring->mbufs[slot], RTL_WORD_SWITCH_OWNS));
}

static __always_inline bool rtl8196e_cpu_owns(const __be32 *word)
{
	if (READ_ONCE(*word) & cpu_to_be32(RTL_WORD_SWITCH_OWNS))
		return false;

	/* Read what the switch wrote only after seeing that it has finished. */
	dma_rmb();
	return true;
}

#endif

// SPDX-License-Identifier: GPL-2.0-only
/*
 * Cache operations of the Lexra RLX4181.
 *
 * Both caches are physically tagged and snoop nothing. The write-back D-cache
 * has no aliases, so it needs attention only for DMA and for new code. The
 * I-cache can only be invalidated as a whole.
 */
#include <linux/init.h>
#include <linux/io.h>
#include <linux/mm.h>
#include <linux/sizes.h>

#include <asm/cacheflush.h>
#include <asm/cpu-features.h>
#include <asm/page.h>
#include <asm/rlx.h>

#define RLX_ICACHE_SIZE		SZ_16K
#define RLX_DCACHE_SIZE		SZ_8K
#define RLX_CACHE_WAYS		2

static void rlx_dma_cache_wback(unsigned long start, unsigned long size)
{
	if (size > RLX_DCACHE_SIZE)
		rlx_cctl(RLX_CCTL_DCACHE_WBACK);
	else
		rlx_range_op(RLX_HIT_WBACK_D, start, size);
}

static void rlx_dma_cache_wback_inv(unsigned long start, unsigned long size)
{
	if (size > RLX_DCACHE_SIZE)
		rlx_cctl(RLX_CCTL_DCACHE_WBACK_INV);
	else
		rlx_range_op(RLX_HIT_WBACK_INV_D, start, size);
}

/* Makes every store so far visible to instruction fetches. */
static void rlx_sync_icache(void)
{
	rlx_cctl(RLX_CCTL_DCACHE_WBACK);
	rlx_cctl(RLX_CCTL_ICACHE_INV);
}

static void rlx_flush_cache_all(void)
{
	rlx_cctl(RLX_CCTL_DCACHE_WBACK_INV);
	rlx_cctl(RLX_CCTL_ICACHE_INV);
}

static void rlx_flush_icache_range(unsigned long start, unsigned long end)
{
	rlx_sync_icache();
}

static void rlx_flush_cache_page(struct vm_area_struct *vma, unsigned long addr, unsigned long pfn)
{
	if (vma->vm_flags & VM_EXEC)
		rlx_sync_icache();
}

/* The kernel wrote to a page that user space may execute. */
static void rlx_flush_data_cache_page(unsigned long addr)
{
	rlx_sync_icache();
}

static void rlx_flush_cache_mm(struct mm_struct *mm)
{
}

static void rlx_flush_cache_range(struct vm_area_struct *vma, unsigned long start,
				  unsigned long end)
{
}

static void rlx_flush_kernel_vmap_range(unsigned long vaddr, int size)
{
}

static void rlx_describe_cache(struct cache_desc *cache, unsigned int size)
{
	cache->linesz = RLX_LINE;
	cache->ways = RLX_CACHE_WAYS;
	cache->waysize = size / RLX_CACHE_WAYS;
	cache->sets = cache->waysize / RLX_LINE;
}

void rlx_cache_init(void)
{
	rlx_describe_cache(&current_cpu_data.icache, RLX_ICACHE_SIZE);
	rlx_describe_cache(&current_cpu_data.dcache, RLX_DCACHE_SIZE);

	flush_cache_all = cache_noop;
	__flush_cache_all = rlx_flush_cache_all;
	flush_cache_mm = rlx_flush_cache_mm;
	flush_cache_range = rlx_flush_cache_range;
	flush_cache_page = rlx_flush_cache_page;
	flush_data_cache_page = rlx_flush_data_cache_page;
	__flush_kernel_vmap_range = rlx_flush_kernel_vmap_range;

	flush_icache_all = rlx_sync_icache;
	flush_icache_range = rlx_flush_icache_range;
	local_flush_icache_range = rlx_flush_icache_range;
	__flush_icache_user_range = rlx_flush_icache_range;
	__local_flush_icache_user_range = rlx_flush_icache_range;

	_dma_cache_wback = rlx_dma_cache_wback;
	_dma_cache_wback_inv = rlx_dma_cache_wback_inv;
	/* Writing back too is safe for lines that the range only partly covers. */
	_dma_cache_inv = rlx_dma_cache_wback_inv;

	build_clear_page();
	build_copy_page();
	rlx_sync_icache();
}

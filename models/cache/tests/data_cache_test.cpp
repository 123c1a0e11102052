// SPDX-License-Identifier: MIT
#include <nlohmann/json.hpp>

#include "bench.h"

namespace rtl8196e::test {
namespace {

class DataCacheTest : public BenchTest {
  protected:
    static constexpr uint32_t kLine = 0x1230;
    static constexpr uint32_t kNew = 0xc0ffee11;
    static constexpr uint32_t kFromDma = 0xd00dfeed;

    void make_dirty(uint32_t address = kLine) {
        load(kKseg0 + address);
        store(kKseg0 + address, kNew);
    }

    bool hits(uint32_t address) {
        const uint64_t before = events(Cause::kDataMiss);
        load(kKseg0 + address);
        return events(Cause::kDataMiss) == before;
    }

    void meet_dirty_line(UncachedHit rule) {
        rebuild([&](MemoryParameters& p) { p.uncached_hit = rule; });
        make_dirty();
        store(kKseg1 + kLine + 4, kFromDma);
        EXPECT_EQ(dram_word(kLine + 4), kFromDma);
    }
};

TEST_F(DataCacheTest, IsBigEndian) {
    make_dirty();
    store(kKseg0 + kLine + 1, 0x42, 1);
    EXPECT_EQ(load(kKseg0 + kLine), 0xc042ee11);
    EXPECT_EQ(load(kKseg0 + kLine + 2, 2), 0xee11U);
    EXPECT_EQ(load(kKseg0 + kLine + 1, 3), 0x42ee11U);
}

TEST_F(DataCacheTest, StoreHitIsHiddenFromDma) {
    make_dirty();
    EXPECT_EQ(dma_load(kLine), kLine);
    operate(kLine, RTL_WRITE_BACK);
    EXPECT_EQ(dma_load(kLine), kNew);
    EXPECT_TRUE(hits(kLine));
}

TEST_F(DataCacheTest, DmaIsHiddenByAResidentLine) {
    load(kKseg0 + kLine);
    dma_store(kLine, kFromDma);
    EXPECT_EQ(load(kKseg0 + kLine), kLine);
    operate(kLine, RTL_INVALIDATE);
    EXPECT_EQ(load(kKseg0 + kLine), kFromDma);
}

TEST_F(DataCacheTest, EvictionWritesTheWholeLineOverDma) {
    make_dirty();
    dma_store(kLine + 12, kFromDma);
    load(kKseg0 + kLine + kSameSet);
    EXPECT_EQ(dram_word(kLine + 12), kFromDma);
    load(kKseg0 + kLine + 2 * kSameSet);
    EXPECT_EQ(dram_word(kLine), kNew);
    EXPECT_EQ(dram_word(kLine + 12), kLine + 12);
}

TEST_F(DataCacheTest, ShiftedDataKeepsItsBytesAndCompetesForAnotherSet) {
    constexpr uint32_t kShift = 0x100;
    constexpr uint32_t kRival = kLine + kShift + kSameSet;
    use_memos = true;
    make_dirty();
    memory->shift_data({0, kShift});
    EXPECT_EQ(load(kKseg0 + kLine), kNew);
    load(kKseg0 + kLine + kSameSet);
    load(kKseg0 + kLine + 2 * kSameSet);
    EXPECT_TRUE(hits(kLine));

    // The rival's second load has to count as a use, though it had a memo.
    for (const uint32_t address : {kRival, kLine, kRival, kRival + kSameSet}) {
        load(kKseg0 + address);
    }
    EXPECT_TRUE(hits(kRival));
    EXPECT_FALSE(hits(kLine));
}

TEST_F(DataCacheTest, StoreMissAllocatesOnlyOnRequest) {
    store(kKseg0 + kLine, kNew);
    EXPECT_EQ(dram_word(kLine), kNew);
    EXPECT_FALSE(hits(kLine));

    rebuild([](MemoryParameters& p) { p.write_allocate = true; });
    store(kKseg0 + kLine, kNew);
    EXPECT_EQ(dram_word(kLine), kLine);
    EXPECT_TRUE(hits(kLine));
}

TEST_F(DataCacheTest, WriteThroughLeavesNothingDirty) {
    rebuild([](MemoryParameters& p) { p.write_through = true; });
    make_dirty();
    EXPECT_EQ(dram_word(kLine), kNew);
    dma_store(kLine, kFromDma);
    operate(kLine, kFlush);
    EXPECT_EQ(dram_word(kLine), kFromDma);
}

TEST_F(DataCacheTest, ReplacesTheLeastRecentlyUsedLine) {
    for (const uint32_t way : {0, 1, 0, 2}) {
        load(kKseg0 + kLine + way * kSameSet);
    }
    EXPECT_TRUE(hits(kLine));
    EXPECT_FALSE(hits(kLine + kSameSet));
}

TEST_F(DataCacheTest, UncachedHitCanFlush) {
    meet_dirty_line(UncachedHit::kFlush);
    EXPECT_EQ(dram_word(kLine), kNew);
    EXPECT_FALSE(hits(kLine));
}

TEST_F(DataCacheTest, UncachedHitCanInvalidate) {
    meet_dirty_line(UncachedHit::kInvalidate);
    EXPECT_EQ(load(kKseg0 + kLine), kLine);
}

TEST_F(DataCacheTest, UncachedHitCanUpdate) {
    meet_dirty_line(UncachedHit::kUpdate);
    EXPECT_EQ(dram_word(kLine), kLine);
    EXPECT_EQ(load(kKseg0 + kLine), kNew);
    EXPECT_EQ(load(kKseg0 + kLine + 4), kFromDma);
}

TEST_F(DataCacheTest, UncachedHitCanBeIgnored) {
    meet_dirty_line(UncachedHit::kIgnore);
    operate(kLine, RTL_WRITE_BACK);
    EXPECT_EQ(dram_word(kLine + 4), kLine + 4);
}

TEST_F(DataCacheTest, ResetLosesDirtyLinesAndTheirMemos) {
    use_memos = true;
    make_dirty();
    memory->reset();
    EXPECT_EQ(load(kKseg0 + kLine), kLine);
}

TEST_F(DataCacheTest, UserPagesGetMemosForBothModes) {
    load({0x7000230, kLine, 4, RTL_CACHED | RTL_WRITABLE});
    EXPECT_NE(memo(0x700023c, true, true), nullptr);
    EXPECT_NE(memo(0x700023c, false, false), nullptr);
    EXPECT_EQ(memo(0x7000240, false, false), nullptr);
}

TEST_F(DataCacheTest, AnAddressSpaceChangeKeepsKseg0Memos) {
    load(kKseg0 + kLine);
    memory->memos().drop_mapped();
    EXPECT_NE(memo(kKseg0 + kLine, false, false), nullptr);
}

TEST(DebugAccess, APokeReachesEveryCopyAndCostsNothing) {
    Bench bench;
    bench.use_memos = true;
    bench.load(kKseg0 + 0x100);
    bench.execute(0x100);
    const uint64_t cycle = bench.origin.cycle;
    bench.memory->poke(0x100, 0xab);
    EXPECT_EQ(bench.load(kKseg0 + 0x100), 0xab000100);
    EXPECT_EQ(bench.execute(0x100), 0xab000100);
    EXPECT_EQ(bench.dram_word(0x100), 0xab000100);
    EXPECT_EQ(bench.origin.cycle, cycle);

    bench.store(kKseg0 + 0x101, 0xcd, 1);
    const nlohmann::json line = bench.memory->describe_line(0x10f);
    EXPECT_EQ(line["dram"], "ab00010000000104000001080000010c");
    EXPECT_EQ(line["icache"], line["dram"]);
    EXPECT_EQ(line["dcache"]["data"], "abcd010000000104000001080000010c");
    EXPECT_EQ(line["dcache"]["dirty"], 2);
}

}  // namespace
}  // namespace rtl8196e::test

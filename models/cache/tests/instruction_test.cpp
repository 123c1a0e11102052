// SPDX-License-Identifier: MIT
#include <functional>

#include "bench.h"

namespace rtl8196e::test {
namespace {

class InstructionTest : public BenchTest {
  protected:
    static constexpr uint32_t kCode = 0x2340;
    static constexpr uint32_t kPatch = 0x24020007;
};

TEST_F(InstructionTest, OldCodeRunsUntilInvalidated) {
    execute(kCode);
    store(kKseg1 + kCode, kPatch);
    EXPECT_EQ(execute(kCode), kCode);
    EXPECT_EQ(memory->peek_uncached_code(kCode), kPatch);
    control(RTL_CCTL_ICACHE_INVALIDATE);
    EXPECT_EQ(execute(kCode), kPatch);
}

TEST_F(InstructionTest, OldCodeRunsUntilEvicted) {
    execute(kCode);
    dma_store(kCode, kPatch);
    execute(kCode + kSameSet);
    EXPECT_EQ(execute(kCode), kCode);
    execute(kCode + kSameSet);
    execute(kCode + 2 * kSameSet);
    EXPECT_EQ(execute(kCode), kPatch);
}

TEST_F(InstructionTest, APageThatIsFilledOftenStillKeepsOldCode) {
    const std::function<void(uint32_t)> writers[] = {
        [&](uint32_t word) { store(kKseg1 + kCode, word); },
        [&](uint32_t word) { dma_store(kCode, word); },
        [&](uint32_t word) {
            load(kKseg0 + kCode);
            store(kKseg0 + kCode, word);
            control(RTL_CCTL_DCACHE_FLUSH);
        }};
    uint32_t word = kCode;
    for (const auto& write : writers) {
        for (int fill = 0; fill < 1000; ++fill) {
            control(RTL_CCTL_ICACHE_INVALIDATE);
            ASSERT_EQ(execute(kCode), word);
        }
        write(word + 1);
        for (int fill = 0; fill < 1000; ++fill) {
            execute(kCode + 64 + fill % 3 * kSameSet);
        }
        translations.clear();
        EXPECT_EQ(execute(kCode), word);
        EXPECT_EQ(execute(kCode + 4), kCode + 4);
        ++word;
    }
}

TEST_F(InstructionTest, AResidentLineHoldsWordsThatNeverRan) {
    execute(kCode);
    store(kKseg1 + kCode + 12, kPatch);
    EXPECT_EQ(execute(kCode + 12), kCode + 12);
}

TEST_F(InstructionTest, TranslatingIsNotFetching) {
    translate(kCode);
    EXPECT_EQ(origin.cycle, 0U);
    store(kKseg1 + kCode, kPatch);
    EXPECT_EQ(execute(kCode), kPatch);
}

TEST_F(InstructionTest, FillsMissDirtyData) {
    load(kKseg0 + kCode);
    store(kKseg0 + kCode, kPatch);
    EXPECT_EQ(execute(kCode), kCode);
}

TEST_F(InstructionTest, TranslationsOutliveARefillWithTheSameCode) {
    execute(kCode);
    translate(kCode + 64);
    store(kKseg1 + kCode + 4, kPatch);
    control(RTL_CCTL_ICACHE_INVALIDATE);
    execute(kCode);
    EXPECT_EQ(translations.count(kCode + 64), 1U);
    EXPECT_EQ(execute(kCode + 4), kPatch);
}

TEST_F(InstructionTest, IdealTimingRunsNewCodeAtOnce) {
    rebuild([](MemoryParameters& p) { p.ideal = true; });
    use_memos = true;
    store(kKseg0 + kCode, 1);
    EXPECT_EQ(execute(kCode), 1U);
    store(kKseg0 + kCode, 2);
    EXPECT_EQ(execute(kCode), 2U);
    dma_store(kCode, 3);
    EXPECT_EQ(execute(kCode), 3U);
}

TEST_F(InstructionTest, ResetEmptiesTheCache) {
    use_memos = true;
    execute(kCode);
    store(kKseg1 + kCode, kPatch);
    memory->reset();
    EXPECT_EQ(execute(kCode), kPatch);
}

}  // namespace
}  // namespace rtl8196e::test

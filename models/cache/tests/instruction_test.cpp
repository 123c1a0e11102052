// SPDX-License-Identifier: MIT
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

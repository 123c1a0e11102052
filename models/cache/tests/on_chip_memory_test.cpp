// SPDX-License-Identifier: MIT
#include "bench.h"

namespace rtl8196e::test {
namespace {

class OnChipMemoryTest : public BenchTest {
  protected:
    static constexpr uint32_t kBase = 0x8000;
    static constexpr uint32_t kValue = 0x600dcafe;

    void fill_imem(uint32_t bytes = 0x4000) {
        memory->set_imem_window(kBase, kBase + bytes - 1);
        control(RTL_CCTL_IMEM_FILL);
    }

    void open_dmem(uint32_t base = kBase) {
        memory->set_dmem_window(base, base + 0x1fff);
        control(RTL_CCTL_DMEM_ON);
    }
};

TEST_F(OnChipMemoryTest, ImemIsACopyForFetchesOnly) {
    fill_imem();
    store(kKseg1 + kBase, kValue);
    control(RTL_CCTL_ICACHE_INVALIDATE);
    EXPECT_EQ(execute(kBase), kBase);
    EXPECT_EQ(load(kKseg0 + kBase), kValue);
    control(RTL_CCTL_IMEM_OFF);
    EXPECT_EQ(execute(kBase), kValue);
}

TEST_F(OnChipMemoryTest, ImemFetchesNeverStall) {
    fill_imem();
    const uint64_t filled = origin.cycle;
    EXPECT_GT(filled, 0U);
    execute(kBase);
    execute(kBase + 0x3ffc);
    memory->fetch_uncached(origin, kBase);
    EXPECT_EQ(origin.cycle, filled);
    execute(kBase + 0x4000);
    EXPECT_GT(origin.cycle, filled);
}

TEST_F(OnChipMemoryTest, ImemWindowIsNoLargerThanItsMemory) {
    fill_imem(0x10000);
    EXPECT_EQ(execute(kBase), kBase);
    EXPECT_TRUE(memory->is_in_icache_range(kBase + 0x4000));
}

TEST_F(OnChipMemoryTest, DmemAnswersBothSegmentsWithoutStalls) {
    open_dmem();
    store(kKseg0 + kBase + 0x1ffc, kValue);
    EXPECT_EQ(load(kKseg1 + kBase + 0x1ffc), kValue);
    EXPECT_EQ(origin.cycle, 0U);
    EXPECT_EQ(dma_load(kBase + 0x1ffc), kBase + 0x1ffc);
}

TEST_F(OnChipMemoryTest, DmemKeepsItsContentsWhileOffOrMoved) {
    open_dmem();
    store(kKseg0 + kBase, kValue);
    control(RTL_CCTL_DMEM_OFF);
    EXPECT_EQ(load(kKseg0 + kBase), kBase);
    open_dmem(kDramBytes);
    EXPECT_TRUE(memory->holds_data(kDramBytes));
    EXPECT_EQ(load(kKseg0 + kDramBytes), kValue);
}

TEST_F(OnChipMemoryTest, ResetTurnsBothOff) {
    fill_imem();
    execute(kBase);
    open_dmem();
    set_dram_word(kBase, kValue);
    memory->reset();
    EXPECT_EQ(execute(kBase), kValue);
    EXPECT_EQ(load(kKseg0 + kBase), kValue);
}

TEST_F(OnChipMemoryTest, AbsurdWindowsLeaveTheRestOfDramAlone) {
    const uint32_t edges[] = {0, 1, kDramBytes - 1, kDramBytes, 0x7fffffff, 0xffffffe0, UINT32_MAX};
    constexpr uint32_t kMiddle = kDramBytes / 2;
    for (const uint32_t first : edges) {
        for (const uint32_t last : edges) {
            memory->set_imem_window(first, last);
            memory->set_dmem_window(first, last);
            control(RTL_CCTL_IMEM_FILL | RTL_CCTL_DMEM_ON);
            EXPECT_EQ(execute(kMiddle), kMiddle);
            EXPECT_EQ(load(kKseg0 + kMiddle), kMiddle);
        }
    }
}

}  // namespace
}  // namespace rtl8196e::test

// SPDX-License-Identifier: MIT
#include "checker_bench.h"

namespace rtl8196e::test {
namespace {

using Adversary = BenchTest;

TEST_F(Adversary, EarlyEvictionsComeAtMomentsThatTheSeedDecides) {
    const auto polls_until_written_back = [this](uint64_t seed) {
        rebuild([seed](MemoryParameters& p) {
            p.early_eviction = 0.5;
            p.seed = seed;
        });
        load(kCached);
        store(kCached, 7);
        uint32_t polls = 0;
        for (; dram_word(kBuffer) != 7 && polls < 100000; ++polls) {
            memory->wait_for_device(origin, false);
        }
        return polls;
    };
    const uint32_t polls = polls_until_written_back(1);
    EXPECT_LT(polls, 100000U);
    EXPECT_EQ(polls_until_written_back(1), polls);
    EXPECT_NE(polls_until_written_back(2), polls);
}

TEST_F(Adversary, LateEvictionsKeepADirtyLineUntilJustAfterDma) {
    rebuild([](MemoryParameters& p) { p.late_eviction = 1; });
    load(kCached);
    store(kCached, 7);
    for (uint32_t other = 1; other < 20; ++other) {
        load(kCached + other * kSameSet);
    }
    EXPECT_EQ(dram_word(kBuffer), kBuffer);
    dma_store(kBuffer, 8);
    memory->wait_for_device(origin, false);
    EXPECT_EQ(dram_word(kBuffer), 7U);
}

TEST_F(Adversary, LateEvictionsKeepAnOldCleanLine) {
    rebuild([](MemoryParameters& p) { p.late_eviction = 1; });
    for (uint32_t other = 0; other < 20; ++other) {
        load(kCached + other * kSameSet);
    }
    dma_store(kBuffer, 8);
    EXPECT_EQ(load(kCached), kBuffer);
}

}  // namespace
}  // namespace rtl8196e::test

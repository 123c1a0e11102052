// SPDX-License-Identifier: MIT
#include <nlohmann/json.hpp>
#include <string>
#include <utility>

#include "bench.h"

namespace rtl8196e::test {
namespace {

class TimingTest : public BenchTest {
  protected:
    // round_parameters() in CPU cycles.
    static constexpr uint64_t kClock = 4;
    static constexpr uint64_t kCas = 3 * kClock;
    static constexpr uint64_t kPrecharge = 5 * kClock;
    static constexpr uint64_t kActivate = 6 * kClock;
    static constexpr uint64_t kRecovery = 2 * kClock;
    static constexpr uint64_t kRefresh = 14 * kClock;
    static constexpr uint64_t kFetch = 40;
    static constexpr uint64_t kRead = 30;
    static constexpr uint64_t kWrite = 10;
    static constexpr uint64_t kRegister = 80;
    static constexpr uint64_t kFlash = 400;

    static constexpr uint64_t kOpenRowMiss = kRead + kCas + 4 * kClock;
    static constexpr uint64_t kOpenRowWrite = kWrite + kClock;
    static constexpr uint32_t kRowBytes = 1024;

    /// The cycles since the last call.
    uint64_t lap() { return origin.cycle - std::exchange(lap_began_, origin.cycle); }

    /// Lets the write buffer and the DRAM come to rest.
    void rest() {
        origin.cycle += 1000;
        lap();
    }

    uint64_t time_load(uint32_t address) {
        lap();
        load(address);
        return lap();
    }

    uint64_t time_dma_read_ns(uint32_t address, uint32_t length) {
        std::vector<uint8_t> bytes(length);
        return memory->dma_read(now_ns(), address, bytes.data(), length);
    }

  private:
    uint64_t lap_began_ = 0;
};

TEST_F(TimingTest, HitsAreFree) {
    load(kKseg0);
    execute(0);
    lap();
    load(kKseg0 + 12);
    store(kKseg0 + 4, 1);
    execute(8);
    EXPECT_EQ(lap(), 0U);
}

TEST_F(TimingTest, AMissDependsOnTheStateOfItsBank) {
    EXPECT_EQ(time_load(kKseg0), kActivate + kOpenRowMiss);
    EXPECT_EQ(time_load(kKseg0 + 16), kOpenRowMiss);
    EXPECT_EQ(time_load(kKseg0 + kRowBytes), kActivate + kOpenRowMiss);
    EXPECT_EQ(time_load(kKseg0 + 32), kOpenRowMiss);
    EXPECT_EQ(time_load(kKseg0 + 4 * kRowBytes), kPrecharge + kActivate + kOpenRowMiss);
}

TEST_F(TimingTest, TheTopBitsCanSelectTheBank) {
    rebuild([](MemoryParameters& p) { p.dram.interleave_banks = false; });
    load(kKseg0);
    EXPECT_EQ(time_load(kKseg0 + kRowBytes), kPrecharge + kActivate + kOpenRowMiss);
    EXPECT_EQ(time_load(kKseg0 + kDramBytes / 4), kActivate + kOpenRowMiss);
}

TEST_F(TimingTest, ABurstLastsAsLongAsItsBytes) {
    rebuild([](MemoryParameters& p) { p.dcache.line_bytes = 32; });
    load(kKseg0);
    EXPECT_EQ(time_load(kKseg0 + 32), kRead + kCas + 8 * kClock);
    EXPECT_EQ(time_load(kKseg1 + 64), kRead + kCas + kClock);
}

TEST_F(TimingTest, FetchesHaveTheirOwnLatency) {
    execute(0);
    EXPECT_EQ(lap(), kFetch + kActivate + kCas + 4 * kClock);
    memory->fetch_uncached(origin, 0);
    EXPECT_EQ(lap(), kFetch + kCas + kClock);
}

TEST_F(TimingTest, ARefreshDelaysAndClosesRows) {
    rebuild([](MemoryParameters& p) { p.dram.refresh_interval = 1000; });
    load(kKseg0);
    origin.cycle = 1000 * kClock + 6;
    EXPECT_EQ(time_load(kKseg0 + 16), kRefresh - 6 + kActivate + kOpenRowMiss);
    EXPECT_EQ(time_load(kKseg0 + 32), kOpenRowMiss);
    origin.cycle = 50500 * kClock;
    EXPECT_EQ(time_load(kKseg0 + 48), kActivate + kOpenRowMiss);
}

TEST_F(TimingTest, StoresStallOnlyWhenTheBufferIsFull) {
    for (const uint32_t entries : {1, 4, 16}) {
        rebuild([&](MemoryParameters& p) { p.write_buffer_entries = entries; });
        load(kKseg1);
        rest();
        for (uint32_t i = 0; i < entries; ++i) {
            store(kKseg0 + 4 * i, 0);
        }
        EXPECT_EQ(lap(), 0U);
        for (uint32_t i = 0; i < 20; ++i) {
            store(kKseg0 + 4 * i, 0);
            EXPECT_EQ(lap(), kOpenRowWrite);
        }
    }
}

TEST_F(TimingTest, AReadWaitsForBufferedWrites) {
    load(kKseg1);
    rest();
    store(kKseg0, 0);
    store(kKseg0 + 4, 0);
    EXPECT_EQ(time_load(kKseg0 + 16), 2 * kOpenRowWrite + kOpenRowMiss);
}

TEST_F(TimingTest, AWrittenRowClosesLater) {
    load(kKseg1);
    rest();
    store(kKseg0, 0);
    EXPECT_EQ(time_load(kKseg0 + 4 * kRowBytes),
              kOpenRowWrite + kRecovery + kPrecharge + kActivate + kOpenRowMiss);
}

TEST_F(TimingTest, DevicesWaitForBufferedWrites) {
    load(kKseg1);
    rest();
    memory->wait_for_device(origin, true);
    EXPECT_EQ(lap(), kFlash);
    store(kKseg1, 0);
    memory->wait_for_device(origin, false);
    EXPECT_EQ(lap(), kOpenRowWrite + kRegister);
}

TEST_F(TimingTest, AWriteBackGoesThroughTheBuffer) {
    load(kKseg0);
    store(kKseg0, 1);
    rest();
    operate(0, kFlush);
    EXPECT_EQ(lap(), 3U);
    EXPECT_EQ(time_load(kKseg0), kWrite + 4 * kClock + kOpenRowMiss);
}

TEST_F(TimingTest, DmaHoldsUpTheCpu) {
    constexpr uint64_t kBurst = kActivate + kCas + 32 * kClock;
    EXPECT_EQ(time_dma_read_ns(0, 128), (kBurst + kRead) * 5 / 2);
    EXPECT_EQ(time_load(kKseg0), kBurst + kOpenRowMiss);
}

TEST_F(TimingTest, EachWordOfDmaKeepsTheBusForItsTime) {
    rebuild([](MemoryParameters& p) { p.dma_word_ns = 10; });
    time_dma_read_ns(0, 128);
    EXPECT_EQ(time_load(kKseg0), kActivate + kCas + 32 * (kClock + 4) + kOpenRowMiss);
}

TEST_F(TimingTest, WithOneOpenRowTheNextRowClosesIt) {
    rebuild([](MemoryParameters& p) { p.dram.banks = 1; });
    load(kKseg0);
    load(kKseg0 + kRowBytes);
    rest();
    EXPECT_EQ(time_load(kKseg0 + 16), kPrecharge + kActivate + kOpenRowMiss);
}

TEST_F(TimingTest, DmaOpensEachRowThatItCrosses) {
    EXPECT_EQ(time_dma_read_ns(kRowBytes - 64, 128),
              (2 * (kActivate + kCas + 16 * kClock) + kRead) * 5 / 2);
}

TEST_F(TimingTest, LatencyIsTimeRatherThanCycles) {
    rebuild([](MemoryParameters& p) { p.cpu_mhz = 800; });
    EXPECT_EQ(time_load(kKseg0), 2 * (kActivate + kOpenRowMiss));
}

TEST_F(TimingTest, IdealTimingNeverStalls) {
    rebuild([](MemoryParameters& p) { p.ideal = true; });
    load(kKseg0);
    store(kKseg1, 0);
    execute(64);
    memory->fetch_uncached(origin, 64);
    memory->wait_for_device(origin, false);
    operate(0, kFlush);
    control(RTL_CCTL_DCACHE_FLUSH);
    EXPECT_EQ(origin.cycle, 0U);
    EXPECT_EQ(time_dma_read_ns(0, 128), 0U);
}

TEST_F(TimingTest, TheReportGivesEveryStallACause) {
    std::map<std::string, uint64_t> expected;
    execute(0);
    expected["icache_miss"] = lap();
    expected["dcache_miss"] = time_load(kKseg0);
    expected["uncached"] = time_load(kKseg1 + 64);
    for (uint32_t i = 0; i < 8; ++i) {
        store(kKseg0 + 64, i);
    }
    expected["write_buffer"] = lap();
    memory->wait_for_device(origin, false);
    expected["mmio"] = lap();
    control(RTL_CCTL_DCACHE_FLUSH);
    expected["cache_operation"] = lap();
    dma_store(0, 0);

    const nlohmann::json report = memory->report();
    for (const auto& [cause, cycles] : expected) {
        EXPECT_GT(cycles, 0U) << cause;
        EXPECT_EQ(report.at("stall_cycles").at(cause).get<uint64_t>(), cycles) << cause;
    }
    EXPECT_EQ(report.at("dram").at("cpu_bytes_read").get<int>(), 16 + 16 + 4);
    EXPECT_EQ(report.at("dram").at("cpu_bytes_written").get<int>(), 8 * 4);
    EXPECT_EQ(report.at("dram").at("dma_bytes_written").get<int>(), 4);
}

}  // namespace
}  // namespace rtl8196e::test

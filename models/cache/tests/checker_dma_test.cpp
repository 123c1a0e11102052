// SPDX-License-Identifier: MIT
#include "checker_bench.h"

namespace rtl8196e::test {
namespace {

using DmaReadStale = CheckerTest;

TEST_F(DmaReadStale, ReportsEverythingAboutTheWrongBytes) {
    at(40);
    load(kCached);
    const uint64_t cycle = origin.cycle;
    store(kCached + 4, 0x00abcd04);
    at(44);
    store(kCached + 8, 1);
    EXPECT_EQ(switch_reads(kBuffer + 4, Part::kPkthdr), 0x1004U);
    Json finding = findings().at(0);
    EXPECT_EQ(found(), Names{"dma-read-stale corruption"});
    EXPECT_EQ(bytes(), "5 0010 abcd");
    EXPECT_EQ(finding["location"], Json::parse(R"({"ring": "tx", "queue": 0, "slot": 3,
        "part": "pkthdr", "offset": 5, "field": "frame length"})"));
    EXPECT_EQ(finding["parties"][0],
              Json({{"role", "store"}, {"cycle", cycle}, {"pc", 40}, {"stack", 41}}));
    EXPECT_EQ(finding["parties"][1]["role"], "dma-read");
    EXPECT_NEAR(finding["parties"][1]["cycle"].get<double>(), origin.cycle, 1);
}

TEST_F(DmaReadStale, IsAHazardWhenTheStoreMissed) {
    at(40);
    store(kCached, 7);
    at(44);
    store(kCached + 4, 7);
    EXPECT_EQ(switch_reads(kBuffer), 7U);
    EXPECT_EQ(found(), Names{"dma-read-stale hazard"});
    EXPECT_EQ(parties(), (Names{"store 40", "dma-read null"}));
}

TEST_F(DmaReadStale, IsAHazardWhenAnEvictionCameInTime) {
    at(40);
    store_hit(kCached, 7);
    at(44);
    evict(kCached);
    EXPECT_EQ(switch_reads(kBuffer), 7U);
    EXPECT_EQ(found(), Names{"dma-read-stale hazard"});
    EXPECT_EQ(parties(), (Names{"store 40", "dma-read null"}));
}

TEST_F(DmaReadStale, AnyWriteBackCuresIt) {
    store_hit(kCached, 7);
    operate(kBuffer, RTL_WRITE_BACK);
    switch_reads(kBuffer);
    store(kCached + 64, 7);
    control(RTL_CCTL_DCACHE_WRITE_BACK);
    switch_reads(kBuffer + 64);
    EXPECT_EQ(found(), Names{});
}

TEST_F(DmaReadStale, OtherBytesOfADirtyLineAreGood) {
    store_hit(kCached + 4, 7, 1);
    switch_reads(kBuffer);
    EXPECT_EQ(found(), Names{});
}

TEST_F(DmaReadStale, CountsOncePerSlot) {
    for (uint32_t frame = 0; frame < 3; ++frame) {
        switch_reads(0x800, Part::kRingWord);
        for (uint32_t offset = 0; offset < 64; offset += 4) {
            at(offset);
            store(kCached + offset, frame);
            switch_reads(kBuffer + offset);
        }
    }
    EXPECT_EQ(found().size(), 1U);
    EXPECT_EQ(findings()[0]["count"], 3);
}

TEST_F(DmaReadStale, TheEngineMayLookBetweenARingWordsStoreAndItsFlush) {
    store_hit(kCached, 0x80002001);
    switch_reads(kBuffer, Part::kRingWord);
    EXPECT_EQ(found(), Names{"dma-read-stale corruption"});
    operate(kBuffer, kFlush);
    EXPECT_EQ(found(), Names{});
}

TEST_F(DmaReadStale, ARingWordsFlushMustComeBeforeTheKick) {
    store_hit(kCached, 0x80002001);
    at(44);
    memory->wait_for_device(origin, false);
    memory->checker()->kicked();
    switch_reads(kBuffer, Part::kRingWord);
    operate(kBuffer, kFlush);
    EXPECT_EQ(found(), Names{"dma-read-stale corruption"});
}

TEST_F(DmaReadStale, ARingWordsFlushMustComeSoon) {
    store_hit(kCached, 0x80002001);
    switch_reads(kBuffer, Part::kRingWord);
    origin.cycle += 2 * checker::FindingLog::kGraceCycles;
    operate(kBuffer, kFlush);
    EXPECT_EQ(found(), Names{"dma-read-stale corruption"});
}

TEST_F(DmaReadStale, OnlyTheOwnerBitMattersInAnIdleRingWord) {
    store_hit(kCached, 0x8000, 2);
    switch_reads(kBuffer, Part::kRingWord);
    EXPECT_EQ(found(), Names{});
}

using CpuReadStale = CheckerTest;

TEST_F(CpuReadStale, IsCorruptionInAResidentLine) {
    load(kCached);
    at(20);
    hand_over(kRxSlot, kBuffer, 64);
    switch_writes(kBuffer + 2, 60);
    give_back(kRxSlot);
    EXPECT_EQ(found(), Names{});
    at(40);
    EXPECT_EQ(load(kCached), kBuffer);
    EXPECT_EQ(found(), Names{"cpu-read-stale corruption"});
    EXPECT_EQ(bytes(), "2 1000 dddd");
    EXPECT_EQ(parties(), (Names{"load 40", "dma-write null", "handover 20"}));
}

TEST_F(CpuReadStale, NamesTheLoadThatUndidTheInvalidate) {
    at(20);
    hand_over(kRxSlot, kBuffer, 64);
    at(60);
    load(kCached);
    switch_writes(kBuffer, 60);
    at(40);
    load(kCached);
    ASSERT_EQ(found(),
              (Names{"cpu-read-stale corruption", "owned-read hazard", "owned-read hazard"}));
    EXPECT_EQ(parties(0), (Names{"load 40", "dma-write null", "fill 60", "handover 20"}));
}

TEST_F(CpuReadStale, OnlyAFramesFirstReaderReports) {
    for (uint32_t frame = 1; frame <= 2; ++frame) {
        store_hit(kCached, 0);
        store_hit(kCached + 32, 0);
        switch_writes(kBuffer, 60, frame);
        at(40);
        load(kCached);
        at(44);
        load(kCached + 32);
    }
    EXPECT_EQ(found(), Names{"cpu-read-stale corruption"});
    EXPECT_EQ(findings()[0]["count"], 2);
}

TEST_F(CpuReadStale, IsAHazardAfterALuckyEviction) {
    load(kCached);
    evict(kCached);
    switch_writes(kBuffer, 4);
    EXPECT_EQ(load(kCached), 0xddddddddU);
    EXPECT_EQ(found(), Names{"cpu-read-stale hazard"});
}

TEST_F(CpuReadStale, AnInvalidateBeforeOrAfterCuresIt) {
    load(kCached);
    load(kCached + 16);
    operate(kBuffer, RTL_INVALIDATE);
    switch_writes(kBuffer, 32);
    operate(kBuffer + 16, kFlush);
    load(kCached);
    load(kCached + 16);
    EXPECT_EQ(found(), Names{});
    EXPECT_EQ(memory->checker()->marked_lines(), 0U);
}

TEST_F(CpuReadStale, AWriteBackAloneDoesNot) {
    load(kCached);
    switch_writes(kBuffer, 4);
    operate(kBuffer, RTL_WRITE_BACK);
    load(kCached);
    EXPECT_EQ(found(), Names{"cpu-read-stale corruption"});
}

TEST_F(CpuReadStale, OtherAndRewrittenBytesAreGood) {
    load(kCached);
    switch_writes(kBuffer, 4);
    load(kCached + 4);
    store(kCached, 1);
    load(kCached);
    EXPECT_EQ(found(), Names{});
}

using WriteBackOverDma = CheckerTest;

TEST_F(WriteBackOverDma, IsCorruptionWhenANeighbourIsEvicted) {
    at(40);
    store_hit(kCached, 1);
    switch_writes(kBuffer + 12, 8);
    EXPECT_EQ(found(), Names{});
    at(80);
    evict(kCached);
    EXPECT_EQ(found(), Names{"writeback-over-dma corruption"});
    EXPECT_EQ(bytes(), "12 0000100c dddddddd");
    EXPECT_EQ(parties(), (Names{"store 40", "dma-write null", "write-back 80"}));
}

TEST_F(WriteBackOverDma, IsAHazardWhenTheStoreMissed) {
    store(kCached, 1);
    switch_writes(kBuffer + 12, 4);
    control(RTL_CCTL_DCACHE_FLUSH);
    EXPECT_EQ(dram_word(kBuffer + 12), 0xddddddddU);
    EXPECT_EQ(found(), Names{"writeback-over-dma hazard"});
}

TEST_F(WriteBackOverDma, MemoryMayBeReusedOnceTheSwitchIsDone) {
    store_hit(kCached, 1);
    operate(kBuffer, kFlush);
    hand_over(kRxSlot, kBuffer, 64);
    switch_writes(kBuffer, 60);
    give_back(kRxSlot);
    store_hit(kCached, 2);
    store(kCached + 32, 2);
    control(RTL_CCTL_DCACHE_FLUSH);
    EXPECT_EQ(found(), Names{});
}

using Handover = CheckerTest;

TEST_F(Handover, FindsDirtyBytesWhetherOrNotTheStoreHit) {
    at(40);
    store_hit(kCached + 20, 1);
    at(80);
    hand_over(kTxSlot, kBuffer, 64);
    EXPECT_EQ(bytes(), "20 00001014 00000001");
    EXPECT_EQ(parties(), (Names{"handover 80", "store 40"}));
    store(kCached + 100, 1);
    hand_over(kRxSlot, kBuffer + 64, 64);
    EXPECT_EQ(found(), Names(2, "handover-dirty hazard"));
}

TEST_F(Handover, AllowsDirtyNeighbours) {
    store_hit(kCached, 1, 2);
    hand_over(kTxSlot, kBuffer + 2, 60);
    store(kCached, 2, 2);
    store(kCached + 62, 2, 2);
    EXPECT_EQ(found(), Names{});
}

TEST_F(Handover, SeesAStoreThatHadAMemo) {
    load(kCached);
    at(80);
    hand_over(kTxSlot, kBuffer + 2, 60);
    at(40);
    store(kCached, 0x11223344);
    EXPECT_EQ(found(), Names{"owned-write hazard"});
    EXPECT_EQ(bytes(), "2 3344 1000");
    EXPECT_EQ(parties(), (Names{"store 40", "handover 80"}));
}

TEST_F(Handover, BytesAreOwnedUntilTheirLastSlotComesBack) {
    hand_over(kTxSlot, kBuffer, 1500);
    hand_over(kRxSlot, kBuffer, 1500);
    give_back(kRxSlot);
    store(kUncached + 1400, 1);
    give_back(kTxSlot);
    store(kUncached + 1400, 1);
    EXPECT_EQ(found(), Names{"owned-write hazard"});
    EXPECT_EQ(findings()[0]["count"], 1);
}

TEST_F(Handover, CoversADescriptorsFieldsButNotWhatFollows) {
    dram[kBuffer + 10] = 0x9c;
    hand_over(kTxSlot, kBuffer + 8, 2, Part::kMbuf);
    store(kUncached + 24, 1);
    EXPECT_EQ(found(), Names{});
    store(kUncached + 20, 1, 2);
    EXPECT_EQ(findings().at(0)["location"]["field"], "buffer size");
}

TEST_F(Handover, AnMbufNeedsItsFlagsInEitherByte) {
    for (const uint32_t flags : {0x9c00, 0x009c, 0x1c00}) {
        EXPECT_EQ(found(), Names{});
        store(kUncached + 10, flags, 2);
        hand_over(kTxSlot, kBuffer + 8, 2, Part::kMbuf);
        give_back(kTxSlot);
    }
    EXPECT_EQ(found(), Names{"mbuf-flags hazard"});
}

TEST_F(Handover, RangesMayLeaveDram) {
    hand_over(kRxSlot, kDramBytes - 8, 65535);
    hand_over(kTxSlot, 0x1fffff00, 65535);
    store(kKseg1 + kDramBytes - 4, 1);
    give_back(kRxSlot);
    give_back(kTxSlot);
    EXPECT_EQ(found(), Names{"owned-write hazard"});
}

using StrayDma = CheckerTest;

TEST_F(StrayDma, OutsideRamNamesTheHandover) {
    at(80);
    hand_over(kTxSlot, kDramBytes, 64);
    memory->announce_dma(0, {kDramBytes, 64, nullptr, {{kTxSlot, Part::kBuffer, 0}}, false});
    EXPECT_EQ(found(), Names{"stray-dma corruption"});
    EXPECT_EQ(parties(), (Names{"dma-read null", "handover 80"}));
}

TEST_F(StrayDma, AnOldRingIsAHazardUntilItIsWritten) {
    at(80);
    memory->wait_for_device(origin, false);
    memory->checker()->watch_ring_words({{kBuffer, 16}});
    at(120);
    memory->reset(origin, false);
    const uint8_t byte = 0;
    memory->announce_dma(0, {kBuffer, 4, nullptr, {{kRxSlot, Part::kRingWord, kBuffer}}, true});
    EXPECT_EQ(found(), Names{"stray-dma hazard"});
    memory->announce_dma(0, {kBuffer, 1, &byte, {{kRxSlot, Part::kBuffer, kBuffer}}, true});
    memory->announce_dma(0, {kBuffer, 1, &byte, {{kRxSlot, Part::kMbuf, kBuffer}}, true});
    EXPECT_EQ(found(), Names{"stray-dma corruption"});
    EXPECT_EQ(parties(), (Names{"dma-write null", "ring-start 80", "reset 120"}));
}

class PaddingLeak : public CheckerTest {
  protected:
    /// Whether a 60-byte frame with these bytes from its type on, and one more, is reported.
    bool leaks(const std::vector<uint8_t>& header, uint32_t set_byte) {
        build(checked_parameters());
        std::vector<uint8_t> frame(60);
        std::copy(header.begin(), header.end(), &frame[12]);
        frame[set_byte] = 0x5a;
        memory->checker()->frame_sent(kTxSlot, frame.data(), 60, {{0, 14}, {kBuffer + 14, 46}});
        return !found().empty();
    }
};

TEST_F(PaddingLeak, BeginsWhereTheProtocolEnds) {
    const std::vector<std::pair<std::vector<uint8_t>, uint32_t>> frames{
        {{0x08, 0x06, 0, 1, 8, 0, 6, 4}, 42},
        {{0x08, 0x00, 0x45, 0, 0, 40}, 54},
        {{0x81, 0x00, 0, 1, 0x08, 0x00, 0x45, 0, 0, 28}, 46},
        {{0x86, 0xdd, 0x60, 0, 0, 0, 0, 4}, 58},
        {{0, 38}, 52},
    };
    for (const auto& [header, end] : frames) {
        EXPECT_FALSE(leaks(header, end - 1)) << end;
        EXPECT_TRUE(leaks(header, end)) << end;
    }
    EXPECT_EQ(found(), Names{"padding-leak hazard"});
    EXPECT_EQ(bytes(), "52 5a00000000000000 0000000000000000");
}

TEST_F(PaddingLeak, CannotBeToldInAnUnknownProtocol) {
    EXPECT_FALSE(leaks({0x88, 0xb5}, 59));
}

}  // namespace
}  // namespace rtl8196e::test

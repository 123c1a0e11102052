// SPDX-License-Identifier: MIT
#include "checker_bench.h"

namespace rtl8196e::test {
namespace {

using DirtyDiscarded = CheckerTest;

TEST_F(DirtyDiscarded, IsCorruptionOnceTheBytesAreRead) {
    at(40);
    store_hit(kCached + 8, 0x11223344);
    at(80);
    operate(kBuffer, RTL_INVALIDATE);
    load(kCached + 4);
    EXPECT_EQ(found(), Names{});
    at(120);
    load(kCached + 8);
    EXPECT_EQ(found(), Names{"dirty-discarded corruption"});
    EXPECT_EQ(bytes(), "8 00001008 11223344");
    EXPECT_EQ(parties(), (Names{"invalidate 80", "store 40", "load 120"}));
}

TEST_F(DirtyDiscarded, IsAHazardWhenTheStoreMissed) {
    store(kCached, 7);
    control(RTL_CCTL_DCACHE_INVALIDATE);
    EXPECT_EQ(switch_reads(kBuffer), 7U);
    EXPECT_EQ(found(), Names{"dirty-discarded hazard"});
}

TEST_F(DirtyDiscarded, BytesThatAreWrittenAgainWereNotNeeded) {
    store_hit(kCached, 7);
    operate(kBuffer, RTL_INVALIDATE);
    store(kCached, 8);
    load(kCached);
    EXPECT_EQ(found(), Names{});
}

TEST_F(DirtyDiscarded, AReceiveBufferMayHoldOldDirtyBytes) {
    for (uint32_t offset = 0; offset < 128; offset += 4) {
        store_hit(kCached + offset, UINT32_MAX);
    }
    control(RTL_CCTL_DCACHE_INVALIDATE);
    hand_over(kRxSlot, kBuffer + 2, 124);
    switch_writes(kBuffer + 2, 61);
    give_back(kRxSlot);
    for (uint32_t offset = 0; offset < 128; offset += 4) {
        load(kCached + offset);
    }
    EXPECT_EQ(found(), Names{});
}

TEST_F(DirtyDiscarded, AReceiveBuffersNeighbourMayNot) {
    store_hit(kCached + 60, 7);
    operate(kBuffer + 48, RTL_INVALIDATE);
    hand_over(kRxSlot, kBuffer, 60);
    switch_writes(kBuffer, 60);
    load(kCached + 60);
    EXPECT_EQ(found(), Names{"dirty-discarded corruption"});
}

TEST_F(DirtyDiscarded, AWarmResetLosesAFlag) {
    at(40);
    store_hit(kCached, 7);
    store_hit(kCached + 64, 7);
    at(60);
    store(kCached + 128, 7);
    at(80);
    memory->reset(origin, false);
    EXPECT_EQ(found(), Names{});
    origin.cycle += 1000000000;
    at(120);
    EXPECT_EQ(load(kUncached), kBuffer);
    EXPECT_EQ(parties(), (Names{"reset 80", "store 40", "uncached-load 120"}));
    EXPECT_EQ(load(kCached + 128), 7U);
    EXPECT_EQ(found(), (Names{"dirty-discarded corruption", "dirty-discarded hazard"}));
}

TEST_F(DirtyDiscarded, TheNextBootMayReadPaddingInAPageThatItReuses) {
    store_hit(kCached, 7);
    memory->reset(origin, false);
    origin.cycle += 1000000000;
    for (uint32_t offset = 16; offset < 128; offset += 16) {
        store(kCached + offset, 1);
    }
    load(kCached);
    EXPECT_EQ(found(), Names{});
}

TEST_F(DirtyDiscarded, NothingOutlivesAColdResetOrALoad) {
    store_hit(kCached, 7);
    memory->reset(origin, true);
    store_hit(kCached, 7);
    memory->reset(origin, false);
    memory->loaded(kBuffer, 4);
    load(kCached);
    EXPECT_EQ(found(), Names{});
}

using UncachedAlias = CheckerTest;

TEST_F(UncachedAlias, ALoadMustMeetTheDirtyBytes) {
    at(40);
    store_hit(kCached, 7);
    store_hit(kCached + 16, 7);
    at(80);
    load(kUncached + 20);
    EXPECT_EQ(found(), Names{});
    load(kUncached);
    EXPECT_EQ(found(), Names{"uncached-alias hazard"});
    EXPECT_EQ(bytes(), "0 00001000 00000007");
    EXPECT_EQ(parties(), (Names{"uncached-load 80", "store 40"}));
}

TEST_F(UncachedAlias, AStoreIsAtRiskFromTheWholeLine) {
    store(kCached, 7);
    store(kUncached + 8, 1);
    EXPECT_EQ(found(), Names{"uncached-alias hazard"});
}

TEST_F(UncachedAlias, ACleanLineIsHarmless) {
    store_hit(kCached, 7);
    operate(kBuffer, RTL_WRITE_BACK);
    store(kUncached, 1);
    load(kCached);
    EXPECT_EQ(found(), Names{});
}

TEST_F(UncachedAlias, ItsDamageIsAFindingOfItsOwn) {
    MemoryParameters parameters = checked_parameters();
    parameters.uncached_hit = UncachedHit::kInvalidate;
    build(parameters);
    store_hit(kCached, 7);
    load(kUncached);
    EXPECT_EQ(found(), (Names{"uncached-alias hazard", "dirty-discarded corruption"}));
}

}  // namespace
}  // namespace rtl8196e::test

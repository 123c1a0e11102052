// SPDX-License-Identifier: MIT
#include "contract_bench.h"

namespace rtl8196e::test {
namespace {

class Allocations : public ContractTest {
  protected:
    static constexpr uint32_t kData = 0x10000;
    static constexpr uint32_t kPage = 4096;

    Allocations() { start_empty(); }

    void arm_data(uint32_t length = kBufferBytes) { arm_mbuf(0, {kData, length}); }

    static uint32_t page_of(uint32_t address) { return kKseg0 + 0x4000 + address / kPage * 36; }
    void get_pages(uint32_t address, uint32_t order) {
        enter(kGetFreePages, {});
        registers[checker::kSp] -= 32;
        call(kAllocPages, {0, order}, page_of(address));
        registers[checker::kSp] += 32;
        leave(kKseg0 + address);
    }
    void show_page_layout() {
        get_pages(0x30000, 0);
        get_pages(0x33000, 0);
    }

    void send_small(uint32_t address) {
        queue_tx(port.rings[kTx].position, {address, 64});
        finish(kTx);
    }
    void restart() {
        stop();
        start_empty();
    }
};

TEST_F(Allocations, ABufferMayGoOnceTheSwitchHasFinished) {
    kmalloc(kData, kBufferBytes);
    map(kData, kBufferBytes);
    arm_data();
    use_next(kMbufs, kBufferBytes);
    finish(kMbufs);
    call(kDmaSync, {0, kData, kBufferBytes});
    call(kMemcpy, {kCached, kKseg0 + kData, kBufferBytes});
    unmap(kData);
    kfree(kData);
    kmalloc(kData, kBufferBytes);
    arm_mbuf(1, {kData, kBufferBytes});
    stop();
    kfree(kData);
    EXPECT_EQ(verdict(), "");
}

TEST_F(Allocations, AnOwnedBufferIsFreed) {
    kmalloc(kData, 2048);
    arm_data();
    kfree(kData);
    EXPECT_EQ(verdict(), "freed-while-owned hazard: free handover");
    kmalloc(kData, 2048);
    restore(saved());
    use_next(kMbufs, 64);
    EXPECT_EQ(verdict(), "freed-while-owned corruption: free handover dma-write allocation");
}

TEST_F(Allocations, AStopInTimeLeavesItAHazard) {
    arm_data();
    kmalloc(kData, 64);
    restart();
    arm_data(64);
    use_next(kMbufs, 64);
    EXPECT_EQ(verdict(), "freed-while-owned hazard: allocation handover");
}

TEST_F(Allocations, OnlyTheLastUnmapCounts) {
    map(kData, 64);
    map(kData, 64);
    queue_tx(0, {kData, 64});
    unmap(kData);
    EXPECT_EQ(verdict(), "");
    unmap(kData);
    transmit();
    EXPECT_EQ(verdict(), "freed-while-owned corruption: unmap handover dma-read");
}

TEST_F(Allocations, ARunningRingIsFreed) {
    kmalloc(kData, 4 * kSlots);
    set_ring(kTx, kData, kSlots);
    send_small(0x8000);
    kfree(kData);
    EXPECT_EQ(verdict(), "freed-while-owned hazard: free");
    fetch_word(kTx);
    EXPECT_EQ(verdict(), "freed-while-owned corruption: free dma-read");
    EXPECT_EQ(findings()[0]["location"]["slot"], 1);
}

TEST_F(Allocations, ARingThatStopsIsOutOfDanger) {
    kmalloc(kData, 4 * kSlots);
    set_ring(kTx, kData, kSlots);
    kfree(kData);
    stop();
    kmalloc(kData, 4 * kSlots);
    set_ring(kTx, kData, kSlots);
    fetch_word(kTx);
    EXPECT_EQ(verdict(), "freed-while-owned hazard: free");
}

TEST_F(Allocations, AFreeBufferIsHandedOver) {
    kmalloc(kData, 2048);
    kfree(kData);
    arm_data();
    EXPECT_EQ(verdict(), "dma-after-free hazard: handover free");
    kmalloc(kData, 2048);
    use_next(kMbufs, 64);
    EXPECT_EQ(verdict(), "dma-after-free corruption: handover free dma-write allocation");
}

TEST_F(Allocations, PagesAreFollowedOnceTheirLayoutShows) {
    show_page_layout();
    get_pages(kData, 1);
    queue_tx(0, {kData + kPage, kPage});
    finish(kTx);
    call(kFreePages, {page_of(kData), 1});
    EXPECT_EQ(verdict(), "");
    queue_tx(1, {kData + kPage, 64});
    EXPECT_EQ(verdict(), "dma-after-free hazard: handover free");
}

TEST_F(Allocations, NoPageIsKnownToBeFreeAfterAnUnseenAllocation) {
    show_page_layout();
    call(kFreePages, {page_of(kData), 0});
    call(kAllocPagesBulk);
    arm_data();
    EXPECT_EQ(verdict(), "");
}

TEST_F(Allocations, ABufferEndsBehindItsAllocation) {
    kmalloc(kData, 1500);
    arm_data();
    use_next(kMbufs, 1500);
    kmalloc(kData + 1504, 32);
    EXPECT_EQ(verdict(), "out-of-bounds hazard: allocation handover");
    use_next(kMbufs, 1501);
    EXPECT_EQ(verdict(), "out-of-bounds corruption: allocation handover dma-write");
    EXPECT_EQ(findings()[0]["address"], kData + 1500);
    EXPECT_EQ(findings()[0]["length"], 1);
}

TEST_F(Allocations, ADescriptorEndsBehindItsAllocation) {
    kmalloc(kData, 16);
    arm_pkthdr(0, kData);
    EXPECT_EQ(verdict(), "out-of-bounds hazard: allocation handover");
}

TEST_F(Allocations, TheRealSizeCounts) {
    kmalloc(kData, 1500);
    call(kKsize, {kKseg0 + kData}, 2048);
    arm_data();
    set_dram_word(0x5000, 1500);
    enter(kReserve, {kKseg0 + 0x5000});
    set_dram_word(0x5000, 2048);
    leave(kKseg0 + buffer(1));
    arm_mbuf(1, {buffer(1), 2048});
    EXPECT_EQ(verdict(), "");
    map(buffer(1), 2049);
    EXPECT_EQ(detail("block_bytes"), 2048);
}

TEST_F(Allocations, AShortMappingDoesNotHideAFree) {
    kmalloc(kData, 2048);
    map(kData, 1500);
    arm_data();
    EXPECT_EQ(verdict(), "out-of-bounds hazard: map handover");
    kfree(kData);
    use_next(kMbufs, 64);
    EXPECT_EQ(found(), (Names{"out-of-bounds hazard", "freed-while-owned corruption"}));
}

TEST_F(Allocations, AFlushMapsWholeLines) {
    kmalloc(buffer(1), 2048);
    flush(buffer(1), kBufferBytes - 15);
    arm_mbuf(1, {buffer(1), kBufferBytes});
    EXPECT_EQ(verdict(), "");
    kmalloc(kData, 2048);
    flush(kData, kBufferBytes - 16);
    arm_data();
    EXPECT_EQ(verdict(), "out-of-bounds hazard: sync handover");
}

TEST_F(Allocations, CallsThatReachTooFarAreHazards) {
    kmalloc(kData, 60);
    queue_tx(0, {kData, 60});
    finish(kTx);
    flush(kData, 64);
    EXPECT_EQ(verdict(), "");
    flush(kData, 65);
    call(kMemcpy, {kCached, kKseg0 + kData, 61});
    map(kData, 61);
    call(kDmaSync, {0, kData + 2, 60});
    EXPECT_EQ(verdict(),
              "out-of-bounds hazard: sync allocation\n"
              "out-of-bounds hazard: copy allocation\n"
              "out-of-bounds hazard: map allocation\n"
              "out-of-bounds hazard: sync map");
}

TEST_F(Allocations, FourStopsLeaveTheirBuffersBehind) {
    for (uint32_t round = 0; round < 4; ++round) {
        EXPECT_EQ(verdict(), "");
        kmalloc(buffer(round), 2048);
        arm_mbuf(0, {buffer(round), kBufferBytes});
        restart();
    }
    EXPECT_EQ(verdict(), "buffer-leak hazard: allocation ring-stop");
    EXPECT_EQ(detail("lost_bytes"), 4 * 2048);
}

TEST_F(Allocations, WhatIsFreedOrPooledIsNoLeak) {
    for (uint32_t round = 0; round < 12; ++round) {
        kmalloc(buffer(round), 2048);
        arm_mbuf(0, {buffer(round), kBufferBytes});
        kmalloc(buffer(20 + round), 2048);
        for (uint32_t age = 0; age < 3 && age <= round; ++age) {
            arm_mbuf(1 + age, {buffer(20 + round - age), kBufferBytes});
        }
        stop();
        kfree(buffer(round));
        start_empty();
    }
    EXPECT_EQ(verdict(), "");
}

TEST_F(Allocations, FinishedBuffersPileUpOverFourStops) {
    for (uint32_t round = 0; round < 4; ++round) {
        EXPECT_EQ(verdict(), "");
        for (uint32_t frame = 0; frame < 100; ++frame) {
            kmalloc(kData + 0x8000 * round + 64 * frame, 64);
            send_small(kData + 0x8000 * round + 64 * frame);
        }
        restart();
    }
    EXPECT_EQ(verdict(), "buffer-leak hazard: allocation");
}

TEST_F(Allocations, ThousandsOfBuffersGrowOld) {
    for (uint32_t frame = 0; frame < 2048; ++frame) {
        kmalloc(kData + 64 * frame, 64);
        send_small(kData + 64 * frame);
    }
    EXPECT_EQ(verdict(), "");
    work(260);
    for (uint32_t frame = 0; frame < 1024; ++frame) {
        send_small(0x8000);
    }
    EXPECT_EQ(verdict(), "buffer-leak hazard: allocation");
    EXPECT_EQ(detail("buffers"), 2048);
}

}  // namespace
}  // namespace rtl8196e::test

// SPDX-License-Identifier: MIT
#include "contract_bench.h"

namespace rtl8196e::test {
namespace {

class RunningRings : public ContractTest {
  protected:
    RunningRings() { start(); }

    void send(uint32_t index) {
        queue_tx(index);
        kick();
        transmit();
    }
};

using SlotOwnership = RunningRings;
using Waits = RunningRings;

TEST_F(SlotOwnership, ACorrectDriverGoesRoundItsRings) {
    for (uint32_t frame = 0; frame < 3 * kSlots; ++frame) {
        serve(frame % kSlots);
        send(frame % kSlots);
        sleep(2000);
    }
    EXPECT_EQ(verdict(), "");
}

TEST_F(SlotOwnership, ReadingAFrameAfterItsHandoverIsAHazard) {
    receive();
    take(0);
    at(10);
    arm(0);
    at(20);
    read(buffer(0) + 12);
    EXPECT_EQ(found(), Names{"owned-read hazard"});
    EXPECT_EQ(parties(), (Names{"uncached-load 20", "handover 10"}));
}

TEST_F(SlotOwnership, ItIsCorruptionOnceTheNextFrameComesIn) {
    receive();
    take(0);
    arm_mbuf(1, {buffer(0), kBufferBytes});
    use_next(kMbufs, 64);
    read(buffer(0) + 20);
    EXPECT_EQ(verdict(), "owned-read corruption: uncached-load handover dma-write");
}

TEST_F(SlotOwnership, AnotherBufferIsTakenForTheFrame) {
    receive();
    take(0);
    read(buffer(1));
    EXPECT_EQ(verdict(), "owned-read hazard: uncached-load handover");
    read(buffer(1) + 12, 2);
    EXPECT_EQ(verdict(), "unfilled-buffer corruption: uncached-load handover");
    EXPECT_EQ(detail("frame_slot"), 0);
}

TEST_F(SlotOwnership, ALengthIsReadBeforeTheSwitchWritesIt) {
    at(10);
    read(pkthdr(0) + 4, 2);
    receive();
    at(20);
    poll(0);
    arm(0);
    EXPECT_EQ(found(), Names{"early-read corruption"});
    EXPECT_EQ(parties(), (Names{"uncached-load 10", "owner-check 20", "dma-write null"}));
}

TEST_F(SlotOwnership, AnEarlyReadOfAFilledSlotIsAHazard) {
    receive();
    read(pkthdr(0) + 4, 2);
    poll(0);
    arm(0);
    EXPECT_EQ(verdict(), "early-read hazard: uncached-load owner-check");
}

TEST_F(SlotOwnership, AnEarlyReadHasThreeExcuses) {
    read(pkthdr(0) + 4, 2);
    receive();
    take(0);  // It is read again.
    arm(0);
    read(pkthdr(1) + 4, 2);
    poll(1);  // There is no frame.
    receive();
    poll(1);
    arm(1);
    read(pkthdr(2) + 4, 2);
    work(10);  // It was long ago.
    receive();
    poll(2);
    arm(2);
    EXPECT_EQ(verdict(), "");
}

TEST_F(SlotOwnership, TheMbufWordAndThePositionAreOwnerChecks) {
    receive();
    poll(0, kMbufs);
    read(pkthdr(0) + 4, 2);
    poll(0);
    arm(0);
    receive();
    touch(PortAccess::kRxPosition);
    read(pkthdr(1) + 4, 2);
    poll(1);
    arm(1);
    EXPECT_EQ(verdict(), "");
}

TEST_F(SlotOwnership, DescriptorsMayChangeSlots) {
    for (const uint32_t index : {0, 1}) {
        receive();
        take(index);
    }
    arm_pkthdr(0, pkthdr(1));
    arm_pkthdr(1, pkthdr(0));
    arm_mbuf(0, {buffer(0), kBufferBytes});
    arm_mbuf(1, {buffer(1), kBufferBytes});
    serve(2);
    serve(3);
    receive();
    poll(0);
    read(pkthdr(1) + 4, 2);
    sleep(300);
    EXPECT_EQ(verdict(), "");
}

TEST_F(SlotOwnership, TheReceivingDriverWrapsBeforeTheRingDoes) {
    serve(0);
    receive();
    take(1);
    arm(1);
    poll(0);
    poll(0);
    EXPECT_EQ(verdict(), "missing-wrap corruption: handover");
    EXPECT_EQ(findings()[0]["location"]["slot"], 1);
}

TEST_F(SlotOwnership, ADriverMayRefillSlotZeroLate) {
    receive();
    take(0);
    receive();
    take(1);
    poll(0);
    poll(0);
    arm(0);
    poll(0);
    poll(2);
    EXPECT_EQ(verdict(), "");
}

TEST_F(SlotOwnership, TheSendingDriverWrapsBeforeTheRingDoes) {
    send(0);
    at(10);
    send(1);
    at(20);
    queue_tx(0);
    EXPECT_EQ(found(), Names{"missing-wrap corruption"});
    EXPECT_EQ(parties(), Names{"handover 10"});
}

TEST_F(SlotOwnership, TheSwitchRunsPastTheEnd) {
    for (uint32_t index = 0; index < kSlots; ++index) {
        queue_tx(index);
        finish(kTx, false);
    }
    EXPECT_EQ(verdict(), "missing-wrap corruption: handover");
}

TEST_F(Waits, AMaskKeepsAFrameWaiting) {
    poll(0);
    port.interrupt_mask = 0;
    touch(PortAccess::kMask);
    receive();
    sleep(190);
    EXPECT_EQ(verdict(), "");
    restore(saved());
    sleep(30);
    EXPECT_EQ(verdict(), "lost-interrupt corruption: mask owner-check dma-write");
    EXPECT_EQ(detail("CPUIIMR"), 0);
}

TEST_F(Waits, ALateAcknowledgeKeepsAFrameWaiting) {
    poll(0);
    receive();
    touch(PortAccess::kRxAcknowledge);
    sleep(300);
    EXPECT_EQ(verdict(), "lost-interrupt corruption: acknowledge owner-check dma-write");
}

TEST_F(Waits, ALateAcknowledgeWithoutAFrameIsAHazard) {
    poll(0);
    touch(PortAccess::kRxAcknowledge);
    poll(0);
    sleep(300);
    EXPECT_EQ(verdict(), "");
    poll(0);
    touch(PortAccess::kRxAcknowledge);
    sleep(300);
    EXPECT_EQ(verdict(), "lost-interrupt hazard: acknowledge owner-check");
}

TEST_F(Waits, ABusyCpuMayBeLate) {
    receive();
    queue_tx(0);
    work(5000);
    EXPECT_EQ(verdict(), "");
}

TEST_F(Waits, ATxRingBehindTheRxRingIsNotPolledForFrames) {
    set_ring(kTx, port.rings[kPkthdrs].address + 4 * kSlots, kSlots);
    queue_tx(0);
    kick();
    receive();
    for (int reclaim = 0; reclaim < 30; ++reclaim) {
        poll(0, kTx);
        work(10);
    }
    EXPECT_EQ(verdict(), "");
}

TEST_F(Waits, NoneCountsBeforeTheGuestHasSleptAndUsedTheSwitch) {
    stop();
    memory->reset(origin, false);
    work(10);
    start();
    receive();
    sleep(1000);
    EXPECT_EQ(verdict(), "");
    touch(PortAccess::kMask);
    sleep(300);
    EXPECT_EQ(found(), Names{"lost-interrupt corruption"});
}

TEST_F(Waits, TheReceiverStarvesAfterTheLastFailedAllocation) {
    ask(R"({"what": "fail-allocations"})");
    for (uint32_t index = 0; index < kSlots; ++index) {
        receive();
        take(index);
        arm_pkthdr(index, pkthdr(index));
    }
    for (int retry = 0; retry < 3; ++retry) {
        call(kAllocSkb);
        sleep(1000);
    }
    EXPECT_EQ(verdict(), "");
    sleep(300);
    EXPECT_EQ(verdict(), "rx-starved corruption: uncached-load failed-allocation");
}

TEST_F(Waits, AFrameIsNotKicked) {
    at(10);
    send(0);
    at(20);
    queue_tx(1);
    sleep(190);
    EXPECT_EQ(verdict(), "");
    sleep(30);
    EXPECT_EQ(found(), Names{"missing-kick corruption"});
    EXPECT_EQ(parties(), (Names{"handover 20", "kick 10"}));
}

TEST_F(Waits, ARunningEngineNeedsNoKick) {
    queue_tx(0);
    kick();
    queue_tx(1);
    transmit();
    sleep(1000);
    EXPECT_EQ(verdict(), "");
}

TEST_F(Waits, TheQueueStaysStopped) {
    send(0);
    call(kEnqueue);
    call(kDequeue, {}, kCached);
    sleep(300);
    EXPECT_EQ(verdict(), "queue-stopped corruption: handover enqueue");
}

TEST_F(Waits, TheQueueStaysStoppedAfterARestart) {
    send(0);
    port.rings[kTx].position = 0;
    touch(PortAccess::kControl);
    call(kEnqueue);
    sleep(300);
    EXPECT_EQ(verdict(), "queue-stopped corruption: rewind handover enqueue");
}

TEST_F(Waits, AnEmptiedQueueOrABusyRingIsNoStop) {
    call(kEnqueue);
    call(kDequeue);
    sleep(300);
    queue_tx(0);
    kick();
    call(kEnqueue);
    sleep(300);
    EXPECT_EQ(verdict(), "");
}

TEST_F(Waits, TheQueueMayWaitForTheLink) {
    port.has_link = false;
    call(kEnqueue);
    sleep(5000);
    port.has_link = true;
    sleep(3000);
    EXPECT_EQ(verdict(), "");
    sleep(300);
    EXPECT_EQ(found(), Names{"queue-stopped corruption"});
}

TEST_F(Waits, TheDriverPollsPastAFrameAfterARewind) {
    serve(0);
    port.rings[kPkthdrs].position = port.rings[kMbufs].position = 0;
    touch(PortAccess::kControl);
    receive();
    for (int round = 0; round < 30; ++round) {
        poll(1);
        work(10);
    }
    EXPECT_EQ(verdict(), "ring-position corruption: rewind owner-check dma-write");
    EXPECT_EQ(detail("driver_slot"), 1);
}

TEST_F(Waits, TheDriverTakesALaterFrameFirst) {
    receive();
    receive();
    take(1);
    EXPECT_EQ(verdict(), "");
    arm(1);
    EXPECT_EQ(verdict(), "ring-position corruption: owner-check dma-write");
}

TEST_F(Waits, AFrameMayBeDroppedUnread) {
    receive();
    receive();
    arm(0);
    take(1);
    sleep(300);
    EXPECT_EQ(verdict(), "");
}

TEST_F(Waits, TheDriverSendsOnAfterARewind) {
    send(0);
    port.rings[kTx].position = 0;
    touch(PortAccess::kControl);
    queue_tx(1);
    kick();
    EXPECT_EQ(verdict(), "ring-position corruption: rewind handover");
    EXPECT_EQ(detail("hardware_slot"), 0);
}

TEST_F(Waits, BothEndsMayRewindTogether) {
    send(0);
    send(1);
    port.rings[kTx].position = 0;
    touch(PortAccess::kControl);
    send(0);
    sleep(300);
    EXPECT_EQ(verdict(), "");
}

}  // namespace
}  // namespace rtl8196e::test

// SPDX-License-Identifier: MIT
#include "bench.h"

namespace bench {

class Tx : public Bench {
  protected:
    /// Makes slot 0 a chain of mbufs of these lengths.
    void describe_chain(const Bytes& frame, const std::vector<uint32_t>& lengths) {
        describe_tx(0, frame);
        uint32_t offset = 0;
        for (uint32_t i = 0; i < lengths.size(); offset += lengths[i++]) {
            put_bytes(tx_buffer(i), Bytes(frame.begin() + offset, frame.end()));
            put(tx_mbuf(i), i + 1 < lengths.size() ? kKseg0 | tx_mbuf(i + 1) : 0);
            put(tx_mbuf(i) + 8, lengths[i], 2);
            put(tx_mbuf(i) + 12, kKseg0 | tx_buffer(i));
        }
    }

    void submit(uint32_t slot = 0) {
        hand_over(tx_word(slot));
        kick();
        run();
    }

    void expect_refused() {
        submit();
        EXPECT_TRUE(sent.empty());
        EXPECT_EQ(drops("tx_bad_descriptor"), 1U);
        EXPECT_FALSE(switch_owns(tx_word(0)));
        EXPECT_EQ(chip->read(kIsr), kTxError | kTxDone | kTxDrained);
    }
};

TEST_F(Tx, SendsAFrameAndWritesOnlyTheOwnerBit) {
    bring_up();
    const uint64_t kicked = now;
    send(frame_of(1514));
    Bytes expected = dram->bytes;
    expected[tx_word(0) + 3] &= ~1;
    run();
    // Waking, six reads of descriptors and twelve bursts.
    const uint64_t first = kicked + 5 + 18 * 100;
    EXPECT_EQ(sent, (std::vector<WireFrame>{{frame_of(1514), first, first + 1526 * 80}}));
    EXPECT_EQ(captured_out, (std::vector<WireFrame>{{frame_of(1514), 0, first + 1526 * 80}}));
    EXPECT_TRUE(dram->bytes == expected);
    EXPECT_EQ(chip->read(kIsr), kTxDone | kTxDrained);
    EXPECT_EQ(chip->read(kIcr), kLinuxIcr);
    EXPECT_EQ(events, 7U);
}

TEST_F(Tx, WaitsForAKickWhileEnabled) {
    set_up_rings();
    send(frame_of(60));
    start();
    run();
    EXPECT_TRUE(sent.empty());
    kick();
    run();
    EXPECT_EQ(sent.size(), 1U);
}

TEST_F(Tx, KeepsGoingWithoutAnotherKick) {
    bring_up();
    send(frame_of(1514));
    run(1000);
    describe_tx(1, frame_of(60));
    hand_over(tx_word(1));
    run();
    EXPECT_EQ(sent.size(), 2U);
}

TEST_F(Tx, ALateStoreToTheBufferReachesTheWire) {
    bring_up();
    send(frame_of(1514));
    run(700);
    put(tx_buffer(0) + 20, 0);
    put(tx_buffer(0) + 1500, 0);
    run();
    Bytes expected = frame_of(1514);
    std::fill_n(&expected[1500], 4, 0);
    EXPECT_EQ(sent.at(0).bytes, expected);
}

TEST_F(Tx, TheWireHoldsTheRingBack) {
    for (const uint64_t latency_ns : {0, 100}) {
        power_on();
        dram->latency_ns = latency_ns;
        bring_up(40);
        for (uint8_t i = 0; i < 40; ++i) {
            send(frame_of(1514, i));
        }
        run(100'000);
        // One frame is on the wire and one waits for it.
        EXPECT_FALSE(switch_owns(tx_word(1)));
        EXPECT_TRUE(switch_owns(tx_word(2)));
        run(10 * kMs);
        ASSERT_EQ(sent.size(), 40U);
        for (uint8_t i = 0; i < 40; ++i) {
            EXPECT_EQ(sent[i].bytes, frame_of(1514, i));
            EXPECT_EQ(sent[i].first_ns, sent[0].first_ns + i * 123040);
        }
        EXPECT_EQ(chip->read(kTxBase), kKseg1 | tx_word(0));
        EXPECT_EQ(count("/occupancy/tx/maximum"), 40U);
        EXPECT_EQ(count("/occupancy/tx/minimum"), 1U);
    }
}

TEST_F(Tx, AStuckReceiverDoesNotStarveIt) {
    bring_up(20);
    for (int i = 0; i < 60; ++i) {
        arrive(frame_of(1514));
    }
    run(10 * kMs);
    for (int i = 0; i < 20; ++i) {
        send(frame_of(1514));
    }
    run(10 * kMs);
    EXPECT_EQ(sent.size(), 20U);
    EXPECT_EQ(count("/packet_buffer/peak_bytes"), 17U * 1536);
}

TEST_F(Tx, ShortFramesArePaddedWithZeros) {
    bring_up();
    send(frame_of(100));
    send(frame_of(42));
    run();
    Bytes expected = frame_of(42);
    expected.resize(60);
    EXPECT_EQ(sent.at(1).bytes, expected);
    EXPECT_EQ(sent[1].last_ns - sent[1].first_ns, 5760U);
}

TEST_F(Tx, TheLoadersLengthsCountAnFcsThatIsNotRead) {
    set_up_rings();
    start(kLoaderIcr);
    describe_chain(frame_of(104), {50, 52, 2});
    submit();
    EXPECT_EQ(sent.at(0).bytes, frame_of(100));
    uint32_t read = 0;
    for (const Access& access : dram->log) {
        read += access.purpose.part == rtl8196e::Part::kBuffer ? access.length : 0;
    }
    EXPECT_EQ(read, 100U);
}

TEST_F(Tx, NeedsPort4OrTheLookupFlag) {
    bring_up();
    for (const uint32_t slot : {0, 1}) {
        describe_tx(slot, frame_of(60, slot));
        put(tx_pkthdr(slot) + 15, 0x07, 1);
    }
    put(tx_pkthdr(1) + 12, 0x8860, 2);
    submit(0);
    submit(1);
    ASSERT_EQ(sent.size(), 1U);
    EXPECT_EQ(sent[0].bytes, frame_of(60, 1));
    EXPECT_EQ(drops("tx_no_port"), 1U);
}

TEST_F(Tx, FollowsAChain) {
    bring_up();
    describe_chain(frame_of(1514), {14, 0, 1, 1300, 199});
    submit();
    EXPECT_EQ(sent.at(0).bytes, frame_of(1514));
}

TEST_F(Tx, RefusesAChainThatEndsEarly) {
    bring_up();
    describe_chain(frame_of(100), {40, 59});
    expect_refused();
}

TEST_F(Tx, RefusesAnMbufLongerThanItsFrame) {
    bring_up();
    describe_chain(frame_of(100), {101});
    expect_refused();
}

TEST_F(Tx, RefusesAChainThatLoops) {
    bring_up();
    describe_chain(frame_of(100), {0});
    put(tx_mbuf(0), kKseg0 | tx_mbuf(0));
    expect_refused();
}

TEST_F(Tx, RefusesAFrameOverTheLimit) {
    bring_up();
    describe_tx(0, frame_of(1533));
    expect_refused();
}

TEST_F(Tx, RefusesAWildDataPointer) {
    bring_up();
    describe_tx(0, frame_of(1514));
    put(tx_mbuf(0) + 12, kKseg0 | (kDramBytes - 200));
    expect_refused();
    EXPECT_EQ(count("/cpu_port/dma_errors"), 1U);
}

TEST_F(Tx, TheHigherRingGoesFirst) {
    bring_up();
    describe_tx(9, frame_of(60, 9));
    put(0x3800, kKseg0 | tx_pkthdr(9) | 3);
    chip->write(kTxBase + 4, kKseg1 | 0x3800);
    send(frame_of(60));
    run();
    ASSERT_EQ(sent.size(), 2U);
    EXPECT_EQ(sent[0].bytes, frame_of(60, 9));
    EXPECT_EQ(chip->read(kIsr), 0x606U);
}

TEST_F(Tx, AFrameCutOffByAStopIsSentWholeLater) {
    bring_up();
    send(frame_of(1514));
    run(700);
    chip->write(kIcr, 0);
    dram->log.clear();
    run();
    EXPECT_TRUE(dram->log.empty());
    start();
    kick();
    run();
    ASSERT_EQ(sent.size(), 1U);
    EXPECT_EQ(sent[0].bytes, frame_of(1514));
}

TEST_F(Tx, CanBePaused) {
    set_up_rings();
    start(kLinuxIcr | 1 << 21);
    send(frame_of(60));
    run();
    EXPECT_TRUE(sent.empty());
    chip->write(kIcr, kLinuxIcr);
    run();
    EXPECT_EQ(sent.size(), 1U);
}

TEST_F(Tx, CanBeLoopedBack) {
    set_up_rings();
    start(kLinuxIcr | 1 << 19);
    send(frame_of(300));
    run();
    EXPECT_TRUE(sent.empty());
    EXPECT_EQ(collect(), Frames{frame_of(300)});
}

TEST_F(Tx, EagerDmaNeedsNoKick) {
    parameters.eager_dma_ns = 1000;
    power_on();
    bring_up();
    EXPECT_EQ(chip->read(kIsr), 0U);
    describe_tx(0, frame_of(60));
    hand_over(tx_word(0));
    run(2000);
    EXPECT_EQ(sent.size(), 1U);
    chip->write(kIcr, 0);
    EXPECT_EQ(chip->read(kIsr) & kTxDone, kTxDone);
    run();
    EXPECT_EQ(chip->next_event(), UINT64_MAX);
}

TEST_F(Tx, SlowDmaFollowsTheSeed) {
    const auto leaves_at = [this](uint32_t slow_dma_ns, uint64_t seed) {
        parameters.slow_dma_ns = slow_dma_ns;
        parameters.seed = seed;
        power_on();
        bring_up();
        send(frame_of(1514));
        run();
        return sent.at(0).first_ns;
    };
    EXPECT_EQ(leaves_at(0, 1), leaves_at(0, 2));
    EXPECT_EQ(leaves_at(20000, 1), leaves_at(20000, 1));
    EXPECT_NE(leaves_at(20000, 1), leaves_at(20000, 2));
    EXPECT_GT(leaves_at(20000, 1), leaves_at(0, 1) + 10000);
}

}  // namespace bench

// SPDX-License-Identifier: MIT
#include "bench.h"

namespace bench {

class Registers : public Bench {
  protected:
    void write_entry(uint32_t table, uint32_t index, uint32_t word0, uint32_t word1) {
        chip->write(0x1b804d20, word0);
        chip->write(0x1b804d24, word1);
        chip->write(0x1b804d08, 0xbb000000 + (table << 16) + 32 * index);
        chip->write(0x1b804d00, 9);
        EXPECT_EQ(chip->read(0x1b804d00) & 1, 0U);
        EXPECT_EQ(chip->read(0x1b804d04), 0U);
    }

    bool reaches_cpu(const Bytes& destination) {
        Bytes frame = frame_of(60);
        std::copy(destination.begin(), destination.end(), frame.begin());
        arrive(frame);
        run();
        return !collect().empty();
    }

    void expect_as_after_reset() {
        for (const uint32_t address : {kIcr, kRxPkthdrBase, kTxBase, kImr, kIsr, kSirr, kFfcr}) {
            EXPECT_EQ(chip->read(address), 0U) << std::hex << address;
        }
        const std::pair<uint32_t, uint32_t> values[] = {
            {0x4048, 8},          {0x4114, 0x107f0038}, {0x4118, 0},          {0x4200, 0x81964000},
            {0x4314, 0x1003ffff}, {0x4410, 1},          {0x4418, 0x00080000}, {0x441c, 0x200},
            {0x4a00, 0x1ff},      {0x4a08, 0x00010001}, {0x4a0c, 0x00010001}, {0x4a10, 0x00010001},
            {0x4a14, 0x00010001}, {0x4a18, 1}};
        for (const auto& [offset, value] : values) {
            EXPECT_EQ(chip->read(0x1b800000 + offset), value) << std::hex << offset;
        }
        EXPECT_FALSE(irq);
    }

    void make_busy() {
        bring_up();
        chip->write(kImr, kRxDone);
        chip->write(kPcrp4, 0x31);
        chip->write(0x1b804200, 0);
        arrive(frame_of(60));
        run();
        ASSERT_TRUE(irq);
    }

    const Bytes own_{2, 0, 0, 0, 0, 0x88};
    const Bytes other_{2, 0, 0, 0, 0, 0x89};
    const Bytes broadcast_ = Bytes(6, 0xff);
};

TEST_F(Registers, TheInterruptIsStatusAndMask) {
    bring_up();
    arrive(frame_of(60));
    send(frame_of(60));
    run();
    EXPECT_FALSE(irq);
    chip->write(kImr, kRxDone | kTxDone);
    EXPECT_TRUE(irq);
    chip->write(kIsr, kRxDone);
    EXPECT_TRUE(irq);
    chip->write(kIsr, kTxDone);
    EXPECT_FALSE(irq);
    EXPECT_EQ(chip->read(kIsr), kTxDrained);
    EXPECT_EQ(count("/cpu_port/interrupts"), 1U);
}

TEST_F(Registers, LookupsAlwaysShowAsStopped) {
    chip->write(0x1b804418, 1 << 18);
    EXPECT_EQ(chip->read(0x1b804418), 3U << 18);
    chip->write(0x1b804418, 0);
    EXPECT_EQ(chip->read(0x1b804418), 1U << 19);
}

TEST_F(Registers, UnknownDestinationsFollowFfcr) {
    bring_up();
    for (uint32_t ffcr = 0; ffcr < 4; ++ffcr) {
        chip->write(kFfcr, ffcr);
        EXPECT_EQ(reaches_cpu(broadcast_), (ffcr & 1) != 0);
        EXPECT_EQ(reaches_cpu(own_), (ffcr & 2) != 0);
    }
    EXPECT_EQ(drops("rx_not_for_cpu"), 4U);
}

TEST_F(Registers, AValidInterfaceEntryIsEnough) {
    bring_up();
    chip->write(kFfcr, 0);
    write_entry(4, 7, 0x00110002, 0x00400000);
    EXPECT_FALSE(reaches_cpu(own_));
    write_entry(4, 7, 0x00110003, 0x00400000);
    EXPECT_TRUE(reaches_cpu(own_));
    EXPECT_FALSE(reaches_cpu(other_));
}

TEST_F(Registers, L2EntriesAreFoundByRow) {
    bring_up();
    chip->write(kFfcr, 0);
    EXPECT_FALSE(reaches_cpu({0, 0, 0, 0, 0, 1})) << "an empty entry matches nothing";
    write_entry(0, 4 * 0x8a + 3, 0, 0x025e0002);
    write_entry(0, 0, 0xffffffff, 0x025e30ff);
    EXPECT_EQ(chip->read(0x1b000004), 0x025e30ffU);
    EXPECT_TRUE(reaches_cpu(own_));
    EXPECT_TRUE(reaches_cpu(broadcast_));
    EXPECT_FALSE(reaches_cpu(other_));
    chip->write(0x1b000004, 0);
    EXPECT_FALSE(reaches_cpu(broadcast_));
}

TEST_F(Registers, ThePortsVlanChoosesTheFilter) {
    bring_up();
    chip->write(kFfcr, 0);
    write_entry(0, 4 * (0x8a ^ 0x0f), 0, 0x02de0002);
    write_entry(6, 3, 0x00542030, 0);
    EXPECT_FALSE(reaches_cpu(own_));
    chip->write(0x1b804a10, 5);
    EXPECT_TRUE(reaches_cpu(own_));
}

TEST_F(Registers, Phys) {
    EXPECT_EQ(read_phy(4, 2) << 16 | read_phy(4, 3), 0x001cc880U);
    EXPECT_EQ(read_phy(4, 1), 0x786dU);
    EXPECT_EQ(read_phy(4, 5), 0x45e1U);
    EXPECT_EQ(read_phy(0, 1), 0x7849U);
    EXPECT_EQ(chip->read(kPsrp4), 0x10f9U);
    EXPECT_EQ(chip->read(kPsrp4 - 4), 0x10e0U);
    write_phy(4, 0, 0x1200);
    EXPECT_EQ(read_phy(4, 0), 0x1000U);
    write_phy(4, 0, 0x8000);
    EXPECT_EQ(read_phy(4, 0), 0x3100U);
    write_phy(4, 22, 0x5bc7);
    write_phy(22, 22, 1);
    EXPECT_EQ(read_phy(4, 22), 0x5bc7U);
    EXPECT_EQ(read_phy(22, 22), 0U);
}

TEST_F(Registers, TheLinkGoesDownAndUp) {
    bring_up();
    chip->write(kImr, kLinkChanged);
    add_fault(R"({"kind": "link-down", "after_ns": 1000, "duration_ns": 1500000})");
    run(999);
    EXPECT_FALSE(irq);
    run(1);
    EXPECT_TRUE(irq);
    chip->write(kIsr, kLinkChanged);
    EXPECT_EQ(chip->read(kPsrp4), 0x11e0U);
    EXPECT_EQ(chip->read(kPsrp4), 0x10e0U);
    arrive(frame_of(60));
    send(frame_of(60));
    run();
    EXPECT_FALSE(irq);
    EXPECT_FALSE(switch_owns(tx_word(0)));
    EXPECT_TRUE(sent.empty() && captured_in.empty() && captured_out.empty());
    EXPECT_EQ(drops("rx_link_down") + drops("tx_link_down"), 2U);
    run();
    EXPECT_TRUE(irq);
    EXPECT_EQ(chip->read(kPsrp4), 0x10f9U);
    EXPECT_EQ(read_phy(4, 1), 0x7869U) << "the loss is latched";
    EXPECT_EQ(read_phy(4, 1), 0x786dU);
    EXPECT_TRUE(reaches_cpu(own_));
}

TEST_F(Registers, MibCounters) {
    const auto mib = [this](uint32_t port, uint32_t offset) {
        return chip->read(0x1b801000 + 0x80 * port + offset);
    };
    bring_up();
    reaches_cpu(broadcast_);
    reaches_cpu({1, 0, 0x5e, 0, 0, 1});
    arrive(frame_of(1514));
    send(frame_of(124));
    run();
    EXPECT_EQ(mib(4, 0x100), 64U + 64 + 1518);
    for (const uint32_t offset : {0x108, 0x130, 0x13c, 0x140, 0x808}) {
        EXPECT_EQ(mib(4, offset), 1U) << std::hex << offset;
    }
    EXPECT_EQ(mib(4, 0x11c), 2U);
    EXPECT_EQ(mib(4, 0x800), 128U);
    EXPECT_EQ(mib(6, 0x124), 1U);
    EXPECT_EQ(mib(6, 0x800), mib(4, 0x100));
    chip->write(0x1b801000, 0x7ffff);
    EXPECT_EQ(mib(4, 0x100), 0U);
    EXPECT_EQ(count("/cpu_port/rx_bytes"), 60U + 60 + 1514);
    EXPECT_EQ(count("/cpu_port/rx_short_frames"), 2U);
    EXPECT_EQ(count("/cpu_port/tx_short_frames"), 0U);
}

TEST_F(Registers, TheLowWordOfAnOctetCounterHas22Bits) {
    constexpr uint32_t kFrames = 2800;
    bring_up();
    for (uint32_t frame = 0; frame < kFrames; ++frame) {
        arrive(frame_of(1514));
    }
    run(400 * kMs);
    EXPECT_EQ(chip->read(0x1b801304), 1U);
    EXPECT_EQ(chip->read(0x1b801300), kFrames * 1518 - (1 << 22));
}

TEST_F(Registers, SirrResetsEverything) {
    make_busy();
    chip->write(kSirr, 4);
    expect_as_after_reset();
}

TEST_F(Registers, StoppingTheClockResetsEverything) {
    make_busy();
    chip->set_clock(false);
    expect_as_after_reset();
    EXPECT_EQ(chip->read(kPsrp4), 0x11f9U) << "the link was lost";
    bring_up();
    EXPECT_FALSE(reaches_cpu(own_));
    chip->set_clock(true);
    EXPECT_TRUE(reaches_cpu(own_));
}

TEST_F(Registers, ASoftResetRewindsTheRings) {
    make_busy();
    chip->write(kIcr, kLinuxIcr | 1 << 22);
    EXPECT_EQ(chip->read(kIcr), kLinuxIcr);
    EXPECT_EQ(chip->read(kRxPkthdrBase), kKseg1 | pkthdr_word(0));
}

TEST_F(Registers, TheWatchdogCanBeMadeToResetTheSwitch) {
    parameters.survives_watchdog_reset = false;
    power_on();
    make_busy();
    chip->reset(false);
    expect_as_after_reset();
    EXPECT_EQ(count("/cpu_port/rx_frames"), 1U);
}

TEST_F(Registers, TheSwitchOutlivesTheWatchdogButNotThePower) {
    make_busy();
    EXPECT_FALSE(dram->log.back().purpose.ring_predates_reset);
    EXPECT_TRUE(irq);
    chip->reset(false);
    EXPECT_TRUE(reaches_cpu(own_));
    EXPECT_FALSE(irq) << "only the interrupt mask is reset";
    EXPECT_TRUE(dram->log.back().purpose.ring_predates_reset);
    set_up_rings();
    EXPECT_TRUE(reaches_cpu(own_));
    EXPECT_FALSE(dram->log.back().purpose.ring_predates_reset);
    chip->reset(true);
    expect_as_after_reset();
}

TEST_F(Registers, TheReportShowsTheRings) {
    set_up_rings(3, 4, 2);
    start();
    arrive(frame_of(60));
    hand_over(tx_word(1));
    run();
    dram->log.clear();
    EXPECT_EQ(chip->report()["rings"], nlohmann::json::parse(R"([
        {"ring": "rx-pkthdr", "queue": 0, "base": 2684358656, "position": 1, "owners": "CSS",
         "wraps": true, "running": true, "predates_reset": false},
        {"ring": "rx-mbuf", "queue": 0, "base": 2684362752, "position": 1, "owners": "CSSS",
         "wraps": true, "running": true, "predates_reset": false},
        {"ring": "tx", "queue": 0, "base": 2684366848, "position": 0, "owners": "CS",
         "wraps": true, "running": true, "predates_reset": false}])"));
    EXPECT_TRUE(dram->log.empty());
}

TEST_F(Registers, AnIdleSwitchLeavesTheKernelAlone) {
    bring_up();
    run();
    EXPECT_LT(sc_core::sc_time_stamp(), sc_core::sc_time(1, sc_core::SC_NS));
}

}  // namespace bench

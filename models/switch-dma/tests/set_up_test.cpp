// SPDX-License-Identifier: MIT
// Settings that stop frames or slow them down, and what the report says of them.
#include "bench.h"

namespace bench {

class PortSetUp : public Bench {
  protected:
    static constexpr uint32_t kCscr = 0x1b804048;

    void SetUp() override {
        power_on();
        bring_up();
    }

    void change(uint32_t address, uint32_t clear, uint32_t set = 0) {
        chip->write(address, (chip->read(address) & ~clear) | set);
    }

    /// The directions in which a frame passes.
    std::string traffic() {
        sent.clear();
        arrive(frame_of(60));
        send(frame_of(64));
        run(2 * kMs);
        return std::string(collect().empty() ? "" : "rx") + (sent.empty() ? "" : "tx");
    }

    std::string barriers() {
        std::string text;
        const nlohmann::json report = chip->report();
        for (const nlohmann::json& each : report["barriers"]) {
            text += (text.empty() ? "" : ", ") + each["direction"].get<std::string>() + " " +
                    each["kind"].get<std::string>();
        }
        return text;
    }
};

TEST_F(PortSetUp, APortThatIsOffPassesNothing) {
    change(kPcrp4, 1);
    EXPECT_EQ(traffic(), "");
    EXPECT_EQ(barriers(), "rx port-off, tx port-off");
    EXPECT_EQ(drops("rx_port_off") + drops("tx_port_off"), 2U);
    change(kPcrp4, 1 << 3, 1);
    EXPECT_EQ(traffic(), "rxtx") << "bit 3 has no say";
    EXPECT_EQ(barriers(), "");
}

TEST_F(PortSetUp, TheJackIsWhereTheBoardHasIt) {
    constexpr uint32_t kPcrp0 = kPcrp4 - 16;
    constexpr uint32_t kPsrp0 = kPsrp4 - 16;
    constexpr uint32_t kLink = 1 << 4;
    parameters.jack_port = 0;
    SetUp();
    EXPECT_EQ(chip->read(kPsrp0) & kLink, kLink);
    EXPECT_EQ(chip->read(kPsrp4) & kLink, 0U);
    EXPECT_EQ(traffic(), "");
    change(kPcrp0, 0, 1);
    EXPECT_EQ(traffic(), "rx") << "the bench sends to port 4";
}

TEST_F(PortSetUp, APortThatDoesNotForwardReceivesNothing) {
    change(kPcrp4, 1 << 4);
    EXPECT_EQ(traffic(), "tx");
    EXPECT_EQ(barriers(), "rx not-forwarding");
}

TEST_F(PortSetUp, FramesWithoutAnFcsNeedBit3OfCscr) {
    change(kCscr, 1 << 3);
    EXPECT_EQ(traffic(), "rx");
    EXPECT_EQ(barriers(), "tx no-fcs");
    EXPECT_FALSE(switch_owns(tx_word(0)));
    chip->write(kIcr, kLoaderIcr);
    EXPECT_EQ(traffic(), "rxtx");
}

TEST_F(PortSetUp, PoweringThePhyDownEndsTheLink) {
    chip->write(kImr, kLinkChanged);
    write_phy(0, 0, 0x3900);
    EXPECT_EQ(traffic(), "rxtx") << "that PHY has no jack";
    write_phy(4, 0, 0x3900);
    EXPECT_TRUE(irq);
    EXPECT_EQ(chip->read(kPsrp4), 0x11e0U);
    EXPECT_EQ(read_phy(4, 1), 0x7849U);
    EXPECT_EQ(traffic(), "");
    EXPECT_EQ(barriers(), "rx phy-powered-down, tx phy-powered-down");
    write_phy(4, 0, 0x3100);
    EXPECT_EQ(traffic(), "rxtx");
}

TEST_F(PortSetUp, AForcedSpeedHoldsInBothDirections) {
    constexpr uint64_t kFrameNs = uint64_t{8 + 1000 + 4} * 800;
    constexpr uint64_t kGapNs = uint64_t{12} * 800;
    write_phy(4, 0, 0x0100);
    run(20 * kMs);
    EXPECT_EQ(chip->read(kPsrp4) & 0x1b, 0x18U);
    for (int frame = 0; frame < 2; ++frame) {
        arrive(frame_of(1000));
        send(frame_of(1000));
    }
    run(5 * kMs);
    for (const auto& frames : {captured_in, captured_out}) {
        ASSERT_EQ(frames.size(), 2U);
        EXPECT_EQ(frames[1].last_ns - frames[0].last_ns, kFrameNs + kGapNs);
    }
    EXPECT_EQ(sent[0].last_ns - sent[0].first_ns, kFrameNs);
}

TEST_F(PortSetUp, AnAdvertisementCountsFromTheNextNegotiation) {
    write_phy(4, 4, 0x0021);
    EXPECT_EQ(chip->read(kPsrp4), 0x10f9U);
    write_phy(4, 0, 0x3300);
    EXPECT_EQ(chip->read(kPsrp4), 0x11e0U);
    chip->write(kIsr, kLinkChanged);
    run(20 * kMs);
    EXPECT_EQ(chip->read(kIsr), kLinkChanged);
    EXPECT_EQ(chip->read(kPsrp4), 0x10f0U) << "10 Mbit/s, half duplex";
    write_phy(4, 4, 0x0001);
    write_phy(4, 0, 0x3300);
    EXPECT_EQ(barriers(), "rx no-link-mode, tx no-link-mode");
}

TEST_F(PortSetUp, AnInterfaceThatIsDownIsOnlyReportedOnceAFrameMeetsIt) {
    chip->write(kIcr, 0);
    EXPECT_EQ(barriers(), "");
    arrive(frame_of(60));
    run();
    EXPECT_EQ(barriers(), "rx rx-off");
    chip->write(kIcr, kLinuxIcr);
    EXPECT_EQ(barriers(), "");
    chip->write(kSirr, 0);
    EXPECT_EQ(barriers(), "rx not-ready");
}

TEST_F(PortSetUp, FramesForNobodyAreReportedUntilOnePasses) {
    chip->write(kFfcr, 0);
    EXPECT_EQ(traffic(), "tx");
    EXPECT_EQ(barriers(), "");
    traffic();
    traffic();
    EXPECT_EQ(barriers(), "rx not-for-cpu");
    chip->write(kFfcr, 3);
    traffic();
    EXPECT_EQ(barriers(), "");
}

}  // namespace bench

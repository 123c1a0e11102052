// SPDX-License-Identifier: MIT
#include "bench.h"

namespace bench {

class Faults : public Bench {
  protected:
    using Marks = std::vector<int>;

    void SetUp() override {
        power_on();
        bring_up(32);
    }

    /// Frames marked from 1 up come one a millisecond; returns the marks that the driver gets.
    Marks receive_marked(int frames) {
        Marks marks;
        for (int mark = 1; mark <= frames + 10; ++mark) {
            if (mark <= frames) {
                arrive(frame_of(60, mark));
            }
            run();
            for (const Bytes& frame : collect()) {
                marks.push_back(frame.at(14));
            }
        }
        return marks;
    }

    Marks send_marked(int frames) {
        sent.clear();
        for (int mark = 1; mark <= frames; ++mark) {
            send(frame_of(60, mark));
            run();
        }
        run(10 * kMs);
        Marks marks;
        for (const WireFrame& frame : sent) {
            marks.push_back(frame.bytes.at(14));
        }
        return marks;
    }

    std::string refusal(const std::string& text) {
        try {
            add_fault(text);
        } catch (const std::invalid_argument& error) {
            return error.what();
        }
        return "accepted";
    }
};

TEST_F(Faults, FramesCountFromWhenTheFaultIsAdded) {
    receive_marked(3);
    add_fault(R"({"kind": "loss", "at_frame": 2})");
    EXPECT_TRUE(chip->report()["faults"][0]["started_ns"].is_null());
    EXPECT_EQ(receive_marked(4), (Marks{1, 3, 4}));
    EXPECT_EQ(chip->report()["faults"], nlohmann::json::parse(R"(
        [{"kind": "loss", "fired": 1, "active": false, "started_ns": 15000000}])"));
}

TEST_F(Faults, CountAndDirection) {
    add_fault(R"({"kind": "loss", "direction": "tx", "at_frame": 2, "count": 2})");
    EXPECT_EQ(receive_marked(3), (Marks{1, 2, 3}));
    EXPECT_EQ(send_marked(5), (Marks{1, 4, 5}));
    EXPECT_EQ(drops("tx_injected"), 2U);
    EXPECT_EQ(captured_out.size(), 5U) << "the loss is beyond the jack";
}

TEST_F(Faults, AWindowOfTime) {
    add_fault(R"({"kind": "loss", "at_ns": 3000000, "duration_ns": 2000000})");
    EXPECT_EQ(receive_marked(6), (Marks{1, 2, 5, 6}));
}

TEST_F(Faults, AQueuedFrameIsJudgedWhenItArrives) {
    add_fault(R"({"kind": "peer-silent", "after_ns": 10000})");
    for (int i = 0; i < 5; ++i) {
        arrive(frame_of(60));
    }
    run();
    EXPECT_EQ(collect().size(), 2U);
}

TEST_F(Faults, ProbabilityFollowsTheSeed) {
    const auto survivors = [this](uint64_t seed) {
        parameters.seed = seed;
        SetUp();
        add_fault(R"({"kind": "loss", "probability": 0.25})");
        return receive_marked(200);
    };
    const Marks first = survivors(1);
    EXPECT_NEAR(first.size(), 150, 20);
    EXPECT_EQ(count("/faults/0/fired"), 200 - first.size());
    EXPECT_EQ(survivors(1), first);
    EXPECT_NE(survivors(2), first);
}

TEST_F(Faults, ASilentPeerStillListens) {
    add_fault(R"({"kind": "peer-silent", "at_frame": 2, "duration_ns": 2500000})");
    EXPECT_EQ(receive_marked(6), (Marks{1, 5, 6}));
    add_fault(R"({"kind": "peer-silent"})");
    EXPECT_EQ(receive_marked(2), Marks{});
    EXPECT_EQ(send_marked(2), (Marks{1, 2}));
}

TEST_F(Faults, DelayKeepsTheOrderAndThePace) {
    const uint64_t began = now;
    add_fault(R"({"kind": "delay", "direction": "rx", "delay_ns": 2500000})");
    EXPECT_EQ(receive_marked(4), (Marks{1, 2, 3, 4}));
    EXPECT_EQ(captured_in[0].last_ns, began + 2'500'000);
    EXPECT_EQ(captured_in[2].last_ns, began + 2'500'000 + 2 * 6720);
    EXPECT_EQ(captured_in[3].last_ns, began + 3 * kMs);

    add_fault(R"({"kind": "delay", "delay_ns": 2500000})");
    EXPECT_EQ(send_marked(4), (Marks{1, 2, 3, 4}));
    EXPECT_EQ(sent[0].last_ns, captured_out[0].last_ns + 2'500'000);
    EXPECT_EQ(sent[1].first_ns, sent[0].last_ns + 960);
}

TEST_F(Faults, ReorderLetsLaterFramesPass) {
    add_fault(R"({"kind": "reorder", "direction": "rx", "at_frame": 2, "delay_ns": 2500000})");
    add_fault(R"({"kind": "reorder", "direction": "tx", "delay_ns": 1500000})");
    EXPECT_EQ(receive_marked(5), (Marks{1, 3, 4, 2, 5}));
    EXPECT_EQ(send_marked(3), (Marks{2, 1, 3}));
}

TEST_F(Faults, ATimedStallEndsWithoutAKick) {
    add_fault(R"({"kind": "tx-stall", "at_frame": 2, "duration_ns": 50000000})");
    EXPECT_EQ(send_marked(3), Marks{1});
    EXPECT_EQ(chip->report()["rings"][2]["owners"].get<std::string>().substr(0, 4), "CSSC");
    EXPECT_EQ(receive_marked(1), Marks{1});
    run(50 * kMs);
    ASSERT_EQ(sent.size(), 3U);
    EXPECT_NEAR(sent[1].first_ns, sent[0].first_ns + 51 * kMs, 1000);
    EXPECT_EQ(count("/faults/0/fired"), 1U);
}

TEST_F(Faults, AnUntimedStallEndsWithTheDriversRecovery) {
    add_fault(R"({"kind": "tx-stall"})");
    EXPECT_EQ(send_marked(2), Marks{});
    chip->write(kIcr, 0);
    bring_up(32);
    EXPECT_EQ(send_marked(2), (Marks{1, 2}));
}

TEST_F(Faults, TheLinkCanFailAtAFrame) {
    add_fault(R"({"kind": "link-down", "at_frame": 3, "duration_ns": 1500000})");
    EXPECT_EQ(send_marked(6), (Marks{1, 2, 5, 6}));
}

TEST_F(Faults, TheMbufRingRunsAhead) {
    add_fault(R"({"kind": "mbuf-ahead", "at_frame": 2, "slots": 2})");
    EXPECT_EQ(receive_marked(3), (Marks{1, 2, 3}));
    EXPECT_EQ(get(rx_pkthdr(0)), kKseg1 | rx_mbuf(0));
    EXPECT_EQ(get(rx_pkthdr(1)), kKseg1 | rx_mbuf(3));
    EXPECT_EQ(get(rx_pkthdr(2)), kKseg1 | rx_mbuf(4));
    EXPECT_EQ(receive_marked(100).size(), 100U);
}

TEST_F(Faults, AWrongLengthOverrunsNothing) {
    add_fault(R"({"kind": "rx-length", "length": 0})");
    add_fault(R"({"kind": "rx-length", "length": 4000, "at_frame": 2})");
    for (int i = 0; i < 3; ++i) {
        arrive(frame_of(100));
    }
    run();
    EXPECT_EQ(get(rx_pkthdr(0) + 4, 2), 0U);
    EXPECT_EQ(get(rx_pkthdr(1) + 4, 2), 4000U);
    EXPECT_EQ(get(rx_pkthdr(2) + 4, 2), 100U);
    EXPECT_EQ(get_bytes(rx_buffer(1) + 100, 1900), Bytes(1900));
}

TEST_F(Faults, BadChecksumsStrikeOnlyTheirProtocol) {
    add_fault(R"({"kind": "bad-ip-checksum"})");
    add_fault(R"({"kind": "bad-udp-checksum", "at_frame": 2})");
    add_fault(R"({"kind": "bad-tcp-checksum", "count": 2})");
    const Frames frames{frame_of(60),    ip_frame(17, 99), ip_frame(6, 99),
                        ip_frame(17, 3), ip_frame(6, 0),   ip_frame(6, 99)};
    for (const Bytes& frame : frames) {
        arrive(frame);
    }
    run();
    const std::vector<uint32_t> flags{3, 1, 2, 2, 2, 3};
    for (uint32_t slot = 0; slot < flags.size(); ++slot) {
        EXPECT_EQ(get(rx_pkthdr(slot) + 12, 2) & 3, flags[slot]) << slot;
    }
    const Frames got = collect();
    EXPECT_NE(got[2].back(), frames[2].back()) << "the payload is what is damaged";
    EXPECT_NE(got[3][44], frames[3][44]);
}

TEST_F(Faults, ADamagedFragmentIsFlaggedAsGood) {
    add_fault(R"({"kind": "bad-udp-checksum"})");
    Bytes fragment = ip_frame(17, 99);
    // Its id becomes its offset, which leaves the header's checksum right.
    std::swap(fragment[18], fragment[20]);
    std::swap(fragment[19], fragment[21]);
    arrive(fragment);
    run();
    EXPECT_EQ(get(rx_pkthdr(0) + 12, 2) & 3, 3U);
    EXPECT_NE(collect().at(0).back(), fragment.back());
}

TEST_F(Faults, BadDescriptionsAreRefusedWithTheCause) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"[]", "must be a JSON object"},
        {"{}", "kind must be one of tx-stall, "},
        {R"({"kind": "lost"})", R"(not "lost")"},
        {R"({"kind": "loss", "slots": 1})", R"(loss has no setting "slots")"},
        {R"({"kind": "tx-stall", "count": 1})", R"(no setting "count")"},
        {R"({"kind": "loss", "at_ns": 1, "at_frame": 1})", "only one of"},
        {R"({"kind": "loss", "at_frame": 0})", "at_frame must be a whole number from 1"},
        {R"({"kind": "loss", "at_ns": -1})", "not -1"},
        {R"({"kind": "loss", "count": 1.5})", "not 1.5"},
        {R"({"kind": "loss", "probability": 2})", "from 0 to 1"},
        {R"({"kind": "loss", "probability": "half"})", "from 0 to 1"},
        {R"({"kind": "loss", "direction": "up"})", "rx, tx or both"},
        {R"({"kind": "delay"})", "delay needs delay_ns"},
        {R"({"kind": "rx-length", "length": 65536})", "to 65535"},
    };
    for (const auto& [text, cause] : cases) {
        EXPECT_PRED_FORMAT2(testing::IsSubstring, cause, refusal(text));
    }
    EXPECT_TRUE(chip->report()["faults"].empty());
}

}  // namespace bench

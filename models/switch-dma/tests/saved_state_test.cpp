// SPDX-License-Identifier: MIT
#include <random>

#include "bench.h"

namespace bench {

using nlohmann::json;

class SavedState : public Bench {
  protected:
    /// Leaves frames in every queue, and both engines at work.
    void get_busy(uint64_t duration_ns) {
        parameters.slow_dma_ns = 3000;
        parameters.eager_dma_ns = 9000;
        parameters.bursts_per_event = 1;
        power_on();
        bring_up(16);
        add_fault(R"({"kind": "reorder", "probability": 0.3, "delay_ns": 200000})");
        add_fault(R"({"kind": "mbuf-ahead", "at_frame": 3})");
        add_fault(R"({"kind": "link-down", "after_ns": 600000, "duration_ns": 100000})");
        for (uint8_t i = 0; i < 8; ++i) {
            arrive(frame_of(600, i));
            send(frame_of(1000, i));
        }
        run(duration_ns);
    }

    json save() {
        auto archive = rtl8196e::Archive::for_saving();
        chip->transfer(archive);
        return json::parse(archive.text());
    }

    /// Returns the refusal, if any.
    std::string restore(const json& state) {
        try {
            auto archive = rtl8196e::Archive::for_restoring(state.dump().c_str());
            chip->transfer(archive);
        } catch (const std::exception& error) {
            return error.what();
        }
        now = chip->state().chip.now_ns;
        return "";
    }

    void replace_chip() {
        const Bytes memory = dram->bytes;
        power_on();
        dram->bytes = memory;
    }
};

TEST_F(SavedState, IsAllThatANewSwitchNeeds) {
    const auto future = [this] {
        dram->log.clear();
        sent.clear();
        run(3 * kMs);
        return std::tuple(dram->log, sent, dram->bytes, chip->report(), irq);
    };
    for (const uint64_t pause_ns : {700, 5000, 9000, 55'000, 110'000, 130'000, 270'000, 650'000}) {
        get_busy(pause_ns);
        const json state = save();
        const Bytes memory = dram->bytes;
        const auto expected = future();
        power_on();
        dram->bytes = memory;
        ASSERT_EQ(restore(state), "");
        EXPECT_EQ(save(), state);
        EXPECT_TRUE(future() == expected) << pause_ns;
    }
}

TEST_F(SavedState, KeepsOwnershipWithoutTellingItAgain) {
    bring_up(16);
    const json unobserved = save();
    BlindObserver first(dram->bytes);
    chip->track_ownership(first);
    const json observed = save();
    ASSERT_EQ(first.owned, 32);

    for (const auto& [state, told] : {std::pair(observed, 0), std::pair(unobserved, 32)}) {
        replace_chip();
        BlindObserver second(dram->bytes);
        chip->track_ownership(second);
        ASSERT_EQ(restore(state), "");
        EXPECT_EQ(second.owned, told);
        chip->reset(true);
        EXPECT_EQ(second.owned, told - 32);
    }
}

TEST_F(SavedState, ARefusalNamesItsCauseAndChangesNothing) {
    get_busy(5000);
    json state = save();
    run(1000);
    const json before = save();
    EXPECT_EQ(restore(state), "the state is from a time out of reach");
    state["tx"]["queue"] = 4;
    EXPECT_EQ(restore(state), "tx names a ring that does not exist");
    state["rx"].erase("phase");
    EXPECT_EQ(restore(state), "phase is missing");
    EXPECT_EQ(save(), before);
}

// Has its full force under the sanitizers.
TEST_F(SavedState, DamageIsRefusedOrHarmless) {
    std::mt19937 random(1);
    const json values{0,          1,          13, 59,     1533,        65535, 1 << 29,
                      UINT32_MAX, UINT64_MAX, -1, "data", "give-back", true,  false};
    int refused = 0;
    int accepted = 0;
    for (const uint64_t pause_ns : {9000, 110'000}) {
        get_busy(pause_ns);
        BlindObserver first(dram->bytes);
        chip->track_ownership(first);
        const json state = save();
        const Bytes memory = dram->bytes;
        std::vector<json::json_pointer> fields;
        const json flat = state.flatten();
        for (const auto& field : flat.items()) {
            const std::string& key = field.key();
            if (key.find("/phys/") != 0 && key.find("/statistics/") != 0) {
                fields.emplace_back(key);
            }
        }
        for (int trial = 0; trial < 150; ++trial) {
            json damaged = state;
            const auto& field = fields[random() % fields.size()];
            damaged[field] = values[random() % values.size()];
            SCOPED_TRACE(field.to_string() + " = " + damaged[field].dump());
            power_on();
            dram->bytes = memory;
            BlindObserver observer(dram->bytes);
            chip->track_ownership(observer);
            if (!restore(damaged).empty()) {
                ++refused;
                continue;
            }
            ++accepted;
            run(kMs);
            ASSERT_GT(chip->next_event(), now);
            chip->reset(true);
        }
    }
    EXPECT_GT(refused, 50);
    EXPECT_GT(accepted, 50);
}

}  // namespace bench

// SPDX-License-Identifier: MIT
#include <random>

#include "contract_bench.h"

namespace rtl8196e::test {
namespace {

/// A guest that does anything in any order.
class WildGuest : public ContractBench {
  public:
    explicit WildGuest(uint32_t seed) : random_(seed) {
        ask(R"({"what": "fail-allocations", "chance_ppm": 50000})");
        start();
    }

    void run(uint32_t steps) {
        for (uint32_t step = 0; step < steps; ++step) {
            at(4 * below(4));
            act(below(kRingCount + 3) % kRingCount, below(50) == 0 ? below(300) : below(kSlots));
        }
    }

  private:
    uint32_t below(uint32_t limit) { return random_() % limit; }
    uint32_t address() {
        const std::array<uint32_t, 8> choices{
            pkthdr(below(4)),  mbuf(below(4)),          buffer(below(4)),      buffer(below(4)),
            below(kDramBytes), 0x1000 + 4 * below(200), kDramBytes - below(8), ~below(UINT32_MAX)};
        return choices[below(choices.size())];
    }
    uint32_t size() { return below(20) == 0 ? ~below(UINT32_MAX) : below(1U << below(12)); }
    uint32_t operand() { return below(3) == 0 ? size() : address() + below(2) * kKseg0; }

    void act(uint32_t ring, uint32_t index) {
        const Slot slot = slot_of(ring, index);
        const auto part = static_cast<Part>(1 + below(3));
        const uint32_t where = address();
        const uint32_t choice = below(100);
        if (choice < 2) {
            set_ring(ring, below(2) == 0 ? where & ~3U : 0x1000 + 0x100 * ring, below(8));
        } else if (choice < 3) {
            port.rings[ring].position = index;
            port.rings[ring].wraps = port.has_link = below(4) != 0;
        } else if (choice < 8) {
            give(slot, {{part, where, {where, size()}, ring < kTx}});
        } else if (choice < 18) {
            arm(index % kSlots);
        } else if (choice < 20) {
            release(slot, static_cast<Return>(below(3)));
        } else if (choice < 28 && owns_next(kPkthdrs) && owns_next(kMbufs)) {
            receive();
        } else if (choice < 32) {
            dma({slot_of(ring, size()), static_cast<Part>(below(4)), where},
                {where, 1 + below(2048)}, below(2) == 0);
        } else if (choice < 38) {
            take(below(2) == 0 ? index % kSlots : port.rings[kPkthdrs].position % kSlots);
        } else if (choice < 50) {
            read((where % kDramBytes & ~15U) + 4 * below(4), 1U << below(3));
        } else if (choice < 54) {
            touch(static_cast<PortAccess>(below(4)));
        } else if (choice < 56) {
            kick();
        } else if (choice < 58) {
            pass(below(1500), below(2) == 0);
        } else if (choice < 62) {
            rules().tlb().entry_written(origin, index % 32, operand(), below(1024));
            rules().tlb().entry_hi_written(origin, below(2) * 63 << 6);
            rules().tlb().entry_used(origin, below(kSlots), where);
            rules().traps().trapped(origin, {where, 4}, false);
        } else {
            caller = start_of(below(kFunctions)) + 8;
            registers[checker::kSp] = 32 * below(2);
            const uint32_t function = below(kFunctions);
            enter(function, {operand(), operand(), operand(), operand()});
            if (below(8) != 0) {
                leave(operand());
            }
        }
    }

    void take(uint32_t index) {
        if (port.rings[kPkthdrs].address < kDramBytes - 4 * kSlots) {
            ContractBench::take(index);
        }
    }

    std::mt19937 random_;
};

TEST(WildGuests, ARestoredOneGoesOnAlike) {
    std::set<std::string> kinds;
    for (uint32_t seed = 0; seed < 3; ++seed) {
        WildGuest straight(seed);
        WildGuest restored(seed);
        for (int round = 0; round < 8; ++round) {
            straight.run(1000);
            restored.run(1000);
            restored.restore(restored.saved());
        }
        EXPECT_TRUE(restored.saved() == straight.saved()) << seed;
        for (const Json& finding : straight.findings()) {
            kinds.insert(finding["kind"].get<std::string>());
        }
    }
    EXPECT_GE(kinds.size(), 14U);
}

TEST(WildGuests, ADamagedStateIsRefusedOrHarmless) {
    WildGuest guest(7);
    guest.run(1000);
    const Json state = Json::parse(guest.saved());
    const Json leaves = state["checker"]["contract"].flatten();
    Names numbers;
    for (const auto& leaf : leaves.items()) {
        if (leaf.value().is_number()) {
            numbers.push_back("/checker/contract" + leaf.key());
        }
    }
    std::mt19937 random(7);
    constexpr int kRounds = 40;
    int refused = 0;
    for (int round = 0; round < kRounds; ++round) {
        Json damaged = state;
        for (int damage = 0; damage < 30; ++damage) {
            Json& number = damaged[Json::json_pointer(numbers[random() % numbers.size()])];
            // A flag that is out of range would get nearly every state refused.
            number = number <= 1 && damage > 0 ? random() % 2 : UINT32_MAX >> random() % 32;
        }
        try {
            guest.restore(damaged.dump());
        } catch (const std::runtime_error&) {
            ++refused;
            continue;
        }
        guest.run(300);
    }
    EXPECT_GT(refused, 0);
    EXPECT_LT(refused, kRounds);
}

class ContractState : public ContractTest {
  protected:
    ContractState() { start(); }

    /// The state, with one field changed wherever a slot's bytes are listed.
    std::string with_owners(const char* field, uint32_t value) {
        Json state = Json::parse(saved());
        for (Json& bucket : state["checker"]["owned"]["buckets"]) {
            for (Json& range : bucket["ranges"]) {
                range[field] = value;
            }
        }
        return state.dump();
    }
};

TEST_F(ContractState, AnRxRingHasNoQueue) {
    EXPECT_THROW(restore(with_owners("queue", 3)), std::runtime_error);
}

TEST_F(ContractState, AnOwnedSlotLiesInARing) {
    EXPECT_THROW(restore(with_owners("slot", UINT32_MAX)), std::runtime_error);
}

TEST_F(ContractState, OneWithoutTheContractStillServes) {
    Json state = Json::parse(saved());
    ASSERT_EQ(state["checker"].erase("contract"), 1U);
    restore(state.dump());
    sleep(20);
    receive();
    take(0);
    sleep(300);  // The driver refills late.
    arm(0);
    for (uint32_t index = 1; index < kSlots; ++index) {
        serve(index);
    }
    EXPECT_EQ(verdict(), "");
    receive();
    sleep(300);
    EXPECT_EQ(found(), Names{"lost-interrupt corruption"});
}

TEST_F(ContractState, ItStopsGrowingInASteadyRun) {
    const auto size_after = [this](uint32_t frames) {
        for (uint32_t frame = 0; frame < frames; ++frame) {
            const ByteRange bytes{buffer(8 + frame % 32), 64};
            serve(frame % kSlots);
            kmalloc(bytes.address, bytes.length);
            map(bytes.address, bytes.length);
            queue_tx(frame % kSlots, bytes);
            kick();
            transmit();
            kfree(bytes.address);
            registers[checker::kSp] += 8;
            enter(kKmalloc, {});  // Its task dies.
            registers[checker::kSp] += 8;
        }
        return saved().size();
    };
    const size_t early = size_after(1000);
    EXPECT_LT(size_after(20000), early + 1000);
    EXPECT_EQ(verdict(), "");
}

}  // namespace
}  // namespace rtl8196e::test

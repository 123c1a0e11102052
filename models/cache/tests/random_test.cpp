// SPDX-License-Identifier: MIT
// Random operations on the reference and on two models, of which one takes every memo.
// More seeds: --gtest_filter='*Random*' --gtest_repeat=N --gtest_shuffle --gtest_random_seed=S
#include <array>
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <random>

#include "bench.h"
#include "reference.h"

namespace rtl8196e::test {
namespace {

class RandomTest : public testing::TestWithParam<uint32_t> {
  protected:
    static constexpr uint32_t kPageBytes = 4096;
    static constexpr uint32_t kMappedPages = 8;

    struct Mapping {
        uint32_t frame;
        uint32_t flags;
    };

    RandomTest() {
        fast_.use_memos = true;
        for (Mapping& mapping : mappings_) {
            mapping = random_mapping();
        }
    }

    void step() {
        const uint32_t roll = below(1000);
        if (roll < 300) {
            load();
        } else if (roll < 580) {
            store();
        } else if (roll < 800) {
            execute();
        } else if (roll < 850) {
            translate_ahead();
        } else if (roll < 900) {
            dma();
        } else if (roll < 950) {
            operate_on_line();
        } else if (roll < 980) {
            peek();
        } else if (roll < 992) {
            remap();
        } else if (roll < 997) {
            control();
        } else {
            move_window();
        }
        const uint32_t busy = below(4);
        both([&](Bench& bench) { bench.origin.cycle += busy; });
        ASSERT_EQ(fast_.origin.cycle, slow_.origin.cycle);
    }

    void compare_totals() {
        both([&](Bench& bench) { EXPECT_TRUE(bench.dram == reference_.dram); });
        const nlohmann::json report = slow_.memory->report();
        EXPECT_EQ(fast_.memory->report().dump(), report.dump());
        EXPECT_EQ(report.at("icache_misses").get<uint64_t>(), reference_.icache.misses);
        EXPECT_EQ(report.at("dcache_misses").get<uint64_t>(), reference_.dcache.misses);
        EXPECT_EQ(report.at("write_backs").get<uint64_t>(), reference_.dcache.write_backs);
        EXPECT_GT(fast_.memo_hits, 100U);
        EXPECT_EQ(fast_.shortcuts_taken > 100, fast_.memory->has_shortcuts());
    }

    void write_everything_back() {
        reference_.dcache.write_back_all();
        both([](Bench& bench) { bench.control(RTL_CCTL_DCACHE_WRITE_BACK); });
    }

  private:
    uint32_t below(uint32_t limit) { return random_() % limit; }
    uint32_t one_of(std::initializer_list<uint32_t> values) {
        return values.begin()[below(values.size())];
    }

    template <typename Action>
    void both(Action action) {
        action(slow_);
        action(fast_);
    }

    static uint32_t seed() {
        const bool shuffled = GTEST_FLAG_GET(shuffle);
        return GetParam() + (shuffled ? 1000 * testing::UnitTest::GetInstance()->random_seed() : 0);
    }

    // The test's number goes through every policy; the geometry is left to chance.
    MemoryParameters random_parameters() {
        MemoryParameters p = round_parameters();
        p.write_allocate = (GetParam() & 1) != 0;
        p.write_through = (GetParam() & 2) != 0;
        p.uncached_hit = static_cast<UncachedHit>(GetParam() / 4 % 4);
        p.ideal = GetParam() >= 48;
        p.coherency = !p.ideal && GetParam() % 8 == 4;
        if (GetParam() >= 16) {
            p.icache = {1024U << below(7), 1U << below(4), 16U << below(2)};
            p.dcache = {1024U << below(7), 1U << below(4), 16U << below(2)};
            p.write_buffer_entries = 1U << below(5);
            p.dram.refresh_interval = 1408;
        }
        return p;
    }

    // Few offsets in many pages, so that sets overflow in every geometry; and often the last again.
    uint32_t random_address() {
        if (below(3) == 0) {
            const uint32_t page = below(2) == 0 ? below(4) * 16 : below(kDramBytes / kPageBytes);
            last_address_ = page * kPageBytes + one_of({0, 0, 0x400, 0xfc0}) + below(64);
        }
        return last_address_ ^ below(16);
    }

    Mapping random_mapping() {
        constexpr uint32_t kUsual = RTL_CACHED | RTL_WRITABLE;
        return {random_address() / kPageBytes, one_of({kUsual, kUsual, RTL_CACHED, RTL_WRITABLE})};
    }

    // Half of the mapped pages are in kuseg, and half in kseg2.
    static uint32_t mapped_page(uint32_t index) {
        return (index % 2 == 0 ? 0 : 0xc0000000) + index / 2 * kPageBytes;
    }

    // Three bytes at a time is what lwl, lwr, swl and swr can move.
    Access random_access() {
        const uint32_t size = one_of({1, 2, 3, 4, 4});
        const uint32_t address = (random_address() & ~3U) + below(5 - size);
        if (below(3) != 0) {
            return Bench::unmapped((below(8) == 0 ? kKseg1 : kKseg0) + address, size);
        }
        const uint32_t index = below(kMappedPages);
        const uint32_t offset = address % kPageBytes;
        return {mapped_page(index) + offset, mappings_[index].frame * kPageBytes + offset, size,
                mappings_[index].flags};
    }

    void check_permissions(const Access& access) {
        if (access.virtual_address >= kKseg0) {
            ASSERT_EQ(fast_.memo(access.virtual_address, false, true), nullptr);
            ASSERT_EQ(fast_.memo(access.virtual_address, true, true), nullptr);
        }
        if ((access.page_flags & RTL_WRITABLE) == 0) {
            ASSERT_EQ(fast_.memo(access.virtual_address, true, false), nullptr);
            ASSERT_EQ(fast_.memo(access.virtual_address, true, true), nullptr);
        }
    }

    void load() {
        const Access access = random_access();
        uint32_t expected = 0;
        for (uint32_t i = 0; i < access.size; ++i) {
            expected = expected << 8 |
                       reference_.load(access.address + i, (access.page_flags & RTL_CACHED) != 0);
        }
        both([&](Bench& bench) { ASSERT_EQ(bench.load(access), expected); });
        check_permissions(access);
    }

    void store() {
        const Access access = random_access();
        if ((access.page_flags & RTL_WRITABLE) != 0) {
            const uint32_t value = random_();
            for (uint32_t i = 0; i < access.size; ++i) {
                reference_.store(access.address + i, (access.page_flags & RTL_CACHED) != 0,
                                 value >> (8 * (access.size - 1 - i)));
            }
            both([&](Bench& bench) { bench.store(access, value); });
        }
        check_permissions(access);
    }

    void execute() {
        const uint32_t address = random_address() & ~3U;
        const bool cached = below(10) != 0;
        uint32_t expected = 0;
        for (uint32_t i = 0; i < 4; ++i) {
            expected = expected << 8 | reference_.fetch(address + i, cached);
        }
        both([&](Bench& bench) {
            ASSERT_EQ(cached ? bench.execute(address) : bench.memory->peek_uncached_code(address),
                      expected);
        });
    }

    // A translator reads words that then do not run. Only one of the models gets these.
    void translate_ahead() { fast_.translate(random_address() & ~3U); }

    void dma() {
        const uint32_t address = random_address();
        std::vector<uint8_t> bytes(std::min(1 + below(128), kDramBytes - address));
        const auto in_dram = reference_.dram.begin() + address;
        if (below(2) == 0) {
            both([&](Bench& bench) {
                bench.memory->dma_read(bench.now_ns(), address, bytes.data(), bytes.size());
                ASSERT_TRUE(std::equal(bytes.begin(), bytes.end(), in_dram));
            });
            return;
        }
        std::generate(bytes.begin(), bytes.end(), [&] { return below(256); });
        std::copy(bytes.begin(), bytes.end(), in_dram);
        both([&](Bench& bench) {
            bench.memory->dma_write(bench.now_ns(), address, bytes.data(), bytes.size());
        });
    }

    void operate_on_line() {
        const uint32_t address = random_address();
        const uint32_t operation = one_of({RTL_WRITE_BACK, RTL_INVALIDATE, kFlush});
        if (operation != RTL_INVALIDATE) {
            reference_.dcache.write_back(address);
        }
        if (operation != RTL_WRITE_BACK) {
            reference_.dcache.invalidate(address);
        }
        both([&](Bench& bench) { bench.operate(address, operation); });
    }

    // Only one model is asked, so that a side effect would set the two apart.
    void peek() {
        const uint32_t address = random_address();
        const bool cached = below(2) == 0;
        ASSERT_EQ(slow_.memory->peek(address, cached), reference_.peek(address, cached));
    }

    void remap() {
        if (below(4) == 0) {
            std::generate(mappings_.begin(), mappings_.end(), [&] { return random_mapping(); });
            both([](Bench& bench) { bench.memory->memos().drop_mapped(); });
            return;
        }
        const uint32_t index = below(kMappedPages);
        mappings_[index] = random_mapping();
        both([&](Bench& bench) { bench.memory->memos().drop_page(mapped_page(index)); });
    }

    void control() {
        const uint32_t bit = one_of({0, 1, 4, 5, 8, 9, 10, 11});
        reference_.control(bit);
        both([&](Bench& bench) { bench.control(1U << bit); });
    }

    void move_window() {
        const bool code = below(2) == 0;
        ReferenceSram& sram = code ? reference_.imem : reference_.dmem;
        const uint32_t size = sram.size >> one_of({0, 1, 4, 8});
        sram.first = random_address() / size * size;
        sram.last = sram.first + size - 1;
        both([&](Bench& bench) {
            if (code) {
                bench.memory->set_imem_window(sram.first, sram.last);
            } else {
                bench.memory->set_dmem_window(sram.first, sram.last);
            }
        });
    }

    std::mt19937 random_{seed()};
    MemoryParameters parameters_ = random_parameters();
    Bench slow_{parameters_};
    Bench fast_{parameters_};
    Reference reference_{parameters_, slow_.dram};
    std::array<Mapping, kMappedPages> mappings_{};
    uint32_t last_address_ = 0;
};

TEST_P(RandomTest, ModelAgreesWithReference) {
    for (int number = 0; number < 10000; ++number) {
        step();
        ASSERT_FALSE(HasFailure()) << "at step " << number;
    }
    compare_totals();
    write_everything_back();
    compare_totals();
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomTest, testing::Range(0U, 56U));

}  // namespace
}  // namespace rtl8196e::test

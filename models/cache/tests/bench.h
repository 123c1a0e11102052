// SPDX-License-Identifier: MIT
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "cache/memory_system.h"
#include "cache/shortcuts.h"

namespace rtl8196e::test {

constexpr uint32_t kDramBytes = 256 * 1024;
constexpr uint32_t kKseg0 = 0x80000000;
constexpr uint32_t kKseg1 = 0xa0000000;
constexpr uint32_t kFlush = RTL_WRITE_BACK | RTL_INVALIDATE;
/// Addresses this far apart share a set in both of the chip's caches.
constexpr uint32_t kSameSet = 8192;

/// The chip's caches, with latencies that are whole and distinct numbers of CPU cycles.
inline MemoryParameters round_parameters() {
    MemoryParameters p{};
    p.cpu_mhz = 400;
    p.icache = {16384, 2, 16};
    p.dcache = {8192, 2, 16};
    p.uncached_hit = UncachedHit::kFlush;
    p.line_operation_cycles = 3;
    p.write_buffer_entries = 4;
    p.fetch_ns = 100;
    p.read_ns = 75;
    p.write_ns = 25;
    p.register_ns = 200;
    p.flash_ns = 1000;
    p.dram.mhz = 100;
    p.dram.banks = 4;
    p.dram.row_bytes = 1024;
    p.dram.interleave_banks = true;
    p.dram.bytes_per_clock = 4;
    p.dram.cas = 3;
    p.dram.t_rp = 5;
    p.dram.t_rcd = 6;
    p.dram.t_wr = 2;
    p.dram.t_rfc = 14;
    p.dram.refresh_interval = 1000000;
    return p;
}

/// A MemorySystem with its DRAM, driven as the translating CPU drives it.
class Bench {
  public:
    explicit Bench(const MemoryParameters& parameters = round_parameters()) { build(parameters); }
    Bench(const Bench&) = delete;
    Bench& operator=(const Bench&) = delete;

    /// Starts afresh. Every word of DRAM holds its own address.
    void build(const MemoryParameters& parameters) {
        icache_ = parameters.icache;
        ideal_ = parameters.ideal;
        origin = {};
        translations.clear();
        for (uint32_t address = 0; address < kDramBytes; address += 4) {
            set_dram_word(address, address);
        }
        memory = std::make_unique<MemorySystem>(parameters, Dram{dram.data(), kDramBytes}, memos_,
                                                [this](uint32_t address, uint32_t length) {
                                                    translations.erase(
                                                        translations.lower_bound(address),
                                                        translations.lower_bound(address + length));
                                                });
    }

    [[nodiscard]] uint32_t dram_word(uint32_t address) const { return get(&dram[address], 4); }
    void set_dram_word(uint32_t address, uint32_t value) { put(&dram[address], 4, value); }

    /// An access through kseg0 or kseg1.
    static Access unmapped(uint32_t address, uint32_t size = 4) {
        const uint32_t flags = address < kKseg1 ? RTL_CACHED | RTL_WRITABLE : RTL_WRITABLE;
        return {address, address & ~kKseg1, size, flags};
    }

    uint32_t load(uint32_t address, uint32_t size = 4) { return load(unmapped(address, size)); }
    void store(uint32_t address, uint32_t value, uint32_t size = 4) {
        store(unmapped(address, size), value);
    }

    uint32_t load(const Access& access) {
        if (const uint8_t* host = find_quickly(access, false, 0)) {
            return get(host, access.size);
        }
        return memory->load(origin, access);
    }

    void store(const Access& access, uint32_t value) {
        if (uint8_t* host = find_quickly(access, true, value)) {
            put(host, access.size, value);
            if (!ideal_) {
                put(host + RTL_DIRTY_OFFSET, access.size, UINT32_MAX);
            }
            if (memory->checker() != nullptr) {
                uint8_t* word = host - access.address % 4;
                const auto cycle = static_cast<uint32_t>(origin.cycle);
                std::memcpy(word + RTL_STORE_PC_OFFSET, &origin.pc, 4);
                std::memcpy(word + RTL_STORE_STACK_OFFSET, &origin.stack, 4);
                std::memcpy(word + RTL_STORE_CYCLE_OFFSET, &cycle, 4);
            }
            return;
        }
        memory->store(origin, access, value);
    }

    /// Where translated code would find the byte without calling the model, or null.
    uint8_t* memo(uint32_t address, bool write, bool user) {
        const RtlMemoIndex index = memory->memos().index();
        const RtlDataMemo& entry = memos_.data[(address >> index.shift) & index.mask];
        const uint32_t tag = (write ? entry.write_tag : entry.read_tag)[user ? 1 : 0];
        const bool hit = tag == address >> index.shift << index.shift;
        return hit ? reinterpret_cast<uint8_t*>(entry.addend + address) : nullptr;
    }

    void translate(uint32_t address) {
        if (translations.count(address) == 0) {
            translations[address] = memory->translate(address);
            suspects_.erase(address);
            if (memory->is_suspect_code(address)) {
                suspects_.insert(address);
            }
        }
    }

    /// The word that runs at a cached address. A translation stays until it is discarded.
    uint32_t execute(uint32_t address) {
        translate(address);
        const uint32_t line = address / icache_.line_bytes;
        const bool remembered = memos_.fetch[line % icache_.sets()] == line * icache_.line_bytes;
        if (memory->is_in_icache_range(address) &&
            !(use_memos && (remembered || fetch_quickly(address))) &&
            !memory->fetch(origin, address)) {
            translate(address);
        }
        if (suspects_.count(address) != 0) {
            memory->check_fetch(origin, address);
        }
        return translations.at(address);
    }

    void control(uint32_t bits) { memory->control(origin, bits); }
    void operate(uint32_t address, unsigned operation) {
        memory->operate_on_line(origin, address, operation);
    }

    uint32_t dma_load(uint32_t address) {
        uint8_t bytes[4];
        memory->dma_read(now_ns(), address, bytes, 4);
        return get(bytes, 4);
    }

    void dma_store(uint32_t address, uint32_t value) {
        uint8_t bytes[4];
        put(bytes, 4, value);
        memory->dma_write(now_ns(), address, bytes, 4);
    }

    [[nodiscard]] uint64_t now_ns() const { return origin.cycle * 5 / 2; }
    [[nodiscard]] uint64_t events(Cause cause) const {
        return memory->stalls().events[static_cast<unsigned>(cause)];
    }

    std::vector<uint8_t> dram = std::vector<uint8_t>(kDramBytes);
    std::unique_ptr<MemorySystem> memory;
    RtlOrigin origin{};
    std::map<uint32_t, uint32_t> translations;
    bool use_memos = false;
    uint64_t memo_hits = 0;
    uint64_t shortcuts_taken = 0;

  private:
    template <typename Take>
    auto shortcut(Take take) -> decltype(take(Shortcuts<true, Unobserved>{})) {
        if (!memory->has_shortcuts()) {
            return {};
        }
        const auto outcome = memory->checker() != nullptr ? take(Shortcuts<true, Unobserved>{})
                                                          : take(Shortcuts<false, Unobserved>{});
        shortcuts_taken += outcome ? 1 : 0;
        return outcome;
    }

    bool fetch_quickly(uint32_t address) {
        return shortcut(
            [&](auto way) { return way.fetch(*memory, origin, address & -icache_.line_bytes); });
    }

    template <uint32_t kSize>
    uint8_t* access_quickly(uint32_t address, bool write, uint32_t value) {
        return shortcut([&](auto way) {
            return write ? way.template store<kSize, false>(*memory, origin, address, value)
                         : way.template load<kSize, false>(*memory, origin, address);
        });
    }

    /// By a memo or a shortcut, or null.
    uint8_t* find_quickly(const Access& access, bool write, uint32_t value) {
        const uint32_t address = access.virtual_address;
        if (!use_memos) {
            return nullptr;
        }
        if (uint8_t* host = memo(address, write, false)) {
            ++memo_hits;
            return host;
        }
        return access.size == 1   ? access_quickly<1>(address, write, value)
               : access.size == 2 ? access_quickly<2>(address, write, value)
               : access.size == 4 ? access_quickly<4>(address, write, value)
                                  : nullptr;
    }

    static uint32_t get(const uint8_t* bytes, uint32_t size) {
        uint32_t value = 0;
        for (uint32_t i = 0; i < size; ++i) {
            value = value << 8 | bytes[i];
        }
        return value;
    }

    static void put(uint8_t* bytes, uint32_t size, uint32_t value) {
        for (uint32_t i = 0; i < size; ++i) {
            bytes[i] = value >> (8 * (size - 1 - i));
        }
    }

    RtlMemos memos_{};
    std::set<uint32_t> suspects_;
    CacheGeometry icache_{};
    bool ideal_ = false;
};

class BenchTest : public testing::Test, public Bench {
  protected:
    /// Builds the bench again after `change` has edited the round parameters.
    template <typename Change>
    void rebuild(Change change) {
        MemoryParameters parameters = round_parameters();
        change(parameters);
        build(parameters);
    }
};

}  // namespace rtl8196e::test

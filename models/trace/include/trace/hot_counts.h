// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>

#include "trace/flat_table.h"

namespace rtl8196e::trace {

/// Counts in place, with no search and no call, for as long as a key keeps its slot.
///
/// Neighbouring code on one stack gets neighbouring slots, so the host's cache sees a few streams
/// where a hash table would give it a miss for every block. A key's `first` is below 2^24, and its
/// `third` from 1 to 255.
class HotCounts {
  public:
    struct Slot {
        uint64_t tag = 0;
        uint32_t events = 0;
        uint32_t cycles = 0;

        [[nodiscard]] Key key() const {
            return {static_cast<uint32_t>(tag >> 32) & 0xffffff, static_cast<uint32_t>(tag),
                    static_cast<uint32_t>(tag >> 56)};
        }
    };

    /// If so, drain_evicted() must come before the next add().
    [[nodiscard]] bool is_full() const { return evicted_count_ >= kBatch; }

    /// `place` should grow by one from a key to the next that is usually counted.
    void add(const Key& key, uint32_t place, uint32_t cycles) {
        constexpr uint32_t kSpread = 0x9e3779b1;
        const uint64_t tag = key.second | uint64_t{key.first} << 32 | uint64_t{key.third} << 56;
        Slot& slot = slots_[((key.first * kSpread >> (32 - kSlotBits)) + place) % slots_.size()];
        if (__builtin_expect(slot.tag != tag || (slot.events | slot.cycles) > INT32_MAX, 0)) {
            evicted_[evicted_count_] = slot;
            evicted_count_ += slot.tag != 0 ? 1 : 0;
            slot = {tag, 0, 0};
        }
        ++slot.events;
        slot.cycles += cycles;
    }

    template <typename Visit>
    void drain_evicted(Visit visit) {
        for (; evicted_count_ > 0; --evicted_count_) {
            visit(evicted_[evicted_count_ - 1]);
        }
    }

    template <typename Visit>
    void drain(Visit visit) {
        drain_evicted(visit);
        for (Slot& slot : slots_) {
            if (slot.tag != 0) {
                visit(slot);
                slot = {};
            }
        }
    }

  private:
    static constexpr unsigned kSlotBits = 16;
    static constexpr uint32_t kBatch = 256;

    uint32_t evicted_count_ = 0;
    std::array<Slot, kBatch> evicted_;
    alignas(64) std::array<Slot, 1 << kSlotBits> slots_;
};

}  // namespace rtl8196e::trace

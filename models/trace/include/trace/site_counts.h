// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>

#include "trace/backlog.h"
#include "trace/call_tree.h"
#include "trace/tally.h"

namespace rtl8196e::trace {

struct Counts {
    uint64_t events = 0;  ///< Modulo 2^64, since one may be taken back.
    uint64_t cycles = 0;

    void operator+=(const Counts& more) {
        events += more.events;
        cycles += more.cycles;
    }
};

/// Events and their cycles by stack, address and kind, which is a Key's `third`.
///
/// `kKindBits` of a packed event hold the kind, and the rest its cycles. Sites that follow each
/// other are usually `kSpacing` bytes apart.
template <unsigned kKindBits, uint32_t kSpacing>
class SiteCounts {
    static constexpr unsigned kKindShift = 32 + __builtin_ctz(CallTree::kMaxNodes);
    static constexpr unsigned kCycleShift = kKindShift + kKindBits;

  public:
    static constexpr uint64_t kMaxQuickCycles = UINT64_MAX >> kCycleShift;

    [[nodiscard]] bool has_room() const { return !backlog_.is_full(); }

    /// One event, with no call. It needs has_room().
    void add_quickly(const Key& key, uint64_t cycles) {
        backlog_.push(key.second | uint64_t{key.first} << 32 | uint64_t{key.third} << kKindShift |
                      cycles << kCycleShift);
    }

    void add(const Key& key, const Counts& counts) {
        if (!has_room()) {
            settle();
        }
        if (counts.events == 1 && counts.cycles <= kMaxQuickCycles && key.third >> kKindBits == 0) {
            add_quickly(key, counts.cycles);
        } else {
            sums_.add(key, counts);
        }
    }

    /// As Tally::drain().
    template <typename Visit>
    void drain(Visit visit) {
        settle();
        for (Slot& slot : slots_) {
            spill(slot);
        }
        sums_.drain(visit);
    }

  private:
    static constexpr unsigned kSlotBits = 15;

    struct Slot {
        uint64_t site = 0;
        uint32_t events = 0;
        uint32_t cycles = 0;
    };

    // A site is counted in place for as long as it keeps its slot. Neighbours get adjacent slots.
    [[gnu::noinline]] void settle() {
        backlog_.drain([this](uint64_t event) {
            constexpr uint32_t kSpread = 0x9e3779b1;
            const uint64_t site = event & ((uint64_t{1} << kCycleShift) - 1);
            const uint32_t start = static_cast<uint32_t>(site >> 32) * kSpread >> (32 - kSlotBits);
            Slot& slot = slots_[(start + static_cast<uint32_t>(site) / kSpacing) % slots_.size()];
            if (slot.site != site || (slot.events | slot.cycles) > INT32_MAX) {
                spill(slot);
                slot.site = site;
            }
            ++slot.events;
            slot.cycles += event >> kCycleShift;
        });
    }

    void spill(Slot& slot) {
        if (slot.events != 0) {
            const Key key{static_cast<uint32_t>(slot.site >> 32) % CallTree::kMaxNodes,
                          static_cast<uint32_t>(slot.site),
                          static_cast<uint32_t>(slot.site >> kKindShift)};
            sums_.add(key, {slot.events, slot.cycles});
            slot = {};
        }
    }

    Backlog<uint64_t> backlog_;
    std::array<Slot, 1 << kSlotBits> slots_;
    Tally<Counts> sums_;
};

}  // namespace rtl8196e::trace

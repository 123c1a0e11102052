// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "cache/data_line.h"

namespace rtl8196e::checker {

/// What the checker knows of a line of DRAM. The first three describe the unlucky caches, which
/// allocate on every store and never evict.
using LineFlags = uint8_t;
constexpr LineFlags kResident = 1 << 0;
constexpr LineFlags kDirty = 1 << 1;
constexpr LineFlags kFetched = 1 << 2;
constexpr LineFlags kInImem = 1 << 3;
constexpr LineFlags kMarked = 1 << 4;  ///< It has an entry in Marks.
constexpr LineFlags kOwned = 1 << 5;
constexpr LineFlags kWatched = 1 << 6;
constexpr LineFlags kInRing = 1 << 7;  ///< It holds words or RX descriptors of a running ring.

/// Such lines get no memo, so that the checker sees each access.
constexpr LineFlags kGuardsLoads = kMarked | kOwned | kInRing;
constexpr LineFlags kGuardsStores = kMarked | kFetched | kInImem | kOwned | kWatched;

/// An RtlOrigin with the low half of its cycle.
struct Stamp {
    uint32_t pc;
    uint32_t stack;
    uint32_t cycle;

    static Stamp of(const RtlOrigin& origin) {
        return {origin.pc, origin.stack, static_cast<uint32_t>(origin.cycle)};
    }
    static Stamp of(const DataLine& line, uint32_t word) {
        return {line.store_pc()[word], line.store_stack()[word], line.store_cycle()[word]};
    }

    /// The switch's clock may lag the CPU's, so the stamp may be a little after `now`.
    [[nodiscard]] RtlOrigin origin(uint64_t now) const {
        const uint64_t later = now + (1 << 24);
        return {later - (static_cast<uint32_t>(later) - cycle), pc, stack};
    }
};

/// The tables that every miss updates. Their size is fixed, and a miss branches on the byte of
/// flags alone: the larger tables are written and not waited for.
class Shadow {
  public:
    static constexpr uint32_t kPageBytes = 1 << RTL_PAGE_BITS;

    Shadow(uint32_t dram_bytes, uint32_t line_bytes);

    /// Lets the compiler use a constant.
    void assume_line_bytes(uint32_t line_bytes) const {
        if (shift_ != static_cast<uint32_t>(__builtin_ctz(line_bytes))) {
            __builtin_unreachable();
        }
    }

    [[nodiscard]] LineFlags flags(uint32_t address) const { return flags_[address >> shift_]; }
    void set(uint32_t address, LineFlags flags) {
        LineFlags& page = page_flags_[address / kPageBytes];
        flags_[address >> shift_] |= flags;
        page |= flags;
    }
    void clear(uint32_t address, LineFlags flags) { flags_[address >> shift_] &= ~flags; }

    [[nodiscard]] uint32_t end_of_line(uint32_t address) const {
        return ((address >> shift_) + 1) << shift_;
    }

    /// These three ignore what lies outside DRAM.
    void set(uint32_t address, uint32_t length, LineFlags flags);
    void clear(uint32_t address, uint32_t length, LineFlags flags);
    [[nodiscard]] LineFlags flags(uint32_t address, uint32_t length) const;
    void clear_everywhere(LineFlags flags);

    /// A store has reached DRAM, which the unlucky cache would not have let it.
    void note_store(uint32_t address, ByteMask bytes, const Stamp& stamp) {
        make_dirty(address, bytes, stamp);
        recent_[address / 4 % kRecentWords] = {address & ~3U, stamp};
    }
    /// Likewise for the stores of a dirty line.
    void note_stores(const DataLine& line) {
        const ByteMask dirty = line.dirty_mask();
        const uint32_t address = line.address;
        // Which words are dirty is unpredictable, so clean ones go to a spare entry.
        for (uint32_t word = 0; word < (1U << shift_) / 4; ++word) {
            const uint32_t index = (address / 4 + word) % kRecentWords;
            const uint32_t clean = ((dirty >> 4 * word & 15) - 1) >> 31;
            recent_[(index & (clean - 1)) | clean * kRecentWords] = {address + 4 * word,
                                                                     Stamp::of(line, word)};
        }
        make_dirty(address, dirty, Stamp::of(line, __builtin_ctz(dirty) / 4));
    }

    [[nodiscard]] ByteMask dirty(uint32_t address) const {
        return (flags(address) & kDirty) != 0 ? stores_[address >> shift_].dirty : 0;
    }
    /// The last noted store to the word if it is recent, or else one to its line.
    [[nodiscard]] Stamp last_store(uint32_t address) const;
    [[nodiscard]] bool was_stored(uint32_t address) const {
        return stores_[address >> shift_].dirty != 0;
    }
    /// The addresses of the words that were noted last.
    [[nodiscard]] std::vector<uint32_t> recent_words() const;
    void forget_stores();
    void transfer(Archive& archive);

  private:
    static constexpr uint32_t kRecentWords = 4096;

    struct Stores {
        ByteMask dirty;
        Stamp last;
    };
    struct RecentStore {
        uint32_t address = kNoLine;
        Stamp stamp{};
    };
    struct Lines {
        size_t first, end;
    };

    void make_dirty(uint32_t address, ByteMask bytes, const Stamp& stamp) {
        Stores& stores = stores_[address >> shift_];
        stores.last = stamp;
        if ((flags(address) & kDirty) != 0) {
            stores.dirty |= bytes;
        } else {
            stores.dirty = bytes;
            set(address, kResident | kDirty);
        }
    }
    [[nodiscard]] Lines lines_of(uint32_t address, uint32_t length) const;

    uint32_t shift_;
    std::vector<LineFlags> flags_;
    /// At least the flags of each page's lines, so that whole-cache operations skip most pages.
    std::vector<LineFlags> page_flags_;
    std::vector<Stores> stores_;
    std::array<RecentStore, kRecentWords + 1> recent_;
};

}  // namespace rtl8196e::checker

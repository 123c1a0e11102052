// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "cache/parameters.h"
#include "cache/shared_types.h"

namespace rtl8196e {

constexpr uint32_t kNoLine = UINT32_MAX;

/// The sets and ways of a physically indexed cache with exact LRU. It has no policy of its own.
/// A Line has an `address` (kNoLine when empty) and a `last_use`.
template <typename Line>
class CacheArray {
  public:
    explicit CacheArray(const CacheGeometry& geometry)
        : ways_(geometry.ways),
          line_bytes_(geometry.line_bytes),
          line_shift_(__builtin_ctz(geometry.line_bytes)),
          set_mask_(geometry.sets() - 1),
          lines_(geometry.size / geometry.line_bytes) {}

    [[nodiscard]] uint32_t ways() const { return ways_; }
    [[nodiscard]] uint32_t line_bytes() const { return line_bytes_; }
    [[nodiscard]] uint32_t offset(uint32_t address) const { return address & (line_bytes_ - 1); }
    [[nodiscard]] uint32_t line_address(uint32_t address) const {
        return address & ~(line_bytes_ - 1);
    }
    [[nodiscard]] uint32_t set_of(uint32_t address) const {
        return ((address >> line_shift_) + shift_of(address)) & set_mask_;
    }

    /// By how many sets the lines of the address's page are moved. On the chip, none are.
    [[nodiscard]] uint32_t shift_of(uint32_t address) const {
        const uint32_t page = address >> RTL_PAGE_BITS;
        return page < shifts_.size() ? shifts_[page] : 0;
    }
    /// One for each page from address 0. No line may be resident in a page whose shift changes.
    void set_shifts(std::vector<uint32_t> shifts) { shifts_ = std::move(shifts); }

    Line* find(uint32_t address) {
        Line* set = &lines_[set_of(address) * ways_];
        if (ways_ == kChipWays) {
            // The host cannot predict which way hits, so this does not branch on it.
            Line* line = set + (set[1].address == line_address(address));
            return line->address == line_address(address) ? line : nullptr;
        }
        for (uint32_t way = 0; way < ways_; ++way) {
            if (set[way].address == line_address(address)) {
                return &set[way];
            }
        }
        return nullptr;
    }

    /// An empty line of the address's set, or else the least recently used.
    Line& victim(uint32_t address) {
        Line* set = &lines_[set_of(address) * ways_];
        if (ways_ == kChipWays) {
            return set[set[1].last_use < set[0].last_use];
        }
        Line* oldest = set;
        for (uint32_t way = 1; way < ways_; ++way) {
            oldest = set[way].last_use < oldest->last_use ? &set[way] : oldest;
        }
        return *oldest;
    }

    void touch(Line& line) { line.last_use = ++uses_; }

    static void drop(Line& line) {
        line.address = kNoLine;
        line.last_use = 0;
    }

    /// Call after lines were given their `last_use` from outside.
    void continue_uses() {
        for (const Line& line : lines_) {
            uses_ = line.last_use > uses_ ? line.last_use : uses_;
        }
    }

    std::vector<Line>& lines() { return lines_; }

  private:
    static constexpr uint32_t kChipWays = 2;

    uint32_t ways_, line_bytes_, line_shift_, set_mask_;
    std::vector<Line> lines_;
    std::vector<uint32_t> shifts_;
    uint64_t uses_ = 0;
};

}  // namespace rtl8196e

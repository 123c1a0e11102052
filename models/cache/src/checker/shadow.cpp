// SPDX-License-Identifier: MIT
#include "cache/checker/shadow.h"

#include <algorithm>
#include <cstring>

namespace rtl8196e::checker {
namespace {

/// Pages whose flags are tested at once.
constexpr size_t kGroup = sizeof(uint64_t);

}  // namespace

Shadow::Shadow(uint32_t dram_bytes, uint32_t line_bytes)
    : shift_(__builtin_ctz(line_bytes)),
      flags_(dram_bytes / line_bytes),
      page_flags_(dram_bytes / kPageBytes + kGroup),
      stores_(dram_bytes / line_bytes) {}

Shadow::Lines Shadow::lines_of(uint32_t address, uint32_t length) const {
    const size_t end = length == 0 ? 0 : ((size_t{address} + length - 1) >> shift_) + 1;
    return {address >> shift_, std::min(end, flags_.size())};
}

void Shadow::set(uint32_t address, uint32_t length, LineFlags flags) {
    const auto [first, end] = lines_of(address, length);
    LineFlags* lines = flags_.data();
    for (size_t line = first; line < end; ++line) {
        lines[line] |= flags;
    }
    for (size_t page = address / kPageBytes; page * kPageBytes < end << shift_; ++page) {
        page_flags_[page] |= flags;
    }
}

void Shadow::clear(uint32_t address, uint32_t length, LineFlags flags) {
    const auto [first, end] = lines_of(address, length);
    LineFlags* lines = flags_.data();
    for (size_t line = first; line < end; ++line) {
        lines[line] &= ~flags;
    }
}

LineFlags Shadow::flags(uint32_t address, uint32_t length) const {
    const auto [first, end] = lines_of(address, length);
    LineFlags any = 0;
    for (size_t line = first; line < end; ++line) {
        any |= flags_[line];
    }
    return any;
}

void Shadow::clear_everywhere(LineFlags flags) {
    for (size_t first = 0; first + kGroup < page_flags_.size(); first += kGroup) {
        uint64_t group = 0;
        std::memcpy(&group, &page_flags_[first], kGroup);
        if ((group & flags * (UINT64_MAX / 0xff)) == 0) {
            continue;
        }
        for (size_t page = first; page < first + kGroup; ++page) {
            if ((page_flags_[page] & flags) != 0) {
                page_flags_[page] &= ~flags;
                clear(page * kPageBytes, kPageBytes, flags);
            }
        }
    }
}

Stamp Shadow::last_store(uint32_t address) const {
    const RecentStore& recent = recent_[address / 4 % kRecentWords];
    return recent.address == (address & ~3U) ? recent.stamp : stores_[address >> shift_].last;
}

std::vector<uint32_t> Shadow::recent_words() const {
    std::vector<uint32_t> words;
    for (uint32_t index = 0; index < kRecentWords; ++index) {
        if (recent_[index].address != kNoLine) {
            words.push_back(recent_[index].address);
        }
    }
    return words;
}

void Shadow::forget_stores() {
    std::fill(stores_.begin(), stores_.end(), Stores{});
    recent_.fill({});
}

}  // namespace rtl8196e::checker

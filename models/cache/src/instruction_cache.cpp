// SPDX-License-Identifier: MIT
#include "cache/instruction_cache.h"

#include <algorithm>
#include <cstring>

namespace rtl8196e {

InstructionCache::InstructionCache(const CacheGeometry& geometry, Dram dram, Bus& bus,
                                   Stalls& stalls, RtlMemos& memos, TranslatedCode& translated)
    : ways_(geometry.ways),
      sets_(geometry.sets()),
      line_bytes_(geometry.line_bytes),
      bytes_(dram.size / kPageBytes),
      fills_(dram.size / kPageBytes),
      dram_(dram),
      bus_(bus),
      stalls_(stalls),
      memos_(memos),
      translated_(translated) {
    invalidate();
}

InstructionCache::Fetch InstructionCache::fetch(RtlOrigin& origin, uint32_t address) {
    const uint32_t line = address & -line_bytes_;
    uint32_t displaced = line;
    for (uint32_t way = 0; way < ways_; ++way) {
        std::swap(displaced, memos_.fetch[way * sets_ + set_of(line)]);
        if (displaced == line) {
            return Fetch::kHit;
        }
    }
    const uint64_t filled = bus_.fetch(origin.cycle, line, line_bytes_);
    if (stalls_.observer != nullptr) {
        stalls_.observer->code_line_filled(origin, line, displaced, filled - origin.cycle);
    }
    stalls_.wait(origin, Cause::kFetchMiss, filled);
    return is_settled(line) ? Fetch::kFilled : take_bytes(line);
}

bool InstructionCache::holds(uint32_t address) const {
    for (uint32_t way = 0; way < ways_; ++way) {
        if (memos_.fetch[way * sets_ + set_of(address)] == (address & -line_bytes_)) {
            return true;
        }
    }
    return false;
}

const uint8_t* InstructionCache::peek(uint32_t address) {
    return !is_settled(address) && holds(address) ? bytes_of(address) : dram_.bytes + address;
}

void InstructionCache::poke(uint32_t address, uint8_t value) {
    before_write(address);
    *bytes_of(address) = value;
}

void InstructionCache::invalidate() {
    std::fill_n(memos_.fetch, ways_ * sets_, kNoLine);
}

void InstructionCache::reset() {
    invalidate();
    std::fill(fills_.begin(), fills_.end(), 0);
}

uint8_t* InstructionCache::bytes_of(uint32_t address) {
    std::unique_ptr<Page>& page = bytes_[address / kPageBytes];
    if (!page) {
        page = std::make_unique<Page>();
    }
    return &(*page)[address % kPageBytes];
}

InstructionCache::Fetch InstructionCache::take_bytes(uint32_t line) {
    uint8_t* bytes = bytes_of(line);
    copy_line(bytes, dram_.bytes + line, line_bytes_);
    const bool changed = translated_.discard_if_changed(line, bytes, line_bytes_);
    uint8_t& fills = fills_[line / kPageBytes];
    if (++fills == kSettled && !can_settle(line & -kPageBytes)) {
        fills = 0;
    }
    return changed ? Fetch::kFilledOverTranslation : Fetch::kFilled;
}

bool InstructionCache::can_settle(uint32_t page) {
    for (uint32_t line = page; line < page + kPageBytes; line += line_bytes_) {
        if (holds(line) && std::memcmp(bytes_of(line), dram_.bytes + line, line_bytes_) != 0) {
            return false;
        }
    }
    return translated_.agrees(page, dram_.bytes + page, kPageBytes);
}

void InstructionCache::unsettle(uint32_t address) {
    const uint32_t page = address & -kPageBytes;
    std::memcpy(bytes_of(page), dram_.bytes + page, kPageBytes);
    fills_[page / kPageBytes] = 0;
}

}  // namespace rtl8196e

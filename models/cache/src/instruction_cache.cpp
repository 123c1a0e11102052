// SPDX-License-Identifier: MIT
#include "cache/instruction_cache.h"

#include <algorithm>
#include <cstring>

namespace rtl8196e {

InstructionCache::InstructionCache(const CacheGeometry& geometry, Dram dram, Bus& bus,
                                   Stalls& stalls, RtlMemos& memos, TranslatedCode& translated)
    : array_(geometry),
      bytes_(array_.lines().size()),
      fills_(dram.size / kPageBytes),
      dram_(dram),
      bus_(bus),
      stalls_(stalls),
      memos_(memos),
      translated_(translated) {
    invalidate();
}

const uint8_t* InstructionCache::peek(uint32_t address) {
    const Line* line = is_settled(address) ? nullptr : array_.find(address);
    return line != nullptr ? bytes_of(*line) + array_.offset(address) : dram_.bytes + address;
}

void InstructionCache::poke(uint32_t address, uint8_t value) {
    before_write(address);
    if (const Line* line = array_.find(address)) {
        bytes_of(*line)[array_.offset(address)] = value;
    }
}

void InstructionCache::invalidate() {
    for (Line& line : array_.lines()) {
        CacheArray<Line>::drop(line);
    }
    std::fill(std::begin(memos_.fetch), std::end(memos_.fetch), kNoLine);
}

void InstructionCache::reset() {
    invalidate();
    std::fill(fills_.begin(), fills_.end(), 0);
}

InstructionCache::Fetch InstructionCache::take_bytes(const Line& line) {
    copy_line(bytes_of(line), dram_.bytes + line.address, array_.line_bytes());
    const bool changed =
        translated_.discard_if_changed(line.address, bytes_of(line), array_.line_bytes());
    uint8_t& fills = fills_[line.address / kPageBytes];
    if (++fills == kSettled && !can_settle(line.address & ~(kPageBytes - 1))) {
        fills = 0;
    }
    return changed ? Fetch::kFilledOverTranslation : Fetch::kFilled;
}

bool InstructionCache::can_settle(uint32_t page) {
    for (uint32_t address = page; address < page + kPageBytes; address += array_.line_bytes()) {
        const Line* line = array_.find(address);
        if (line != nullptr &&
            std::memcmp(bytes_of(*line), dram_.bytes + address, array_.line_bytes()) != 0) {
            return false;
        }
    }
    return translated_.agrees(page, dram_.bytes + page, kPageBytes);
}

void InstructionCache::unsettle(uint32_t address) {
    const uint32_t page = address & ~(kPageBytes - 1);
    for (address = page; address < page + kPageBytes; address += array_.line_bytes()) {
        if (const Line* line = array_.find(address)) {
            copy_line(bytes_of(*line), dram_.bytes + address, array_.line_bytes());
        }
    }
    fills_[page / kPageBytes] = 0;
}

}  // namespace rtl8196e

// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "cache/bus.h"
#include "cache/cache_array.h"
#include "cache/dram.h"
#include "cache/stalls.h"
#include "cache/translated_code.h"

namespace rtl8196e {

/// Fills from DRAM alone: it sees neither stores nor the D-cache nor DMA.
///
/// Touching the bytes is most of a fill's cost to the host. So a page is *settled* while its lines
/// here and its translations equal DRAM, and its lines get their bytes only when it is written.
class InstructionCache {
  public:
    enum class Fetch : uint8_t { kHit, kFilled, kFilledOverTranslation };

    InstructionCache(const CacheGeometry& geometry, Dram dram, Bus& bus, Stalls& stalls,
                     RtlMemos& memos, TranslatedCode& translated);

    Fetch fetch(RtlOrigin& origin, uint32_t address) {
        address = array_.line_address(address);
        memos_.fetch[array_.set_of(address)] = address;
        if (Line* line = array_.find(address)) {
            array_.touch(*line);
            return Fetch::kHit;
        }
        Line& line = array_.victim(address);
        const uint64_t filled = bus_.fetch(origin.cycle, address, array_.line_bytes());
        if (stalls_.observer != nullptr) {
            stalls_.observer->code_line_filled(origin, address, line.address,
                                               filled - origin.cycle);
        }
        line.address = address;
        array_.touch(line);
        stalls_.wait(origin, Cause::kFetchMiss, filled);
        return is_settled(address) ? Fetch::kFilled : take_bytes(line);
    }

    /// Must come before every change to DRAM, with an address in each page that changes.
    void before_write(uint32_t address) {
        if (is_settled(address)) {
            unsettle(address);
        }
    }

    /// What a fetch would get, at no cost and with no effect.
    const uint8_t* peek(uint32_t address);
    /// Must come before the same change to DRAM.
    void poke(uint32_t address, uint8_t value);
    bool holds(uint32_t address) { return array_.find(address) != nullptr; }
    void invalidate();
    /// After this, DRAM may be replaced without before_write().
    void reset();
    void transfer(Archive& archive);

  private:
    static constexpr uint32_t kPageBytes = TranslatedCode::kPageBytes;
    static constexpr uint8_t kSettled = UINT8_MAX;

    struct Line {
        uint32_t address = kNoLine;
        uint64_t last_use = 0;
    };
    using Bytes = std::array<uint8_t, RTL_MAX_LINE_BYTES>;

    [[nodiscard]] bool is_settled(uint32_t address) const {
        return fills_[address / kPageBytes] == kSettled;
    }
    uint8_t* bytes_of(const Line& line) { return bytes_[&line - array_.lines().data()].data(); }
    Fetch take_bytes(const Line& line);
    bool can_settle(uint32_t page);
    void unsettle(uint32_t address);

    CacheArray<Line> array_;
    std::vector<Bytes> bytes_;
    /// For each page, the fills since it was last looked at, or kSettled.
    std::vector<uint8_t> fills_;
    Dram dram_;
    Bus& bus_;
    Stalls& stalls_;
    RtlMemos& memos_;
    TranslatedCode& translated_;
};

}  // namespace rtl8196e

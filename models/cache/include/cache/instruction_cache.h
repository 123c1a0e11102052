// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>
#include <memory>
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

    Fetch fetch(RtlOrigin& origin, uint32_t address);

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
    [[nodiscard]] bool holds(uint32_t address) const;
    void invalidate();
    /// After this, DRAM may be replaced without before_write().
    void reset();
    void transfer(Archive& archive);

  private:
    template <bool, typename>
    friend class Shortcuts;

    static constexpr uint32_t kPageBytes = TranslatedCode::kPageBytes;
    static constexpr uint8_t kSettled = UINT8_MAX;

    using Page = std::array<uint8_t, kPageBytes>;

    [[nodiscard]] bool is_settled(uint32_t address) const {
        return fills_[address / kPageBytes] == kSettled;
    }
    [[nodiscard]] uint32_t set_of(uint32_t address) const {
        return address >> __builtin_ctz(line_bytes_) & (sets_ - 1);
    }
    /// Where a resident line of a page that is not settled keeps this byte.
    uint8_t* bytes_of(uint32_t address);
    Fetch take_bytes(uint32_t line);
    bool can_settle(uint32_t page);
    void unsettle(uint32_t address);

    uint32_t ways_, sets_, line_bytes_;
    std::vector<std::unique_ptr<Page>> bytes_;
    /// For each page, the fills since it was last looked at, or kSettled.
    std::vector<uint8_t> fills_;
    Dram dram_;
    Bus& bus_;
    Stalls& stalls_;
    RtlMemos& memos_;
    TranslatedCode& translated_;
};

}  // namespace rtl8196e

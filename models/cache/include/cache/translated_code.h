// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "cache/dram.h"
#include "cache/shared_types.h"

namespace rtl8196e {

/// Remembers the bytes that a binary translator was given, in order to tell it when the CPU would
/// fetch others. With caches that can only happen at an I-cache fill, so stores need no watching.
/// This is no part of the chip's state.
class TranslatedCode {
  public:
    /// Must discard every translation made from the range.
    using Discard = std::function<void(uint32_t address, uint32_t length)>;

    static constexpr uint32_t kPageBytes = 1 << RTL_PAGE_BITS;

    TranslatedCode(uint32_t dram_bytes, Discard discard);

    /// The word to translate. `present` is the same address as the CPU would fetch it now. It is
    /// ignored if the word was handed out before, so that all its translations agree.
    uint32_t hand_out(uint32_t address, const uint8_t* present);

    [[nodiscard]] bool has_page(uint32_t address) const {
        return pages_[address / kPageBytes] != nullptr;
    }

    /// Whether every translation from the range, which lies in one page, was made from these bytes.
    bool agrees(uint32_t address, const uint8_t* present, uint32_t length);
    /// Discards the page's translations if they were made from other bytes, and says so.
    bool discard_if_changed(uint32_t address, const uint8_t* present, uint32_t length);
    void discard(uint32_t address, uint32_t length);
    /// Has the page translated again, from the same bytes, if any of these was handed out, and says
    /// so. Bit n of `bytes` stands for `address` + n.
    bool retranslate(uint32_t address, uint32_t bytes);
    void retranslate_all();

    /// Whether the word has ever been handed out. A block ends at a branch, so then it has run.
    [[nodiscard]] bool was_reached(uint32_t address) const {
        return address / kWordBytes < reached_.size() && reached_[address / kWordBytes];
    }

  private:
    static constexpr uint32_t kWordBytes = 4;

    struct Page {
        std::array<uint8_t, kPageBytes> bytes;
        std::bitset<kPageBytes / kWordBytes> handed_out;
    };

    Discard discard_;
    std::vector<std::unique_ptr<Page>> pages_;
    std::vector<bool> reached_;
};

}  // namespace rtl8196e

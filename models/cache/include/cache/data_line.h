// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "cache/cache_array.h"
#include "cache/shared_types.h"

namespace rtl8196e {

/// A load or store of 1 to 4 bytes within one word.
struct Access {
    uint32_t virtual_address;
    uint32_t address;
    uint32_t size;
    uint32_t page_flags;  ///< RTL_CACHED and RTL_WRITABLE
};

/// Bit n stands for byte n of a line.
using ByteMask = uint32_t;

constexpr ByteMask byte_mask(uint32_t offset, uint32_t length) {
    return ((uint64_t{1} << length) - 1) << offset;
}

/// Aligned so that a hit on a 16-byte line stays within one of the host's.
struct alignas(64) DataLine {
    static constexpr uint32_t kWords = RTL_MAX_LINE_BYTES / 4;

    uint32_t address = kNoLine;
    bool overtaken = false;  ///< DMA has written beneath it. Kept for late evictions only.
    uint64_t last_use = 0;
    std::array<uint8_t, RTL_MAX_LINE_BYTES> data{};
    /// 0xff for each byte stored since the fill. The chip keeps one bit and writes whole lines.
    std::array<uint8_t, RTL_MAX_LINE_BYTES> dirty{};
    /// The last store to each dirty word. Kept for the checker only.
    std::array<uint32_t, kWords> store_pc{}, store_stack{}, store_cycle{};

    [[nodiscard]] bool is_dirty() const {
        constexpr decltype(dirty) kClean{};
        return __builtin_memcmp(dirty.data(), kClean.data(), kClean.size()) != 0;
    }

    [[nodiscard]] ByteMask dirty_mask() const {
        ByteMask mask = 0;
        for (uint32_t first = 0; first < dirty.size(); first += 8) {
            uint64_t marks = 0;
            __builtin_memcpy(&marks, &dirty[first], 8);
            // Keeps bit n of byte n, and sums the bytes into the highest.
            mask |= ((marks & 0x8040201008040201) * 0x0101010101010101 >> 56) << first;
        }
        return mask;
    }
};
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
static_assert(offsetof(DataLine, dirty) - offsetof(DataLine, data) == RTL_DIRTY_OFFSET);
static_assert(offsetof(DataLine, store_pc) - offsetof(DataLine, data) == RTL_STORE_PC_OFFSET);
static_assert(offsetof(DataLine, store_stack) - offsetof(DataLine, data) == RTL_STORE_STACK_OFFSET);
static_assert(offsetof(DataLine, store_cycle) - offsetof(DataLine, data) == RTL_STORE_CYCLE_OFFSET);

}  // namespace rtl8196e

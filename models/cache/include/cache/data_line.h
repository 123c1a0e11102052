// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "cache/cache_array.h"
#include "cache/dram.h"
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

/// Aligned so that a set of two is one line of the host's.
struct alignas(32) DataLine {
    static constexpr uint32_t kWords = RTL_MAX_LINE_BYTES / 4;

    uint32_t address = kNoLine;
    uint8_t length = 0;
    bool overtaken = false;  ///< DMA has written beneath it. Kept for late evictions only.
    uint64_t last_use = 0;
    uint8_t* data = nullptr;  ///< In the first of the planes.

    /// 0xff for each byte stored since the fill. The chip keeps one bit and writes whole lines.
    [[nodiscard]] uint8_t* dirty() const { return data + RTL_DIRTY_OFFSET; }
    /// The last store to each dirty word. Kept for the checker only.
    [[nodiscard]] uint32_t* store_pc() const { return words_at(RTL_STORE_PC_OFFSET); }
    [[nodiscard]] uint32_t* store_stack() const { return words_at(RTL_STORE_STACK_OFFSET); }
    [[nodiscard]] uint32_t* store_cycle() const { return words_at(RTL_STORE_CYCLE_OFFSET); }

    [[nodiscard]] bool is_dirty() const { return is_dirty(length); }
    /// For a caller that knows the length.
    [[nodiscard]] bool is_dirty(uint32_t line_bytes) const {
        return (marks(0) | marks(8) | (line_bytes > 16 ? marks(16) | marks(24) : 0)) != 0;
    }

    [[nodiscard]] ByteMask dirty_mask() const {
        ByteMask mask = 0;
        for (uint32_t first = 0; first < length; first += 8) {
            // Keeps bit n of byte n, and sums the bytes into the highest.
            mask |= ((marks(first) & 0x8040201008040201) * 0x0101010101010101 >> 56) << first;
        }
        return mask;
    }

    void clean() const {
        constexpr std::array<uint8_t, RTL_MAX_LINE_BYTES> kClean{};
        copy_line(dirty(), kClean.data(), length);
    }

  private:
    [[nodiscard]] uint32_t* words_at(size_t offset) const {
        return reinterpret_cast<uint32_t*>(data + offset);
    }

    [[nodiscard]] uint64_t marks(uint32_t first) const {
        uint64_t eight = 0;
        __builtin_memcpy(&eight, dirty() + first, sizeof(eight));
        return eight;
    }
};
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

}  // namespace rtl8196e

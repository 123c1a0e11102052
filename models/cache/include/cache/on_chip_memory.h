// SPDX-License-Identifier: MIT
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "cache/shared_types.h"

namespace rtl8196e {

/// I-MEM or D-MEM: an SRAM laid over a window of physical addresses. It keeps its contents while
/// off or moved. The window is set in units of 32 bytes and is no larger than the SRAM.
template <uint32_t kBytes>
struct OnChipMemory {
    static constexpr uint32_t kResetBase = 0x20000000;
    static constexpr uint32_t kUnitMask = RTL_MAX_LINE_BYTES - 1;

    std::array<uint8_t, kBytes> bytes{};
    uint32_t base = kResetBase;
    uint32_t length = 0;
    bool on = false;

    void set_window(uint32_t first, uint32_t last) {
        base = first & ~kUnitMask;
        last |= kUnitMask;
        length = last < base ? 0 : std::min(last - base, kBytes - 1) + 1;
    }

    void reset() {
        set_window(kResetBase, 0);
        on = false;
    }

    [[nodiscard]] bool holds(uint32_t address) const { return on && address - base < length; }

    [[nodiscard]] bool overlaps(uint32_t first, uint32_t size) const {
        return holds(first) || (on && base - first < size);
    }

    /// The low address bits select the byte, so that a moved window shows the same contents.
    uint8_t* at(uint32_t address) { return &bytes[address % kBytes]; }
};

}  // namespace rtl8196e

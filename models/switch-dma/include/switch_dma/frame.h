// SPDX-License-Identifier: MIT
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace rtl8196e::switch_dma {

constexpr uint64_t kNever = UINT64_MAX;

// Lengths leave out the FCS.
constexpr uint32_t kFcsBytes = 4;
constexpr uint32_t kMacAddressBytes = 6;
constexpr uint32_t kEthernetHeaderBytes = 14;
constexpr uint32_t kMinFrameBytes = 60;
constexpr uint32_t kMaxFrameBytes = 1536 - kFcsBytes;

// 100BASE-TX.
constexpr uint64_t kByteNs = 80;
constexpr uint32_t kPreambleBytes = 8;
constexpr uint64_t kGapNs = 12 * kByteNs;

/// From the first bit of the preamble to the last of the FCS.
constexpr uint64_t wire_ns(uint32_t length) {
    return (kPreambleBytes + length + kFcsBytes) * kByteNs;
}

struct Frame {
    uint32_t length;
    std::array<uint8_t, kMaxFrameBytes + kFcsBytes> bytes;

    [[nodiscard]] bool is_for_group() const { return (bytes[0] & 1) != 0; }

    [[nodiscard]] bool is_broadcast() const {
        return std::count(bytes.begin(), bytes.begin() + kMacAddressBytes, 0xff) ==
               kMacAddressBytes;
    }

    void pad() {
        for (; length < kMinFrameBytes; ++length) {
            bytes[length] = 0;
        }
    }
};

}  // namespace rtl8196e::switch_dma

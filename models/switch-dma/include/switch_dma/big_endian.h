// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>

namespace rtl8196e::switch_dma {

inline uint32_t load_big_endian(const uint8_t* bytes, uint32_t size) {
    uint32_t value = 0;
    for (uint32_t i = 0; i < size; ++i) {
        value = value << 8 | bytes[i];
    }
    return value;
}

inline void store_big_endian(uint8_t* bytes, uint32_t size, uint32_t value) {
    for (uint32_t i = size; i-- > 0; value >>= 8) {
        bytes[i] = static_cast<uint8_t>(value);
    }
}

}  // namespace rtl8196e::switch_dma

// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>

namespace rtl8196e {

/// The bytes of DRAM, which the caller owns. The size is a power of two.
struct Dram {
    uint8_t* bytes;
    uint32_t size;

    [[nodiscard]] bool holds(uint64_t address, uint64_t length = 1) const {
        return address < size && length <= size - address;
    }
};

/// Reads 1 to 4 bytes.
inline uint32_t read_big_endian(const uint8_t* bytes, unsigned size) {
    if (size == 4) {
        return uint32_t{bytes[0]} << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
    }
    uint32_t value = 0;
    for (unsigned i = 0; i < size; ++i) {
        value = value << 8 | bytes[i];
    }
    return value;
}

inline void write_big_endian(uint8_t* bytes, unsigned size, uint32_t value) {
    if (size == 4) {
        bytes[0] = value >> 24;
        bytes[1] = value >> 16;
        bytes[2] = value >> 8;
        bytes[3] = value;
        return;
    }
    for (unsigned i = size; i-- > 0; value >>= 8) {
        bytes[i] = value;
    }
}

/// Fixed-size copies, which compile to a move or two where memcpy would be a call.
inline void copy_line(uint8_t* to, const uint8_t* from, uint32_t line_bytes) {
    __builtin_memcpy(to, from, 16);
    if (line_bytes > 16) {
        __builtin_memcpy(to + 16, from + 16, 16);
    }
}

}  // namespace rtl8196e

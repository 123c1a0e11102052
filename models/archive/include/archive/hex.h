// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <string>

namespace rtl8196e {

inline std::string to_hex(const uint8_t* bytes, size_t length) {
    std::string text(2 * length, ' ');
    for (size_t i = 0; i < length; ++i) {
        text[2 * i] = "0123456789abcdef"[bytes[i] >> 4];
        text[2 * i + 1] = "0123456789abcdef"[bytes[i] & 15];
    }
    return text;
}

}  // namespace rtl8196e

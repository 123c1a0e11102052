// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>

namespace rtl8196e::checker {

constexpr uint32_t kMinFrameBytes = 60;

/// Where the padding of a short frame begins, by its own headers. It is `length` if the frame has
/// none, or if its protocol does not tell.
uint32_t start_of_padding(const uint8_t* frame, uint32_t length);

}  // namespace rtl8196e::checker

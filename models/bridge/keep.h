// SPDX-License-Identifier: MIT
#pragma once

#include <string>
#include <utility>

namespace rtl8196e::bridge {

/// Text for a C caller, valid until the next call that returns text.
inline const char* keep(std::string text) {
    static std::string kept;
    kept = std::move(text);
    return kept.c_str();
}

}  // namespace rtl8196e::bridge

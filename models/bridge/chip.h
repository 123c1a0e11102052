// SPDX-License-Identifier: MIT
#pragma once

#include <cstddef>
#include <new>

#include "cache/memory_system.h"

namespace rtl8196e::bridge {

/// At a fixed address, to spare every miss a pointer. It is never destroyed, as the process may
/// exit while its CPU thread is inside a call.
alignas(64) inline std::byte memory_storage[sizeof(MemorySystem)];

inline MemorySystem& memory() {
    return *std::launder(reinterpret_cast<MemorySystem*>(memory_storage));
}

/// Null if the checker is off.
inline checker::Contract* contract() {
    checker::Checker* checker = memory().checker();
    return checker != nullptr ? &checker->contract() : nullptr;
}

}  // namespace rtl8196e::bridge

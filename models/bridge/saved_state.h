// SPDX-License-Identifier: MIT
#pragma once

#include <exception>

#include "archive/archive.h"
#include "keep.h"

namespace rtl8196e::bridge {

template <typename Transfer>
const char* save(Transfer transfer) {
    Archive archive = Archive::for_saving();
    transfer(archive);
    return keep(archive.text());
}

/// Returns null, or why the state was refused.
template <typename Transfer>
const char* restore(const char* json, Transfer transfer) {
    try {
        Archive archive = Archive::for_restoring(json);
        transfer(archive);
        return nullptr;
    } catch (const std::exception& error) {
        return keep(error.what());
    }
}

}  // namespace rtl8196e::bridge

// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>

#include "replay/evictions.h"
#include "replay/fetch_log.h"

namespace rtl8196e::bridge {

/// Null unless a log is being recorded.
extern replay::FetchRecorder* fetch_recorder;

inline void note_run(uint32_t pc, uint32_t bytes) {
    if (fetch_recorder != nullptr) {
        fetch_recorder->ran(pc, bytes);
    }
}

/// Counts while the profile does.
extern replay::Evictions& evictions;

}  // namespace rtl8196e::bridge

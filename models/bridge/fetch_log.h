// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>

#include "replay/fetch_log.h"

namespace rtl8196e::bridge {

/// Null unless a log is being recorded.
extern replay::FetchRecorder* fetch_recorder;

inline void note_run(uint32_t pc, uint32_t bytes) {
    if (fetch_recorder != nullptr) {
        fetch_recorder->ran(pc, bytes);
    }
}

/// As replay::Evictions::filled().
void note_fill(uint32_t pc, uint32_t line, uint32_t evicted, uint64_t cycles);

}  // namespace rtl8196e::bridge

// SPDX-License-Identifier: MIT
#pragma once

#include "cache/stalls.h"
#include "fetch_log.h"
#include "trace/profile.h"

namespace rtl8196e::bridge {

/// Null until it is first taken.
inline trace::Profile* profile;

/// Tells the profile of the stalls that the shortcuts serve.
struct ProfileCounter {
    static bool is_ready() { return profile == nullptr || profile->has_room(); }

    static void stalled(const RtlOrigin& origin, Cause cause, uint64_t cycles) {
        if (profile != nullptr && cycles != 0) {
            profile->wait_briefly(origin.stack, origin.pc, static_cast<unsigned>(cause), cycles);
        }
    }

    static void code_line_filled(const RtlOrigin& origin, uint32_t line, uint32_t evicted,
                                 uint64_t cycles) {
        if (profile != nullptr) {
            evictions.filled(origin.pc, line, evicted, cycles);
        }
    }
};

}  // namespace rtl8196e::bridge

// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>

#include "cache/shared_types.h"

namespace rtl8196e {

enum class Cause : uint8_t {
    kFetchMiss,
    kDataMiss,
    kWriteBuffer,
    kCacheOperation,
    kUncached,
    kDevice,
};
constexpr std::array kCauseNames{"icache_miss",     "dcache_miss", "write_buffer",
                                 "cache_operation", "uncached",    "mmio"};

class StallObserver {
  public:
    virtual ~StallObserver() = default;
    virtual void stalled(const RtlOrigin& origin, Cause cause, uint64_t cycles) = 0;
    /// `evicted` is kNoLine if the way was empty.
    virtual void code_line_filled(const RtlOrigin& origin, uint32_t line, uint32_t evicted,
                                  uint64_t cycles) = 0;
    virtual void line_written_back(const RtlOrigin& origin) = 0;
    /// A cache operation has dropped a data line, or all that the I-cache or I-MEM held.
    virtual void discarded(const RtlOrigin& origin) = 0;
};

/// Every cycle that the CPU waits for memory, by cause.
struct Stalls {
    std::array<uint64_t, kCauseNames.size()> cycles{};
    std::array<uint64_t, kCauseNames.size()> events{};
    StallObserver* observer = nullptr;

    void wait(RtlOrigin& origin, Cause cause, uint64_t until_cycle) {
        if (observer != nullptr) {
            observer->stalled(origin, cause, until_cycle - origin.cycle);
        }
        count(origin, cause, until_cycle);
    }

    void note_discard(const RtlOrigin& origin) const {
        if (observer != nullptr) {
            observer->discarded(origin);
        }
    }

    /// As wait(), but the caller tells the observer.
    void count(RtlOrigin& origin, Cause cause, uint64_t until_cycle) {
        cycles[static_cast<unsigned>(cause)] += until_cycle - origin.cycle;
        ++events[static_cast<unsigned>(cause)];
        origin.cycle = until_cycle;
    }
};

}  // namespace rtl8196e

// SPDX-License-Identifier: MIT
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "cache/shared_types.h"
#include "common/ownership.h"

namespace rtl8196e {
class Archive;
}

namespace rtl8196e::checker {

enum class Kind : uint8_t {
    kDmaReadStale,
    kCpuReadStale,
    kWriteBackOverDma,
    kDirtyDiscarded,
    kUncachedAlias,
    kStaleFetch,
    kHandoverDirty,
    kOwnedWrite,
    kStrayDma,
    kPaddingLeak,
    kOwnedRead,
    kUnfilledBuffer,
    kEarlyRead,
    kMissingWrap,
    kFreedWhileOwned,
    kDmaAfterFree,
    kOutOfBounds,
    kBufferLeak,
    kLostInterrupt,
    kRxStarved,
    kMissingKick,
    kQueueStopped,
    kRingPosition,
    kStaleTlbEntry,
    kAlignmentTrap,
    kAtomicSleep,
    kNoVlan,
    kShortFrame,
    kMbufFlags,
};
inline constexpr std::array kKindNames{"dma-read-stale",  "cpu-read-stale", "writeback-over-dma",
                                       "dirty-discarded", "uncached-alias", "stale-fetch",
                                       "handover-dirty",  "owned-write",    "stray-dma",
                                       "padding-leak",    "owned-read",     "unfilled-buffer",
                                       "early-read",      "missing-wrap",   "freed-while-owned",
                                       "dma-after-free",  "out-of-bounds",  "buffer-leak",
                                       "lost-interrupt",  "rx-starved",     "missing-kick",
                                       "queue-stopped",   "ring-position",  "stale-tlb-entry",
                                       "alignment-trap",  "atomic-sleep",   "no-vlan",
                                       "short-frame",     "mbuf-flags"};

enum class Severity : uint8_t { kHazard, kCorruption };
inline constexpr std::array kSeverityNames{"hazard", "corruption"};

enum class Role : uint8_t {
    kNobody,
    kLoad,
    kStore,
    kUncachedLoad,
    kUncachedStore,
    kFetch,
    kFill,
    kWriteBack,
    kInvalidate,
    kReset,
    kHandover,
    kRingStart,
    kDmaRead,
    kDmaWrite,
    kOwnerCheck,
    kRingStop,
    kTlbWrite,
    kTlbUse,
    kTlbFlush,
    kNewAsid,
    kEnqueue,
    kAcknowledge,
    kMask,
    kKick,
    // From here on one routine acts for many callers, and only the whole stack tells which.
    kRewind,
    kAllocation,
    kFailedAllocation,
    kFree,
    kMap,
    kUnmap,
    kSync,
    kCopy,
    kSleep,
};
inline constexpr std::array kRoleNames{"nobody",
                                       "load",
                                       "store",
                                       "uncached-load",
                                       "uncached-store",
                                       "fetch",
                                       "fill",
                                       "write-back",
                                       "invalidate",
                                       "reset",
                                       "handover",
                                       "ring-start",
                                       "dma-read",
                                       "dma-write",
                                       "owner-check",
                                       "ring-stop",
                                       "tlb-write",
                                       "tlb-use",
                                       "tlb-flush",
                                       "new-asid",
                                       "enqueue",
                                       "acknowledge",
                                       "mask",
                                       "kick",
                                       "rewind",
                                       "allocation",
                                       "failed-allocation",
                                       "free",
                                       "map",
                                       "unmap",
                                       "sync",
                                       "copy",
                                       "sleep"};

/// A number that a report needs besides the bytes.
enum class Detail : uint8_t {
    kControl,
    kInterruptMask,
    kInterruptStatus,
    kReady,
    kHardwareSlot,
    kDriverSlot,
    kFrameSlot,
    kBlockAddress,
    kBlockBytes,
    kTlbEntry,
    kAsid,
    kFirstFlushed,
    // From here on they are totals, and a site keeps the latest.
    kBuffers,
    kLostBytes,
    kRestarts,
    kTraps,
    kFrames,
};
inline constexpr std::array kDetailNames{
    "CPUICR",     "CPUIIMR",       "CPUIISR",     "SIRR",      "hardware_slot", "driver_slot",
    "frame_slot", "block_address", "block_bytes", "tlb_entry", "asid",          "first_flushed",
    "buffers",    "lost_bytes",    "restarts",    "traps",     "frames"};
using Details = std::vector<std::pair<Detail, uint32_t>>;

template <typename Names, typename Value>
constexpr const char* name_in(const Names& names, Value value) {
    return names[static_cast<unsigned>(value)];
}

struct Party {
    Role role = Role::kNobody;
    RtlOrigin origin{};

    explicit operator bool() const { return role != Role::kNobody; }
    [[nodiscard]] bool is_cpu() const {
        return role != Role::kNobody && role != Role::kDmaRead && role != Role::kDmaWrite;
    }
};

/// A part of a ring slot.
struct Location {
    Slot slot;
    Part part;
    uint32_t part_address;
};

using Bytes = std::array<uint8_t, RTL_MAX_LINE_BYTES>;

/// docs/checker.md gives the meaning of the values and the parties for each kind.
struct Finding {
    Kind kind;
    Severity severity;
    std::array<Party, 4> parties;
    std::optional<Location> location{};
    uint32_t address = 0;
    uint32_t length = 0;
    std::optional<Bytes> got{};
    std::optional<Bytes> expected{};
    /// The first byte that the `store` party wrote, where it may lie beside those of the finding.
    std::optional<uint32_t> store_address{};
    std::optional<Location> store_location{};
    bool first_party_is_site = true;  ///< Otherwise the second is.
    uint32_t caller = 0;  ///< The call that led to the instruction to blame, if that is known.
    uint64_t count = 1;
    uint64_t last_cycle = 0;
    Details details{};

    void add(const Finding& later) {
        if (!later.details.empty() && later.details.front().first >= Detail::kBuffers) {
            details = later.details;
        }
        count += later.count;
        last_cycle = std::max(last_cycle, later.last_cycle);
    }
};

}  // namespace rtl8196e::checker

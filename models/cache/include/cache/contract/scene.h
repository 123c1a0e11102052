// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <optional>

#include "cache/checker/finding_log.h"
#include "cache/checker/owned_bytes.h"
#include "cache/checker/shadow.h"
#include "cache/dram.h"
#include "common/ownership.h"

namespace rtl8196e::checker {

constexpr uint32_t kRxPkthdrs = ring_number({Ring::kRxPkthdr, 0, 0});
constexpr uint32_t kRxMbufs = ring_number({Ring::kRxMbuf, 0, 0});
constexpr uint32_t kFirstTx = ring_number({Ring::kTx, 0, 0});
constexpr uint32_t kRingWordBytes = 4;
constexpr uint8_t kOwnerBit = 1;  ///< Of a ring word's last byte.
/// No ring is followed further.
constexpr uint32_t kMaxSlots = 8192;

/// What all the rules of the contract look at, and report to.
struct Scene {
    FindingLog& log;
    OwnedBytes& owned;
    Shadow& shadow;
    Dram dram;
    uint64_t cycles_per_ms;
    OwnershipTracker* tracker = nullptr;

    [[nodiscard]] PortView view() const {
        return tracker != nullptr ? tracker->view() : PortView{};
    }
};

/// Past every DRAM for a null pointer or one that the TLB maps.
inline uint32_t physical(uint32_t pointer) {
    constexpr uint32_t kKseg0 = 0x80000000;
    constexpr uint32_t kUnmappedBytes = 0x40000000;  // kseg0 and kseg1
    constexpr uint32_t kPhysicalMask = 0x1fffffff;
    return pointer - kKseg0 < kUnmappedBytes ? pointer & kPhysicalMask : kKseg0;
}

/// A finding about a slot's ring word.
inline Finding about_word(Finding finding, const PortView& view, const Slot& slot) {
    finding.address = view.rings[ring_number(slot)].address + slot.index * kRingWordBytes;
    finding.length = kRingWordBytes;
    finding.location = {slot, Part::kRingWord, finding.address};
    return finding;
}

}  // namespace rtl8196e::checker

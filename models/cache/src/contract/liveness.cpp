// SPDX-License-Identifier: MIT
// What the two directions share: timing a wait, missing-wrap and ring-position.
#include "cache/contract/liveness.h"

#include <algorithm>
#include <utility>

namespace rtl8196e::checker {
namespace {

constexpr uint64_t kLookGapMs = 2;
/// More than a driver's own interrupts and deferred polls explain.
constexpr uint64_t kVainPolls = 16;

}  // namespace

void Liveness::reset() {
    idle_at_reset_.reset();
    next_look_ = 0;
    has_slept_ = has_driver_ = is_acknowledged_unseen_ = false;
    poll_ = acknowledge_ = mask_ = kick_ = enqueue_ = {};
    for (RingState& ring : rings_) {
        ring.rewind = {};
    }
}

void Liveness::look(const Moment& now) {
    next_look_ = now.cycle + kLookGapMs * scene_.cycles_per_ms;
    idle_at_reset_ = idle_at_reset_.value_or(now.idle_cycles);
    if (has_driver_) {
        const PortView view = scene_.view();
        link_down_cycle_ = view.has_link ? link_down_cycle_ : now.cycle;
        look_at_rx(view, now);
        look_at_tx(view, now);
    }
}

/// True once for each wait.
bool Liveness::has_lasted(Wait& wait, bool holds, uint64_t progress, const Moment& now,
                          uint64_t ms) {
    if (!holds || !wait.is_running || wait.progress != progress) {
        wait = {holds, false, progress, now};
        return false;
    }
    const uint64_t cycles = ms * scene_.cycles_per_ms;
    const bool is_overdue = now.idle_cycles - wait.since.idle_cycles >= cycles ||
                            (now.cycle - wait.since.cycle >= cycles &&
                             now.vain_polls - wait.since.vain_polls >= kVainPolls);
    return is_overdue && !std::exchange(wait.is_reported, true);
}

void Liveness::rings_changed(const PortView& view) {
    for (uint32_t number = 0; number < kRingCount; ++number) {
        RingState& ring = rings_[number];
        const PortView::RingView& seen = view.rings[number];
        const uint32_t address = seen.slots != 0 ? seen.address : 0;
        if (std::exchange(ring.address, address) == address) {
            continue;
        }
        ring.lap_slots = 0;
        ring.is_kicked = false;
        ring.wait = {};
        if (number == kRxPkthdrs) {
            waiting_.clear();
            taken_out_of_turn_.reset();
            frame_wait_ = {};
            has_polled_past_ = is_acknowledged_unseen_ = false;
            poll_ = {};
        }
    }
}

void Liveness::port_accessed(PortAccess access, const RtlOrigin& origin) {
    has_driver_ |= has_slept_;
    switch (access) {
        case PortAccess::kControl: {
            const PortView view = scene_.view();
            for (uint32_t number = 0; number < kRingCount; ++number) {
                RingState& ring = rings_[number];
                const uint32_t position = view.rings[number].position;
                if (std::exchange(ring.position, position) != position) {
                    ring.rewind = {Role::kRewind, origin};
                }
                ring.lap_slots = 0;
            }
            break;
        }
        case PortAccess::kMask:
            mask_ = {Role::kMask, origin};
            break;
        case PortAccess::kRxAcknowledge:
            acknowledge_ = {Role::kAcknowledge, origin};
            is_acknowledged_unseen_ =
                poll_ && origin.cycle < poll_.origin.cycle + FindingLog::kGraceCycles;
            break;
        case PortAccess::kRxPosition:
            is_acknowledged_unseen_ = false;
            break;
    }
}

void Liveness::handed_over(const Slot& slot, const RtlOrigin& origin) {
    RingState& ring = rings_[ring_number(slot)];
    if (slot.ring == Ring::kTx) {
        follow_driver(slot, ring.handover);
        ring.driver_slot = slot.index;
        ring.lap_slots = slot.index == 0 ? 1 : ring.lap_slots + 1;
    } else if (slot.ring == Ring::kRxPkthdr) {
        pkthdr_armed(slot.index);
    }
    ring.handover = {Role::kHandover, origin};
}

void Liveness::completed(const Slot& slot, const Party& handover) {
    const uint32_t number = ring_number(slot);
    RingState& ring = rings_[number];
    const PortView view = scene_.view();
    ring.position = view.rings[number].position;
    ++ring.completions;
    if (const uint32_t slots = view.rings[number].slots; slots != 0 && ring.position >= slots) {
        // The word has lost the wrap bit that it had.
        scene_.log.add(
            about_word({Kind::kMissingWrap, Severity::kCorruption, {handover}}, view, slot));
    }
    if (slot.ring == Ring::kTx) {
        ring.rewind = {};
    } else if (slot.ring == Ring::kRxPkthdr && rx_.knows_descriptor(slot) &&
               waiting_.size() < kMaxSlots) {
        waiting_.push_back(slot.index);
    }
}

/// The driver comes to `slot`. `last_handover` gave the switch the slot before.
void Liveness::follow_driver(const Slot& slot, const Party& last_handover) {
    const uint32_t number = ring_number(slot);
    RingState& ring = rings_[number];
    const bool has_wrapped =
        slot.index == 0 && ring.lap_slots > 1 && ring.lap_slots == ring.driver_slot + 1;
    if (has_wrapped && ring.lap_slots < scene_.view().rings[number].slots) {
        scene_.log.add(about_word({Kind::kMissingWrap, Severity::kCorruption, {last_handover}},
                                  scene_.view(), slot_of(number, ring.driver_slot)));
        ring.lap_slots = 0;
    }
}

void Liveness::report(const Finding& finding, const Slot& slot, const Details& details) {
    const PortView view = scene_.view();
    Finding whole = about_word(finding, view, slot);
    whole.details = {{Detail::kControl, view.control},
                     {Detail::kInterruptMask, view.interrupt_mask},
                     {Detail::kInterruptStatus, view.interrupt_status},
                     {Detail::kReady, view.is_ready ? 1 : 0},
                     {Detail::kHardwareSlot, view.rings[ring_number(slot)].position}};
    whole.details.insert(whole.details.end(), details.begin(), details.end());
    // Whichever party is known comes first, and is the site.
    std::stable_partition(whole.parties.begin(), whole.parties.end(),
                          [](const Party& party) { return bool{party}; });
    scene_.log.add(whole);
}

/// `party` is the driver's access to `slot`.
void Liveness::report_position(const Party& party, const Slot& slot, const Party& evidence) {
    report({Kind::kRingPosition,
            Severity::kCorruption,
            {rings_[ring_number(slot)].rewind, party, evidence}},
           slot, {{Detail::kDriverSlot, slot.index}});
}

}  // namespace rtl8196e::checker

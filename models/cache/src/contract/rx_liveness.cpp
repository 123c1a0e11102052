// SPDX-License-Identifier: MIT
// Received frames that wait, and a receiver with nowhere to put them: lost-interrupt, rx-starved.
#include <algorithm>

#include "cache/contract/liveness.h"

namespace rtl8196e::checker {
namespace {

/// Longer than any deferred poll.
constexpr uint64_t kFramePatienceMs = 200;
/// A driver that lacked memory may try again from a slow timer.
constexpr uint64_t kRefillPatienceMs = 1200;
constexpr uint32_t kRxDone = 1U << 3;

}  // namespace

void Liveness::polled(const RtlOrigin& origin, uint32_t index, bool finds_nothing) {
    has_driver_ |= has_slept_;
    const RingState& ring = rings_[kRxPkthdrs];
    // A single look at slot 0 may be for a late refill, or a dump.
    if (finds_nothing && polled_slot_ == index && was_poll_vain_) {
        follow_driver(slot_of(kRxPkthdrs, index), ring.handover);
    }
    was_poll_vain_ = finds_nothing;
    poll_ = {Role::kOwnerCheck, origin};
    polled_slot_ = index;
    is_acknowledged_unseen_ = false;
    if (finds_nothing) {
        ++vain_polls_;
        has_polled_past_ = !waiting_.empty() && waiting_.front() != index;
    }
}

void Liveness::frame_taken(uint32_t index) {
    RingState& ring = rings_[kRxPkthdrs];
    ring.driver_slot = index;
    ring.lap_slots = index == 0 ? 1 : ring.lap_slots + 1;
    const auto listed = std::find(waiting_.begin(), waiting_.end(), index);
    if (listed == waiting_.end()) {
        return;
    }
    if (listed == waiting_.begin()) {
        ring.rewind = {};
        ++frames_gone_;
        has_polled_past_ = false;
        taken_out_of_turn_.reset();
    } else if (!taken_out_of_turn_) {
        taken_out_of_turn_ = index;
    }
    waiting_.erase(listed);
}

void Liveness::pkthdr_armed(uint32_t index) {
    // Until now it might only have been looked at.
    if (taken_out_of_turn_ == index && !waiting_.empty()) {
        report_position(poll_, slot_of(kRxPkthdrs, index),
                        rx_.filler(slot_of(kRxPkthdrs, waiting_.front())));
        taken_out_of_turn_.reset();
        waiting_.clear();
        ++frames_gone_;
    }
    // The driver has dropped the frame unread, if it is still listed.
    const auto listed = std::find(waiting_.begin(), waiting_.end(), index);
    if (listed != waiting_.end()) {
        frames_gone_ += listed == waiting_.begin() ? 1 : 0;
        waiting_.erase(listed);
    }
}

void Liveness::look_at_rx(const PortView& view, const Moment& now) {
    if (has_lasted(frame_wait_, !waiting_.empty(), frames_gone_, now, kFramePatienceMs)) {
        report_waiting_frame(view);
    }
    if (has_lasted(acknowledge_wait_, is_acknowledged_unseen_ && waiting_.empty(),
                   acknowledge_.origin.cycle, now, kFramePatienceMs)) {
        report({Kind::kLostInterrupt, Severity::kHazard, {acknowledge_, poll_}},
               slot_of(kRxPkthdrs, polled_slot_));
    }
    for (const uint32_t number : {kRxPkthdrs, kRxMbufs}) {
        const PortView::RingView& ring = view.rings[number];
        const Slot next = slot_of(number, ring.position);
        const bool is_stuck = ring.slots != 0 && waiting_.empty() && !scene_.owned.handover(next);
        const uint64_t progress = rings_[number].completions + failure_cycle_;
        if (!has_lasted(rings_[number].wait, is_stuck, progress, now, kRefillPatienceMs)) {
            continue;
        }
        // The driver goes round one ring by its pkthdrs, and never comes to a word beyond.
        const bool is_past_end = ring.position == view.rings[kRxPkthdrs].slots && !rx_.taker(next);
        if (!ring.wraps || is_past_end) {
            const Slot last = slot_of(number, std::max(ring.position, 1U) - 1);
            const Party& handover = rings_[number].handover;
            scene_.log.add(about_word(
                {Kind::kMissingWrap, Severity::kCorruption, {handover ? handover : poll_}}, view,
                last));
        } else {
            report_starving(next);
        }
    }
}

void Liveness::report_waiting_frame(const PortView& view) {
    const Slot slot = slot_of(kRxPkthdrs, waiting_.front());
    if (has_polled_past_) {
        report_position(poll_, slot_of(kRxPkthdrs, polled_slot_), rx_.filler(slot));
        return;
    }
    Party cause;
    if ((view.interrupt_mask & kRxDone) == 0) {
        cause = mask_;
    } else if ((view.interrupt_status & kRxDone) == 0) {
        cause = acknowledge_;
    }
    report({Kind::kLostInterrupt, Severity::kCorruption, {cause, poll_, rx_.filler(slot)}}, slot);
}

void Liveness::report_starving(const Slot& slot) {
    const Party take = rx_.taker(slot);
    report({Kind::kRxStarved,
            Severity::kCorruption,
            {take ? take : poll_, rx_.failed_allocation(slot)}},
           slot);
}

}  // namespace rtl8196e::checker

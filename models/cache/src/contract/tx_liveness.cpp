// SPDX-License-Identifier: MIT
// Frames that wait to be sent: missing-kick and queue-stopped.
#include "cache/contract/liveness.h"

namespace rtl8196e::checker {
namespace {

/// Longer than any timer that kicks or reclaims.
constexpr uint64_t kPatienceMs = 200;
/// A driver may stop its queue without a link, and poll for the link's return.
constexpr uint64_t kLinkPatienceMs = 3000;

}  // namespace

void Liveness::kicked(const RtlOrigin& origin, const std::array<bool, kRingCount>& is_next_owned) {
    kick_ = {Role::kKick, origin};
    for (uint32_t ring = kFirstTx; ring < kRingCount; ++ring) {
        rings_[ring].is_kicked = true;
        if (!is_next_owned[ring] && scene_.owned.first_owned(ring)) {
            report_tx_position(ring);
        }
    }
}

void Liveness::report_tx_position(uint32_t ring) {
    report_position(rings_[ring].handover, slot_of(ring, rings_[ring].driver_slot), {});
}

void Liveness::frame_queued(const RtlOrigin& origin) {
    if (!enqueue_) {
        enqueue_ = {Role::kEnqueue, origin};
    }
}

void Liveness::look_at_tx(const PortView& view, const Moment& now) {
    bool are_all_empty = true;
    uint64_t completions = 0;
    for (uint32_t number = kFirstTx; number < kRingCount; ++number) {
        RingState& ring = rings_[number];
        const Slot next = slot_of(number, view.rings[number].position);
        const Party handover = scene_.owned.handover(next);
        const bool has_frames = handover || scene_.owned.first_owned(number);
        are_all_empty &= !has_frames;
        completions += ring.completions;
        if (!has_lasted(ring.wait, has_frames && !ring.is_kicked, ring.completions, now,
                        kPatienceMs)) {
            continue;
        }
        if (handover) {
            report({Kind::kMissingKick, Severity::kCorruption, {handover, kick_}}, next);
        } else {
            report_tx_position(number);
        }
    }
    const bool has_had_link = link_down_cycle_ == 0 ||
                              now.cycle > link_down_cycle_ + kLinkPatienceMs * scene_.cycles_per_ms;
    const bool is_stopped =
        enqueue_ && are_all_empty && view.rings[kFirstTx].slots != 0 && has_had_link;
    if (has_lasted(queue_wait_, is_stopped, completions + enqueue_.origin.cycle, now,
                   kPatienceMs)) {
        const RingState& ring = rings_[kFirstTx];
        report({Kind::kQueueStopped, Severity::kCorruption, {ring.rewind, ring.handover, enqueue_}},
               slot_of(kFirstTx, ring.driver_slot));
    }
}

}  // namespace rtl8196e::checker

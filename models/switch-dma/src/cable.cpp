// SPDX-License-Identifier: MIT
#include "switch_dma/cable.h"

#include <algorithm>
#include <utility>

namespace rtl8196e::switch_dma {

Lane::Lane(const sc_core::sc_module_name& name, Timeline& timeline, State& state, const Phys& phys,
           Edge edge, FrameSink sink)
    : TimedModule(name, timeline, state.due_ns),
      state_(state),
      phys_(phys),
      edge_(edge),
      sink_(std::move(sink)) {}

bool Lane::put(const Frame& frame, uint64_t ready_ns, uint64_t aside_ns) {
    std::deque<Waiting>& waiting = state_.waiting;
    if (waiting.size() == kMaxFrames) {
        return false;
    }
    state_.last_ready_ns = std::max(state_.last_ready_ns, ready_ns);
    ready_ns = state_.last_ready_ns + aside_ns;
    if (waiting.empty() && departure(frame, ready_ns) <= now()) {
        let_out(frame);
        return true;
    }
    const auto behind = std::upper_bound(
        waiting.begin(), waiting.end(), ready_ns,
        [](uint64_t time_ns, const Waiting& other) { return time_ns < other.ready_ns; });
    waiting.insert(behind, {ready_ns, frame});
    schedule();
    return true;
}

uint64_t Lane::departure(const Frame& frame, uint64_t ready_ns) const {
    return std::max(ready_ns,
                    state_.free_ns + (edge_ == Edge::kLastBit ? phys_.frame_ns(frame.length) : 0));
}

void Lane::let_out(const Frame& frame) {
    state_.free_ns =
        now() + (edge_ == Edge::kFirstBit ? phys_.frame_ns(frame.length) : 0) + phys_.gap_ns();
    sink_(frame);
}

void Lane::schedule() {
    if (!state_.waiting.empty()) {
        wake_at(departure(state_.waiting.front().frame, state_.waiting.front().ready_ns));
    }
}

void Lane::on_wake() {
    const Frame frame = state_.waiting.front().frame;
    state_.waiting.pop_front();
    let_out(frame);
    schedule();
}

Cable::Cable(const sc_core::sc_module_name& name, Timeline& timeline, State& state,
             const Phys& phys, FaultInjector& faults, Statistics& statistics, FrameSink jack,
             FrameSink far_end)
    : sc_module(name),
      timeline_(timeline),
      phys_(phys),
      faults_(faults),
      statistics_(statistics),
      far_sender_("far_sender", timeline, state.far_sender, phys, Lane::Edge::kLastBit,
                  [this](const Frame& frame) { carry_inbound(frame); }),
      inbound_("inbound", timeline, state.inbound, phys, Lane::Edge::kLastBit, std::move(jack)),
      outbound_("outbound", timeline, state.outbound, phys, Lane::Edge::kFirstBit,
                std::move(far_end)) {}

void Cable::from_far_end(const Frame& frame, uint64_t end_ns) {
    // The far end goes on sending at 100 Mbit/s, so its queue would grow to many seconds.
    constexpr size_t kSlowLinkQueue = 64;
    const bool is_full = phys_.is_10_mbit() && far_sender_.frames() >= kSlowLinkQueue;
    if (is_full || !far_sender_.put(frame, end_ns)) {
        statistics_.drop(Drop::kRxCableFull);
    }
}

void Cable::from_jack(const Frame& frame) {
    carry(frame, Direction::kTx);
}

void Cable::carry_inbound(Frame frame) {
    faults_.strike(FaultKind::kPeerSilent, Direction::kRx);
    if (faults_.holds(FaultKind::kPeerSilent)) {
        statistics_.drop(Drop::kRxInjected);
        return;
    }
    faults_.corrupt(frame);
    carry(frame, Direction::kRx);
}

void Cable::carry(const Frame& frame, Direction direction) {
    const bool rx = direction == Direction::kRx;
    if (faults_.strike(FaultKind::kLoss, direction)) {
        statistics_.drop(rx ? Drop::kRxInjected : Drop::kTxInjected);
        return;
    }
    const uint64_t delay_ns = faults_.strike(FaultKind::kDelay, direction).value_or(0);
    const uint64_t aside_ns = faults_.strike(FaultKind::kReorder, direction).value_or(0);
    if (!(rx ? inbound_ : outbound_).put(frame, timeline_.now() + delay_ns, aside_ns)) {
        statistics_.drop(rx ? Drop::kRxCableFull : Drop::kTxCableFull);
    }
}

}  // namespace rtl8196e::switch_dma

// SPDX-License-Identifier: MIT
#include "switch_dma/mac.h"

#include <utility>

namespace rtl8196e::switch_dma {

Mac::Mac(const sc_core::sc_module_name& name, const SharedBlocks& shared, State& state,
         Outputs outputs)
    : TimedModule(name, shared.timeline, state.due_ns),
      shared_(shared),
      state_(state),
      outputs_(std::move(outputs)) {}

bool Mac::link_carries(Direction direction) {
    shared_.faults.strike(FaultKind::kLinkDown, direction);
    if (shared_.faults.holds(FaultKind::kLinkDown) || !shared_.phys.has_mode()) {
        shared_.statistics.drop(direction == Direction::kRx ? Drop::kRxLinkDown
                                                            : Drop::kTxLinkDown);
        shared_.barriers.stopped(direction);
        return false;
    }
    return true;
}

bool Mac::port_carries(Direction direction) {
    const bool rx = direction == Direction::kRx;
    if (shared_.barriers.jack_is_off() || (rx && shared_.barriers.jack_discards())) {
        shared_.statistics.drop(rx ? Drop::kRxPortOff : Drop::kTxPortOff);
        shared_.barriers.stopped(direction);
        return false;
    }
    return true;
}

void Mac::receive(const Frame& frame) {
    if (!link_carries(Direction::kRx)) {
        return;
    }
    outputs_.capture(frame.bytes.data(), frame.length, false);
    shared_.statistics.wire_rx.count(frame.length);
    if (!port_carries(Direction::kRx)) {
        return;
    }
    shared_.mib.count_in(shared_.phys.jack_port(), frame);
    if (shared_.port.rx_runs() && !shared_.tables.goes_to_cpu(frame, shared_.phys.jack_port())) {
        shared_.statistics.drop(Drop::kRxNotForCpu);
        shared_.barriers.stopped(Direction::kRx, Barrier::kNotForCpu);
        shared_.mib.count_filtered(shared_.phys.jack_port());
        return;
    }
    queue_for_cpu(frame);
}

void Mac::receive_oversize(const uint8_t* frame, size_t length) {
    if (link_carries(Direction::kRx)) {
        outputs_.capture(frame, length, false);
        shared_.statistics.wire_rx.count(length);
        shared_.statistics.drop(Drop::kRxTooLong);
        shared_.mib.count_oversize(shared_.phys.jack_port());
    }
}

void Mac::queue_for_cpu(const Frame& frame) {
    if (!shared_.port.rx_runs()) {
        shared_.statistics.drop(Drop::kRxStopped);
        shared_.barriers.stopped(Direction::kRx);
    } else if (!shared_.buffer.has_room(PacketBuffer::kToCpu, frame.length)) {
        shared_.statistics.drop(Drop::kRxPacketBufferFull);
        shared_.mib.count_no_room(shared_.phys.jack_port());
    } else {
        shared_.buffer.push(PacketBuffer::kToCpu, frame);
        outputs_.queued_for_cpu();
    }
}

void Mac::send() {
    if (state_.due_ns != kNever || shared_.buffer.empty(PacketBuffer::kToWire)) {
        return;
    }
    if (now() < state_.free_ns) {
        wake_at(state_.free_ns);
    } else {
        start_frame();
    }
}

void Mac::start_frame() {
    Frame& frame = state_.frame;
    shared_.buffer.copy_front(PacketBuffer::kToWire, frame);
    shared_.buffer.pop(PacketBuffer::kToWire);
    const uint64_t end_ns = now() + shared_.phys.frame_ns(frame.length);
    state_.free_ns = end_ns + shared_.phys.gap_ns();
    wake_at(end_ns);
    state_.looped_back = shared_.port.registers().has(control::kLoopBack);
    state_.sending =
        state_.looped_back || (port_carries(Direction::kTx) && link_carries(Direction::kTx));
    if (!state_.sending) {
        shared_.mib.count_out_discard(shared_.phys.jack_port());
    } else if (!state_.looped_back) {
        shared_.barriers.passed(Direction::kTx);
        outputs_.first_bit_out(frame);
    }
    outputs_.room_freed();
}

void Mac::on_wake() {
    if (std::exchange(state_.sending, false)) {
        const Frame& frame = state_.frame;
        if (state_.looped_back) {
            queue_for_cpu(frame);
        } else {
            shared_.statistics.wire_tx.count(frame.length);
            shared_.mib.count_out(shared_.phys.jack_port(), frame);
            outputs_.capture(frame.bytes.data(), frame.length, true);
        }
    }
    send();
}

}  // namespace rtl8196e::switch_dma

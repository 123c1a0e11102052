// SPDX-License-Identifier: MIT
#include "switch_dma/tx_engine.h"

#include <algorithm>
#include <utility>

namespace rtl8196e::switch_dma {
namespace {

constexpr uint32_t kAllRings = (1 << kTxRings) - 1;
constexpr uint32_t kRingsWithInterrupts = 2;
/// The wire paces good frames. This paces the others, or garbage could be consumed in no time.
constexpr uint64_t kDiscardNs = wire_ns(kMinFrameBytes);

}  // namespace

TxEngine::TxEngine(const sc_core::sc_module_name& name, const SharedBlocks& shared, DmaBus& bus,
                   RingTracker& tracker, Mac& mac, State& state)
    : DmaEngine(name, shared, bus, tracker, state.pace, interrupt::kTxError),
      mac_(mac),
      state_(state) {
    state.pace.random = Random::seeded(shared.parameters.seed, kTxEngineStream);
}

void TxEngine::kick() {
    ++shared_.statistics.kicks;
    tracker_.kicked();
    if (shared_.port.tx_runs()) {
        state_.rings_to_visit = kAllRings;
        state_.rings_to_report_drained |= 1;
        resume();
    } else {
        shared_.barriers.stopped(Direction::kTx);
    }
}

void TxEngine::restart() {
    halt();
    state_.phase = Phase::kFetch;
    state_.faults_have_seen_frame = false;
    if (!shared_.port.tx_runs()) {
        state_.rings_to_visit = state_.rings_to_report_drained = 0;
        shared_.faults.tx_engine_stopped();
    }
    resume();
}

void TxEngine::resume() {
    if (shared_.port.tx_runs() && (state_.rings_to_visit != 0 || is_eager())) {
        wake();
    }
}

void TxEngine::room_freed() {
    if (state_.phase == Phase::kGiveBack) {
        wake();
    }
}

bool TxEngine::step() {
    switch (state_.phase) {
        case Phase::kFetch:
            return fetch();
        case Phase::kData:
            read_data();
            return true;
        case Phase::kGiveBack:
            return finish_frame();
    }
    return false;
}

bool TxEngine::fetch() {
    if (shared_.port.registers().has(control::kPauseTx) ||
        shared_.faults.holds(FaultKind::kTxStall)) {
        return false;
    }
    if (!find_slot()) {
        look_again_eagerly();
        return false;
    }
    if (!std::exchange(state_.faults_have_seen_frame, true)) {
        shared_.faults.strike(FaultKind::kTxStall, Direction::kTx);
        if (shared_.faults.holds(FaultKind::kTxStall)) {
            return false;
        }
    }
    const auto read = [this](Part part, uint32_t address, Field field) {
        return read_field(ring(), part, address, field);
    };
    state_.request =
        read_tx_request(read, physical(ring_word::pointer(state_.word)),
                        shared_.port.registers().fcs_bytes(), shared_.phys.jack_port());
    state_.frame.length = state_.source = state_.source_offset = 0;
    state_.phase = state_.request.valid ? Phase::kData : Phase::kGiveBack;
    return true;
}

/// The ring with the highest number goes first.
bool TxEngine::find_slot() {
    if (is_eager()) {
        state_.rings_to_visit = kAllRings;
    }
    while (state_.rings_to_visit != 0) {
        state_.queue = 31 - __builtin_clz(state_.rings_to_visit);
        const uint32_t bit = 1U << state_.queue;
        const uint64_t kicks = shared_.statistics.kicks;
        state_.word = read_ring_word(ring());
        if (ring_word::switch_owns(state_.word)) {
            state_.rings_to_report_drained |= bit;
            return true;
        }
        // A kick that came while the target waited may be for this very slot.
        if (shared_.statistics.kicks != kicks) {
            continue;
        }
        if ((state_.rings_to_report_drained & bit) != 0) {
            raise_for_queue(interrupt::kTxDrained);
        }
        state_.rings_to_visit &= ~bit;
        state_.rings_to_report_drained &= ~bit;
    }
    return false;
}

void TxEngine::raise_for_queue(uint32_t bit_of_first_ring) {
    if (state_.queue < kRingsWithInterrupts) {
        shared_.port.raise(bit_of_first_ring << state_.queue);
    }
}

void TxEngine::read_data() {
    TxRequest& request = state_.request;
    Frame& frame = state_.frame;
    for (uint32_t burst = 0; burst < shared_.parameters.bursts_per_event; ++burst) {
        const ByteRange& source = request.sources[state_.source];
        const uint32_t length =
            std::min(shared_.port.registers().burst_bytes(), source.length - state_.source_offset);
        request.valid = transfer(tlm::TLM_READ_COMMAND, ring(), Part::kBuffer, source.address,
                                 state_.source_offset, &frame.bytes[frame.length], length);
        frame.length += length;
        state_.source_offset += length;
        if (state_.source_offset == source.length) {
            state_.source_offset = 0;
            ++state_.source;
        }
        if (!request.valid || state_.source == request.source_count) {
            state_.phase = Phase::kGiveBack;
            return;
        }
    }
}

bool TxEngine::finish_frame() {
    const TxRequest& request = state_.request;
    Frame& frame = state_.frame;
    Statistics& statistics = shared_.statistics;
    const bool has_port = request.for_jack || shared_.port.registers().has(control::kLoopBack);
    const bool goes_out = request.valid && has_port && !shared_.barriers.refuses_cpu_frames();
    if (goes_out) {
        // Only one frame waits for the wire, so a burst's DMA is spread over its time there.
        if (!shared_.buffer.empty(PacketBuffer::kToWire) ||
            !shared_.buffer.has_room(PacketBuffer::kToWire, frame.length)) {
            return false;
        }
        sample_occupancy(ring(), statistics.cpu_tx, statistics.tx_occupancy);
        tracker_.frame_sent(ring(), shared_.port.ring(ring()).index, frame, request);
        frame.pad();
        statistics.cpu_tx.count(frame.length);
        shared_.mib.count_in(Mib::kCpuPort, frame);
        shared_.buffer.push(PacketBuffer::kToWire, frame);
    } else {
        const auto [reason, barrier] =
            !request.valid ? std::pair{Drop::kTxBadDescriptor, Barrier::kBadDescriptor}
            : !has_port    ? std::pair{Drop::kTxNoPort, Barrier::kNoPort}
                           : std::pair{Drop::kTxNoFcs, Barrier::kNone};
        statistics.drop(reason);
        shared_.barriers.stopped(Direction::kTx, barrier);
        shared_.mib.count_filtered(Mib::kCpuPort);
    }
    state_.phase = Phase::kFetch;
    state_.faults_have_seen_frame = false;
    give_back(leave_slot(ring(), state_.word));
    raise_for_queue(interrupt::kTxDone);
    if (!request.valid) {
        raise_for_queue(interrupt::kTxError);
    }
    if (goes_out) {
        mac_.send();
    } else {
        spend(kDiscardNs);
    }
    return true;
}

}  // namespace rtl8196e::switch_dma

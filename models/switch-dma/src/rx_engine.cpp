// SPDX-License-Identifier: MIT
#include "switch_dma/rx_engine.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <utility>

#include "switch_dma/big_endian.h"
#include "switch_dma/packet.h"

namespace rtl8196e::switch_dma {
namespace {

void append_fcs(Frame& frame) {
    auto crc = static_cast<uint32_t>(crc32(0, frame.bytes.data(), frame.length));
    for (uint32_t i = 0; i < kFcsBytes; ++i, crc >>= 8) {
        frame.bytes[frame.length + i] = static_cast<uint8_t>(crc);
    }
}

uint32_t pkthdr_flags(const Frame& frame, const Packet& packet) {
    return pkthdr::kFlagInUse | pkthdr::kFlagBridge | pkthdr::kFlagLookUp |
           (frame.is_for_group() ? pkthdr::kFlagGroup : 0) |
           (packet.ip_checksum_good ? pkthdr::kFlagIpChecksumGood : 0) |
           (packet.transport_checksum_good ? pkthdr::kFlagTransportChecksumGood : 0);
}

template <size_t Size>
void set(std::array<uint8_t, Size>& descriptor, Field field, uint32_t value) {
    store_big_endian(&descriptor[field.offset], field.size, value);
}

}  // namespace

RxEngine::RxEngine(const sc_core::sc_module_name& name, const SharedBlocks& shared, DmaBus& bus,
                   RingTracker& tracker, State& state)
    : DmaEngine(name, shared, bus, tracker, state.pace, interrupt::kRxError), state_(state) {
    state.pace.random = Random::seeded(shared.parameters.seed, kRxEngineStream);
}

void RxEngine::restart() {
    halt();
    state_.phase = Phase::kFetch;
    state_.has_slots = state_.ran_out = state_.faults_have_seen_frame = false;
    state_.mbufs_to_skip = 0;
    if (!shared_.port.rx_runs()) {
        shared_.buffer.drop_all(PacketBuffer::kToCpu, Drop::kRxStopped);
    } else if (has_work()) {
        wake();
    }
}

void RxEngine::run_out_acknowledged() {
    if (state_.ran_out && !shared_.buffer.empty(PacketBuffer::kToCpu)) {
        wake();
    }
}

bool RxEngine::has_work() const {
    return !shared_.buffer.empty(PacketBuffer::kToCpu) || (is_eager() && !state_.has_slots);
}

bool RxEngine::step() {
    switch (state_.phase) {
        case Phase::kFetch:
            return has_work() && fetch();
        case Phase::kData:
            write_data();
            return true;
        case Phase::kDescriptors:
            write_descriptors();
            return true;
        case Phase::kGiveBack:
            finish_frame();
            return has_work();
    }
    return false;
}

bool RxEngine::fetch() {
    const uint32_t run_out_status = state_.has_slots ? 0 : fetch_slots();
    if (shared_.buffer.empty(PacketBuffer::kToCpu)) {
        if (!state_.has_slots) {
            look_again_eagerly();
        }
        return false;
    }
    return state_.has_slots ? begin_frame() : run_out(run_out_status);
}

/// Returns the status bits of the rings that have run out.
uint32_t RxEngine::fetch_slots() {
    state_.pkthdr_word = read_ring_word(kRxPkthdrRing);
    state_.mbuf_word = read_ring_word(kRxMbufRing);
    for (; state_.mbufs_to_skip > 0 && ring_word::switch_owns(state_.mbuf_word);
         --state_.mbufs_to_skip) {
        shared_.port.ring(kRxMbufRing).step_past(state_.mbuf_word);
        state_.mbuf_word = read_ring_word(kRxMbufRing);
    }
    const uint32_t status =
        (ring_word::switch_owns(state_.pkthdr_word) ? 0 : interrupt::kPkthdrRunOut) |
        (ring_word::switch_owns(state_.mbuf_word) ? 0 : interrupt::kMbufRunOut);
    if (status == 0) {
        const auto read = [this](Part part, uint32_t address, Field field) {
            return read_field(kRxMbufRing, part, address, field);
        };
        state_.buffer = read_rx_buffer(read, physical(ring_word::pointer(state_.mbuf_word)));
        state_.has_slots = true;
        state_.ran_out = false;
    }
    return status;
}

bool RxEngine::run_out(uint32_t status) {
    shared_.port.raise(status);
    shared_.statistics.run_outs += std::exchange(state_.ran_out, true) ? 0 : 1;
    if (!shared_.parameters.hold_on_run_out) {
        drop_frame(Drop::kRxRunOut);
        return has_work();
    }
    if (is_eager() && shared_.parameters.eager_dma_ns < shared_.parameters.run_out_retry_ns) {
        look_again_eagerly();
    } else {
        look_again_in(shared_.parameters.run_out_retry_ns);
    }
    return false;
}

bool RxEngine::begin_frame() {
    if (!std::exchange(state_.faults_have_seen_frame, true)) {
        if (const auto slots = shared_.faults.strike(FaultKind::kMbufAhead, Direction::kRx)) {
            state_.mbufs_to_skip += *slots;
            state_.has_slots = false;
            return true;
        }
    }
    Frame& frame = state_.frame;
    shared_.buffer.copy_front(PacketBuffer::kToCpu, frame);
    state_.length = frame.length + shared_.port.registers().fcs_bytes();
    if (state_.length > state_.buffer.length) {
        shared_.port.raise(interrupt::kRxError);
        drop_frame(Drop::kRxBufferTooSmall);
        shared_.barriers.stopped(Direction::kRx, Barrier::kBufferTooSmall);
        state_.has_slots = false;
        return has_work();
    }
    if (state_.length > frame.length) {
        append_fcs(frame);
    }
    state_.written = 0;
    state_.phase = Phase::kData;
    return true;
}

void RxEngine::write_data() {
    for (uint32_t burst = 0; burst < shared_.parameters.bursts_per_event; ++burst) {
        const uint32_t length =
            std::min(shared_.port.registers().burst_bytes(), state_.length - state_.written);
        transfer(tlm::TLM_WRITE_COMMAND, kRxMbufRing, Part::kBuffer, state_.buffer.address,
                 state_.written, &state_.frame.bytes[state_.written], length);
        state_.written += length;
        if (state_.written == state_.length) {
            state_.phase = Phase::kDescriptors;
            return;
        }
    }
}

void RxEngine::write_descriptors() {
    const Packet packet = parse_packet(state_.frame);
    if (!packet.ip_checksum_good || !packet.transport_checksum_good) {
        ++shared_.statistics.bad_checksums;
    }
    const uint32_t length =
        shared_.faults.strike(FaultKind::kRxLength, Direction::kRx).value_or(state_.length);
    // Drivers dereference these, so they keep their upper bits.
    const uint32_t pkthdr_pointer = ring_word::pointer(state_.pkthdr_word);
    const uint32_t mbuf_pointer = ring_word::pointer(state_.mbuf_word);

    if (shared_.parameters.rx_writes_mbuf) {
        std::array<uint8_t, mbuf::kBytesWrittenOnRx> start{};
        set(start, mbuf::kPkthdr, pkthdr_pointer);
        set(start, mbuf::kLength, length);
        transfer(tlm::TLM_WRITE_COMMAND, kRxMbufRing, Part::kMbuf, physical(mbuf_pointer), 0,
                 start.data(), start.size());
    }

    std::array<uint8_t, pkthdr::kBytes> header{};
    set(header, pkthdr::kMbuf, mbuf_pointer);
    set(header, pkthdr::kLength, length);
    set(header, pkthdr::kExtensionPorts, pkthdr::kCpuExtensionPort);
    set(header, pkthdr::kType,
        static_cast<uint32_t>(packet.type) << pkthdr::kTypeShift |
            (packet.tagged ? pkthdr::kTypeTagged : 0));
    set(header, pkthdr::kFlags, pkthdr_flags(state_.frame, packet));
    set(header, pkthdr::kTos, packet.tos);
    set(header, pkthdr::kPorts, shared_.phys.jack_port());
    set(header, pkthdr::kVlan, shared_.tables.default_vlan(shared_.phys.jack_port()));
    transfer(tlm::TLM_WRITE_COMMAND, kRxPkthdrRing, Part::kPkthdr, physical(pkthdr_pointer), 0,
             header.data(), header.size());
    state_.phase = Phase::kGiveBack;
}

void RxEngine::finish_frame() {
    Statistics& statistics = shared_.statistics;
    sample_occupancy(kRxPkthdrRing, statistics.cpu_rx, statistics.rx_occupancy);
    const LeftSlot mbuf_slot = leave_slot(kRxMbufRing, state_.mbuf_word);
    const LeftSlot pkthdr_slot = leave_slot(kRxPkthdrRing, state_.pkthdr_word);
    statistics.cpu_rx.count(state_.frame.length);
    shared_.barriers.passed(Direction::kRx);
    if (!shared_.port.registers().has(control::kLoopBack) && shared_.tables.lacks_vlan_set_up()) {
        tracker_.received_without_vlan();
    }
    shared_.mib.count_out(Mib::kCpuPort, state_.frame);
    pop_frame();
    state_.has_slots = false;
    state_.phase = Phase::kFetch;
    give_back(mbuf_slot);
    give_back(pkthdr_slot);
    shared_.port.raise(interrupt::kRxDone);
}

void RxEngine::drop_frame(Drop reason) {
    shared_.statistics.drop(reason);
    shared_.mib.count_out_discard(Mib::kCpuPort);
    pop_frame();
}

void RxEngine::pop_frame() {
    shared_.buffer.pop(PacketBuffer::kToCpu);
    state_.faults_have_seen_frame = false;
}

}  // namespace rtl8196e::switch_dma

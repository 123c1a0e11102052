// SPDX-License-Identifier: MIT
// The switch's state as JSON of named fields. Each `require` is something that the model takes
// for granted, and that a damaged file could break.
#include <algorithm>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <vector>

#include "archive/archive.h"
#include "switch_dma/switch.h"

namespace rtl8196e::switch_dma {
namespace {

constexpr std::array kRxPhases{"fetch", "data", "descriptors", "give-back"};
constexpr std::array kTxPhases{"fetch", "data", "give-back"};

template <size_t Size>
void transfer_words(Archive& archive, const char* name, std::array<uint32_t, Size>& words) {
    archive.column(name, words, [](uint32_t& word) -> uint32_t& { return word; });
}

void transfer_range(Archive& archive, ByteRange& range) {
    archive("address", range.address);
    archive("length", range.length);
    archive.require(range.address == physical(range.address) && range.length <= UINT16_MAX,
                    "is more than a descriptor can say");
}

bool fits_the_wire(const Frame& frame) {
    return frame.length >= kMinFrameBytes;
}

uint64_t bytes_of_sources(const TxRequest& request, uint32_t count) {
    uint64_t total = 0;
    for (uint32_t i = 0; i < count; ++i) {
        total += request.sources[i].length;
    }
    return total;
}

/// Which pages hold which frame is invisible, so a queue is saved as its frames.
std::vector<Frame> frames_in(PacketBuffer::State state, PacketBuffer::Queue queue) {
    Statistics unused{};
    PacketBuffer buffer(state, unused);
    std::vector<Frame> frames(buffer.frames(queue));
    for (Frame& frame : frames) {
        buffer.copy_front(queue, frame);
        buffer.pop(queue);
    }
    return frames;
}

}  // namespace

void transfer(Archive& archive, Frame& frame) {
    archive("length", frame.length);
    archive.require(frame.length <= kMaxFrameBytes, "is too long for a frame");
    archive.bytes("bytes", frame.bytes.data(), frame.length);
}

void transfer(Archive& archive, RingState& ring) {
    archive("base", ring.base);
    archive("index", ring.index);
    archive("predates_reset", ring.predates_reset);
}

void transfer(Archive& archive, CpuPort::State& port) {
    archive("control", port.registers.control);
    archive("interrupt_mask", port.registers.interrupt_mask);
    archive("interrupt_status", port.registers.interrupt_status);
    archive("switch_ready", port.registers.switch_ready);
    archive.each("rings", port.registers.rings);
    transfer_words(archive, "other_registers", port.registers.other_registers);
    archive("clock_stopped", port.clock_stopped);
    archive("irq_level", port.irq_level);
}

void transfer(Archive& archive, DmaEngine::Pace& pace) {
    archive("due_ns", pace.due_ns);
    archive("time_ns", pace.time_ns);
    archive("busy", pace.busy);
    archive("random", pace.random.state);
}

void transfer(Archive& archive, RxEngine::State& rx) {
    archive("pace", rx.pace);
    archive.choice("phase", rx.phase, kRxPhases);
    archive("ran_out", rx.ran_out);
    archive("faults_have_seen_frame", rx.faults_have_seen_frame);
    archive("mbufs_to_skip", rx.mbufs_to_skip);
    archive("has_slots", rx.has_slots);
    archive("pkthdr_word", rx.pkthdr_word);
    archive("mbuf_word", rx.mbuf_word);
    Archive buffer = archive.member("buffer");
    transfer_range(buffer, rx.buffer);
    archive("written", rx.written);
    archive("length", rx.length);
    archive("frame", rx.frame);
    archive.bytes("fcs", &rx.frame.bytes[rx.frame.length], kFcsBytes);

    archive.require(rx.mbufs_to_skip <= Fault::kMaxSkippedSlots, "skips too many mbufs");
    const bool is_whole = fits_the_wire(rx.frame) && rx.length - rx.frame.length <= kFcsBytes;
    archive.require(rx.phase == RxEngine::Phase::kFetch || is_whole, "has no whole frame");
    archive.require(rx.phase != RxEngine::Phase::kData || rx.written < rx.length,
                    "is past the end of its frame");
}

void transfer(Archive& archive, TxRequest& request) {
    archive("valid", request.valid);
    archive("for_jack", request.for_jack);
    std::vector<ByteRange> sources(request.sources.begin(),
                                   request.sources.begin() + request.source_count);
    archive.list("sources", sources, TxRequest::kMaxMbufs, transfer_range);
    std::copy(sources.begin(), sources.end(), request.sources.begin());
    request.source_count = sources.size();

    const uint64_t length = bytes_of_sources(request, request.source_count);
    archive.require(!request.valid || (length >= kEthernetHeaderBytes && length <= kMaxFrameBytes),
                    "is not the length of a frame");
    archive.require(std::all_of(sources.begin(), sources.end(),
                                [](const ByteRange& source) { return source.length > 0; }),
                    "has an empty source");
}

void transfer(Archive& archive, TxEngine::State& tx) {
    archive("pace", tx.pace);
    archive.choice("phase", tx.phase, kTxPhases);
    archive("rings_to_visit", tx.rings_to_visit);
    archive("rings_to_report_drained", tx.rings_to_report_drained);
    archive("faults_have_seen_frame", tx.faults_have_seen_frame);
    archive("queue", tx.queue);
    archive("word", tx.word);
    archive("request", tx.request);
    archive("source", tx.source);
    archive("source_offset", tx.source_offset);
    archive("frame", tx.frame);

    archive.require(tx.queue < kTxRings && tx.rings_to_visit >> kTxRings == 0,
                    "names a ring that does not exist");
    const TxRequest& request = tx.request;
    if (tx.phase == TxEngine::Phase::kData) {
        archive.require(
            request.valid && tx.source < request.source_count &&
                tx.source_offset < request.sources[tx.source].length &&
                tx.frame.length == bytes_of_sources(request, tx.source) + tx.source_offset,
            "has lost its place in its frame");
    } else if (tx.phase == TxEngine::Phase::kGiveBack && request.valid) {
        archive.require(tx.frame.length == bytes_of_sources(request, request.source_count),
                        "has no whole frame");
    }
}

void transfer(Archive& archive, Mac::State& mac) {
    archive("due_ns", mac.due_ns);
    archive("free_ns", mac.free_ns);
    archive("sending", mac.sending);
    archive("looped_back", mac.looped_back);
    archive("frame", mac.frame);
    archive.require(!mac.sending || fits_the_wire(mac.frame), "has no whole frame");
}

void transfer(Archive& archive, PacketBuffer::State& state) {
    std::array frames{frames_in(state, PacketBuffer::kToCpu),
                      frames_in(state, PacketBuffer::kToWire)};
    archive.list("to_cpu", frames[PacketBuffer::kToCpu], PacketBuffer::kPages);
    archive.list("to_wire", frames[PacketBuffer::kToWire], PacketBuffer::kPages);
    state = {};
    Statistics unused{};
    PacketBuffer buffer(state, unused);
    for (const auto queue : {PacketBuffer::kToCpu, PacketBuffer::kToWire}) {
        for (const Frame& frame : frames[queue]) {
            archive.require(fits_the_wire(frame), "holds a cut frame");
            archive.require(buffer.has_room(queue, frame.length), "holds more than it can");
            buffer.push(queue, frame);
        }
    }
}

void transfer(Archive& archive, Phys::State& phys) {
    archive.each("each", phys.registers,
                 [](Archive& phy, auto& registers) { phy.each("registers", registers); });
    archive("mdio_result", phys.mdio_result);
    archive("link_down", phys.link_down);
    if (archive.has("mode", true)) {
        archive("mode", phys.mode);
    } else {
        Phys(phys, Parameters{}.jack_port).negotiate();
    }
    archive("loss_in_port_status", phys.loss_in_port_status);
    archive("loss_in_phy_status", phys.loss_in_phy_status);
}

void transfer(Archive& archive, Barriers::State& barriers) {
    archive.each("streaks", barriers.streaks, [](Archive& saved, Barriers::Streak& streak) {
        saved("frames", streak.frames);
        saved.choice("last", streak.last, kBarrierNames);
    });
    archive("ports_ignore_set_up", barriers.ports_ignore_set_up);
}

void transfer(Archive& archive, Traffic& traffic) {
    archive("frames", traffic.frames);
    archive("bytes", traffic.bytes);
    archive("short_frames", traffic.short_frames);
}

void transfer(Archive& archive, Occupancy& occupancy) {
    archive("samples", occupancy.samples);
    archive("sum", occupancy.sum);
    archive("minimum", occupancy.minimum);
    archive("maximum", occupancy.maximum);
}

void transfer(Archive& archive, Statistics& statistics) {
    archive("wire_rx", statistics.wire_rx);
    archive("wire_tx", statistics.wire_tx);
    archive("cpu_rx", statistics.cpu_rx);
    archive("cpu_tx", statistics.cpu_tx);
    Archive drops = archive.member("drops");
    for (size_t reason = 0; reason < kDropNames.size(); ++reason) {
        if (drops.has(kDropNames[reason], true)) {
            drops(kDropNames[reason], statistics.drops[reason]);
        }
    }
    archive("bad_checksums", statistics.bad_checksums);
    archive("run_outs", statistics.run_outs);
    archive("kicks", statistics.kicks);
    archive("interrupts", statistics.interrupts);
    archive("dma_transactions", statistics.dma_transactions);
    archive("dma_errors", statistics.dma_errors);
    archive("peak_buffer_bytes", statistics.peak_buffer_bytes);
    archive("rx_occupancy", statistics.rx_occupancy);
    archive("tx_occupancy", statistics.tx_occupancy);
}

void transfer(Archive& archive, Lane::Waiting& waiting) {
    archive("ready_ns", waiting.ready_ns);
    transfer(archive, waiting.frame);
    archive.require(fits_the_wire(waiting.frame), "is a cut frame");
}

void transfer(Archive& archive, Lane::State& lane) {
    archive("due_ns", lane.due_ns);
    archive("free_ns", lane.free_ns);
    archive("last_ready_ns", lane.last_ready_ns);
    archive.list("waiting", lane.waiting, Lane::kMaxFrames);
    archive.require(lane.due_ns == kNever || !lane.waiting.empty(), "is due with no frame");
}

void transfer(Archive& archive, Cable::State& cable) {
    archive("far_sender", cable.far_sender);
    archive("inbound", cable.inbound);
    archive("outbound", cable.outbound);
}

void transfer(Archive& archive, Fault& fault) {
    archive.choice("kind", fault.kind, fault_kind_names());
    archive("on_rx", fault.on_rx);
    archive("on_tx", fault.on_tx);
    archive("frames_until_start", fault.frames_until_start);
    archive("start_ns", fault.start_ns);
    archive("duration_ns", fault.duration_ns);
    archive("remaining", fault.remaining);
    uint64_t bits = 0;
    std::memcpy(&bits, &fault.probability, sizeof(bits));
    archive("probability_binary64", bits);
    std::memcpy(&fault.probability, &bits, sizeof(bits));
    archive("amount", fault.amount);
    archive("random", fault.random.state);
    archive("holds", fault.holds);
    archive("fired", fault.fired);
    archive.require(fault.amount_is_in_range(), "has an amount that its kind cannot have");
}

void transfer(Archive& archive, RingTracker::Tracked& ring) {
    archive("running", ring.running);
    archive("address", ring.address);
    archive("wraps", ring.wraps);
    archive.list("handed", ring.handed, DmaBus::kMaxSlots);
    archive.require(ring.address == physical(ring_word::pointer(ring.address)),
                    "is not at a ring's address");
}

void transfer(Archive& archive, SwitchState& state) {
    ChipState& chip = state.chip;
    archive("now_ns", chip.now_ns);
    archive("cpu_port", chip.port);
    archive("rx", chip.rx);
    archive("tx", chip.tx);
    archive("mac", chip.mac);
    archive("packet_buffer", chip.buffer);
    transfer_words(archive, "tables", chip.tables.entries);
    transfer_words(archive, "registers", chip.tables.registers);
    archive("phys", chip.phys);
    if (archive.has("barriers", true)) {
        archive("barriers", chip.barriers);
        archive("link_due_ns", chip.link_due_ns);
    } else {
        chip.link_due_ns = kNever;
        chip.barriers.ports_ignore_set_up = true;
    }
    transfer_words(archive, "mib", chip.mib);
    archive("statistics", chip.statistics);
    archive("cable", state.cable);
    archive("faults_due_ns", state.faults.due_ns);
    archive.list("faults", state.faults.faults, FaultInjector::kMaxFaults);
    archive.require(
        chip.rx.phase == RxEngine::Phase::kFetch || chip.buffer[PacketBuffer::kToCpu].frames > 0,
        "is receiving a frame that its packet buffer lacks");
}

void Switch::transfer(Archive& archive) {
    // The engine's place in its step is on its thread's stack, and not in the state.
    if (rx_.is_in_step() || tx_.is_in_step()) {
        throw std::runtime_error("the switch is in the middle of a DMA transaction");
    }
    timeline_.follow_kernel();
    // A copy, so that a refusal changes nothing.
    const auto state = archive.is_restoring() ? std::make_unique<SwitchState>()
                                              : std::make_unique<SwitchState>(*state_);
    std::vector<RingTracker::Tracked> ownership = tracker_.state();
    switch_dma::transfer(archive, *state);
    archive.list("ownership", ownership, kRings);
    archive.require(ownership.empty() || ownership.size() == kRings, "tracks only some rings");
    archive.require(timeline_.can_jump_to(state->chip.now_ns), "is from a time out of reach");
    if (archive.is_restoring()) {
        *state_ = std::move(*state);
        timeline_.reschedule();
        tracker_.restore(ownership);
        irq_changed_.notify(sc_core::SC_ZERO_TIME);
        sample_signals();
    }
}

}  // namespace rtl8196e::switch_dma

// SPDX-License-Identifier: MIT
// Switch::report(), whose fields docs/switch.md lists.
#include <nlohmann/json.hpp>
#include <string>

#include "switch_dma/switch.h"

namespace rtl8196e::switch_dma {
namespace {

using nlohmann::json;

json describe(const Traffic& rx, const Traffic& tx) {
    json both;
    for (const auto& [prefix, traffic] : {std::pair{"rx_", rx}, std::pair{"tx_", tx}}) {
        both[std::string(prefix) + "frames"] = traffic.frames;
        both[std::string(prefix) + "bytes"] = traffic.bytes;
        both[std::string(prefix) + "short_frames"] = traffic.short_frames;
    }
    return both;
}

json describe(const Occupancy& occupancy) {
    json out;
    out["samples"] = occupancy.samples;
    out["sum"] = occupancy.sum;
    out["minimum"] = occupancy.minimum;
    out["maximum"] = occupancy.maximum;
    return out;
}

json describe_rings(const CpuPort& port, DmaBus& bus) {
    json rings = json::array();
    for (RingId id = 0; id < kRings; ++id) {
        const RingState& ring = port.registers().rings[id];
        if (ring.base == 0) {
            continue;
        }
        const std::vector<uint32_t> words = bus.peek_ring(ring);
        std::string owners;
        for (const uint32_t word : words) {
            owners += ring_word::switch_owns(word) ? 'S' : 'C';
        }
        const Slot slot = slot_of(id, ring.index);
        json& out = rings.emplace_back();
        out["ring"] = name(slot.ring);
        out["queue"] = slot.queue;
        out["base"] = ring.base;
        out["position"] = slot.index;
        out["owners"] = owners;
        out["wraps"] = !words.empty() && ring_word::wraps(words.back());
        out["running"] = port.runs_on(id);
        out["predates_reset"] = ring.predates_reset;
    }
    return rings;
}

json describe_faults(const std::vector<Fault>& faults, uint64_t now_ns) {
    json all = json::array();
    for (const Fault& fault : faults) {
        json& out = all.emplace_back();
        out["kind"] = name(fault.kind);
        out["fired"] = fault.fired;
        out["active"] = fault.is_active(now_ns);
        out["started_ns"] = fault.start_ns <= now_ns ? json(fault.start_ns) : json();
    }
    return all;
}

}  // namespace

json Switch::report() {
    timeline_.follow_kernel();
    const Statistics& statistics = chip_.statistics;
    json out;
    out["wire"] = describe(statistics.wire_rx, statistics.wire_tx);
    out["wire"]["link_up"] = phys_.link_up();

    json& cpu_port = out["cpu_port"] = describe(statistics.cpu_rx, statistics.cpu_tx);
    cpu_port["rx_bad_checksums"] = statistics.bad_checksums;
    cpu_port["rx_run_outs"] = statistics.run_outs;
    cpu_port["tx_kicks"] = statistics.kicks;
    cpu_port["interrupts"] = statistics.interrupts;
    cpu_port["dma_transactions"] = statistics.dma_transactions;
    cpu_port["dma_errors"] = statistics.dma_errors;

    for (size_t reason = 0; reason < kDropNames.size(); ++reason) {
        out["drops"][kDropNames[reason]] = statistics.drops[reason];
    }
    out["barriers"] = json::array();
    for (const auto& [direction, barrier, frames] : barriers_.stoppages()) {
        out["barriers"].push_back({{"kind", kBarrierNames[static_cast<size_t>(barrier)]},
                                   {"direction", direction == Direction::kRx ? "rx" : "tx"},
                                   {"frames", frames}});
    }
    out["occupancy"]["rx"] = describe(statistics.rx_occupancy);
    out["occupancy"]["tx"] = describe(statistics.tx_occupancy);

    json& buffer = out["packet_buffer"];
    buffer["bytes"] = buffer_.used_bytes();
    buffer["peak_bytes"] = statistics.peak_buffer_bytes;
    buffer["rx_frames"] = buffer_.frames(PacketBuffer::kToCpu);
    buffer["tx_frames"] = buffer_.frames(PacketBuffer::kToWire);

    json& settings = out["registers"];
    settings["CPUICR"] = port_.registers().control;
    settings["CPUIIMR"] = port_.registers().interrupt_mask;
    settings["CPUIISR"] = port_.registers().interrupt_status;
    settings["SIRR"] = port_.registers().switch_ready ? 1 : 0;
    out["clock_running"] = !chip_.port.clock_stopped;

    out["rings"] = describe_rings(port_, bus_);
    out["faults"] = describe_faults(state_->faults.faults, timeline_.now());
    return out;
}

}  // namespace rtl8196e::switch_dma

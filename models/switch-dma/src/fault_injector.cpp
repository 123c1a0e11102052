// SPDX-License-Identifier: MIT
#include "switch_dma/fault_injector.h"

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>

#include "switch_dma/packet.h"
#include "switch_dma/parameters.h"

namespace rtl8196e::switch_dma {

FaultInjector::FaultInjector(const sc_core::sc_module_name& name, Timeline& timeline, State& state,
                             uint64_t seed, std::function<void()> conditions_changed)
    : TimedModule(name, timeline, state.due_ns),
      state_(state),
      seed_(seed),
      conditions_changed_(std::move(conditions_changed)) {}

void FaultInjector::add(Fault fault) {
    if (state_.faults.size() == kMaxFaults) {
        throw std::invalid_argument("a run can have " + std::to_string(kMaxFaults) +
                                    " faults at most");
    }
    fault.random = Random::seeded(seed_, kFirstFaultStream + state_.faults.size());
    state_.faults.push_back(fault);
    update_conditions();
}

std::optional<uint64_t> FaultInjector::offer_frame(FaultKind kind, Direction direction) {
    std::optional<uint64_t> amount;
    for (Fault& fault : state_.faults) {
        if (fault.kind != kind || !(direction == Direction::kRx ? fault.on_rx : fault.on_tx)) {
            continue;
        }
        if (fault.frames_until_start > 0 && --fault.frames_until_start == 0) {
            fault.start_ns = now();
            update_conditions();
        }
        if (!is_condition(kind) && !amount && fault.is_active(now()) &&
            fault.random.chance(fault.probability)) {
            --fault.remaining;
            ++fault.fired;
            amount = fault.amount;
        }
    }
    return amount;
}

bool FaultInjector::holds(FaultKind condition) const {
    return std::any_of(state_.faults.begin(), state_.faults.end(),
                       [=](const Fault& fault) { return fault.kind == condition && fault.holds; });
}

void FaultInjector::corrupt(Frame& frame) {
    if (state_.faults.empty()) {
        return;
    }
    const Packet packet = parse_packet(frame);
    if (packet.ip_checksum_at != 0 && strike(FaultKind::kBadIpChecksum, Direction::kRx)) {
        frame.bytes[packet.ip_checksum_at] ^= 1;
    }
    const FaultKind kind = packet.checked_protocol == kProtocolTcp ? FaultKind::kBadTcpChecksum
                                                                   : FaultKind::kBadUdpChecksum;
    if ((packet.checked_protocol != 0 || packet.is_udp_fragment) && strike(kind, Direction::kRx)) {
        // Damaged data shows whether anything verifies the checksum; a damaged checksum does not.
        const bool has_payload = packet.last_payload_byte_at != 0;
        frame.bytes[has_payload ? packet.last_payload_byte_at : packet.transport_checksum_at] ^= 1;
    }
}

void FaultInjector::tx_engine_stopped() {
    for (Fault& fault : state_.faults) {
        if (fault.kind == FaultKind::kTxStall && fault.holds && fault.duration_ns == kNever) {
            fault.remaining = 0;
        }
    }
    update_conditions();
}

void FaultInjector::update_conditions() {
    uint64_t next_ns = kNever;
    bool changed = false;
    for (Fault& fault : state_.faults) {
        if (!is_condition(fault.kind)) {
            continue;
        }
        if (fault.holds != fault.is_active(now())) {
            fault.holds = !fault.holds;
            fault.fired += fault.holds ? 1 : 0;
            changed = true;
        }
        if (fault.holds || fault.start_ns > now()) {
            next_ns = std::min(next_ns, fault.holds ? fault.end_ns() : fault.start_ns);
        }
    }
    wake_at(next_ns);
    if (changed) {
        conditions_changed_();
    }
}

}  // namespace rtl8196e::switch_dma

// SPDX-License-Identifier: MIT
#include "switch_dma/switch.h"

#include <algorithm>
#include <utility>

namespace rtl8196e::switch_dma {

Switch::Switch(const sc_core::sc_module_name& name, const Parameters& parameters, Pins pins)
    : sc_module(name),
      dma("dma"),
      registers("registers"),
      parameters_(parameters),
      pins_(std::move(pins)),
      state_(std::make_unique<SwitchState>()),
      chip_(state_->chip),
      timeline_(chip_.now_ns),
      port_(chip_.port, chip_.statistics, pins_.set_irq),
      buffer_(chip_.buffer, chip_.statistics),
      tables_(chip_.tables),
      phys_(chip_.phys),
      mib_(chip_.mib),
      bus_("bus", timeline_, chip_.statistics),
      tracker_(parameters_, port_, bus_),
      faults_("faults", timeline_, state_->faults, parameters.seed, [this] { follow_faults(); }),
      shared_{parameters_, timeline_, chip_.statistics, port_, buffer_, tables_, mib_, faults_},
      cable_(
          "cable", timeline_, state_->cable, faults_, chip_.statistics,
          [this](const Frame& frame) { mac_.receive(frame); },
          [this](const Frame& frame) {
              pins_.transmit(frame.bytes.data(), frame.length,
                             timeline_.now() + wire_ns(frame.length));
          }),
      mac_("mac", shared_, chip_.mac,
           {[this](const Frame& frame) { cable_.from_jack(frame); },
            [this](const uint8_t* frame, size_t length, bool outbound) {
                pins_.capture(frame, length, timeline_.now(), outbound);
            },
            [this] { rx_.wake(); }, [this] { tx_.room_freed(); }}),
      rx_("rx", shared_, bus_, tracker_, chip_.rx),
      tx_("tx", shared_, bus_, tracker_, mac_, chip_.tx) {
    bus_.socket.bind(dma);
    registers.register_b_transport(this, &Switch::transport);
    tables_.reset();
    phys_.reset();
}

void Switch::reset(bool cold) {
    if (cold || !parameters_.survives_watchdog_reset) {
        reset_core();
        phys_.reset();
        return;
    }
    for (RingState& ring : chip_.port.registers.rings) {
        ring.predates_reset = true;
    }
    tracker_.rings_changed();
    port_.repeat_irq();
}

void Switch::set_clock(bool running) {
    const bool was_stopped = std::exchange(chip_.port.clock_stopped, !running);
    if (!running && !was_stopped) {
        reset_core();
    } else if (running && was_stopped) {
        restart_engines();
    }
}

/// A frame that is already on the wire is finished.
void Switch::reset_core() {
    chip_.port.registers = {};
    tables_.reset();
    mib_.reset();
    buffer_.drop_all(PacketBuffer::kToWire, Drop::kTxStopped);
    restart_engines();
    port_.update_irq();
    sample_signals();
}

void Switch::restart_engines() {
    rx_.restart();
    tx_.restart();
    tracker_.rings_changed();
}

void Switch::receive(const uint8_t* bytes, size_t length, uint64_t end_ns) {
    if (length > kMaxFrameBytes) {
        mac_.receive_oversize(bytes, length);
        return;
    }
    Frame frame{static_cast<uint32_t>(length), {}};
    std::copy_n(bytes, length, frame.bytes.data());
    frame.pad();
    cable_.from_far_end(frame, end_ns);
    sample_signals();
}

void Switch::add_fault(const nlohmann::json& description) {
    faults_.add(Fault::from_json(description, timeline_.now()));
    sample_signals();
}

void Switch::follow_faults() {
    const bool link_up = !faults_.holds(FaultKind::kLinkDown);
    if (link_up != phys_.link_up()) {
        phys_.set_link(link_up);
        port_.raise(interrupt::kLinkChanged);
    }
    tx_.resume();
}

OwnershipTracker& Switch::track_ownership(OwnershipObserver& observer) {
    tracker_.set_observer(&observer);
    return tracker_;
}

}  // namespace rtl8196e::switch_dma

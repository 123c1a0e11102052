// SPDX-License-Identifier: MIT
#include "switch_dma/switch.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace rtl8196e::switch_dma {
namespace {

Parameters checked(const Parameters& parameters) {
    // With either at 0, an engine would spin while time stands still.
    if (parameters.run_out_retry_ns == 0 || parameters.bursts_per_event == 0) {
        throw std::invalid_argument("run_out_retry_ns and bursts_per_event must be at least 1");
    }
    if (parameters.jack_port >= Phys::kPhys) {
        throw std::invalid_argument("jack_port must be a port with a PHY, 0 to 4");
    }
    return parameters;
}

}  // namespace

Switch::Switch(const sc_core::sc_module_name& name, const Parameters& parameters)
    : sc_module(name),
      cpu_port_registers("cpu_port_registers", sizeof(CpuPortState::other_registers),
                         cpu_port_handlers()),
      core_registers("core_registers", Tables::kRegisterBytes, core_handlers()),
      table_memory("table_memory", Tables::kWindowBytes, table_handlers()),
      dma("dma"),
      irq("irq"),
      frames_in("frames_in"),
      frames_out("frames_out"),
      tap_in("tap_in"),
      tap_out("tap_out"),
      parameters_(checked(parameters)),
      far_end_([this](const WireFrame& frame) { receive(frame); }),
      state_(std::make_unique<SwitchState>()),
      chip_(state_->chip),
      timeline_(chip_.now_ns),
      port_(chip_.port, chip_.statistics, irq_changed_),
      buffer_(chip_.buffer, chip_.statistics),
      tables_(chip_.tables),
      phys_(chip_.phys, parameters_.jack_port),
      barriers_(chip_.barriers, port_, tables_, phys_),
      mib_(chip_.mib),
      bus_("bus", timeline_, chip_.statistics),
      tracker_(parameters_, port_, phys_, bus_),
      faults_("faults", timeline_, state_->faults, parameters.seed, [this] { follow_faults(); }),
      shared_{parameters_, timeline_, chip_.statistics, port_, buffer_,
              tables_,     phys_,     barriers_,        mib_,  faults_},
      cable_(
          "cable", timeline_, state_->cable, phys_, faults_, chip_.statistics,
          [this](const Frame& frame) { mac_.receive(frame); },
          [this](const Frame& frame) {
              emit(frames_out, frame.bytes.data(), frame.length,
                   timeline_.now() + phys_.frame_ns(frame.length));
          }),
      mac_("mac", shared_, chip_.mac,
           {[this](const Frame& frame) { cable_.from_jack(frame); },
            [this](const uint8_t* frame, size_t length, bool outbound) {
                emit(outbound ? tap_out : tap_in, frame, length, timeline_.now());
            },
            [this] { rx_.wake(); }, [this] { tx_.room_freed(); }}),
      rx_("rx", shared_, bus_, tracker_, chip_.rx),
      tx_("tx", shared_, bus_, tracker_, mac_, chip_.tx),
      link_timer_("link_timer", timeline_, chip_.link_due_ns, [this] {
          const uint16_t mode = phys_.link_mode();
          if (phys_.is_between_modes()) {
              phys_.negotiate();
          }
          follow_link(mode);
      }) {
    bus_.socket.bind(dma);
    frames_in.bind(far_end_);
    // Many processes change the level, and a signal takes one writer.
    SC_METHOD(drive_irq);
    sensitive << irq_changed_;
    tables_.reset();
    phys_.reset();
}

void Switch::reset(bool cold) {
    timeline_.follow_kernel();
    if (cold || !parameters_.survives_watchdog_reset) {
        reset_core();
        phys_.reset();
        return;
    }
    for (RingState& ring : chip_.port.registers.rings) {
        ring.predates_reset = true;
    }
    // Inferred: real kernels unmask the line before they have a driver, and do not hang.
    chip_.port.registers.interrupt_mask = 0;
    port_.update_irq();
    tracker_.rings_changed();
}

void Switch::set_clock(bool running) {
    timeline_.follow_kernel();
    const bool was_stopped = std::exchange(chip_.port.clock_stopped, !running);
    if (!running && !was_stopped) {
        reset_core();
        phys_.note_loss();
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

void Switch::receive(const WireFrame& frame) {
    timeline_.follow_kernel();
    if (frame.bytes.size() > kMaxFrameBytes) {
        mac_.receive_oversize(frame.bytes.data(), frame.bytes.size());
        return;
    }
    Frame padded{static_cast<uint32_t>(frame.bytes.size()), {}};
    std::copy(frame.bytes.begin(), frame.bytes.end(), padded.bytes.begin());
    padded.pad();
    cable_.from_far_end(padded, timeline_.clock().ns_of(frame.end));
    sample_signals();
}

void Switch::emit(FramePort& port, const uint8_t* bytes, size_t length, uint64_t end_ns) {
    port.write({{bytes, bytes + length}, timeline_.clock().time_of(end_ns)});
}

void Switch::add_fault(const nlohmann::json& description) {
    timeline_.follow_kernel();
    faults_.add(Fault::from_json(description, timeline_.now()));
    sample_signals();
}

void Switch::follow_faults() {
    const uint16_t mode = phys_.link_mode();
    phys_.plug(!faults_.holds(FaultKind::kLinkDown));
    follow_link(mode);
    tx_.resume();
}

void Switch::follow_link(uint16_t earlier_mode) {
    if (phys_.link_mode() != earlier_mode) {
        port_.raise(interrupt::kLinkChanged);
    }
}

OwnershipTracker& Switch::track_ownership(OwnershipObserver& observer) {
    tracker_.set_observer(&observer);
    return tracker_;
}

}  // namespace rtl8196e::switch_dma

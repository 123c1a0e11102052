// SPDX-License-Identifier: MIT
#pragma once

#include <tlm_utils/simple_target_socket.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <systemc>
#include <tlm>
#include <type_traits>

#include "archive/archive.h"
#include "switch_dma/cable.h"
#include "switch_dma/mac.h"
#include "switch_dma/phys.h"
#include "switch_dma/rx_engine.h"
#include "switch_dma/tx_engine.h"

namespace rtl8196e::switch_dma {

struct ChipState {
    uint64_t now_ns;
    CpuPort::State port;
    RxEngine::State rx;
    TxEngine::State tx;
    Mac::State mac;
    PacketBuffer::State buffer;
    Tables::State tables;
    Phys::State phys;
    Mib::State mib;
    Statistics statistics;
};
static_assert(std::is_trivially_copyable_v<ChipState>);

/// Everything that changes, event times included: plain structs, and sequences of them.
struct SwitchState {
    ChipState chip;
    Cable::State cable;
    FaultInjector::State faults;
};

/// What the switch drives. Frames have no preamble and no FCS. None of these may call the switch.
struct Pins {
    std::function<void(bool level)> set_irq;
    /// A frame's first bit leaves now, and its last at `end_ns`.
    std::function<void(const uint8_t* frame, size_t length, uint64_t end_ns)> transmit;
    /// A frame's last bit passes the jack.
    std::function<void(const uint8_t* frame, size_t length, uint64_t now_ns, bool outbound)>
        capture;
};

/// The RTL8196E's Ethernet switch, with the cable in its jack. See docs/switch.md.
class Switch : public sc_core::sc_module {
  public:
    Switch(const sc_core::sc_module_name& name, const Parameters& parameters, Pins pins);

    /// To DRAM. Debug transport serves reports and the ownership tracker.
    tlm::tlm_initiator_socket<> dma;
    /// read() and write() for a SystemC initiator: big-endian words at physical addresses.
    tlm_utils::simple_target_socket_optional<Switch> registers;

    /// Runs every event up to and including `now_ns`. The calls below act at that time.
    void advance(uint64_t now_ns) { timeline_.advance(now_ns); }
    [[nodiscard]] uint64_t next_event() const { return timeline_.next_event(); }

    uint32_t read(uint32_t address);
    void write(uint32_t address, uint32_t value);
    /// The chip's reset: power-on if `cold`, otherwise the watchdog's.
    void reset(bool cold);
    void set_clock(bool running);
    /// The frame's last bit arrives at `end_ns`, or later if the cable is still busy.
    void receive(const uint8_t* bytes, size_t length, uint64_t end_ns);

    /// Throws std::invalid_argument, with the reason, if the description is bad.
    void add_fault(const nlohmann::json& description);
    /// Starts to tell `observer` who owns what. Call after elaboration.
    OwnershipTracker& track_ownership(OwnershipObserver& observer);
    nlohmann::json report();

    /// Tells `sink` the signals' present values, and every change from now on.
    void probe(SignalSink sink);

    [[nodiscard]] const SwitchState& state() const { return *state_; }
    /// Saves or restores the state. One that is damaged, or lies in the past, changes nothing.
    /// An observer of ownership is told nothing, unless the saved switch had none.
    void transfer(Archive& archive);

  private:
    void reset_core();
    void restart_engines();
    void follow_faults();
    void sample_signals();

    void transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
    uint32_t read_cpu_port(uint32_t offset);
    void write_cpu_port(uint32_t offset, uint32_t value);
    void write_control(uint32_t value);
    void write_ring_base(RingId ring, uint32_t value);
    uint32_t read_core(uint32_t offset);
    void write_core(uint32_t offset, uint32_t value);
    void write_sirr(uint32_t value);

    const Parameters parameters_;
    const Pins pins_;
    const std::unique_ptr<SwitchState> state_;
    ChipState& chip_;
    Timeline timeline_;
    CpuPort port_;
    PacketBuffer buffer_;
    Tables tables_;
    Phys phys_;
    Mib mib_;
    DmaBus bus_;
    RingTracker tracker_;
    FaultInjector faults_;
    const SharedBlocks shared_;
    Cable cable_;
    Mac mac_;
    RxEngine rx_;
    TxEngine tx_;
    SignalSink signal_sink_;
};

}  // namespace rtl8196e::switch_dma

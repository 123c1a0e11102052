// SPDX-License-Identifier: MIT
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <systemc>
#include <tlm>
#include <type_traits>

#include "archive/archive.h"
#include "switch_dma/barriers.h"
#include "switch_dma/cable.h"
#include "switch_dma/link_timer.h"
#include "switch_dma/mac.h"
#include "switch_dma/phys.h"
#include "switch_dma/register_socket.h"
#include "switch_dma/rx_engine.h"
#include "switch_dma/tx_engine.h"
#include "switch_dma/wire_frame.h"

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
    uint64_t link_due_ns;
    Barriers::State barriers;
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

/// The RTL8196E's Ethernet switch, with the cable in its jack. See docs/switch.md.
/// Its functions do not wait. Call them from any process, or between runs of the kernel.
class Switch : public sc_core::sc_module {
  public:
    /// Throws std::invalid_argument if the parameters or the time resolution are unusable.
    explicit Switch(const sc_core::sc_module_name& name, const Parameters& parameters = {});

    RegisterSocket cpu_port_registers;
    RegisterSocket core_registers;
    RegisterSocket table_memory;
    /// To DRAM. Debug transport serves reports and the ownership tracker.
    tlm::tlm_initiator_socket<> dma;
    /// High while an unmasked status bit is set.
    sc_core::sc_out<bool> irq;

    /// From the cable's far end. The last bit arrives at the frame's `end`, or later if that is
    /// past or the cable is still busy.
    sc_core::sc_export<FrameInterface> frames_in;
    /// To the far end, as the first bit leaves.
    FramePort frames_out;
    /// For a capture: each frame as its last bit passes the jack.
    FramePort tap_in;
    FramePort tap_out;

    /// The chip's reset: power-on if `cold`, otherwise the watchdog's.
    void reset(bool cold);
    void set_clock(bool running);
    /// In nanoseconds, or kNever: until then the kernel need not run for the switch's sake.
    [[nodiscard]] uint64_t next_event() const { return timeline_.next_event(); }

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
    /// Throws std::runtime_error while a DMA target is keeping an engine waiting.
    void transfer(Archive& archive);

  private:
    SC_HAS_PROCESS(Switch);

    void drive_irq() { irq.write(chip_.port.irq_level); }
    void receive(const WireFrame& frame);
    void emit(FramePort& port, const uint8_t* bytes, size_t length, uint64_t end_ns);
    void reset_core();
    void restart_engines();
    void follow_faults();
    void follow_link(uint16_t earlier_mode);
    void sample_signals();

    RegisterSocket::Handlers cpu_port_handlers();
    RegisterSocket::Handlers core_handlers();
    RegisterSocket::Handlers table_handlers();
    [[nodiscard]] uint32_t read_cpu_port(uint32_t offset) const;
    void write_cpu_port(uint32_t offset, uint32_t value);
    void write_control(uint32_t value);
    void write_ring_base(RingId ring, uint32_t value);
    [[nodiscard]] uint32_t read_core(uint32_t offset) const;
    void write_core(uint32_t offset, uint32_t value);
    void write_sirr(uint32_t value);

    const Parameters parameters_;
    FrameReceiver far_end_;
    sc_core::sc_event irq_changed_;
    const std::unique_ptr<SwitchState> state_;
    ChipState& chip_;
    Timeline timeline_;
    CpuPort port_;
    PacketBuffer buffer_;
    Tables tables_;
    Phys phys_;
    Barriers barriers_;
    Mib mib_;
    DmaBus bus_;
    RingTracker tracker_;
    FaultInjector faults_;
    const SharedBlocks shared_;
    Cable cable_;
    Mac mac_;
    RxEngine rx_;
    TxEngine tx_;
    LinkTimer link_timer_;
    SignalSink signal_sink_;
};

}  // namespace rtl8196e::switch_dma

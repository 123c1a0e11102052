// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>
#include <systemc>

#include "switch_dma/descriptors.h"
#include "switch_dma/statistics.h"

namespace rtl8196e::switch_dma {

/// Bits of CPUICR.
namespace control {
constexpr uint32_t kTxEnable = 1U << 31;
constexpr uint32_t kRxEnable = 1U << 30;
constexpr uint32_t kBurstShift = 28;
constexpr uint32_t kKick = 1U << 23;
constexpr uint32_t kSoftReset = 1U << 22;
constexpr uint32_t kPauseTx = 1U << 21;
constexpr uint32_t kLoopBack = 1U << 19;
constexpr uint32_t kExcludeFcs = 1U << 16;
}  // namespace control

/// Bits of CPUIISR, for ring 0 where there is one for each ring.
namespace interrupt {
constexpr uint32_t kTxDrained = 1U << 1;
constexpr uint32_t kRxDone = 1U << 3;
constexpr uint32_t kTxDone = 1U << 9;
constexpr uint32_t kMbufRunOutMask = 1U << 11;
constexpr uint32_t kMbufRunOut = 1U << 16;
constexpr uint32_t kPkthdrRunOut = 1U << 17;
constexpr uint32_t kTxError = 1U << 23;
constexpr uint32_t kRxError = 1U << 25;
constexpr uint32_t kLinkChanged = 1U << 31;
}  // namespace interrupt

/// The rings that carry frames, by their place in CpuPortState::rings.
using RingId = uint32_t;
constexpr RingId kRxPkthdrRing = 0;
constexpr RingId kRxMbufRing = 1;
constexpr RingId kFirstTxRing = 2;
constexpr uint32_t kTxRings = 4;
constexpr uint32_t kRings = kFirstTxRing + kTxRings;
static_assert(kRings == kRingCount);

struct RingState {
    uint32_t base;   ///< As the driver wrote it; 0 if the ring is not set up.
    uint32_t index;  ///< The engine's position.
    bool predates_reset;

    [[nodiscard]] uint32_t address_of(uint32_t slot) const {
        return physical(ring_word::pointer(base) + slot * ring_word::kBytes);
    }

    void step_past(uint32_t word) { index = ring_word::wraps(word) ? 0 : index + 1; }
};

struct CpuPortState {
    uint32_t control;
    uint32_t interrupt_mask;
    uint32_t interrupt_status;
    bool switch_ready;  ///< TRXRDY of SIRR.
    std::array<RingState, kRings> rings;
    std::array<uint32_t, 64> other_registers;

    [[nodiscard]] bool has(uint32_t bit) const { return (control & bit) != 0; }
    /// What the lengths in descriptors count beyond the frame.
    [[nodiscard]] uint32_t fcs_bytes() const { return has(control::kExcludeFcs) ? 0 : kFcsBytes; }
    [[nodiscard]] uint32_t burst_bytes() const {
        return 128U << (control >> control::kBurstShift & 3);
    }
};

/// What the CPU port's registers amount to: which engines run, and the interrupt line.
class CpuPort {
  public:
    struct State {
        CpuPortState registers;
        bool clock_stopped;
        bool irq_level;
    };

    CpuPort(State& state, Statistics& statistics, sc_core::sc_event& irq_changed)
        : state_(state), statistics_(statistics), irq_changed_(irq_changed) {}

    [[nodiscard]] const CpuPortState& registers() const { return state_.registers; }
    RingState& ring(RingId id) { return state_.registers.rings[id]; }

    [[nodiscard]] bool has_clock() const { return !state_.clock_stopped; }

    [[nodiscard]] bool rx_runs() const {
        return !state_.clock_stopped && registers().has(control::kRxEnable) &&
               registers().switch_ready;
    }

    [[nodiscard]] bool tx_runs() const {
        return !state_.clock_stopped && registers().has(control::kTxEnable);
    }

    [[nodiscard]] bool runs_on(RingId id) const {
        return registers().rings[id].base != 0 && (id >= kFirstTxRing ? tx_runs() : rx_runs());
    }

    void raise(uint32_t bits) {
        state_.registers.interrupt_status |= bits;
        update_irq();
    }

    void update_irq() {
        const uint32_t mask = registers().interrupt_mask;
        const uint32_t enabled =
            (mask & ~interrupt::kMbufRunOut) |
            ((mask & interrupt::kMbufRunOutMask) != 0 ? interrupt::kMbufRunOut : 0);
        const bool level = (registers().interrupt_status & enabled) != 0;
        if (level != state_.irq_level) {
            state_.irq_level = level;
            statistics_.interrupts += level ? 1 : 0;
            irq_changed_.notify(sc_core::SC_ZERO_TIME);
        }
    }

  private:
    State& state_;
    Statistics& statistics_;
    sc_core::sc_event& irq_changed_;
};

}  // namespace rtl8196e::switch_dma

// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "switch_dma/cpu_port.h"
#include "switch_dma/fault.h"
#include "switch_dma/phys.h"
#include "switch_dma/tables.h"

namespace rtl8196e::switch_dma {

/// A part of the guest's set-up that stops frames.
enum class Barrier : uint8_t {
    kNone,
    kClockStopped,
    kPhyPoweredDown,
    kNoLinkMode,
    kPortOff,
    kNotForwarding,
    kRxOff,
    kNotReady,
    kTxOff,
    kNoFcs,
    kLoopBack,
    // These depend on the frame too.
    kNotForCpu,
    kBufferTooSmall,
    kBadDescriptor,
    kNoPort,
};
inline constexpr std::array kBarrierNames{
    "none",           "clock-stopped", "phy-powered-down", "no-link-mode",   "port-off",
    "not-forwarding", "rx-off",        "not-ready",        "tx-off",         "no-fcs",
    "loop-back",      "not-for-cpu",   "buffer-too-small", "bad-descriptor", "no-port"};

/// Decides which frames the port's set-up lets pass, and remembers why traffic has stopped.
class Barriers {
  public:
    /// The frames that were stopped since the last one passed, and what stopped the latest.
    struct Streak {
        uint64_t frames;
        Barrier last;
    };

    struct State {
        std::array<Streak, 2> streaks;
        /// The machine was saved by a model that let frames pass whatever PCRP and CSCR said.
        /// Its drivers may rely on that, also after a reset.
        bool ports_ignore_set_up;
    };

    struct Stoppage {
        Direction direction;
        Barrier barrier;
        uint64_t frames;
    };

    Barriers(State& state, const CpuPort& port, const Tables& tables, const Phys& phys)
        : state_(state), port_(port), tables_(tables), phys_(phys) {}

    [[nodiscard]] bool jack_is_off() const {
        return !tables_.is_on(phys_.jack_port()) && !state_.ports_ignore_set_up;
    }
    [[nodiscard]] bool jack_discards() const {
        return !tables_.forwards(phys_.jack_port()) && !state_.ports_ignore_set_up;
    }
    /// A frame that the CPU gives without an FCS counts as one with a bad FCS.
    [[nodiscard]] bool refuses_cpu_frames() const {
        return port_.registers().has(control::kExcludeFcs) && !tables_.accepts_bad_fcs_from_cpu() &&
               !state_.ports_ignore_set_up;
    }

    /// `barrier` is left out if the registers alone tell.
    void stopped(Direction direction, Barrier barrier = Barrier::kNone);
    void passed(Direction direction) { streak(direction) = {}; }

    /// What keeps traffic from flowing now. An interface that is down and idle has nothing.
    [[nodiscard]] std::vector<Stoppage> stoppages() const;

  private:
    [[nodiscard]] Streak& streak(Direction direction) const {
        return state_.streaks[direction == Direction::kRx ? 0 : 1];
    }
    [[nodiscard]] Barrier in_registers(Direction direction) const;

    State& state_;
    const CpuPort& port_;
    const Tables& tables_;
    const Phys& phys_;
};

}  // namespace rtl8196e::switch_dma

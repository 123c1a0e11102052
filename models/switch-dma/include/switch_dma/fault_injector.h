// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "switch_dma/fault.h"
#include "switch_dma/timeline.h"

namespace rtl8196e::switch_dma {

/// Decides when each fault fires. The modules that a fault concerns ask, and act it out.
class FaultInjector : public TimedModule {
  public:
    static constexpr size_t kMaxFaults = 1024;

    struct State {
        uint64_t due_ns;
        std::vector<Fault> faults;
    };

    /// `conditions_changed` is called when a condition has begun or ended.
    FaultInjector(const sc_core::sc_module_name& name, Timeline& timeline, State& state,
                  uint64_t seed, std::function<void()> conditions_changed);

    /// Throws std::invalid_argument if there are too many.
    void add(Fault fault);

    /// Counts a frame towards the faults of a kind. If one strikes it, returns that fault's amount.
    std::optional<uint64_t> strike(FaultKind kind, Direction direction) {
        return state_.faults.empty() ? std::nullopt : offer_frame(kind, direction);
    }

    [[nodiscard]] bool holds(FaultKind condition) const;
    /// Spoils a checksum of a frame on its way to the board, if a fault says so.
    void corrupt(Frame& frame);
    /// Ends the TX stalls that have no duration.
    void tx_engine_stopped();

  private:
    std::optional<uint64_t> offer_frame(FaultKind kind, Direction direction);
    void update_conditions();
    void on_wake() override { update_conditions(); }

    State& state_;
    uint64_t seed_;
    std::function<void()> conditions_changed_;
};

}  // namespace rtl8196e::switch_dma

// SPDX-License-Identifier: MIT
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <systemc>
#include <utility>
#include <vector>

#include "switch_dma/frame.h"

namespace rtl8196e::switch_dma {

class TimedModule;

/// The model's clock, in nanoseconds. The SystemC kernel is entered only when a module is due, so
/// the kernel's own time may lag behind.
class Timeline {
  public:
    explicit Timeline(uint64_t& now_ns);

    [[nodiscard]] uint64_t now() const { return now_ns_; }
    [[nodiscard]] uint64_t next_event() const { return next_ns_; }

    /// Runs every event up to and including `time_ns`. Not for use inside a SystemC process.
    void advance(uint64_t time_ns) {
        if (time_ns >= next_ns_) {
            run_until(time_ns);
        }
        now_ns_ = std::max(now_ns_, std::min(time_ns, horizon_ns_));
    }

    /// For a caller inside a SystemC process, where the kernel is what moves time.
    void follow_kernel();
    /// How far a time lies ahead of the kernel's, as TLM annotates it.
    [[nodiscard]] sc_core::sc_time delay_until(uint64_t time_ns, uint64_t ticks = 0) const;
    [[nodiscard]] uint64_t time_after(const sc_core::sc_time& delay) const;
    /// Makes the kernel's events agree with the due times, after those were restored.
    void reschedule();
    /// SystemC's time only goes forward, and has an end.
    [[nodiscard]] bool can_jump_to(uint64_t time_ns) const {
        return time_ns >= now_ns_ && time_ns < horizon_ns_;
    }
    void after_each_event(std::function<void()> call) { after_event_ = std::move(call); }

  private:
    friend class TimedModule;

    void run_until(uint64_t time_ns);
    void find_next_event();

    uint64_t& now_ns_;
    uint64_t next_ns_ = kNever;
    uint64_t ticks_per_ns_;
    uint64_t horizon_ns_;  ///< Where SystemC's time ends; nothing happens from there on.
    std::vector<TimedModule*> modules_;
    std::function<void()> after_event_;
};

/// A module with one SC_METHOD, whose next activation is a number in the module's plain state.
/// Modules due in the same nanosecond run in the order of their construction.
class TimedModule : public sc_core::sc_module {
  protected:
    TimedModule(const sc_core::sc_module_name& name, Timeline& timeline, uint64_t& due_ns);

    [[nodiscard]] uint64_t now() const { return timeline_.now(); }
    /// Replaces the due time; kNever cancels it.
    void wake_at(uint64_t time_ns);
    virtual void on_wake() = 0;

  private:
    friend class Timeline;
    SC_HAS_PROCESS(TimedModule);

    void fire();

    Timeline& timeline_;
    uint64_t& due_ns_;
    uint64_t rank_;
    sc_core::sc_event event_;
};

}  // namespace rtl8196e::switch_dma

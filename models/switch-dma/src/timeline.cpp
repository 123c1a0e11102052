// SPDX-License-Identifier: MIT
#include "switch_dma/timeline.h"

#include <stdexcept>

namespace rtl8196e::switch_dma {

using sc_core::sc_time;
using sc_core::sc_time_stamp;

Timeline::Timeline(uint64_t& now_ns)
    : now_ns_(now_ns), ticks_per_ns_(sc_time(1, sc_core::SC_NS).value()) {
    // Ticks within a nanosecond order the modules.
    if (ticks_per_ns_ < 100) {
        throw std::invalid_argument("the switch needs a time resolution of 10 ps or finer");
    }
    horizon_ns_ = UINT64_MAX / ticks_per_ns_ / 2;
}

void Timeline::follow_kernel() {
    now_ns_ = std::max(now_ns_, time_after(sc_core::SC_ZERO_TIME));
}

sc_time Timeline::delay_until(uint64_t time_ns, uint64_t ticks) const {
    const uint64_t then = time_ns * ticks_per_ns_ + ticks;
    const uint64_t kernel = sc_time_stamp().value();
    return then > kernel ? sc_time::from_value(then - kernel) : sc_core::SC_ZERO_TIME;
}

uint64_t Timeline::time_after(const sc_time& delay) const {
    return (sc_time_stamp() + delay).value() / ticks_per_ns_;
}

void Timeline::reschedule() {
    for (TimedModule* module : modules_) {
        module->wake_at(module->due_ns_);
    }
}

void Timeline::run_until(uint64_t time_ns) {
    time_ns = std::clamp(time_ns, now_ns_, horizon_ns_);
    while (next_ns_ <= time_ns) {
        // sc_start leaves events at its very end undone, so end on a tick that no module has.
        sc_core::sc_start(delay_until(time_ns, ticks_per_ns_ - 1));
    }
}

void Timeline::find_next_event() {
    next_ns_ = kNever;
    for (const TimedModule* module : modules_) {
        next_ns_ = std::min(next_ns_, module->due_ns_);
    }
}

TimedModule::TimedModule(const sc_core::sc_module_name& name, Timeline& timeline, uint64_t& due_ns)
    : sc_module(name), timeline_(timeline), due_ns_(due_ns), rank_(timeline.modules_.size()) {
    due_ns_ = kNever;
    timeline.modules_.push_back(this);
    SC_METHOD(fire);
    sensitive << event_;
    dont_initialize();
}

void TimedModule::wake_at(uint64_t time_ns) {
    event_.cancel();
    due_ns_ = time_ns < timeline_.horizon_ns_ ? std::max(time_ns, now()) : kNever;
    if (due_ns_ != kNever) {
        event_.notify(timeline_.delay_until(due_ns_, rank_));
    }
    timeline_.find_next_event();
}

void TimedModule::fire() {
    timeline_.follow_kernel();
    // A method that is already runnable cannot be cancelled.
    if (due_ns_ > now()) {
        return;
    }
    due_ns_ = kNever;
    on_wake();
    timeline_.find_next_event();
    if (timeline_.after_event_) {
        timeline_.after_event_();
    }
}

}  // namespace rtl8196e::switch_dma

// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <functional>
#include <utility>

#include "switch_dma/timeline.h"

namespace rtl8196e::switch_dma {

/// Ends the gap between two modes of the link. Without one, a driver would not see the change.
class LinkTimer : public TimedModule {
  public:
    LinkTimer(const sc_core::sc_module_name& name, Timeline& timeline, uint64_t& due_ns,
              std::function<void()> expired)
        : TimedModule(name, timeline, due_ns), expired_(std::move(expired)) {}

    void start() { wake_at(now() + kGapNs); }

  private:
    /// A real negotiation takes over a second, which would only make runs longer.
    static constexpr uint64_t kGapNs = 20'000'000;

    void on_wake() override { expired_(); }

    std::function<void()> expired_;
};

}  // namespace rtl8196e::switch_dma

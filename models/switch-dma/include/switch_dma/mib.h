// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>

#include "switch_dma/frame.h"

namespace rtl8196e::switch_dma {

/// The MIB counters that the guest can read, by their offsets in the MIB block.
class Mib {
  public:
    static constexpr uint32_t kBytes = 0x1000;
    static constexpr uint32_t kCpuPort = 6;
    using State = std::array<uint32_t, kBytes / 4>;

    explicit Mib(State& state) : state_(state) {}

    void reset() { state_.fill(0); }
    [[nodiscard]] uint32_t read(uint32_t offset) const { return state_[offset / 4]; }
    void write(uint32_t offset, uint32_t value);

    // In and out are as the switch sees them.
    void count_in(uint32_t port, const Frame& frame);
    void count_out(uint32_t port, const Frame& frame);
    void count_oversize(uint32_t port);
    void count_filtered(uint32_t port);
    void count_no_room(uint32_t port);
    void count_out_discard(uint32_t port);

  private:
    uint32_t& counter(uint32_t port, uint32_t offset);
    void add_octets(uint32_t port, uint32_t offset, const Frame& frame);

    State& state_;
};

}  // namespace rtl8196e::switch_dma

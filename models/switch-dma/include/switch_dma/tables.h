// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>

#include "switch_dma/frame.h"

namespace rtl8196e::switch_dma {

/// The L2, interface and VLAN tables, the registers that steer them, and the forwarding decision.
/// Switch registers with no behaviour are kept here too.
class Tables {
  public:
    static constexpr uint32_t kWindowBytes = 1 << 20;
    static constexpr uint32_t kRegisterBytes = 1 << 16;

    struct State {
        std::array<uint32_t, kWindowBytes / 4> entries;
        std::array<uint32_t, kRegisterBytes / 4> registers;
    };

    explicit Tables(State& state) : state_(state) {}

    void reset();
    uint32_t& entry_word(uint32_t offset) { return state_.entries[offset / 4]; }
    [[nodiscard]] uint32_t read_register(uint32_t offset) const {
        return state_.registers[offset / 4];
    }
    void write_register(uint32_t offset, uint32_t value);

    [[nodiscard]] uint32_t default_vlan(uint32_t port) const;
    [[nodiscard]] bool is_on(uint32_t port) const;
    [[nodiscard]] bool forwards(uint32_t port) const;
    [[nodiscard]] bool accepts_bad_fcs_from_cpu() const;
    /// Whether there is neither a VLAN nor an interface, and the VLAN filter is as reset.
    [[nodiscard]] bool lacks_vlan_set_up() const;
    [[nodiscard]] bool goes_to_cpu(const Frame& frame, uint32_t port) const;

  private:
    [[nodiscard]] const uint32_t* entry(uint32_t table, uint32_t index) const;
    [[nodiscard]] bool is_interface_address(const uint8_t* mac) const;
    [[nodiscard]] bool is_in_l2_table(const uint8_t* mac, uint32_t filter_id) const;
    [[nodiscard]] uint32_t filter_id(uint32_t vlan) const;
    void store_entry();

    State& state_;
};

}  // namespace rtl8196e::switch_dma

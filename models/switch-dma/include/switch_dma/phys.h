// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>

#include "switch_dma/frame.h"

namespace rtl8196e::switch_dma {

/// The five PHYs, the MDIO master, and the link state of the one port that has a cable.
class Phys {
  public:
    static constexpr uint32_t kPhys = 5;
    static constexpr uint32_t kPorts = 9;

    struct State {
        std::array<std::array<uint16_t, 32>, kPhys> registers;
        uint16_t mdio_result;
        bool link_down;  ///< The cable is out.
        /// The jack's speed and duplex, as a bit of the advertisement register; 0 if it has none.
        uint16_t mode;
        // A loss of link shows until it has been read, once in each place.
        bool loss_in_port_status;
        bool loss_in_phy_status;
    };

    Phys(State& state, uint32_t jack_port) : state_(state), jack_port_(jack_port) {}

    [[nodiscard]] uint32_t jack_port() const { return jack_port_; }

    void reset();
    void plug(bool cable_in);
    /// The jack's PHY takes the mode that its registers now ask for. From one mode to another it
    /// takes two calls, with no link between.
    void negotiate();
    void note_loss() { state_.loss_in_port_status = state_.loss_in_phy_status = true; }

    /// 0 without a link.
    [[nodiscard]] uint16_t link_mode() const { return state_.link_down ? 0 : state_.mode; }
    [[nodiscard]] bool link_up() const { return link_mode() != 0; }
    [[nodiscard]] bool has_mode() const { return state_.mode != 0; }
    [[nodiscard]] bool is_between_modes() const { return !has_mode() && wanted_mode() != 0; }
    [[nodiscard]] bool is_powered_down() const;
    [[nodiscard]] bool is_10_mbit() const { return (state_.mode & (k10Half | k10Full)) != 0; }
    /// From the first bit of the preamble to the last of the FCS.
    [[nodiscard]] uint64_t frame_ns(uint32_t length) const { return slowdown() * wire_ns(length); }
    [[nodiscard]] uint64_t gap_ns() const { return slowdown() * kGapNs; }

    /// MDCIOCR and MDCIOSR. A transfer takes no time.
    void run_mdio(uint32_t command);
    [[nodiscard]] uint32_t mdio_status() const { return state_.mdio_result; }
    /// PSRP.
    [[nodiscard]] uint32_t port_status(uint32_t port) const;
    void port_status_was_read(uint32_t port);

  private:
    enum Mode : uint16_t {
        k10Half = 1 << 5,
        k10Full = 1 << 6,
        k100Half = 1 << 7,
        k100Full = 1 << 8,
    };

    [[nodiscard]] uint64_t slowdown() const { return is_10_mbit() ? 10 : 1; }
    [[nodiscard]] uint16_t wanted_mode() const;
    void reset_phy(uint32_t phy);
    uint16_t read(uint32_t phy, uint32_t index);
    void write(uint32_t phy, uint32_t index, uint16_t value);

    State& state_;
    uint32_t jack_port_;
};

}  // namespace rtl8196e::switch_dma

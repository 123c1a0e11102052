// SPDX-License-Identifier: MIT
#include "switch_dma/phys.h"

#include <utility>

namespace rtl8196e::switch_dma {
namespace {

// The registers of IEEE 802.3 clause 22.
constexpr uint32_t kControl = 0;
constexpr uint32_t kStatus = 1;
constexpr uint32_t kIdHigh = 2;
constexpr uint32_t kIdLow = 3;
constexpr uint32_t kAdvertisement = 4;
constexpr uint32_t kPartnerAbility = 5;

constexpr uint16_t kControlReset = 1 << 15;
constexpr uint16_t kControl100 = 1 << 13;
constexpr uint16_t kControlNegotiate = 1 << 12;
constexpr uint16_t kControlPowerDown = 1 << 11;
constexpr uint16_t kControlRestartNegotiation = 1 << 9;
constexpr uint16_t kControlFullDuplex = 1 << 8;
constexpr uint16_t kControlDefault = 0x3100;
constexpr uint16_t kStatusDown = 0x7849;
constexpr uint16_t kStatusLink = 1 << 2;
constexpr uint16_t kStatusNegotiated = 1 << 5;
constexpr uint32_t kId = 0x001cc880;
constexpr uint16_t kAdvertisementDefault = 0x05e1;
constexpr uint16_t kPartnerAbilities = 0x45e1;

constexpr uint32_t kMdioWrite = 1U << 31;
constexpr uint32_t kPortDown = 0x10e0;
constexpr uint32_t kPort100 = 1 << 0;
constexpr uint32_t kPortFullDuplex = 1 << 3;
constexpr uint32_t kPortLink = 1 << 4;
constexpr uint32_t kPortLinkWasLost = 1 << 8;

}  // namespace

void Phys::reset() {
    const bool link_down = state_.link_down;
    state_ = {};
    state_.link_down = link_down;
    for (uint32_t phy = 0; phy < kPhys; ++phy) {
        reset_phy(phy);
    }
    negotiate();
}

void Phys::reset_phy(uint32_t phy) {
    state_.registers[phy][kControl] = kControlDefault;
    state_.registers[phy][kAdvertisement] = kAdvertisementDefault;
}

void Phys::plug(bool cable_in) {
    if (!cable_in && link_up()) {
        note_loss();
    }
    state_.link_down = !cable_in;
}

bool Phys::is_powered_down() const {
    return (state_.registers[jack_port_][kControl] & kControlPowerDown) != 0;
}

/// The far end can do every mode, and follows a forced one.
uint16_t Phys::wanted_mode() const {
    const uint16_t control = state_.registers[jack_port_][kControl];
    if (is_powered_down()) {
        return 0;
    }
    if ((control & kControlNegotiate) == 0) {
        const uint16_t half = (control & kControl100) != 0 ? k100Half : k10Half;
        return (control & kControlFullDuplex) != 0 ? half << 1 : half;
    }
    for (const uint16_t mode : {k100Full, k100Half, k10Full, k10Half}) {
        if ((state_.registers[jack_port_][kAdvertisement] & mode) != 0) {
            return mode;
        }
    }
    return 0;
}

void Phys::negotiate() {
    const uint16_t mode = wanted_mode();
    if (mode == state_.mode) {
        return;
    }
    if (link_up()) {
        note_loss();
    }
    state_.mode = has_mode() ? 0 : mode;
}

void Phys::run_mdio(uint32_t command) {
    const uint32_t phy = command >> 24 & 0x1f;
    const uint32_t index = command >> 16 & 0x1f;
    if ((command & kMdioWrite) == 0) {
        state_.mdio_result = phy < kPhys ? read(phy, index) : 0;
    } else if (phy < kPhys) {
        write(phy, index, static_cast<uint16_t>(command));
    }
}

uint16_t Phys::read(uint32_t phy, uint32_t index) {
    const bool up = phy == jack_port_ && link_up();
    const bool negotiated = up && (state_.registers[phy][kControl] & kControlNegotiate) != 0;
    switch (index) {
        case kStatus: {
            const bool lost = phy == jack_port_ && std::exchange(state_.loss_in_phy_status, false);
            return kStatusDown | (up && !lost ? kStatusLink : 0) |
                   (negotiated ? kStatusNegotiated : 0);
        }
        case kIdHigh:
            return kId >> 16;
        case kIdLow:
            return kId & 0xffff;
        case kPartnerAbility:
            return negotiated ? kPartnerAbilities : 0;
        default:
            return state_.registers[phy][index];
    }
}

void Phys::write(uint32_t phy, uint32_t index, uint16_t value) {
    const uint16_t before = std::exchange(state_.registers[phy][index], value);
    if (index != kControl) {
        return;
    }
    if ((value & kControlReset) != 0) {
        reset_phy(phy);
    } else {
        state_.registers[phy][kControl] &= ~kControlRestartNegotiation;
    }
    // A new advertisement waits for this.
    if (phy == jack_port_ && value != before) {
        negotiate();
    }
}

uint32_t Phys::port_status(uint32_t port) const {
    if (port != jack_port_) {
        return kPortDown;
    }
    const uint16_t mode = link_mode();
    return kPortDown | (mode != 0 ? kPortLink : 0) |
           ((mode & (k100Half | k100Full)) != 0 ? kPort100 : 0) |
           ((mode & (k10Full | k100Full)) != 0 ? kPortFullDuplex : 0) |
           (state_.loss_in_port_status ? kPortLinkWasLost : 0);
}

void Phys::port_status_was_read(uint32_t port) {
    if (port == jack_port_) {
        state_.loss_in_port_status = false;
    }
}

}  // namespace rtl8196e::switch_dma

// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>

#include "switch_dma/frame.h"

namespace rtl8196e::switch_dma {

/// With the values of the pkthdr's type field.
enum class PacketType : uint8_t {
    kEthernet = 0,
    kIpv4 = 2,
    kIcmp = 3,
    kIgmp = 4,
    kTcp = 5,
    kUdp = 6,
    kIpv6 = 7
};

constexpr uint8_t kProtocolTcp = 6;
constexpr uint8_t kProtocolUdp = 17;

/// What the switch's parser finds in a frame.
struct Packet {
    PacketType type = PacketType::kEthernet;
    bool tagged = false;
    uint8_t tos = 0;
    // A checksum is good unless it is known to be wrong.
    bool ip_checksum_good = true;
    bool transport_checksum_good = true;
    /// kProtocolTcp or kProtocolUdp if there is such a checksum to verify.
    uint8_t checked_protocol = 0;
    // Offsets in the frame; 0 if there is none.
    uint32_t ip_checksum_at = 0;
    uint32_t transport_checksum_at = 0;
    uint32_t last_payload_byte_at = 0;
    /// A piece of a datagram, whose checksum only the receiving stack can verify.
    bool is_udp_fragment = false;
};

Packet parse_packet(const Frame& frame);

}  // namespace rtl8196e::switch_dma

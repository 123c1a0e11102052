// SPDX-License-Identifier: MIT
#include "switch_dma/packet.h"

#include <cstring>

#include "switch_dma/big_endian.h"

namespace rtl8196e::switch_dma {
namespace {

constexpr uint32_t kEtherTypeIpv4 = 0x0800;
constexpr uint32_t kEtherTypeVlan = 0x8100;
constexpr uint32_t kEtherTypeIpv6 = 0x86dd;
constexpr uint32_t kTagBytes = 4;
constexpr uint32_t kIpv4HeaderBytes = 20;
constexpr uint32_t kIpv6HeaderBytes = 40;
constexpr uint32_t kTcpHeaderBytes = 20;
constexpr uint32_t kUdpHeaderBytes = 8;
constexpr uint32_t kIpv4FragmentBits = 0x3fff;
constexpr uint8_t kProtocolIcmp = 1;
constexpr uint8_t kProtocolIgmp = 2;

/// The Internet checksum works in either byte order (RFC 1071), so this adds in the host's.
uint64_t sum(const uint8_t* bytes, uint32_t length) {
    uint64_t total = 0;
    for (uint32_t i = 0; i < length / sizeof(uint32_t); ++i) {
        uint32_t word = 0;
        std::memcpy(&word, bytes + i * sizeof(word), sizeof(word));
        total += word;
    }
    uint32_t rest = 0;
    std::memcpy(&rest, bytes + length - length % sizeof(rest), length % sizeof(rest));
    return total + rest;
}

bool adds_up(uint64_t total) {
    return total != 0 && total % 0xffff == 0;
}

/// `at` and `length` are what the IP header says; `addresses` is the sum of its two addresses.
void check_transport(const Frame& frame, uint8_t protocol, uint32_t at, uint32_t length,
                     uint64_t addresses, Packet& packet) {
    if (protocol != kProtocolTcp && protocol != kProtocolUdp) {
        return;
    }
    const bool udp = protocol == kProtocolUdp;
    uint32_t header_bytes = udp ? kUdpHeaderBytes : kTcpHeaderBytes;
    if (length < header_bytes || at + length > frame.length) {
        packet.transport_checksum_good = false;
        return;
    }
    const uint8_t* header = &frame.bytes[at];
    const uint32_t checksum_offset = udp ? 6 : 16;
    if (udp) {
        const bool sent_without_checksum = load_big_endian(header + checksum_offset, 2) == 0;
        if (sent_without_checksum) {
            return;
        }
        length = std::min(length, load_big_endian(header + 4, 2));
    } else {
        header_bytes = std::max<uint32_t>(header_bytes, (header[12] >> 4) * 4);
    }
    std::array<uint8_t, 4> pseudo_header{0, protocol};
    store_big_endian(&pseudo_header[2], 2, length);
    packet.transport_checksum_good =
        adds_up(addresses + sum(pseudo_header.data(), pseudo_header.size()) + sum(header, length));
    packet.checked_protocol = protocol;
    packet.transport_checksum_at = at + checksum_offset;
    packet.last_payload_byte_at = length > header_bytes ? at + length - 1 : 0;
}

PacketType ipv4_type(uint8_t protocol) {
    switch (protocol) {
        case kProtocolIcmp:
            return PacketType::kIcmp;
        case kProtocolIgmp:
            return PacketType::kIgmp;
        case kProtocolTcp:
            return PacketType::kTcp;
        case kProtocolUdp:
            return PacketType::kUdp;
        default:
            return PacketType::kIpv4;
    }
}

void parse_ipv4(const Frame& frame, uint32_t at, Packet& packet) {
    const uint8_t* header = &frame.bytes[at];
    const uint32_t header_bytes = (header[0] & 0xf) * 4;
    const uint32_t total_bytes = load_big_endian(header + 2, 2);
    const uint8_t protocol = header[9];
    packet.type = ipv4_type(protocol);
    packet.tos = header[1];
    if (header_bytes < kIpv4HeaderBytes || at + header_bytes > frame.length ||
        total_bytes < header_bytes) {
        packet.ip_checksum_good = false;
        return;
    }
    packet.ip_checksum_good = adds_up(sum(header, header_bytes));
    packet.ip_checksum_at = at + 10;
    if ((load_big_endian(header + 6, 2) & kIpv4FragmentBits) == 0) {
        check_transport(frame, protocol, at + header_bytes, total_bytes - header_bytes,
                        sum(header + 12, 8), packet);
    } else if (protocol == kProtocolUdp && total_bytes > header_bytes &&
               at + total_bytes <= frame.length) {
        packet.is_udp_fragment = true;
        packet.last_payload_byte_at = at + total_bytes - 1;
    }
}

void parse_ipv6(const Frame& frame, uint32_t at, Packet& packet) {
    const uint8_t* header = &frame.bytes[at];
    packet.type = PacketType::kIpv6;
    check_transport(frame, header[6], at + kIpv6HeaderBytes, load_big_endian(header + 4, 2),
                    sum(header + 8, 32), packet);
}

}  // namespace

Packet parse_packet(const Frame& frame) {
    static_assert(kEthernetHeaderBytes + kTagBytes + kIpv6HeaderBytes <= kMinFrameBytes,
                  "every frame holds the fixed part of its IP header");
    Packet packet;
    uint32_t at = kEthernetHeaderBytes;
    if (load_big_endian(&frame.bytes[at - 2], 2) == kEtherTypeVlan) {
        packet.tagged = true;
        at += kTagBytes;
    }
    const uint32_t ether_type = load_big_endian(&frame.bytes[at - 2], 2);
    if (ether_type == kEtherTypeIpv4) {
        parse_ipv4(frame, at, packet);
    } else if (ether_type == kEtherTypeIpv6) {
        parse_ipv6(frame, at, packet);
    }
    return packet;
}

}  // namespace rtl8196e::switch_dma

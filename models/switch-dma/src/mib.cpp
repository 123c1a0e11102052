// SPDX-License-Identifier: MIT
#include "switch_dma/mib.h"

#include <algorithm>

namespace rtl8196e::switch_dma {
namespace {

constexpr uint32_t kClear = 0;
constexpr uint32_t kPortStride = 0x80;
/// As Realtek's SDK joins the two words.
constexpr uint32_t kLowOctetBits = 22;

constexpr uint32_t kInOctets = 0x100;
constexpr uint32_t kInUnicast = 0x108;
constexpr uint32_t kIn64Octets = 0x11c;
constexpr uint32_t kInOversize = 0x134;
constexpr uint32_t kInMulticast = 0x13c;
constexpr uint32_t kInBroadcast = 0x140;
constexpr uint32_t kInDiscards = 0x144;
constexpr uint32_t kInDropEvents = 0x148;
constexpr uint32_t kOutOctets = 0x800;
constexpr uint32_t kOutUnicast = 0x808;
constexpr uint32_t kOutMulticast = 0x80c;
constexpr uint32_t kOutBroadcast = 0x810;
constexpr uint32_t kOutDiscards = 0x814;

/// The classes of RFC 2819, in its order; the one after the last is oversize.
uint32_t size_class(const Frame& frame) {
    constexpr std::array<uint32_t, 6> kLargest{64, 127, 255, 511, 1023, 1518};
    return std::lower_bound(kLargest.begin(), kLargest.end(), frame.length + kFcsBytes) -
           kLargest.begin();
}

uint32_t by_destination(const Frame& frame, uint32_t unicast, uint32_t multicast,
                        uint32_t broadcast) {
    if (!frame.is_for_group()) {
        return unicast;
    }
    return frame.is_broadcast() ? broadcast : multicast;
}

}  // namespace

uint32_t& Mib::counter(uint32_t port, uint32_t offset) {
    return state_[(offset + port * kPortStride) / 4];
}

void Mib::write(uint32_t offset, uint32_t value) {
    if (offset == kClear && value != 0) {
        reset();
    }
}

void Mib::add_octets(uint32_t port, uint32_t offset, const Frame& frame) {
    const uint64_t sum = uint64_t{counter(port, offset)} + frame.length + kFcsBytes;
    counter(port, offset) = sum % (1U << kLowOctetBits);
    counter(port, offset + 4) += sum >> kLowOctetBits;
}

void Mib::count_in(uint32_t port, const Frame& frame) {
    add_octets(port, kInOctets, frame);
    ++counter(port, by_destination(frame, kInUnicast, kInMulticast, kInBroadcast));
    ++counter(port, kIn64Octets + 4 * size_class(frame));
}

void Mib::count_out(uint32_t port, const Frame& frame) {
    add_octets(port, kOutOctets, frame);
    ++counter(port, by_destination(frame, kOutUnicast, kOutMulticast, kOutBroadcast));
}

void Mib::count_oversize(uint32_t port) {
    ++counter(port, kInOversize);
}

void Mib::count_filtered(uint32_t port) {
    ++counter(port, kInDiscards);
}

void Mib::count_no_room(uint32_t port) {
    ++counter(port, kInDropEvents);
}

void Mib::count_out_discard(uint32_t port) {
    ++counter(port, kOutDiscards);
}

}  // namespace rtl8196e::switch_dma

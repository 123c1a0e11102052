// SPDX-License-Identifier: MIT
#include "cache/checker/padding.h"

#include <algorithm>

#include "cache/dram.h"

namespace rtl8196e::checker {
namespace {

/// Some drivers pad to 64, and some before they insert a VLAN tag.
constexpr uint32_t kMaxPaddedBytes = 68;
constexpr uint32_t kHeaderBytes = 14;
constexpr uint32_t kTagBytes = 4;

enum EtherType : uint32_t {
    kMaxLength = 1500,
    kIpv4 = 0x0800,
    kArp = 0x0806,
    kVlan = 0x8100,
    kIpv6 = 0x86dd,
};

}  // namespace

uint32_t start_of_padding(const uint8_t* frame, uint32_t length) {
    if (length < kMinFrameBytes || length > kMaxPaddedBytes) {
        return length;
    }
    const auto field = [frame](uint32_t offset) { return read_big_endian(frame + offset, 2); };
    const uint32_t body = kHeaderBytes + (field(kHeaderBytes - 2) == kVlan ? kTagBytes : 0);
    const uint32_t type = field(body - 2);
    const uint32_t version = frame[body] >> 4;
    uint32_t used = length;
    if (type == kIpv4 && version == 4 && field(body + 2) >= 20) {
        used = field(body + 2);
    } else if (type == kIpv6 && version == 6) {
        used = 40 + field(body + 4);
    } else if (type == kArp && frame[body + 4] == 6) {
        used = 8 + 2 * (frame[body + 4] + frame[body + 5]);
    } else if (type <= kMaxLength && type >= 3) {  // 802.3, with at least an LLC header
        used = type;
    }
    return std::min(body + used, length);
}

}  // namespace rtl8196e::checker

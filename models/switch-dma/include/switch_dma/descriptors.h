// SPDX-License-Identifier: MIT
#pragma once

// The layout of rings and descriptors, and what each engine reads of them.

#include <array>
#include <cstdint>

#include "common/ownership.h"
#include "switch_dma/frame.h"

namespace rtl8196e::switch_dma {

/// Drivers give the switch kseg0 and kseg1 pointers.
constexpr uint32_t physical(uint32_t pointer) {
    return pointer & 0x1fffffff;
}

namespace ring_word {
constexpr uint32_t kBytes = 4;
constexpr uint32_t kSwitchOwns = 1;
constexpr uint32_t kWrap = 2;

constexpr bool switch_owns(uint32_t word) {
    return (word & kSwitchOwns) != 0;
}

constexpr bool wraps(uint32_t word) {
    return (word & kWrap) != 0;
}

constexpr uint32_t pointer(uint32_t word) {
    return word & ~(kSwitchOwns | kWrap);
}
}  // namespace ring_word

struct Field {
    uint32_t offset;
    uint32_t size;
};

namespace pkthdr {
constexpr Field kMbuf{0, 4};
constexpr Field kLength{4, 2};
constexpr Field kExtensionPorts{6, 2};
constexpr Field kType{8, 2};
constexpr Field kFlags{12, 2};
constexpr Field kTos{14, 1};
constexpr Field kPorts{15, 1};
constexpr Field kVlan{16, 2};
constexpr uint32_t kBytes = 20;

constexpr uint32_t kCpuExtensionPort = 8 << 8;
constexpr uint32_t kTypeShift = 13;
constexpr uint32_t kTypeTagged = 1 << 12;

constexpr uint32_t kFlagInUse = 0x8000;
constexpr uint32_t kFlagGroup = 0x0080;
constexpr uint32_t kFlagBridge = 0x0040;
constexpr uint32_t kFlagLookUp = 0x0020;
constexpr uint32_t kFlagIpChecksumGood = 0x0002;
constexpr uint32_t kFlagTransportChecksumGood = 0x0001;
}  // namespace pkthdr

namespace mbuf {
constexpr Field kNext{0, 4};
constexpr Field kPkthdr{4, 4};
constexpr Field kLength{8, 2};
constexpr Field kData{12, 4};
constexpr Field kBufferSize{20, 2};
constexpr uint32_t kBytesWrittenOnRx = 10;
}  // namespace mbuf

/// What the descriptors of one TX slot ask for.
struct TxRequest {
    static constexpr uint32_t kMaxMbufs = 32;

    bool valid;
    bool for_jack;
    uint32_t source_count;
    std::array<ByteRange, kMaxMbufs> sources;
};

// The engines and the ownership tracker share these walks, so they agree on every byte.
// `read(part, part_address, field)` returns a field, or 0 if there is no memory there.

template <typename Reader>
ByteRange read_rx_buffer(Reader&& read, uint32_t mbuf_address) {
    const uint32_t data = read(Part::kMbuf, mbuf_address, mbuf::kData);
    return {physical(data), read(Part::kMbuf, mbuf_address, mbuf::kBufferSize)};
}

/// `fcs_bytes` at the end of the frame are counted in its lengths, but are not data.
template <typename Reader>
TxRequest read_tx_request(Reader&& read, uint32_t pkthdr_address, uint32_t fcs_bytes,
                          uint32_t jack_port) {
    TxRequest request{};
    uint32_t remaining = read(Part::kPkthdr, pkthdr_address, pkthdr::kLength);
    if (remaining < kEthernetHeaderBytes + fcs_bytes || remaining > kMaxFrameBytes + fcs_bytes) {
        return request;
    }
    request.for_jack =
        (read(Part::kPkthdr, pkthdr_address, pkthdr::kPorts) & 1U << jack_port) != 0 ||
        (read(Part::kPkthdr, pkthdr_address, pkthdr::kFlags) & pkthdr::kFlagLookUp) != 0;
    uint32_t next = read(Part::kPkthdr, pkthdr_address, pkthdr::kMbuf);
    for (uint32_t count = 0; count < TxRequest::kMaxMbufs && next != 0; ++count) {
        const uint32_t mbuf_address = physical(next);
        const uint32_t length = read(Part::kMbuf, mbuf_address, mbuf::kLength);
        if (length > remaining) {
            break;
        }
        if (length > 0 && remaining > fcs_bytes) {
            request.sources[request.source_count++] = {
                physical(read(Part::kMbuf, mbuf_address, mbuf::kData)),
                std::min(length, remaining - fcs_bytes)};
        }
        remaining -= length;
        if (remaining == 0) {
            request.valid = true;
            break;
        }
        next = read(Part::kMbuf, mbuf_address, mbuf::kNext);
    }
    return request;
}

}  // namespace rtl8196e::switch_dma

// SPDX-License-Identifier: MIT
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "switch_dma/frame.h"

namespace rtl8196e::switch_dma {

enum class Drop : uint8_t {
    kRxInjected,
    kRxCableFull,
    kRxLinkDown,
    kRxTooLong,
    kRxStopped,
    kRxNotForCpu,
    kRxPacketBufferFull,
    kRxRunOut,
    kRxBufferTooSmall,
    kTxBadDescriptor,
    kTxNoPort,
    kTxStopped,
    kTxLinkDown,
    kTxInjected,
    kTxCableFull,
    kRxPortOff,
    kTxPortOff,
    kTxNoFcs,
    kCount
};

// In the order of Drop.
constexpr std::array kDropNames{"rx_injected",           "rx_cable_full", "rx_link_down",
                                "rx_too_long",           "rx_stopped",    "rx_not_for_cpu",
                                "rx_packet_buffer_full", "rx_run_out",    "rx_buffer_too_small",
                                "tx_bad_descriptor",     "tx_no_port",    "tx_stopped",
                                "tx_link_down",          "tx_injected",   "tx_cable_full",
                                "rx_port_off",           "tx_port_off",   "tx_no_fcs"};
static_assert(kDropNames.size() == static_cast<size_t>(Drop::kCount));

struct Traffic {
    uint64_t frames;
    uint64_t bytes;
    uint64_t short_frames;  ///< In the two lowest RMON size classes, as bare TCP ACKs are.

    void count(uint32_t length) {
        ++frames;
        bytes += length;
        short_frames += length + kFcsBytes < 128 ? 1 : 0;
    }
};

/// Samples of how many slots of a ring the switch owns.
struct Occupancy {
    uint64_t samples;
    uint64_t sum;
    uint32_t minimum;
    uint32_t maximum;

    void add(uint32_t owned) {
        minimum = samples == 0 ? owned : std::min(minimum, owned);
        maximum = std::max(maximum, owned);
        sum += owned;
        ++samples;
    }
};

/// Totals since time 0, which the guest can neither see nor clear.
struct Statistics {
    Traffic wire_rx;
    Traffic wire_tx;
    Traffic cpu_rx;
    Traffic cpu_tx;
    std::array<uint64_t, kDropNames.size()> drops;
    uint64_t bad_checksums;
    uint64_t run_outs;
    uint64_t kicks;
    uint64_t interrupts;
    uint64_t dma_transactions;
    uint64_t dma_errors;
    uint32_t peak_buffer_bytes;
    Occupancy rx_occupancy;
    Occupancy tx_occupancy;

    void drop(Drop reason, uint64_t frames = 1) { drops[static_cast<size_t>(reason)] += frames; }
};

}  // namespace rtl8196e::switch_dma

// SPDX-License-Identifier: MIT
#pragma once

// What a waveform viewer can see of the switch. docs/clients.md describes each signal.

#include <array>
#include <cstdint>
#include <functional>

namespace rtl8196e::switch_dma {

struct SignalName {
    const char* scope;
    const char* name;
    unsigned bits;
};

/// Each engine has these, from its own first signal on.
enum EngineSignal : unsigned { kBusy, kRead, kWrite, kPart, kAddress, kLength, kEngineSignals };

enum Signal : unsigned {
    kFirstRxSignal = 0,
    kFirstTxSignal = kEngineSignals,
    kRxPkthdrSlot = 2 * kEngineSignals,
    kRxMbufSlot,
    kRxRanOut,
    kRxQueued,
    kTxRing,
    kTxSlot,
    kTxQueued,
    kTxKicks,
    kPortControl,
    kInterruptMask,
    kInterruptStatus,
    kSending,
    kFramesIn,
    kSignals
};

constexpr std::array<SignalName, kSignals> kSignalNames{{
    {"rx_dma", "busy", 1},          {"rx_dma", "read", 1},       {"rx_dma", "write", 1},
    {"rx_dma", "part", 2},          {"rx_dma", "address", 32},   {"rx_dma", "length", 16},
    {"tx_dma", "busy", 1},          {"tx_dma", "read", 1},       {"tx_dma", "write", 1},
    {"tx_dma", "part", 2},          {"tx_dma", "address", 32},   {"tx_dma", "length", 16},
    {"rx_dma", "pkthdr_slot", 32},  {"rx_dma", "mbuf_slot", 32}, {"rx_dma", "ran_out", 1},
    {"rx_dma", "queued_frames", 8}, {"tx_dma", "ring", 2},       {"tx_dma", "slot", 32},
    {"tx_dma", "queued_frames", 8}, {"tx_dma", "kicks", 32},     {"switch", "CPUICR", 32},
    {"switch", "CPUIIMR", 32},      {"switch", "CPUIISR", 32},   {"switch", "sending", 1},
    {"switch", "frames_in", 32},
}};

/// `ns` may lie ahead, and the value may be the old one. It must not call the switch.
using SignalSink = std::function<void(unsigned signal, uint32_t value, uint64_t ns)>;

}  // namespace rtl8196e::switch_dma

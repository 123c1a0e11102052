// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>

namespace rtl8196e::switch_dma {

/// parameters.toml describes each field. A test holds these defaults equal to its own.
struct Parameters {
    uint64_t seed = 0;
    bool hold_on_run_out = true;
    uint32_t run_out_retry_ns = 20000;
    bool rx_writes_mbuf = true;
    bool survives_watchdog_reset = true;
    uint32_t bursts_per_event = 4;
    uint32_t slow_dma_ns = 0;
    uint32_t eager_dma_ns = 0;
    uint32_t jack_port = 4;

    /// Reads a machine set-up. Throws std::exception, naming the setting, if it is unusable.
    static Parameters from_setup(const nlohmann::json& setup);
};

/// The independent sequences that are drawn from the seed.
enum RandomStream : uint64_t { kRxEngineStream, kTxEngineStream, kFirstFaultStream };

}  // namespace rtl8196e::switch_dma

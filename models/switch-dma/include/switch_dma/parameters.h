// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>

namespace rtl8196e::switch_dma {

/// parameters.toml describes each field and holds the defaults.
struct Parameters {
    uint64_t seed;
    bool hold_on_run_out;
    uint32_t run_out_retry_ns;
    bool rx_writes_mbuf;
    bool survives_watchdog_reset;
    uint32_t bursts_per_event;
    uint32_t slow_dma_ns;
    uint32_t eager_dma_ns;

    /// Reads a machine set-up. Throws std::exception, naming the setting, if it is unusable.
    static Parameters from_setup(const nlohmann::json& setup);
};

}  // namespace rtl8196e::switch_dma

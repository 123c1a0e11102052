// SPDX-License-Identifier: MIT
#include "switch_dma/parameters.h"

#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>

namespace rtl8196e::switch_dma {
namespace {

uint32_t at_least(const nlohmann::json& values, const std::string& name, uint32_t minimum) {
    const nlohmann::json& value = values.at(name);
    if (!value.is_number_integer() || value < minimum || value > UINT32_MAX) {
        throw std::invalid_argument(name + " must be a whole number of at least " +
                                    std::to_string(minimum));
    }
    return value;
}

}  // namespace

Parameters Parameters::from_setup(const nlohmann::json& setup) {
    const nlohmann::json& values = setup.at("parameters");
    const nlohmann::json& run_out = values.at("switch.run_out");
    if (run_out != "hold" && run_out != "drop") {
        throw std::invalid_argument("switch.run_out must be hold or drop");
    }
    Parameters p;
    p.seed = setup.at("seed");
    p.hold_on_run_out = run_out == "hold";
    p.run_out_retry_ns = at_least(values, "switch.run_out_retry_ns", 1);
    p.rx_writes_mbuf = values.at("switch.rx_writes_mbuf");
    p.survives_watchdog_reset = values.at("switch.survives_watchdog_reset");
    p.bursts_per_event = at_least(values, "switch.bursts_per_event", 1);
    p.slow_dma_ns = at_least(values, "switch.slow_dma_ns", 0);
    p.eager_dma_ns = at_least(values, "switch.eager_dma_ns", 0);
    p.jack_port = at_least(values, "switch.jack_port", 0);
    return p;
}

}  // namespace rtl8196e::switch_dma

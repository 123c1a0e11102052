// SPDX-License-Identifier: MIT
#include "cache/parameters.h"

#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>

#include "cache/bus.h"
#include "cache/shared_types.h"

namespace rtl8196e {
namespace {

uint32_t power_of_two(const nlohmann::json& values, const std::string& name, uint32_t minimum,
                      uint32_t maximum) {
    const uint32_t value = values.at(name);
    if (value < minimum || value > maximum || (value & (value - 1)) != 0) {
        throw std::invalid_argument(name + " must be a power of two from " +
                                    std::to_string(minimum) + " to " + std::to_string(maximum));
    }
    return value;
}

CacheGeometry geometry(const nlohmann::json& values, const std::string& cache) {
    constexpr uint32_t kMinLineBytes = 16;
    return {power_of_two(values, cache + ".size", 1024, RTL_FETCH_MEMOS * kMinLineBytes),
            power_of_two(values, cache + ".ways", 1, 8),
            power_of_two(values, cache + ".line_bytes", kMinLineBytes, RTL_MAX_LINE_BYTES)};
}

UncachedHit uncached_hit_rule(const std::string& name) {
    if (name == "flush") {
        return UncachedHit::kFlush;
    }
    if (name == "invalidate") {
        return UncachedHit::kInvalidate;
    }
    if (name == "update") {
        return UncachedHit::kUpdate;
    }
    if (name == "ignore") {
        return UncachedHit::kIgnore;
    }
    throw std::invalid_argument("dcache.uncached_hit has no rule named " + name);
}

DramParameters dram_parameters(const nlohmann::json& values) {
    DramParameters dram{};
    dram.mhz = values.at("dram.mhz");
    dram.banks = power_of_two(values, "dram.banks", 1, DramTiming::kMaxBanks);
    dram.row_bytes = power_of_two(values, "dram.row_bytes", 256, 8192);
    dram.interleave_banks = values.at("dram.interleave_banks");
    dram.bytes_per_clock = power_of_two(values, "dram.bytes_per_clock", 1, 16);
    dram.cas = values.at("dram.cas");
    dram.t_rp = values.at("dram.t_rp");
    dram.t_rcd = values.at("dram.t_rcd");
    dram.t_wr = values.at("dram.t_wr");
    dram.t_rfc = values.at("dram.t_rfc");
    dram.refresh_interval = values.at("dram.refresh_interval");
    if (dram.mhz <= 0 || dram.refresh_interval <= dram.t_rfc) {
        throw std::invalid_argument(
            "dram.mhz must be positive, and dram.refresh_interval longer than dram.t_rfc");
    }
    return dram;
}

}  // namespace

MemoryParameters MemoryParameters::from_setup(const nlohmann::json& setup) {
    const nlohmann::json& values = setup.at("parameters");
    MemoryParameters p{};
    p.ideal = setup.at("timing") == "ideal";
    p.coherency = setup.value("coherency", false) && !p.ideal;
    p.seed = setup.value("seed", uint64_t{0});
    p.cpu_mhz = values.at("cpu.mhz");
    p.icache = geometry(values, "icache");
    p.dcache = geometry(values, "dcache");
    p.write_allocate = values.at("dcache.write_allocate");
    p.write_through = values.at("dcache.write_through");
    p.uncached_hit = uncached_hit_rule(values.at("dcache.uncached_hit"));
    p.early_eviction = values.value("dcache.early_eviction", 0.0);
    p.late_eviction = values.value("dcache.late_eviction", 0.0);
    p.line_operation_cycles = values.at("dcache.line_operation_cycles");
    p.write_buffer_entries = power_of_two(values, "bus.write_buffer_entries", 1, Bus::kMaxWrites);
    p.fetch_ns = values.at("bus.fetch_ns");
    p.read_ns = values.at("bus.read_ns");
    p.write_ns = values.at("bus.write_ns");
    p.dma_word_ns = values.at("bus.dma_word_ns");
    p.register_ns = values.at("bus.register_ns");
    p.flash_ns = values.at("bus.flash_ns");
    p.dram = dram_parameters(values);
    return p;
}

}  // namespace rtl8196e

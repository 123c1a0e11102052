// SPDX-License-Identifier: MIT
#include "cache/bus.h"

#include <cmath>
#include <nlohmann/json.hpp>

namespace rtl8196e {
namespace {

Ticks latency(double ns, uint32_t cpu_mhz) {
    return std::llround(ns * (cpu_mhz << kTickBits) / 1000);
}

}  // namespace

Bus::Bus(const MemoryParameters& parameters, uint32_t dram_bytes)
    : cpu_mhz_(parameters.cpu_mhz),
      write_mask_(parameters.write_buffer_entries - 1),
      fetch_(latency(parameters.fetch_ns, cpu_mhz_)),
      read_(latency(parameters.read_ns, cpu_mhz_)),
      write_(latency(parameters.write_ns, cpu_mhz_)),
      dma_word_(latency(parameters.dma_word_ns, cpu_mhz_)),
      register_(latency(parameters.register_ns, cpu_mhz_)),
      flash_(latency(parameters.flash_ns, cpu_mhz_)),
      dram_(parameters.dram, cpu_mhz_, dram_bytes) {}

uint64_t Bus::dma(uint64_t now_ns, uint32_t address, uint32_t bytes, bool write) {
    (write ? state_.dma_bytes_written : state_.dma_bytes_read) += bytes;
    const uint64_t began = cycle_at(now_ns);
    Ticks done = to_ticks(began);
    while (bytes > 0) {
        const uint32_t part = std::min(bytes, dram_.row_bytes() - address % dram_.row_bytes());
        if (write) {
            dram_.write(done, address, part);
        } else {
            dram_.read(done, address, part);
        }
        done = dram_.hold((part + 3) / 4 * dma_word_);
        address += part;
        bytes -= part;
    }
    return (to_cycle(done + (write ? write_ : read_)) - began) * 1000 / cpu_mhz_;
}

void Bus::report(nlohmann::json& counters) const {
    counters["cpu_bytes_read"] = state_.cpu_bytes_read;
    counters["cpu_bytes_written"] = state_.cpu_bytes_written;
    counters["dma_bytes_read"] = state_.dma_bytes_read;
    counters["dma_bytes_written"] = state_.dma_bytes_written;
    counters["row_changes"] = dram_.row_changes();
}

}  // namespace rtl8196e

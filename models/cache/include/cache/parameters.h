// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>

namespace rtl8196e {

class Archive;

// parameters.toml describes each field and holds the defaults.

struct CacheGeometry {
    uint32_t size;
    uint32_t ways;
    uint32_t line_bytes;

    [[nodiscard]] constexpr uint32_t sets() const { return size / ways / line_bytes; }
    bool operator==(const CacheGeometry& other) const {
        return size == other.size && ways == other.ways && line_bytes == other.line_bytes;
    }
};

constexpr CacheGeometry kChipIcache{16384, 2, 16};
constexpr CacheGeometry kChipDcache{8192, 2, 16};

/// What an uncached access does to a resident D-cache line.
enum class UncachedHit : uint8_t { kFlush, kInvalidate, kUpdate, kIgnore };

struct DramParameters {
    double mhz;
    uint32_t banks;
    uint32_t row_bytes;
    bool interleave_banks;
    uint32_t bytes_per_clock;
    // In DRAM clocks.
    uint32_t cas;
    uint32_t t_rp;
    uint32_t t_rcd;
    uint32_t t_wr;
    uint32_t t_rfc;
    uint32_t refresh_interval;
};

struct MemoryParameters {
    bool ideal;      ///< No caches and no stalls.
    bool coherency;  ///< The checker is on.
    uint64_t seed;
    uint32_t cpu_mhz;
    CacheGeometry icache;
    CacheGeometry dcache;
    bool write_allocate;
    bool write_through;
    UncachedHit uncached_hit;
    double early_eviction;
    double late_eviction;
    uint32_t line_operation_cycles;
    uint32_t write_buffer_entries;
    double fetch_ns;
    double read_ns;
    double write_ns;
    double dma_word_ns;
    double register_ns;
    double flash_ns;
    DramParameters dram;

    /// Reads a machine set-up. Throws std::exception, naming the setting, if it is unusable.
    static MemoryParameters from_setup(const nlohmann::json& setup);
};

}  // namespace rtl8196e

// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "cache/bus.h"
#include "cache/cache_array.h"
#include "cache/checker/checker.h"
#include "cache/data_line.h"
#include "cache/dram.h"
#include "cache/eviction_adversary.h"
#include "cache/instruction_cache.h"
#include "cache/memo_table.h"
#include "cache/stalls.h"

namespace rtl8196e {

/// The write-back L1. It holds its own bytes and snoops nothing.
class DataCache {
  public:
    DataCache(const MemoryParameters& parameters, Dram dram, Bus& bus, Stalls& stalls,
              MemoTable& memos, InstructionCache& icache);

    uint32_t load(RtlOrigin& origin, const Access& access);
    void store(RtlOrigin& origin, const Access& access, uint32_t value);

    /// `operation` is RTL_WRITE_BACK, RTL_INVALIDATE or both.
    void operate_on_line(RtlOrigin& origin, uint32_t address, unsigned operation);
    void operate_on_all(RtlOrigin& origin, unsigned operation);
    void reset();
    /// See MemorySystem::shift_data.
    void shift(std::vector<uint32_t> bytes);

    /// Lets the adversary evict lines. Call it whenever the CPU's data side goes to the bus.
    void stir(RtlOrigin& origin) {
        if (adversary_.is_active()) {
            evict_for_adversary(origin);
        }
    }
    void dma_wrote(uint32_t address, uint32_t length) {
        if (adversary_.is_active()) {
            adversary_.dma_wrote(address, length);
        }
    }

    CacheArray<DataLine>& array() { return array_; }
    /// A word of no line, for translated code to repeat a store that is already done.
    uint8_t* nowhere() { return reinterpret_cast<uint8_t*>(planes_.data()) + RTL_MAX_CACHE_BYTES; }
    void set_checker(checker::Checker* checker) { checker_ = checker; }

    [[nodiscard]] uint64_t write_backs() const { return write_backs_; }
    void transfer(Archive& archive);

  private:
    [[nodiscard]] checker::LineFlags flags(uint32_t address) const {
        return checker_ != nullptr ? checker_->flags(address) : 0;
    }
    uint32_t load_uncached(RtlOrigin& origin, const Access& access);
    void store_uncached(RtlOrigin& origin, const Access& access, uint32_t value);
    void evict(RtlOrigin& origin, DataLine& line);
    void evict_for_adversary(RtlOrigin& origin);
    DataLine& fill(RtlOrigin& origin, uint32_t address);
    void use(DataLine& line, const Access& access);
    void copy_to_dram(DataLine& line);
    void write_back(RtlOrigin& origin, DataLine& line, Cause cause);
    void operate(RtlOrigin& origin, DataLine& line, unsigned operation, Cause cause);
    DataLine* meet_uncached(RtlOrigin& origin, const Access& access, checker::Role role);
    void store_to_dram(RtlOrigin& origin, const Access& access, uint32_t value, Cause cause);

    MemoryParameters parameters_;
    CacheArray<DataLine> array_;
    Dram dram_;
    Bus& bus_;
    Stalls& stalls_;
    MemoTable& memos_;
    InstructionCache& icache_;
    checker::Checker* checker_ = nullptr;
    EvictionAdversary adversary_;
    uint64_t write_backs_ = 0;
    alignas(64) std::array<uint32_t, RTL_PLANES * RTL_PLANE_BYTES / 4> planes_{};
};

}  // namespace rtl8196e

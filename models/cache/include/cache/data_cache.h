// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "cache/bus.h"
#include "cache/cache_array.h"
#include "cache/dram.h"
#include "cache/memo_table.h"
#include "cache/stalls.h"

namespace rtl8196e {

/// A load or store of 1 to 4 bytes within one word.
struct Access {
    uint32_t virtual_address;
    uint32_t address;
    uint32_t size;
    uint32_t page_flags;  ///< RTL_CACHED and RTL_WRITABLE
};

struct DataLine {
    std::array<uint8_t, RTL_MAX_LINE_BYTES> data{};
    /// 0xff for each byte stored since the fill. The chip keeps one bit and writes whole lines.
    std::array<uint8_t, RTL_MAX_LINE_BYTES> dirty{};
    uint32_t address = kNoLine;
    uint64_t last_use = 0;

    [[nodiscard]] bool is_dirty() const {
        constexpr decltype(dirty) kClean{};
        return __builtin_memcmp(dirty.data(), kClean.data(), kClean.size()) != 0;
    }
};
static_assert(offsetof(DataLine, dirty) == RTL_DIRTY_OFFSET);

/// The write-back L1. It holds its own bytes and snoops nothing.
class DataCache {
  public:
    DataCache(const MemoryParameters& parameters, Dram dram, Bus& bus, Stalls& stalls,
              MemoTable& memos);

    uint32_t load(RtlOrigin& origin, const Access& access);
    void store(RtlOrigin& origin, const Access& access, uint32_t value);

    /// `operation` is RTL_WRITE_BACK, RTL_INVALIDATE or both.
    void operate_on_line(RtlOrigin& origin, uint32_t address, unsigned operation);
    void operate_on_all(RtlOrigin& origin, unsigned operation);
    void reset();

    /// What a cached load would get, at no cost and with no effect.
    uint8_t peek(uint32_t address);
    [[nodiscard]] uint64_t write_backs() const { return write_backs_; }

  private:
    DataLine& fill(RtlOrigin& origin, uint32_t address);
    void use(DataLine& line, const Access& access);
    void write_back(RtlOrigin& origin, DataLine& line, Cause cause);
    void operate(RtlOrigin& origin, DataLine& line, unsigned operation, Cause cause);
    DataLine* meet_uncached(RtlOrigin& origin, const Access& access);
    void store_to_dram(RtlOrigin& origin, const Access& access, uint32_t value, Cause cause);

    MemoryParameters parameters_;
    CacheArray<DataLine> array_;
    Dram dram_;
    Bus& bus_;
    Stalls& stalls_;
    MemoTable& memos_;
    uint64_t write_backs_ = 0;
};

}  // namespace rtl8196e

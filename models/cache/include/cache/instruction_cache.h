// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>

#include "cache/bus.h"
#include "cache/cache_array.h"
#include "cache/dram.h"
#include "cache/stalls.h"

namespace rtl8196e {

/// Fills from DRAM alone: it sees neither stores nor the D-cache nor DMA.
class InstructionCache {
  public:
    InstructionCache(const CacheGeometry& geometry, Dram dram, Bus& bus, Stalls& stalls,
                     RtlMemos& memos)
        : array_(geometry), dram_(dram), bus_(bus), stalls_(stalls), memos_(memos) {
        invalidate();
    }

    [[nodiscard]] uint32_t line_bytes() const { return array_.line_bytes(); }

    /// Returns the line's bytes if it had to be filled, and null on a hit.
    const uint8_t* fetch(RtlOrigin& origin, uint32_t address) {
        address = array_.line_address(address);
        memos_.fetch[array_.set_of(address)] = address;
        if (Line* line = array_.find(address)) {
            array_.touch(*line);
            return nullptr;
        }
        Line& line = array_.victim(address);
        line.address = address;
        copy_line(line.data.data(), dram_.bytes + address, line_bytes());
        array_.touch(line);
        stalls_.wait(origin, Cause::kFetchMiss, bus_.fetch(origin.cycle, address, line_bytes()));
        return line.data.data();
    }

    /// What a fetch would get, at no cost and with no effect.
    const uint8_t* peek(uint32_t address) {
        const Line* line = array_.find(address);
        return line != nullptr ? &line->data[array_.offset(address)] : dram_.bytes + address;
    }

    void invalidate() {
        for (Line& line : array_.lines()) {
            CacheArray<Line>::drop(line);
        }
        std::fill(std::begin(memos_.fetch), std::end(memos_.fetch), kNoLine);
    }

  private:
    struct Line {
        uint32_t address = kNoLine;
        uint64_t last_use = 0;
        std::array<uint8_t, RTL_MAX_LINE_BYTES> data{};
    };

    CacheArray<Line> array_;
    Dram dram_;
    Bus& bus_;
    Stalls& stalls_;
    RtlMemos& memos_;
};

}  // namespace rtl8196e

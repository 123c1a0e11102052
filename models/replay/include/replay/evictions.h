// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <vector>

#include "trace/tally.h"

namespace rtl8196e::replay {

/// Blames each I-cache miss on the instruction whose own miss last evicted that line.
class Evictions {
  public:
    /// The evictor of a line that was never seen to be evicted, or that was invalidated.
    static constexpr uint32_t kNobody = 0;

    struct Row {
        uint32_t evictor_pc;
        uint32_t pc;
        uint32_t line;
        uint64_t misses;
        uint64_t cycles;
    };

    /// `line` and `evicted` are physical; `evicted` is kNoLine if the way was empty.
    void filled(uint32_t pc, uint32_t line, uint32_t evicted, uint64_t cycles);

    /// Returns the counts in a fixed order, and starts again from nothing.
    std::vector<Row> take();

  private:
    struct Sum {
        uint64_t misses = 0;
        uint64_t cycles = 0;

        void operator+=(const Sum& more) {
            misses += more.misses;
            cycles += more.cycles;
        }
    };

    uint32_t& evictor_of(uint32_t line);

    trace::FlatTable<uint32_t> evictors_;
    trace::Tally<Sum> sums_;
};

}  // namespace rtl8196e::replay

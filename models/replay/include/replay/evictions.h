// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "trace/backlog.h"
#include "trace/tally.h"

namespace rtl8196e {
class Archive;
}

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
    void filled(uint32_t pc, uint32_t line, uint32_t evicted, uint64_t cycles) {
        backlog_.push({pc, line, evicted, static_cast<uint32_t>(cycles)});
        if (backlog_.is_full()) {
            settle();
        }
    }

    /// Returns the counts in a fixed order, and starts again from nothing.
    std::vector<Row> take();
    void transfer(Archive& archive);

  private:
    struct Sum {
        uint64_t misses = 0;
        uint64_t cycles = 0;

        void operator+=(const Sum& more) {
            misses += more.misses;
            cycles += more.cycles;
        }
    };

    struct Fill {
        uint32_t pc, line, evicted, cycles;
    };

    /// A line is usually missed by the same code for the same reason, which is counted in place.
    struct Line {
        uint32_t evictor = kNobody;
        uint32_t counted_evictor = kNobody;
        uint32_t counted_pc = 0;
        Sum sum;
    };
    static constexpr uint32_t kShortestLine = 16;
    static constexpr uint32_t kPageBytes = 4096;
    using Page = std::array<Line, kPageBytes / kShortestLine>;

    template <typename Visit>
    void for_each_line(Visit visit);
    void settle();
    Line& line_at(uint32_t address);
    void spill(Line& line, uint32_t address);

    trace::Backlog<Fill> backlog_;
    std::vector<std::unique_ptr<Page>> pages_;
    trace::Tally<Sum> sums_;
};

}  // namespace rtl8196e::replay

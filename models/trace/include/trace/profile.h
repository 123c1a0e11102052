// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "trace/call_tree.h"
#include "trace/hot_counts.h"
#include "trace/tally.h"

namespace rtl8196e::trace {

/// Counts cycles by call stack and address. docs/control-protocol.md gives the format.
class Profile {
  public:
    /// `causes` names the numbers that wait() is given.
    explicit Profile(std::vector<const char*> causes) : causes_(std::move(causes)) {}

    void run(Stack stack, uint32_t pc, uint32_t instructions, int times) {
        runs_.add({stack, pc, instructions}, times);
    }

    /// As run(), once, for fewer than 256 instructions.
    void run_block(Stack stack, uint32_t pc, uint32_t instructions) {
        hot_runs_.add({stack, pc, instructions}, pc / 8, 0);
        if (hot_runs_.is_full()) {
            settle_evicted();
        }
    }

    [[nodiscard]] bool has_room() const { return !hot_waits_.is_full(); }
    /// As wait(), but quicker. It needs has_room(), which wait() restores. Waits of this cause
    /// are usually `spacing` bytes of code apart.
    void stall(Stack stack, uint32_t pc, unsigned cause, uint32_t cycles, uint32_t spacing) {
        constexpr uint32_t kCauseDistance = 12345;
        hot_waits_.add({stack, pc, cause + 1}, pc / spacing + cause * kCauseDistance, cycles);
    }

    void wait(Stack stack, uint32_t pc, unsigned cause, uint64_t cycles, unsigned events = 1) {
        waits_.add({stack, pc, cause + 1}, {cycles, events});
        if (!has_room()) {
            settle_evicted();
        }
    }

    void enter(Stack stack) {
        if (stack >= calls_.size()) {
            calls_.resize(stack + 1);
        }
        ++calls_[stack];
    }

    /// Returns the counts, and starts again from nothing.
    nlohmann::json take(const CallTree& tree);
    void transfer(Archive& archive, const CallTree& tree);

  private:
    struct Wait {
        uint64_t cycles = 0;
        uint64_t events = 0;

        void operator+=(const Wait& more) {
            cycles += more.cycles;
            events += more.events;
        }
    };

    void settle_evicted();
    void settle_all();
    void settle_run(const HotCounts::Slot& slot) { runs_.add(slot.key(), slot.events); }
    void settle_wait(const HotCounts::Slot& slot) {
        waits_.add(slot.key(), {slot.cycles, slot.events});
    }

    std::vector<const char*> causes_;
    Tally<int64_t> runs_;
    Tally<Wait> waits_;
    std::vector<uint64_t> calls_;
    HotCounts hot_runs_, hot_waits_;
};

}  // namespace rtl8196e::trace

// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "trace/call_tree.h"
#include "trace/site_counts.h"
#include "trace/user_pages.h"

namespace rtl8196e::trace {

/// Counts cycles by call stack and address. docs/control-protocol.md gives the format.
class Profile {
  public:
    /// `causes` names the numbers that wait() is given.
    Profile(std::vector<const char*> causes, UserPages& pages)
        : causes_(std::move(causes)), pages_(pages) {}

    void run(Stack stack, uint32_t pc, uint32_t instructions, int times) {
        runs_.add({stack, pc, instructions}, {static_cast<uint64_t>(times), 0});
    }

    void wait(Stack stack, uint32_t pc, unsigned cause, uint64_t cycles, unsigned events = 1) {
        waits_.add({stack, pc, cause + 1}, {events, cycles});
    }

    /// Whether wait_briefly() may be called. If not, wait() makes room.
    [[nodiscard]] bool has_room() const { return waits_.has_room(); }
    /// As wait(), for one of the first three causes.
    void wait_briefly(Stack stack, uint32_t pc, unsigned cause, uint64_t cycles) {
        if (__builtin_expect(cycles <= waits_.kMaxQuickCycles, 1)) {
            waits_.add_quickly({stack, pc, cause + 1}, cycles);
        } else {
            wait_long(stack, pc, cause, cycles);
        }
    }

    void enter(Stack stack) {
        if (stack >= calls_.size()) {
            calls_.resize(stack + 1);
        }
        ++calls_[stack];
    }

    /// Puts user code's counts so far down to the pages that have their addresses now.
    void file();
    /// The run of one instruction that is counted next at `pc` is a fetch that found no page.
    void fail_fetch(Stack stack, uint32_t pc);

    /// Returns the counts, and starts again from nothing.
    nlohmann::json take(const CallTree& tree);
    void transfer(Archive& archive, const CallTree& tree);

  private:
    [[gnu::noinline, gnu::cold]] void wait_long(Stack stack, uint32_t pc, unsigned cause,
                                                uint64_t cycles) {
        wait(stack, pc, cause, cycles);
    }

    std::vector<const char*> causes_;
    SiteCounts<6, 8> runs_;
    SiteCounts<2, 4> waits_;
    std::vector<uint64_t> calls_;
    UserPages& pages_;
    /// User code is here by its place.
    Tally<Counts> filed_runs_;
    Tally<Counts> filed_waits_;
};

}  // namespace rtl8196e::trace

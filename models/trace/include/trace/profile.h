// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string_view>
#include <vector>

#include "trace/call_tree.h"
#include "trace/flat_table.h"

namespace rtl8196e::trace {

/// Counts cycles by call stack and address. docs/control-protocol.md gives the format.
class Profile {
  public:
    /// `causes` names the numbers that wait() is given.
    explicit Profile(std::vector<std::string_view> causes) : causes_(std::move(causes)) {}

    void run(Stack stack, uint32_t pc, uint32_t instructions, int times) {
        runs_[{stack, pc, instructions}] += times;
    }

    void wait(Stack stack, uint32_t pc, unsigned cause, uint64_t cycles, unsigned events = 1) {
        Wait& wait = waits_[{stack, pc, cause + 1}];
        wait.cycles += cycles;
        wait.events += events;
    }

    void enter(Stack stack) {
        if (stack >= calls_.size()) {
            calls_.resize(stack + 1);
        }
        ++calls_[stack];
    }

    /// Returns the counts, and starts again from nothing.
    nlohmann::json take(const CallTree& tree);

  private:
    struct Wait {
        uint64_t cycles = 0;
        uint64_t events = 0;
    };

    std::vector<std::string_view> causes_;
    FlatTable<int64_t> runs_;
    FlatTable<Wait> waits_;
    std::vector<uint64_t> calls_;
};

}  // namespace rtl8196e::trace

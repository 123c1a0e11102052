// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "trace/call_tree.h"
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

    void wait(Stack stack, uint32_t pc, unsigned cause, uint64_t cycles, unsigned events = 1) {
        waits_.add({stack, pc, cause + 1}, {cycles, events});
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

    std::vector<const char*> causes_;
    Tally<int64_t> runs_;
    Tally<Wait> waits_;
    std::vector<uint64_t> calls_;
};

}  // namespace rtl8196e::trace

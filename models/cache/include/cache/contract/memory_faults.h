// SPDX-License-Identifier: MIT
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "common/random.h"

namespace rtl8196e {
class Archive;
}

namespace rtl8196e::checker {

/// Decides which allocations the fault no-memory makes fail.
class MemoryFaults {
  public:
    static constexpr uint32_t kCertain = 1000000;

    struct Fault {
        uint64_t end_cycle = UINT64_MAX;
        uint64_t count = UINT64_MAX;
        uint32_t chance_ppm = kCertain;
        uint32_t nth = 0;  ///< Unless 0, it strikes only this call of each call stack.
        uint64_t fired = 0;
        Random random{};
        std::map<uint64_t, uint32_t> calls;  ///< By call stack and function.

        void transfer(Archive& archive);
    };

    explicit MemoryFaults(uint64_t seed) : seed_(seed) {}

    /// Throws std::invalid_argument at the limit.
    void add(Fault fault);
    [[nodiscard]] bool is_active(uint64_t cycle) const;
    bool strikes(uint64_t cycle, uint32_t stack, uint32_t function);
    [[nodiscard]] const std::vector<Fault>& faults() const { return faults_; }
    void transfer(Archive& archive);

  private:
    static constexpr size_t kMaxFaults = 256;

    uint64_t seed_;
    std::vector<Fault> faults_;
};

}  // namespace rtl8196e::checker

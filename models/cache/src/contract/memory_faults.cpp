// SPDX-License-Identifier: MIT
#include "cache/contract/memory_faults.h"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace rtl8196e::checker {
namespace {

/// Apart from the streams of the switch and the adversary.
constexpr uint64_t kFirstStream = 0x10000;

bool lasts(const MemoryFaults::Fault& fault, uint64_t cycle) {
    return cycle < fault.end_cycle && fault.fired < fault.count;
}

}  // namespace

void MemoryFaults::add(Fault fault) {
    if (faults_.size() == kMaxFaults) {
        throw std::invalid_argument("a run takes " + std::to_string(kMaxFaults) +
                                    " no-memory faults at most");
    }
    fault.random = Random::seeded(seed_, kFirstStream + faults_.size());
    faults_.push_back(std::move(fault));
}

bool MemoryFaults::is_active(uint64_t cycle) const {
    return std::any_of(faults_.begin(), faults_.end(),
                       [&](const Fault& fault) { return lasts(fault, cycle); });
}

bool MemoryFaults::strikes(uint64_t cycle, uint32_t stack, uint32_t function) {
    for (Fault& fault : faults_) {
        if (lasts(fault, cycle) &&
            (fault.nth == 0 || ++fault.calls[uint64_t{stack} << 32 | function] == fault.nth) &&
            fault.random.next() % kCertain < fault.chance_ppm) {
            ++fault.fired;
            return true;
        }
    }
    return false;
}

}  // namespace rtl8196e::checker

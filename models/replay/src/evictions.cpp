// SPDX-License-Identifier: MIT
#include "replay/evictions.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "cache/cache_array.h"

namespace rtl8196e::replay {
namespace {

// A key's third word must not be 0, and a line's address is even.
constexpr uint32_t kPresent = 1;

}  // namespace

void Evictions::filled(uint32_t pc, uint32_t line, uint32_t evicted, uint64_t cycles) {
    sums_.add({std::exchange(evictor_of(line), kNobody), pc, line | kPresent}, {1, cycles});
    if (evicted != kNoLine) {
        evictor_of(evicted) = pc;
    }
}

std::vector<Evictions::Row> Evictions::take() {
    std::vector<Row> rows;
    sums_.drain([&](const trace::Key& key, const Sum& sum) {
        rows.push_back({key.first, key.second, key.third & ~kPresent, sum.misses, sum.cycles});
    });
    std::sort(rows.begin(), rows.end(), [](const Row& a, const Row& b) {
        return std::tie(a.line, a.pc, a.evictor_pc) < std::tie(b.line, b.pc, b.evictor_pc);
    });
    return rows;
}

uint32_t& Evictions::evictor_of(uint32_t line) {
    return evictors_[{0, 0, line | kPresent}];
}

}  // namespace rtl8196e::replay

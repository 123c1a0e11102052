// SPDX-License-Identifier: MIT
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <tuple>
#include <vector>

#include "trace/flat_table.h"

namespace rtl8196e::trace {

/// Sums by key. The table is far larger than the host's cache, so additions wait in a batch while
/// their entries are fetched.
template <typename Sum>
class Tally {
  public:
    void add(const Key& key, const Sum& amount) {
        sums_.prefetch(key);
        batch_[waiting_++] = {key, amount};
        if (waiting_ == batch_.size()) {
            settle();
        }
    }

    /// Visits every sum in the order of the keys, and starts again from nothing.
    template <typename Visit>
    void drain(Visit visit) {
        settle();
        std::vector<Entry> entries;
        sums_.for_each([&](const Key& key, const Sum& sum) { entries.push_back({key, sum}); });
        std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) {
            return std::tie(a.key.first, a.key.second, a.key.third) <
                   std::tie(b.key.first, b.key.second, b.key.third);
        });
        for (const Entry& entry : entries) {
            visit(entry.key, entry.value);
        }
        sums_ = {};
    }

  private:
    using Entry = typename FlatTable<Sum>::Entry;

    [[gnu::noinline]] void settle() {
        for (size_t i = 0; i < waiting_; ++i) {
            sums_[batch_[i].key] += batch_[i].value;
        }
        waiting_ = 0;
    }

    FlatTable<Sum> sums_;
    size_t waiting_ = 0;
    std::array<Entry, 64> batch_;
};

}  // namespace rtl8196e::trace

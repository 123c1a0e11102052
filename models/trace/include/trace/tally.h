// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstddef>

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

    /// Visits every sum, and starts again from nothing.
    template <typename Visit>
    void drain(Visit visit) {
        settle();
        sums_.for_each(visit);
        sums_ = {};
    }

  private:
    [[gnu::noinline]] void settle() {
        for (size_t i = 0; i < waiting_; ++i) {
            sums_[batch_[i].key] += batch_[i].value;
        }
        waiting_ = 0;
    }

    FlatTable<Sum> sums_;
    size_t waiting_ = 0;
    std::array<typename FlatTable<Sum>::Entry, 64> batch_;
};

}  // namespace rtl8196e::trace

// SPDX-License-Identifier: MIT
#pragma once

#include <cstddef>
#include <memory>

namespace rtl8196e::trace {

/// Events that wait to be counted. Between guest instructions the host's caches are full of other
/// things, so that each visit to a table would miss. A long batch finds its tables warm.
template <typename Event>
class Backlog {
  public:
    [[nodiscard]] bool is_full() const { return next_ == end_; }
    void push(const Event& event) { *next_++ = event; }

    template <typename Count>
    void drain(Count count) {
        for (const Event *event = events_.get(), *end = next_; event != end; ++event) {
            count(*event);
        }
        next_ = events_.get();
    }

  private:
    static constexpr size_t kEvents = 1 << 18;

    std::unique_ptr<Event[]> events_{new Event[kEvents]};
    Event* next_ = events_.get();
    Event* end_ = next_ + kEvents;
};

}  // namespace rtl8196e::trace

// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <tuple>
#include <vector>

#include "cache/checker/finding.h"

namespace rtl8196e::checker {

/// Keeps the first finding at each site, and counts the others.
class FindingLog {
  public:
    static constexpr size_t kMaxSites = 512;  ///< Of each severity.
    /// Long enough for an interrupt to come between a store and its flush.
    static constexpr uint64_t kGraceCycles = 400000;

    /// Is told the address of the first finding at each site.
    void observe(std::function<void(uint32_t)> observer) { observer_ = std::move(observer); }
    void add(Finding finding);
    /// For a race that correct code has too: it counts unless it is excused in time.
    void suspect(Finding finding);
    /// The flush has come for the range.
    void excuse(Kind kind, uint32_t address, uint32_t length, uint64_t cycle) {
        if (!suspects_.empty()) {
            drop_suspects(kind, address, length, cycle);
        }
    }

    /// With the suspects that have not been excused so far.
    [[nodiscard]] std::vector<Finding> findings() const;
    [[nodiscard]] uint64_t dropped() const { return dropped_; }
    void transfer(Archive& archive);

  private:
    static constexpr size_t kMaxSuspects = 64;

    using Site = std::tuple<Kind, Severity, int, uint32_t, uint32_t>;
    struct Suspect {
        Finding finding;
        uint64_t deadline;
    };

    static Site site_of(const Finding& finding);
    void count(const Finding& finding);
    void convict_overdue(uint64_t cycle);
    void drop_suspects(Kind kind, uint32_t address, uint32_t length, uint64_t cycle);

    std::vector<Finding> findings_;
    std::map<Site, size_t> index_;
    std::array<size_t, kSeverityNames.size()> sites_{};
    std::vector<Suspect> suspects_;
    uint64_t dropped_ = 0;
    std::function<void(uint32_t)> observer_;
};

}  // namespace rtl8196e::checker

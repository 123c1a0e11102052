// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "cache/checker/finding.h"

namespace rtl8196e::checker {

/// What the checker needs of the call tree.
struct CallStacks {
    struct Call {
        uint32_t site;  ///< 0 at a root.
        uint32_t parent;
    };

    /// A stack's innermost call.
    std::function<Call(uint32_t)> call = [](uint32_t /*stack*/) { return Call{}; };
};

/// Keeps the first finding at each site, and counts the others. It does the same for each variant
/// of a site: each caller of its instruction, and each handover that it meets.
class FindingLog {
  public:
    static constexpr size_t kMaxSites = 512;      ///< Of each severity.
    static constexpr size_t kMaxVariants = 2048;  ///< Likewise.
    /// Long enough for an interrupt to come between a store and its flush.
    static constexpr uint64_t kGraceCycles = 400000;

    struct Report {
        Finding finding;
        std::vector<Finding> variants;  ///< Of both severities.
    };

    void follow_calls(CallStacks stacks) { stacks_ = std::move(stacks); }
    [[nodiscard]] const CallStacks& stacks() const { return stacks_; }
    /// Is told the address of the first finding of each variant.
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

    /// Each site at its worst severity, with the suspects that have not been excused so far.
    [[nodiscard]] std::vector<Report> reports() const;
    [[nodiscard]] uint64_t dropped() const { return dropped_; }
    void transfer(Archive& archive);

  private:
    static constexpr size_t kMaxSuspects = 64;

    using Site = std::tuple<Kind, Severity, int, uint32_t, uint32_t>;
    using Variant = std::tuple<Site, uint32_t, uint32_t>;

    template <typename Key>
    struct Table {
        std::vector<Finding> findings;
        std::map<Key, size_t> index;
        std::optional<std::pair<Key, size_t>> last;
        /// Each severity has its own room, so that hazards cannot crowd out what fails a run.
        std::array<size_t, kSeverityNames.size()> used{};

        /// Returns false if there is no room.
        bool count(const Key& key, const Finding& finding, size_t room) {
            // A program that was copied without a flush makes millions of events in a row.
            if (!last || last->first != key) {
                const auto known = index.find(key);
                last = known != index.end() ? std::optional(*known) : std::nullopt;
            }
            if (last) {
                findings[last->second].add(finding);
                return true;
            }
            size_t& of_severity = used[static_cast<unsigned>(finding.severity)];
            if (of_severity == room) {
                return false;
            }
            ++of_severity;
            index[key] = findings.size();
            findings.push_back(finding);
            return true;
        }
    };

    struct Suspect {
        Finding finding;
        uint64_t deadline;
    };

    static Site site_of(const Finding& finding);
    static Variant variant_of(const Finding& finding);
    void prepare(Finding& finding);
    void count(const Finding& finding);
    void convict_overdue(uint64_t cycle);
    void drop_suspects(Kind kind, uint32_t address, uint32_t length, uint64_t cycle);

    Table<Site> sites_;
    Table<Variant> variants_;
    std::vector<Suspect> suspects_;
    uint64_t dropped_ = 0;
    std::function<void(uint32_t)> observer_;
    CallStacks stacks_;
};

}  // namespace rtl8196e::checker

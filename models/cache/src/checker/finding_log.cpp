// SPDX-License-Identifier: MIT
#include "cache/checker/finding_log.h"

#include <algorithm>

namespace rtl8196e::checker {
namespace {

uint64_t cycle_of(const Finding& finding) {
    uint64_t cycle = 0;
    for (const Party& party : finding.parties) {
        cycle = std::max(cycle, party.origin.cycle);
    }
    return cycle;
}

void merge(Finding& first, const Finding& later) {
    first.count += later.count;
    first.last_cycle = std::max(first.last_cycle, later.last_cycle);
}

}  // namespace

FindingLog::Site FindingLog::site_of(const Finding& finding) {
    const auto& [first, second, third, fourth] = finding.parties;
    // One ring left running is one bug, whatever the switch then touches.
    const bool old_ring = third.role == Role::kReset;
    int place = -1;
    if (finding.location && !old_ring) {
        place = static_cast<int>(finding.location->slot.ring) << 8 |
                static_cast<int>(finding.location->part);
    }
    // A reset strikes anywhere, and one routine invalidates for every caller.
    const bool has_own_pc =
        finding.first_party_is_site && first.is_cpu() && first.role != Role::kReset;
    const bool needs_second = !old_ring && (!has_own_pc || first.role == Role::kInvalidate);
    return {finding.kind, finding.severity, place, has_own_pc ? first.origin.pc : 0,
            needs_second ? second.origin.pc : 0};
}

void FindingLog::add(Finding finding) {
    finding.last_cycle = cycle_of(finding);
    convict_overdue(finding.last_cycle);
    count(finding);
}

void FindingLog::suspect(Finding finding) {
    finding.last_cycle = cycle_of(finding);
    convict_overdue(finding.last_cycle);
    for (Suspect& known : suspects_) {
        if (known.finding.address == finding.address &&
            site_of(known.finding) == site_of(finding)) {
            merge(known.finding, finding);
            return;
        }
    }
    if (suspects_.size() < kMaxSuspects) {
        suspects_.push_back({finding, finding.last_cycle + kGraceCycles});
    }
}

std::vector<Finding> FindingLog::findings() const {
    FindingLog settled = *this;
    settled.observer_ = nullptr;
    settled.convict_overdue(UINT64_MAX);
    std::vector<Finding> worst;
    for (const Finding& finding : settled.findings_) {
        Site corrupting = site_of(finding);
        std::get<Severity>(corrupting) = Severity::kCorruption;
        if (finding.severity == Severity::kCorruption || settled.index_.count(corrupting) == 0) {
            worst.push_back(finding);
        }
    }
    return worst;
}

void FindingLog::count(const Finding& finding) {
    const Site site = site_of(finding);
    if (const auto known = index_.find(site); known != index_.end()) {
        merge(findings_[known->second], finding);
        return;
    }
    // Each severity has its own room, so that hazards cannot crowd out what fails a run.
    size_t& sites = sites_[static_cast<unsigned>(finding.severity)];
    if (sites == kMaxSites) {
        dropped_ += finding.count;
        return;
    }
    ++sites;
    index_[site] = findings_.size();
    findings_.push_back(finding);
    if (observer_) {
        observer_(finding.address);
    }
}

void FindingLog::convict_overdue(uint64_t cycle) {
    while (!suspects_.empty() && suspects_.front().deadline < cycle) {
        count(suspects_.front().finding);
        suspects_.erase(suspects_.begin());
    }
}

void FindingLog::drop_suspects(Kind kind, uint32_t address, uint32_t length, uint64_t cycle) {
    convict_overdue(cycle);
    const auto excused = [&](const Suspect& suspect) {
        return suspect.finding.kind == kind && suspect.finding.address - address < length;
    };
    suspects_.erase(std::remove_if(suspects_.begin(), suspects_.end(), excused), suspects_.end());
}

}  // namespace rtl8196e::checker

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

/// Which fetch comes first is chance, a reset strikes anywhere, and one routine invalidates for
/// all.
bool is_incidental(const Party& party) {
    return party.role == Role::kFetch || party.role == Role::kReset ||
           party.role == Role::kInvalidate;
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

FindingLog::Variant FindingLog::variant_of(const Finding& finding) {
    const Party& third = finding.parties[2];
    return {site_of(finding), finding.caller, third.role == Role::kHandover ? third.origin.pc : 0};
}

void FindingLog::prepare(Finding& finding) {
    const Party& first = finding.parties[0];
    const Party& blamed = first.is_cpu() && !is_incidental(first) ? first : finding.parties[1];
    if (blamed.role >= Role::kRewind) {
        finding.caller = blamed.origin.stack;
    } else {
        finding.caller = blamed.is_cpu() ? stacks_.call(blamed.origin.stack).site : 0;
    }
    finding.last_cycle = cycle_of(finding);
    convict_overdue(finding.last_cycle);
}

void FindingLog::add(Finding finding) {
    prepare(finding);
    count(finding);
}

void FindingLog::suspect(Finding finding) {
    prepare(finding);
    for (Suspect& known : suspects_) {
        if (known.finding.address == finding.address &&
            variant_of(known.finding) == variant_of(finding)) {
            known.finding.add(finding);
            return;
        }
    }
    if (suspects_.size() < kMaxSuspects) {
        suspects_.push_back({finding, finding.last_cycle + kGraceCycles});
    }
}

std::vector<FindingLog::Report> FindingLog::reports() const {
    FindingLog settled = *this;
    settled.observer_ = nullptr;
    settled.convict_overdue(UINT64_MAX);
    const auto corrupting = [](const Finding& finding) {
        Site site = site_of(finding);
        std::get<Severity>(site) = Severity::kCorruption;
        return site;
    };
    std::map<Site, std::vector<Finding>> variants;
    for (const Finding& variant : settled.variants_.findings) {
        variants[corrupting(variant)].push_back(variant);
    }
    std::vector<Report> reports;
    for (const Finding& finding : settled.sites_.findings) {
        const Site site = corrupting(finding);
        if (finding.severity == Severity::kCorruption || settled.sites_.index.count(site) == 0) {
            reports.push_back({finding, variants[site]});
        }
    }
    return reports;
}

void FindingLog::count(const Finding& finding) {
    const size_t known = variants_.findings.size();
    const Variant variant = variant_of(finding);
    if (!sites_.count(std::get<Site>(variant), finding, kMaxSites) ||
        !variants_.count(variant, finding, kMaxVariants)) {
        dropped_ += finding.count;
    } else if (observer_ && variants_.findings.size() > known) {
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

// SPDX-License-Identifier: MIT
#include "cache/checker/requests.h"

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "archive/archive.h"
#include "archive/hex.h"

namespace rtl8196e::checker {
namespace {

using nlohmann::json;

json describe(const std::optional<Bytes>& bytes, uint32_t length) {
    return bytes ? json(to_hex(bytes->data(), length)) : json();
}

json describe(const std::optional<Location>& location, uint32_t address) {
    json place;
    if (location) {
        const uint32_t offset = address - location->part_address;
        place["ring"] = name(location->slot.ring);
        place["queue"] = location->slot.queue;
        place["slot"] = location->slot.index;
        place["part"] = name(location->part);
        place["offset"] = offset;
        place["field"] = field_name(location->part, offset);
    }
    return place;
}

json describe(const Party& party) {
    json who;
    who["role"] = name_in(kRoleNames, party.role);
    who["cycle"] = party.origin.cycle;
    who["pc"] = party.is_cpu() ? json(party.origin.pc) : json();
    who["stack"] = party.is_cpu() ? json(party.origin.stack) : json();
    return who;
}

json describe(const Finding& finding) {
    json what;
    what["kind"] = name_in(kKindNames, finding.kind);
    what["severity"] = name_in(kSeverityNames, finding.severity);
    what["count"] = finding.count;
    what["last_cycle"] = finding.last_cycle;
    what["address"] = finding.address;
    what["length"] = finding.length;
    what["got"] = describe(finding.got, finding.length);
    what["expected"] = describe(finding.expected, finding.length);
    what["location"] = describe(finding.location, finding.address);
    for (const auto& [detail, value] : finding.details) {
        what["details"][name_in(kDetailNames, detail)] = value;
    }
    for (const Party& party : finding.parties) {
        if (party.role == Role::kNobody) {
            continue;
        }
        json& who = what["parties"].emplace_back(describe(party));
        if (party.role == Role::kStore && finding.store_address) {
            who["address"] = *finding.store_address;
            who["location"] = describe(finding.store_location, *finding.store_address);
        }
    }
    return what;
}

json describe(const WriterLog::Write& write) {
    json entry = describe(write.party);
    entry["address"] = write.address;
    entry["data"] = to_hex(write.data.data(), write.data.size());
    entry["location"] = describe(write.location, write.address);
    return entry;
}

template <typename Items>
json describe_each(const Items& items) {
    json list = json::array();
    for (const auto& item : items) {
        list.push_back(describe(item));
    }
    return list;
}

json describe(const WriterLog::Watch& watch) {
    json range;
    range["address"] = watch.address;
    range["length"] = watch.length;
    range["total"] = watch.total;
    range["writes"] = describe_each(watch.writes);
    json& resets = range["resets"] = json::array();
    for (const WriterLog::Reset& reset : watch.resets) {
        json& entry = resets.emplace_back(describe(reset.party));
        entry["total"] = reset.total;
        entry["data"] =
            reset.data.empty() ? json() : json(to_hex(reset.data.data(), reset.data.size()));
        entry["writes"] = describe_each(reset.writes);
    }
    return range;
}

json describe_findings(const FindingLog& log) {
    json list = json::array();
    for (const FindingLog::Report& report : log.reports()) {
        json& entry = list.emplace_back(describe(report.finding));
        if (report.variants.size() > 1) {
            entry["variants"] = describe_each(report.variants);
        }
    }
    return list;
}

json describe_watches(const WriterLog& log) {
    json list = json::array();
    for (const WriterLog::Watch& watch : log.watches()) {
        list.push_back(describe(watch));
    }
    return list;
}

uint64_t whole_number(const json& request, const std::string& key) {
    if (!request.contains(key) || !request[key].is_number_unsigned()) {
        throw std::invalid_argument(key + " must be a whole number");
    }
    return request[key];
}

std::vector<Probe> probes_of(const json& request) {
    std::vector<Probe> probes;
    Archive::for_restoring(request.dump().c_str()).list("probes", probes, KernelCalls::kMaxProbes);
    return probes;
}

MemoryFaults::Fault memory_fault_of(const json& request) {
    MemoryFaults::Fault fault;
    const auto read = [&](const std::string& key, auto& field, uint64_t most) {
        const uint64_t value = request.contains(key) ? whole_number(request, key) : field;
        if (value > most) {
            throw std::invalid_argument(key + " must be " + std::to_string(most) + " at most");
        }
        field = value;
    };
    read("end_cycle", fault.end_cycle, UINT64_MAX);
    read("count", fault.count, UINT64_MAX);
    read("chance_ppm", fault.chance_ppm, MemoryFaults::kCertain);
    read("nth", fault.nth, UINT32_MAX);
    return fault;
}

json describe_reached(const TranslatedCode& code, const json& request) {
    constexpr uint64_t kMaxBytes = uint64_t{1} << 27;
    const uint64_t first = whole_number(request, "address");
    const uint64_t length = whole_number(request, "length");
    if (first > kMaxBytes || length > kMaxBytes - first) {
        throw std::invalid_argument("the range lies outside DRAM");
    }
    json list = json::array();
    for (uint64_t address = first & ~uint64_t{3}; address < first + length; address += 4) {
        if (code.was_reached(address)) {
            list.push_back(address);
        }
    }
    return list;
}

json reply_to(Checker& checker, const json& what, const json& request) {
    json reply = json::object();
    if (what == "watch") {
        checker.watch(whole_number(request, "address"), whole_number(request, "length"));
    } else if (what == "probes") {
        checker.set_probes(probes_of(request));
    } else if (what == "fail-allocations") {
        checker.contract().faults().add(memory_fault_of(request));
    } else if (what == "failed-allocations") {
        json& counts = reply["counts"] = json::array();
        for (const MemoryFaults::Fault& fault : checker.contract().faults().faults()) {
            counts.push_back(fault.fired);
        }
    } else {
        reply["reached"] = describe_reached(checker.translated(), request);
    }
    return reply;
}

json reply_to(Checker* checker, const json& request) {
    constexpr std::array kNeedingChecker{"watch", "probes", "fail-allocations",
                                         "failed-allocations", "reached"};
    json reply = json::object();
    const json what = request.value("what", json());
    if (what == "findings") {
        reply["findings"] = checker != nullptr ? describe_findings(checker->log()) : json::array();
        reply["dropped"] = checker != nullptr ? checker->log().dropped() : 0;
    } else if (what == "writers") {
        reply["watches"] =
            checker != nullptr ? describe_watches(checker->writers()) : json::array();
    } else if (std::find(kNeedingChecker.begin(), kNeedingChecker.end(), what) ==
               kNeedingChecker.end()) {
        throw std::invalid_argument(
            "what must be findings, writers, watch, probes, fail-allocations, failed-allocations "
            "or reached");
    } else if (checker == nullptr) {
        throw std::invalid_argument(what.get<std::string>() + " needs the coherency checker");
    } else {
        reply = reply_to(*checker, what, request);
    }
    return reply;
}

}  // namespace

std::string answer(Checker* checker, const char* request) {
    json reply;
    try {
        reply = reply_to(checker, json::parse(request));
    } catch (const std::exception& error) {
        reply["error"] = error.what();
    }
    return reply.dump(-1, ' ', false, json::error_handler_t::replace);
}

}  // namespace rtl8196e::checker

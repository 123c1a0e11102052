// SPDX-License-Identifier: MIT
#include "switch_dma/fault.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace rtl8196e::switch_dma {
namespace {

using nlohmann::json;

constexpr uint64_t kLargest = INT64_MAX / 2;
constexpr uint64_t kMaxDelayNs = 60'000'000'000;

struct KindRules {
    const char* name;
    bool has_direction;
    const char* amount_key = nullptr;
    uint64_t minimum_amount = 0;
    uint64_t maximum_amount = 0;
    uint64_t default_amount = kNever;  ///< kNever if it must be given.
};

// In the order of FaultKind.
constexpr std::array<KindRules, 11> kKinds{{
    {"tx-stall", false},
    {"peer-silent", false},
    {"link-down", true},
    {"mbuf-ahead", false, "slots", 1, Fault::kMaxSkippedSlots, 1},
    {"rx-length", false, "length", 0, UINT16_MAX},
    {"bad-ip-checksum", false},
    {"bad-tcp-checksum", false},
    {"bad-udp-checksum", false},
    {"loss", true},
    {"delay", true, "delay_ns", 1, kMaxDelayNs},
    {"reorder", true, "delay_ns", 1, kMaxDelayNs, 1'000'000},
}};

[[noreturn]] void refuse(const std::string& reason) {
    throw std::invalid_argument(reason);
}

std::string listed(const std::vector<std::string>& names) {
    std::string text;
    for (const std::string& name : names) {
        text += (text.empty() ? "" : ", ") + name;
    }
    return text;
}

FaultKind read_kind(const json& description) {
    if (!description.is_object()) {
        refuse("a fault must be a JSON object");
    }
    const json kind = description.value("kind", json());
    const std::vector<const char*> names = fault_kind_names();
    if (const auto found = std::find(names.begin(), names.end(), kind); found != names.end()) {
        return static_cast<FaultKind>(found - names.begin());
    }
    refuse("a fault's kind must be one of " + listed({names.begin(), names.end()}) + ", not " +
           kind.dump());
}

void check_keys(const json& description, FaultKind kind, const KindRules& rules) {
    std::vector<std::string> keys{"at_ns", "after_ns", "at_frame", "duration_ns"};
    if (!is_condition(kind)) {
        keys.insert(keys.end(), {"count", "probability"});
    }
    if (rules.has_direction) {
        keys.emplace_back("direction");
    }
    if (rules.amount_key != nullptr) {
        keys.emplace_back(rules.amount_key);
    }
    for (const auto& item : description.items()) {
        if (item.key() != "kind" && std::count(keys.begin(), keys.end(), item.key()) == 0) {
            refuse(std::string(rules.name) + " has no setting " + json(item.key()).dump() +
                   "; it has " + listed(keys));
        }
    }
    if (description.count("at_ns") + description.count("after_ns") + description.count("at_frame") >
        1) {
        refuse("give only one of at_ns, after_ns and at_frame");
    }
}

uint64_t whole_number(const json& description, const std::string& key, uint64_t minimum,
                      uint64_t maximum, uint64_t if_absent) {
    if (!description.contains(key)) {
        return if_absent;
    }
    const json& value = description[key];
    if (!value.is_number_integer() || value.get<uint64_t>() < minimum ||
        value.get<uint64_t>() > maximum) {
        refuse(key + " must be a whole number from " + std::to_string(minimum) + " to " +
               std::to_string(maximum) + ", not " + value.dump());
    }
    return value;
}

double read_probability(const json& description) {
    const json value = description.value("probability", json(1.0));
    if (!value.is_number() || value < 0.0 || value > 1.0) {
        refuse("probability must be a number from 0 to 1, not " + value.dump());
    }
    return value;
}

void read_direction(const json& description, Fault& fault) {
    const json direction = description.value("direction", json("both"));
    fault.on_rx = direction == "rx" || direction == "both";
    fault.on_tx = direction == "tx" || direction == "both";
    if (!fault.on_rx && !fault.on_tx) {
        refuse("direction must be rx, tx or both, not " + direction.dump());
    }
}

}  // namespace

const char* name(FaultKind kind) {
    return kKinds[static_cast<size_t>(kind)].name;
}

std::vector<const char*> fault_kind_names() {
    std::vector<const char*> names;
    names.reserve(kKinds.size());
    for (const KindRules& rules : kKinds) {
        names.emplace_back(rules.name);
    }
    return names;
}

bool Fault::amount_is_in_range() const {
    const KindRules& rules = kKinds[static_cast<size_t>(kind)];
    return amount >= rules.minimum_amount && amount <= rules.maximum_amount;
}

Fault Fault::from_json(const json& description, uint64_t now_ns) {
    Fault fault{};
    fault.kind = read_kind(description);
    const KindRules& rules = kKinds[static_cast<size_t>(fault.kind)];
    check_keys(description, fault.kind, rules);
    read_direction(description, fault);

    fault.frames_until_start = whole_number(description, "at_frame", 1, kLargest, 0);
    const uint64_t after_ns = whole_number(description, "after_ns", 0, kLargest, 0);
    const uint64_t at_ns = whole_number(description, "at_ns", 0, kLargest, 0);
    fault.start_ns = fault.frames_until_start > 0 ? kNever : std::max(at_ns, now_ns + after_ns);
    fault.duration_ns = whole_number(description, "duration_ns", 1, kLargest, kNever);
    fault.probability = read_probability(description);
    const bool strikes_once =
        !description.contains("duration_ns") && !description.contains("probability");
    fault.remaining = whole_number(description, "count", 1, kLargest, strikes_once ? 1 : kNever);

    if (rules.amount_key != nullptr) {
        fault.amount = whole_number(description, rules.amount_key, rules.minimum_amount,
                                    rules.maximum_amount, rules.default_amount);
        if (fault.amount == kNever) {
            refuse(std::string(rules.name) + " needs " + rules.amount_key);
        }
    }
    return fault;
}

}  // namespace rtl8196e::switch_dma

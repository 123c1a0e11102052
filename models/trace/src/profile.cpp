// SPDX-License-Identifier: MIT
#include "trace/profile.h"

#include <map>
#include <nlohmann/json.hpp>

#include "archive/hex.h"

namespace rtl8196e::trace {
namespace {

using nlohmann::json;

json describe(const UserPages::Page& page) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(page.bytes.data());
    return {{"address", page.address},
            {"frame", page.frame},
            {"data", to_hex(bytes, page.bytes.size())},
            {"runs", json::array()},
            {"waits", json::array()}};
}

}  // namespace

void Profile::file() {
    const auto placed = [this](Key key) {
        key.second = key.second < UserPages::kEnd ? pages_.place_of(key.second) : key.second;
        return key;
    };
    runs_.drain([&](const Key& key, const Counts& run) { filed_runs_.add(placed(key), run); });
    waits_.drain([&](const Key& key, const Counts& wait) { filed_waits_.add(placed(key), wait); });
}

void Profile::fail_fetch(Stack stack, uint32_t pc) {
    run(stack, pc, 1, -1);
    filed_runs_.add({stack, pages_.place_without_page(pc), 1}, {1, 0});
}

nlohmann::json Profile::take(const CallTree& tree) {
    json runs = json::array();
    json waits = json::array();
    json nodes = json::array();
    std::vector<bool> used(tree.size());
    calls_.resize(tree.size());

    std::map<uint32_t, json> pages;
    // Lists the next row with its page, and returns its virtual address.
    const auto pc_of = [&](uint32_t place, const char* table, size_t row) {
        if (place >= UserPages::kEnd) {
            return place;
        }
        json& page = pages[place / UserPages::kPageBytes];
        if (page.is_null()) {
            page = describe(pages_.page_of(place));
        }
        page[table].push_back(row);
        return pages_.page_of(place).address + place % UserPages::kPageBytes;
    };

    file();
    filed_runs_.drain([&](const Key& key, const Counts& counts) {
        const auto times = static_cast<int64_t>(counts.events);
        if (times != 0) {
            runs.push_back({key.first, pc_of(key.second, "runs", runs.size()), key.third, times});
            used[key.first] = true;
        }
    });
    filed_waits_.drain([&](const Key& key, const Counts& wait) {
        waits.push_back({key.first, pc_of(key.second, "waits", waits.size()),
                         causes_[key.third - 1], wait.cycles, wait.events});
        used[key.first] = true;
    });
    // A parent is always older than its children.
    for (Stack stack = tree.size(); stack-- > 0;) {
        if (used[stack] || calls_[stack] != 0) {
            used[stack] = true;
            used[tree.node(stack).parent] = true;
        }
    }
    for (Stack stack = 0; stack < tree.size(); ++stack) {
        if (used[stack]) {
            json row = tree.describe(stack);
            row.insert(row.begin(), stack);
            row.push_back(calls_[stack]);
            nodes.push_back(std::move(row));
        }
    }

    calls_ = {};
    json counts{
        {"nodes", std::move(nodes)}, {"runs", std::move(runs)}, {"waits", std::move(waits)}};
    for (auto& [number, page] : pages) {
        counts["pages"].push_back(std::move(page));
    }
    return counts;
}

}  // namespace rtl8196e::trace

// SPDX-License-Identifier: MIT
#include "trace/profile.h"

#include <nlohmann/json.hpp>

namespace rtl8196e::trace {

nlohmann::json Profile::take(const CallTree& tree) {
    using nlohmann::json;
    json runs = json::array();
    json waits = json::array();
    json nodes = json::array();
    std::vector<bool> used(tree.size());
    calls_.resize(tree.size());

    runs_.drain([&](const Key& key, const Counts& counts) {
        const auto times = static_cast<int64_t>(counts.events);
        if (times != 0) {
            runs.push_back({key.first, key.second, key.third, times});
            used[key.first] = true;
        }
    });
    waits_.drain([&](const Key& key, const Counts& wait) {
        waits.push_back({key.first, key.second, causes_[key.third - 1], wait.cycles, wait.events});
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
    return {{"nodes", std::move(nodes)}, {"runs", std::move(runs)}, {"waits", std::move(waits)}};
}

}  // namespace rtl8196e::trace

// SPDX-License-Identifier: MIT
// The saved state of the call stacks and the profile.
#include "archive/archive.h"
#include "trace/call_tracker.h"
#include "trace/profile.h"

namespace rtl8196e::trace {

void CallTree::transfer(Archive& archive) {
    std::vector<Node> calls(nodes_.begin() + kRoots, nodes_.end());
    size_t count = calls.size();
    archive("count", count);
    archive.require(count <= kMaxNodes - kRoots, "has too many nodes");
    calls.resize(count);
    archive.column("parent", calls, [](Node& node) -> uint32_t& { return node.parent; });
    archive.column("site", calls, [](Node& node) -> uint32_t& { return node.site; });
    archive.column("target", calls, [](Node& node) -> uint32_t& { return node.target; });
    if (archive.is_restoring()) {
        *this = {};
        for (const Node& node : calls) {
            const size_t next = nodes_.size();
            archive.require(node.parent < next && add(node.parent, node.site, node.target) == next,
                            "is not a tree");
        }
    }
}

void CallTracker::transfer(Archive& archive) {
    archive("tree", tree_);
    archive("depth", depth_);
    archive.require(depth_ <= kMaxOpen, "has too many open calls");
    const auto transfer_calls = [&](Archive part, std::vector<Call*>& calls) {
        part.column("sp", calls, [](Call* call) -> uint32_t& { return call->sp; });
        part.column("target", calls, [](Call* call) -> uint32_t& { return call->target; });
        part.column("stack", calls, [](Call* call) -> uint32_t& { return call->stack; });
        for (const Call* call : calls) {
            part.require(call->stack < tree_.size(), "names no stack");
        }
    };
    std::vector<Call*> calls;
    for (uint32_t i = 0; i < depth_; ++i) {
        calls.push_back(&open_[i]);
    }
    transfer_calls(archive.member("open"), calls);
    calls.clear();
    for (Bucket& bucket : parked_) {
        for (Call& call : bucket) {
            calls.push_back(&call);
        }
    }
    transfer_calls(archive.member("parked"), calls);
}

void Profile::transfer(Archive& archive, const CallTree& tree) {
    std::vector<std::pair<Key, uint64_t>> runs;
    runs_.drain([&](const Key& key, const Counts& run) { runs.emplace_back(key, run.events); });
    archive.list("runs", runs, SIZE_MAX, [&](Archive& one, auto& row) {
        auto& [key, times] = row;
        one("stack", key.first);
        one("pc", key.second);
        one("instructions", key.third);
        one("times", times);
        one.require(key.first < tree.size() && key.third != 0, "holds an impossible run");
        runs_.add(key, {times, 0});
    });
    std::vector<std::pair<Key, Counts>> waits;
    waits_.drain([&](const Key& key, const Counts& wait) { waits.emplace_back(key, wait); });
    archive.list("waits", waits, SIZE_MAX, [&](Archive& one, auto& row) {
        auto& [key, wait] = row;
        uint32_t cause = key.third - 1;
        one("stack", key.first);
        one("pc", key.second);
        one.choice("cause", cause, causes_);
        one("cycles", wait.cycles);
        one("events", wait.events);
        one.require(key.first < tree.size(), "names no stack");
        waits_.add({key.first, key.second, cause + 1}, wait);
    });
    archive.list("calls", calls_, CallTree::kMaxNodes);
}

}  // namespace rtl8196e::trace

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

void UserPages::transfer(Archive& archive) {
    archive.list("pages", pages_, kEnd / kPageBytes, [](Archive& one, Page& page) {
        one("address", page.address);
        one("frame", page.frame);
        if (one.has("bytes", !page.bytes.empty())) {
            page.bytes.resize(kPageBytes);
            one.bytes("bytes", reinterpret_cast<uint8_t*>(page.bytes.data()), kPageBytes);
        }
    });
    if (archive.is_restoring()) {
        mapped_.clear();
        numbers_.clear();
        for (uint32_t number = 0; number < pages_.size(); ++number) {
            numbers_.insert({{pages_[number].address, pages_[number].frame}, number});
        }
    }
}

void Profile::transfer(Archive& archive, const CallTree& tree) {
    file();
    const bool has_places = archive.has("pages", true);
    if (has_places) {
        pages_.transfer(archive);
    }
    const auto transfer_place = [&](Archive& one, uint32_t& place) {
        one("pc", place);
        if (place < UserPages::kEnd) {
            place = has_places ? place : pages_.place_without_page(place);
            one.require(pages_.knows(place), "names no page");
        }
    };
    std::vector<std::pair<Key, uint64_t>> runs;
    filed_runs_.drain(
        [&](const Key& key, const Counts& run) { runs.emplace_back(key, run.events); });
    archive.list("runs", runs, SIZE_MAX, [&](Archive& one, auto& row) {
        auto& [key, times] = row;
        one("stack", key.first);
        transfer_place(one, key.second);
        one("instructions", key.third);
        one("times", times);
        one.require(key.first < tree.size() && key.third != 0, "holds an impossible run");
        filed_runs_.add(key, {times, 0});
    });
    std::vector<std::pair<Key, Counts>> waits;
    filed_waits_.drain([&](const Key& key, const Counts& wait) { waits.emplace_back(key, wait); });
    archive.list("waits", waits, SIZE_MAX, [&](Archive& one, auto& row) {
        auto& [key, wait] = row;
        uint32_t cause = key.third - 1;
        one("stack", key.first);
        transfer_place(one, key.second);
        one.choice("cause", cause, causes_);
        one("cycles", wait.cycles);
        one("events", wait.events);
        one.require(key.first < tree.size(), "names no stack");
        filed_waits_.add({key.first, key.second, cause + 1}, wait);
    });
    archive.list("calls", calls_, CallTree::kMaxNodes);
}

}  // namespace rtl8196e::trace

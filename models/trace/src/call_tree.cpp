// SPDX-License-Identifier: MIT
#include "trace/call_tree.h"

#include <nlohmann/json.hpp>

namespace rtl8196e::trace {

CallTree::CallTree() {
    for (Stack stack = 0; stack < kRoots; ++stack) {
        nodes_.push_back({stack, 0, 0, 0, static_cast<Context>(stack), 0});
    }
}

Stack CallTree::look_up(Stack parent, uint32_t site, uint32_t target) {
    const auto* entry = &children_.slot({site, target, parent + 1});
    if (entry->key.third == 0) {
        parent = shortened(parent, target);
        entry = &children_.slot({site, target, parent + 1});
    }
    const Stack stack = entry->key.third != 0 ? entry->value : add(parent, site, target);
    nodes_[last_].follower = stack;
    return stack;
}

// The last level is left for the calls of a handler, which must stay below it.
Stack CallTree::shortened(Stack parent, uint32_t target) const {
    const bool is_crowded = nodes_.size() >= kCrowdedNodes;
    if (is_crowded || nodes_[parent].depth >= kMaxDepth - 1) {
        while (nodes_[parent].depth > (is_crowded ? 0 : kKeptDepth) &&
               (is_handler(target) || !is_handler(nodes_[parent].target))) {
            parent = nodes_[parent].parent;
        }
    }
    return parent;
}

Stack CallTree::add(Stack parent, uint32_t site, uint32_t target) {
    const Node above = nodes_[parent];
    if (nodes_.size() == kMaxNodes || above.depth == kMaxDepth) {
        return parent;
    }
    const auto stack = static_cast<Stack>(nodes_.size());
    const Context context = target == kRefillTarget ? Context::kTlbRefill
                            : target == kTrapTarget ? Context::kException
                                                    : above.context;
    nodes_.push_back({parent, site, target, 0, context, static_cast<uint8_t>(above.depth + 1)});
    children_[{site, target, parent + 1}] = stack;
    return stack;
}

nlohmann::json CallTree::describe(Stack stack) const {
    const Node& node = nodes_[stack];
    auto row = nlohmann::json::array(
        {nullptr, nullptr, nullptr, kContextNames[static_cast<size_t>(node.context)]});
    if (stack >= kRoots) {
        row[0] = node.parent;
        row[1] = node.site;
        if (!is_handler(node.target)) {
            row[2] = node.target;
        }
    }
    return row;
}

}  // namespace rtl8196e::trace

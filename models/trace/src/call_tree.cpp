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
    const auto& entry = children_.slot({site, target, parent + 1});
    const Stack stack = entry.key.third != 0 ? entry.value : add(parent, site, target);
    nodes_[last_].follower = stack;
    return stack;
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
        if (node.target != kRefillTarget && node.target != kTrapTarget) {
            row[2] = node.target;
        }
    }
    return row;
}

}  // namespace rtl8196e::trace

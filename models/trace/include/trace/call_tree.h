// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "trace/flat_table.h"

namespace rtl8196e {
class Archive;
}

namespace rtl8196e::trace {

enum class Context : uint8_t { kThread, kInterrupt, kSyscall, kException, kTlbRefill };
inline constexpr std::array kContextNames{"thread", "interrupt", "syscall", "exception",
                                          "tlb-refill"};

/// A call stack, as the number of its innermost node.
using Stack = uint32_t;

/// Every call stack seen so far. Its size is bounded: a very deep stack loses callers from its
/// middle, and so does every new one when the tree is nearly full. A call keeps its own node and
/// its context until the tree is full, and then stays in its caller's node.
class CallTree {
  public:
    static constexpr uint32_t kMaxNodes = 1 << 19;
    static constexpr uint32_t kMaxDepth = 96;
    static constexpr uint32_t kRoots = 4;

    struct Node {
        Stack parent;
        uint32_t site;
        uint32_t target;
        Stack follower;  ///< The call that came after this one last time.
        Context context;
        uint8_t depth;
    };

    CallTree();

    /// Each context but the TLB refill, which hangs below the code that missed, has a root.
    static Stack root(Context context) { return static_cast<Stack>(context); }

    /// Programs repeat themselves, so guessing spares most visits to the large table.
    Stack call(Stack parent, uint32_t site, uint32_t target) {
        const Stack guess = nodes_[last_].follower;
        const Node& node = nodes_[guess];
        const bool right = node.parent == parent && node.site == site && node.target == target;
        last_ = right && guess >= kRoots ? guess : look_up(parent, site, target);
        return last_;
    }

    Stack refill(Stack parent, uint32_t pc) { return call(parent, pc, kRefillTarget); }
    Stack trap(Stack parent, uint32_t pc) { return call(parent, pc, kTrapTarget); }

    [[nodiscard]] size_t size() const { return nodes_.size(); }
    [[nodiscard]] const Node& node(Stack stack) const { return nodes_[stack]; }
    /// [parent, site, target, context], with null for what the node lacks.
    [[nodiscard]] nlohmann::json describe(Stack stack) const;
    void transfer(Archive& archive);

  private:
    static constexpr uint32_t kRefillTarget = UINT32_MAX;
    static constexpr uint32_t kTrapTarget = UINT32_MAX - 1;

    static constexpr uint32_t kCrowdedNodes = kMaxNodes - kMaxNodes / 8;
    static constexpr uint32_t kKeptDepth = 64;

    static bool is_handler(uint32_t target) {
        return target == kRefillTarget || target == kTrapTarget;
    }

    Stack look_up(Stack parent, uint32_t site, uint32_t target);
    [[nodiscard]] Stack shortened(Stack parent, uint32_t target) const;
    Stack add(Stack parent, uint32_t site, uint32_t target);

    std::vector<Node> nodes_;
    FlatTable<Stack> children_;
    Stack last_ = 0;
};

}  // namespace rtl8196e::trace

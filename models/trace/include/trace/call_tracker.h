// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>

#include "trace/call_tree.h"

namespace rtl8196e::trace {

/// Follows the running call stack with no knowledge of the guest's tasks.
///
/// A return is matched to its call by the stack pointer and the return address. A task switch or
/// a longjmp is just a return to an older call, and so brings that call's stack back.
/// Each method returns the stack from then on.
class CallTracker {
  public:
    Stack call(Stack stack, uint32_t site, uint32_t target, uint32_t sp) {
        // A call returns to what follows its delay slot.
        push({sp, site + (is_mips16(site) ? 4 : 8), stack});
        return tree_.call(stack, site, target);
    }

    Stack return_to(uint32_t target, uint32_t sp) {
        if (depth_ > 0 && open_[depth_ - 1].sp == sp && open_[depth_ - 1].target == target) {
            return open_[--depth_].stack;
        }
        return switch_to(target, sp);
    }

    /// For a jump that is a return only if it matches a call, as in MIPS16 code.
    Stack jump(Stack stack, uint32_t target, uint32_t sp);

    Stack exception(Stack stack, Context context, uint32_t epc, uint32_t sp) {
        push({sp, kAnyTarget, stack});
        return context == Context::kTlbRefill ? tree_.refill(stack, epc) : CallTree::root(context);
    }

    /// After exception(), this hangs the handler below the code that trapped.
    Stack trap(Stack stack, uint32_t pc) { return tree_.trap(stack, pc); }

    /// A handler may resume elsewhere than at the EPC, so the stack pointer alone decides.
    Stack exception_return(uint32_t sp) { return return_to(kAnyTarget, sp); }

    [[nodiscard]] const CallTree& tree() const { return tree_; }
    void transfer(Archive& archive);

  private:
    static constexpr uint32_t kAnyTarget = 1;
    static constexpr uint32_t kMaxOpen = 128;
    static constexpr unsigned kBucketBits = 11;
    static constexpr unsigned kBucketCalls = 5;

    struct Call {
        uint32_t sp = 0;
        uint32_t target = 0;
        Stack stack = 0;
    };
    /// The most recently parked comes first.
    using Bucket = std::array<Call, kBucketCalls>;

    static bool is_mips16(uint32_t pc) { return pc % 2 != 0; }

    void push(const Call& call) {
        if (depth_ == kMaxOpen) {
            park_open_calls();
        }
        open_[depth_++] = call;
    }

    Bucket& bucket(uint32_t target, uint32_t sp);
    void park_open_calls();
    Stack switch_to(uint32_t target, uint32_t sp);

    CallTree tree_;
    /// Calls made since the last task switch, innermost last.
    uint32_t depth_ = 0;
    std::array<Call, kMaxOpen> open_;
    std::array<Bucket, 1 << kBucketBits> parked_;
};

}  // namespace rtl8196e::trace

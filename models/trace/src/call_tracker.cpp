// SPDX-License-Identifier: MIT
#include "trace/call_tracker.h"

#include <algorithm>

namespace rtl8196e::trace {

CallTracker::Bucket& CallTracker::bucket(uint32_t target, uint32_t sp) {
    constexpr uint64_t kSpread = 0x9e3779b97f4a7c15;
    return parked_[(uint64_t{sp} << 32 | target) * kSpread >> (64 - kBucketBits)];
}

void CallTracker::park_open_calls() {
    for (uint32_t i = 0; i < depth_; ++i) {
        const Call& call = open_[i];
        Bucket& calls = bucket(call.target, call.sp);
        auto* replaced = std::find_if(calls.begin(), calls.end() - 1, [&](const Call& old) {
            return old.sp == call.sp && old.target == call.target;
        });
        std::move_backward(calls.begin(), replaced, replaced + 1);
        calls.front() = call;
    }
    depth_ = 0;
}

Stack CallTracker::jump(Stack stack, uint32_t target, uint32_t sp) {
    const auto matches = [&](const Call& call) { return call.sp == sp && call.target == target; };
    const Bucket& parked = bucket(target, sp);
    const bool returns = (depth_ > 0 && matches(open_[depth_ - 1])) ||
                         std::any_of(parked.begin(), parked.end(), matches);
    return returns ? return_to(target, sp) : stack;
}

// A parked call stays after its return, as a forked child returns from it once more.
Stack CallTracker::switch_to(uint32_t target, uint32_t sp) {
    park_open_calls();
    for (const Call& call : bucket(target, sp)) {
        if (call.sp == sp && call.target == target) {
            return call.stack;
        }
    }
    return CallTree::root(Context::kThread);
}

}  // namespace rtl8196e::trace

// SPDX-License-Identifier: MIT
#include <gtest/gtest.h>

#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <random>

#include "trace/call_tracker.h"
#include "trace/profile.h"

namespace rtl8196e::trace {
namespace {

constexpr Stack kRoot = 0;
constexpr uint32_t kFirstSp = 0x1000;
constexpr uint32_t kSecondSp = 0x2000;

class CallTrackerTest : public testing::Test {
  protected:
    std::unique_ptr<CallTracker> calls = std::make_unique<CallTracker>();
};

TEST_F(CallTrackerTest, TheSameCallGivesTheSameStackAndReturnsToItsCaller) {
    const Stack outer = calls->call(kRoot, 0x100, 0x200, kFirstSp);
    const Stack inner = calls->call(outer, 0x210, 0x300, kFirstSp - 32);
    EXPECT_EQ(calls->tree().describe(inner), nlohmann::json({outer, 0x210, 0x300, "thread"}));
    EXPECT_EQ(calls->return_to(0x218, kFirstSp - 32), outer);
    EXPECT_EQ(calls->call(outer, 0x210, 0x300, kFirstSp - 32), inner);
}

TEST_F(CallTrackerTest, StacksFollowTaskSwitches) {
    const Stack first = calls->call(kRoot, 0x100, 0x200, kFirstSp);
    calls->call(first, 0x500, 0x600, kFirstSp - 32);
    ASSERT_EQ(calls->return_to(0x900, kSecondSp), kRoot) << "a new task";
    const Stack second = calls->call(kRoot, 0x904, 0x700, kSecondSp);
    calls->call(second, 0x500, 0x600, kSecondSp - 32);

    EXPECT_EQ(calls->return_to(0x508, kFirstSp - 32), first);
    calls->call(first, 0x500, 0x600, kFirstSp - 32);
    EXPECT_EQ(calls->return_to(0x508, kSecondSp - 32), second);
}

TEST_F(CallTrackerTest, AnInterruptHasItsOwnRootAndARefillStaysWithItsCause) {
    const Stack task = calls->call(kRoot, 0x100, 0x200, kFirstSp);
    EXPECT_EQ(calls->exception(task, Context::kInterrupt, 0x204, kFirstSp),
              CallTree::root(Context::kInterrupt));
    EXPECT_EQ(calls->exception_return(kFirstSp), task);

    const Stack refill = calls->exception(task, Context::kTlbRefill, 0x208, kFirstSp);
    EXPECT_EQ(calls->tree().describe(refill), nlohmann::json({task, 0x208, nullptr, "tlb-refill"}));
    EXPECT_EQ(calls->exception_return(kFirstSp), task);
}

TEST_F(CallTrackerTest, EndlessRecursionAndEndlessTargetsStayBounded) {
    Stack stack = kRoot;
    for (uint32_t depth = 0; depth < 1000; ++depth) {
        stack = calls->call(stack, 0x100, 0x100, kSecondSp - 8 * depth);
    }
    EXPECT_EQ(calls->tree().size(), CallTree::kRoots + CallTree::kMaxDepth - 1);
    for (uint32_t target = 0; target < CallTree::kMaxNodes; ++target) {
        calls->call(kRoot, 0x104, 4 * target, kFirstSp);
    }
    EXPECT_EQ(calls->tree().size(), CallTree::kMaxNodes);
}

void expect_own_nodes_at_every_depth(CallTree& tree) {
    Stack stack = kRoot;
    for (uint32_t depth = 0; depth < 3 * CallTree::kMaxDepth; ++depth) {
        stack = tree.call(stack, 0x100, 0x200 + 4 * depth);
        EXPECT_EQ(tree.node(stack).target, 0x200 + 4 * depth);
        Stack handler = tree.trap(stack, 0x104);
        for (uint32_t target = 0x9000; target < 0x9020; target += 4) {
            handler = tree.call(handler, 0x108, target);
            EXPECT_EQ(tree.node(handler).target, target);
            EXPECT_EQ(tree.node(handler).context, Context::kException);
        }
    }
}

TEST(CallTreeTest, ADeepCallKeepsItsNodeAndItsContext) {
    CallTree tree;
    expect_own_nodes_at_every_depth(tree);
}

TEST(CallTreeTest, ManyPathsToFewCallsNeverFillTheTree) {
    CallTree tree;
    for (uint32_t path = 0; path < CallTree::kMaxNodes; ++path) {
        tree.call(tree.call(kRoot, 0x10, 4 * (path / 1024)), 0x20, 4 * (path % 1024));
    }
    expect_own_nodes_at_every_depth(tree);
}

TEST(ProfileTest, ReportsCountsWithTheirAncestorsOnce) {
    CallTree tree;
    const Stack outer = tree.call(kRoot, 0x100, 0x200);
    const Stack inner = tree.call(outer, 0x210, 0x300);
    tree.call(outer, 0x220, 0x400);
    UserPages pages;
    Profile profile({"miss"}, pages);
    profile.enter(inner);
    profile.run(inner, 0x300, 5, 1);
    profile.run(inner, 0x300, 5, 1);
    profile.wait(inner, 0x304, 0, 70);

    EXPECT_EQ(profile.take(tree), nlohmann::json::parse(R"({
        "nodes": [[0, null, null, null, "thread", 0], [4, 0, 256, 512, "thread", 0],
                  [5, 4, 528, 768, "thread", 1]],
        "runs": [[5, 768, 5, 2]], "waits": [[5, 772, "miss", 70, 1]],
        "pages": [{"address": 0, "frame": 0, "data": "", "runs": [0], "waits": [0]}]})"));
    EXPECT_TRUE(profile.take(tree)["nodes"].empty());
}

TEST(Profile, TwoPagesAtOneAddressKeepTheirOwnCounts) {
    UserPages pages;
    Profile profile({}, pages);
    pages.map(1, 0x1000, 0x5000, "a");
    profile.run(0, 0x1004, 1, 3);
    profile.fail_fetch(0, 0x1004);
    EXPECT_FALSE(pages.would_replace(0x1000, 0x5000, "a"));
    EXPECT_TRUE(pages.would_replace(0x1000, 0x5000, "b"));
    profile.file();
    pages.map(2, 0x1000, 0x5000, "b");
    profile.run(0, 0x1004, 1, 7);

    const auto counts = profile.take(CallTree());
    std::map<std::string, int> times;
    for (const auto& page : counts["pages"]) {
        times[page["data"]] = counts["runs"][page["runs"][0].get<size_t>()][3];
    }
    EXPECT_EQ(times, (std::map<std::string, int>{{"", 1}, {"61", 2}, {"62", 7}}));
}

TEST(SiteCounts, NoEventIsLostToAFullBacklogOrASharedSlot) {
    const auto counts = std::make_unique<SiteCounts<2, 4>>();
    std::map<std::tuple<uint32_t, uint32_t, uint32_t>, std::pair<uint64_t, uint64_t>> expected;
    std::mt19937 random(1);
    for (int event = 0; event < 600000; ++event) {
        const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
        const Key key{CallTree::kMaxNodes - 1 - below(3), 0x80000000 + (below(40) << 16),
                      1 + below(5)};
        const uint64_t cycles = below(2 * counts->kMaxQuickCycles);
        counts->add(key, {1, cycles});
        auto& sum = expected[{key.first, key.second, key.third}];
        sum = {sum.first + 1, sum.second + cycles};
    }
    decltype(expected) drained;
    counts->drain([&](const Key& key, const Counts& sum) {
        drained[{key.first, key.second, key.third}] = {sum.events, sum.cycles};
    });
    EXPECT_EQ(drained, expected);
    counts->drain([](const Key& /*key*/, const Counts& /*sum*/) { ADD_FAILURE(); });
}

TEST(CallTracker, AJumpIsAReturnOnlyIfItMatchesACall) {
    const auto calls = std::make_unique<CallTracker>();
    constexpr uint32_t kMips16Site = 0x1001;
    const Stack inside = calls->call(0, kMips16Site, 0x2001, 0x7000);
    EXPECT_EQ(calls->jump(inside, 0x2011, 0x7000), inside);
    EXPECT_EQ(calls->jump(inside, kMips16Site + 4, 0x7000), 0U);
}

}  // namespace
}  // namespace rtl8196e::trace

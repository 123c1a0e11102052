// SPDX-License-Identifier: MIT
#include "checker_bench.h"

namespace rtl8196e::test {
namespace {

using Requests = CheckerTest;

TEST_F(Requests, AWatchListsEveryKindOfWriter) {
    load(kCached);
    EXPECT_EQ(ask(R"({"what": "watch", "address": 4098, "length": 4})"), Json::object());
    store(kCached, 0x11223344);
    store(kCached + 8, 1);
    evict(kCached);
    switch_writes(kBuffer + 5, 16);
    store(kUncached + 2, 0x55, 1);
    Names writes;
    const Json watch = ask(R"({"what": "writers"})")["watches"][0];
    for (const Json& write : watch["writes"]) {
        writes.push_back(write["role"].get<std::string>() + " " + write["address"].dump() + " " +
                         write["data"].get<std::string>());
    }
    EXPECT_EQ(writes, (Names{"store 4098 3344", "write-back 4098 33440000", "dma-write 4101 dd",
                             "uncached-store 4098 55"}));
}

TEST_F(Requests, AWatchKeepsOnlyTheLastWrites) {
    ask(R"({"what": "watch", "address": 4096, "length": 4})");
    for (uint32_t value = 0; value < 1000; ++value) {
        store(kCached, value);
    }
    const Json watch = ask(R"({"what": "writers"})")["watches"][0];
    EXPECT_EQ(watch["total"], 1000);
    EXPECT_EQ(watch["writes"].size(), 256U);
    EXPECT_EQ(watch["writes"].back()["data"], "000003e7");
}

TEST_F(Requests, AWatchKeepsTheWritesBeforeEachReset) {
    ask(R"({"what": "watch", "address": 4096, "length": 4})");
    store(kUncached, 0xaa);
    store_hit(kCached, 0xbb);
    memory->reset(origin, false);
    for (uint32_t value = 0; value < 1000; ++value) {
        store(kUncached, value);
    }
    memory->reset(origin, true);
    memory->reset(origin, false);
    const Json resets = ask(R"({"what": "writers"})")["watches"][0]["resets"];
    ASSERT_EQ(resets.size(), 3U);
    EXPECT_EQ(resets[0]["total"], 2);
    EXPECT_EQ(resets[0]["writes"][1]["data"], "000000bb");
    EXPECT_EQ(resets[0]["data"], "000000aa");
    EXPECT_EQ(resets[1]["writes"].size(), 64U);
    EXPECT_EQ(resets[1]["writes"].back()["data"], "000003e7");
    EXPECT_EQ(resets[1]["data"], nullptr);
    EXPECT_EQ(resets[2]["writes"].size(), 0U);
}

TEST_F(Requests, EachCallerOfASiteIsAVariant) {
    memory->checker()->log().follow_calls({[](uint32_t stack) {
        return checker::CallStacks::Call{stack / 10, 0};
    }});
    hand_over(kTxSlot, kBuffer, 4);
    at(40);
    for (const uint32_t stack : {10, 11, 20}) {
        origin.stack = stack;
        store(kUncached, stack);
    }
    ASSERT_EQ(found(), Names{"owned-write hazard"});
    const Json finding = findings()[0];
    EXPECT_EQ(finding["count"], 3);
    ASSERT_EQ(finding["variants"].size(), 2U);
    EXPECT_EQ(finding["variants"][0]["count"], 2);
    EXPECT_EQ(finding["variants"][1]["parties"][0]["stack"], 20);
}

TEST_F(Requests, AStoreBesideDmaNamesItsOwnSlot) {
    const Slot returned{Ring::kRxPkthdr, 0, 4};
    hand_over(returned, kBuffer, 20, Part::kPkthdr);
    give_back(returned);
    store_hit(kCached + 18, 1, 2);
    switch_writes(kBuffer + 20, 8);
    operate(kBuffer + 16, RTL_WRITE_BACK);
    ASSERT_EQ(found(), Names{"writeback-over-dma corruption"});
    const Json finding = findings()[0];
    const Json& store = finding["parties"][0];
    EXPECT_EQ(finding["location"]["slot"], 5);
    EXPECT_EQ(store["address"], kBuffer + 18);
    EXPECT_EQ(store["location"]["slot"], 4);
    EXPECT_EQ(store["location"]["field"], "outer VLAN");
}

TEST_F(Requests, ALaggingSwitchDoesNotReadAStoreBeforeIt) {
    at(40);
    store_hit(kCached, 7);
    memory->announce_dma(0, {kBuffer, 4, nullptr, {{kTxSlot, Part::kBuffer, kBuffer}}, false});
    const Json parties = findings().at(0)["parties"];
    EXPECT_GT(parties[0]["cycle"], 0);
    EXPECT_EQ(parties[1]["cycle"], parties[0]["cycle"]);
}

TEST_F(Requests, BadOnesGetAnError) {
    for (const char* request : {
             "{",
             "[]",
             R"({"what": "else"})",
             R"({"what": "watch"})",
             R"({"what": "watch", "address": -4, "length": 4})",
             R"({"what": "watch", "address": 0, "length": 0})",
             R"({"what": "watch", "address": 0, "length": 4097})",
             R"({"what": "watch", "address": 4294967296, "length": 4})",
         }) {
        EXPECT_TRUE(ask(request).contains("error")) << request;
    }
    build(round_parameters());
    EXPECT_EQ(found(), Names{});
    EXPECT_TRUE(ask(R"({"what": "watch", "address": 0, "length": 4})").contains("error"));
}

TEST_F(Requests, HazardsCannotCrowdOutCorruption) {
    hand_over(kTxSlot, kBuffer, 4);
    for (uint32_t site = 0; site < 600; ++site) {
        at(4 * site);
        store(kUncached, site);
    }
    store_hit(kCached + 64, 7);
    switch_reads(kBuffer + 64);
    EXPECT_EQ(found().back(), "dma-read-stale corruption");
    EXPECT_EQ(ask(R"({"what": "findings"})")["dropped"], 600 - 512);
}

TEST(Marks, TheOldestAreForgotten) {
    constexpr uint32_t kLines = 3 * checker::Marks::kMaxMarks;
    checker::Shadow shadow(16 * kLines, 16);
    checker::Marks marks(shadow);
    for (uint32_t line = 0; line < kLines; ++line) {
        marks.make(16 * line).stale = 1;
        ASSERT_LE(marks.size(), checker::Marks::kMaxMarks);
    }
    EXPECT_EQ(marks.find(0), nullptr);
    EXPECT_NE(marks.find(16 * (kLines - 1)), nullptr);
}

}  // namespace
}  // namespace rtl8196e::test

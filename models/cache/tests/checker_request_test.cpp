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

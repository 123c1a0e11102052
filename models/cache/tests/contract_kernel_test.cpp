// SPDX-License-Identifier: MIT
#include "contract_bench.h"

namespace rtl8196e::test {
namespace {

class CpuRules : public ContractTest {
  protected:
    static constexpr uint32_t kValid = 1 << 9;
    static constexpr uint32_t kGlobal = 1 << 8;

    void switch_to(uint32_t id) { rules().tlb().entry_hi_written(origin, id << 6); }
    void fill(uint32_t entry, uint32_t id, uint32_t lo = kValid) {
        rules().tlb().entry_written(origin, entry, 0x400000 | id << 6, lo);
    }
    void flush_from(uint32_t first) {
        for (uint32_t entry = first; entry < 32; ++entry) {
            fill(entry, 0, 0);
        }
    }
    void use(uint32_t entry) { rules().tlb().entry_used(origin, entry, kBuffer); }
};

TEST_F(CpuRules, AFlushMissesAnEntry) {
    fill(2, 5);
    switch_to(63);
    flush_from(8);
    switch_to(0);
    use(2);
    EXPECT_EQ(verdict(), "");
    restore(saved());
    switch_to(5);
    use(2);
    EXPECT_EQ(verdict(), "stale-tlb-entry hazard: tlb-flush tlb-write tlb-use");
    EXPECT_EQ(detail("first_flushed"), 8);
}

TEST_F(CpuRules, TheIdsStartAgainWithoutAFlush) {
    fill(2, 0);
    switch_to(63);
    call(kNewContext);
    switch_to(0);
    use(2);
    EXPECT_EQ(verdict(), "stale-tlb-entry hazard: new-asid tlb-write tlb-use");
}

TEST_F(CpuRules, GlobalAndNewEntriesAreNotStale) {
    fill(0, 0, kValid | kGlobal);
    fill(2, 0);
    switch_to(63);
    flush_from(1);
    switch_to(0);
    fill(2, 0);
    use(0);
    use(2);
    EXPECT_EQ(verdict(), "");
}

TEST_F(CpuRules, AnOldProcessMayHaveIdZeroAfterAnUnrelatedFlush) {
    switch_to(63);
    flush_from(0);
    fill(2, 63);
    switch_to(0);
    switch_to(63);
    use(2);
    EXPECT_EQ(verdict(), "");
}

TEST_F(CpuRules, ATrapCountsOnlyNearAFrame) {
    start();
    rules().traps().trapped(origin, {kCached + 2, 4}, false);
    serve(0);
    work(10);
    rules().traps().trapped(origin, {kCached + 2, 4}, false);
    EXPECT_EQ(verdict(), "");
    serve(1);
    rules().traps().trapped(origin, {kCached + 2, 4}, false);
    work(10);
    at(10);
    queue_tx(0);
    rules().traps().trapped(origin, {kCached + 2, 4}, true);
    EXPECT_EQ(verdict(), "alignment-trap hazard: load\nalignment-trap hazard: store");
    EXPECT_EQ(detail("frames"), 1);
}

TEST_F(CpuRules, SleepingIsForbiddenOnlyBelowAnAtomicFunction) {
    for (const uint32_t site : {start_of(kOpen) + 8, start_of(kSoftirq) + 0x80}) {
        caller = site;
        call(kMsleep);
    }
    EXPECT_EQ(verdict(), "");
    caller = start_of(kSoftirq) + 8;
    call(kMsleep);
    EXPECT_EQ(verdict(), "atomic-sleep hazard: sleep");
}

TEST_F(CpuRules, AnAllocatorSleepsIfItsFlagsSaySo) {
    constexpr uint32_t kGfpAtomic = 0x820;
    constexpr uint32_t kGfpKernel = 0xcc0;
    call(kKmalloc, {64, kGfpKernel});
    caller = start_of(kSoftirq) + 8;
    call(kKmalloc, {64, kGfpAtomic});
    EXPECT_EQ(verdict(), "");
    call(kKmalloc, {64, kGfpKernel});
    EXPECT_EQ(verdict(), "atomic-sleep hazard: sleep");
}

TEST_F(CpuRules, AWildPointerIsNoAlignmentTrap) {
    start();
    serve(0);
    rules().traps().trapped(origin, {0xc0001002, 4}, false);
    rules().traps().trapped(origin, {0x9fff0002, 4}, false);
    EXPECT_EQ(verdict(), "");
}

TEST_F(CpuRules, AnAllocatorMayReadAnObjectThatAnInterruptTook) {
    start();
    origin.pc = start_of(kKmalloc) + 8;
    read(buffer(1) + 64);
    work(10);
    EXPECT_EQ(verdict(), "");
    origin.pc = start_of(kKmalloc) + 0x80;
    read(buffer(1) + 64);
    work(10);
    EXPECT_EQ(verdict(), "owned-read hazard: uncached-load handover");
}

class NoMemory : public ContractTest {
  protected:
    void inject(Json fault) {
        fault["what"] = "fail-allocations";
        ASSERT_EQ(ask(fault.dump()), Json::object());
    }
    /// An x for each call that fails.
    std::string outcomes(uint32_t calls, Function function = kAllocSkb) {
        std::string text;
        while (text.size() < calls) {
            text += call(function) ? '.' : 'x';
        }
        return text;
    }
    std::string counts() { return ask(R"({"what": "failed-allocations"})")["counts"].dump(); }
};

TEST_F(NoMemory, EachFaultStrikesItsCount) {
    EXPECT_EQ(outcomes(2), "..");
    inject({{"count", 2}});
    inject({{"count", 1}});
    EXPECT_EQ(outcomes(5), "xxx..");
    EXPECT_EQ(counts(), "[2,1]");
}

TEST_F(NoMemory, TheNthCallOfEachStackFails) {
    inject({{"nth", 3}});
    EXPECT_EQ(outcomes(2), "..");
    caller = 4;
    EXPECT_EQ(outcomes(4), "..x.");
    restore(saved());
    caller = 0;
    EXPECT_EQ(outcomes(2), "x.");
}

TEST_F(NoMemory, AChanceIsKeptAndRepeats) {
    inject({{"chance_ppm", 250000}});
    const std::string state = saved();
    const std::string first = outcomes(1000);
    EXPECT_NEAR(std::count(first.begin(), first.end(), 'x'), 250, 50);
    restore(state);
    EXPECT_EQ(outcomes(1000), first);
}

TEST_F(NoMemory, ItEnds) {
    inject({{"end_cycle", origin.cycle + 300}});
    EXPECT_EQ(outcomes(4), "xx..");
}

TEST_F(NoMemory, EachFunctionFailsInItsOwnPlaceAndWay) {
    inject({});
    EXPECT_EQ(outcomes(1, kKmalloc), ".");
    EXPECT_EQ(enter(kDmaMap, {}), UINT32_MAX);
    caller = start_of(kOpen) + 8;
    EXPECT_EQ(enter(kKmalloc, {}), 0U);
    EXPECT_EQ(outcomes(1, kKfree), ".");
}

TEST_F(NoMemory, TheNumberOfFaultsIsLimited) {
    for (int fault = 0; fault < 256; ++fault) {
        inject({});
    }
    EXPECT_TRUE(ask(R"({"what": "fail-allocations"})").contains("error"));
}

using ContractRequests = ContractTest;

TEST_F(ContractRequests, AProbeMatchesItsFirstInstructionAlone) {
    Json request = probes();
    request["probes"][kKfree]["first_word"] = 7;
    ask(request.dump());
    const checker::KernelCalls& calls = rules().calls();
    EXPECT_TRUE(calls.is_probed(start_of(kKfree), 7));
    EXPECT_FALSE(calls.is_probed(start_of(kKfree), 8));
    EXPECT_FALSE(calls.is_probed(start_of(kKfree) + 4, 7));
    EXPECT_FALSE(calls.is_probed(start_of(kSoftirq), 7));
    EXPECT_FALSE(calls.is_probed(0, 7));
}

TEST_F(ContractRequests, OnlyOtherProbesForgetTheHeapAndTheTranslations) {
    translate(kBuffer);
    kmalloc(buffer(0), 64);
    ask(probes().dump());
    EXPECT_EQ(translations.size(), 1U);
    map(buffer(0), 65);
    Json request = probes();
    request["probes"].erase(kAllocSkb);
    ask(request.dump());
    EXPECT_EQ(translations.size(), 0U);
    flush(buffer(0), 128);
    EXPECT_EQ(verdict(), "out-of-bounds hazard: map allocation");
}

TEST_F(ContractRequests, ReachedListsTheTranslatedWords) {
    for (const uint32_t address : {4, 8, 16, 20}) {
        translate(address);
    }
    EXPECT_EQ(ask(R"({"what": "reached", "address": 8, "length": 12})")["reached"].dump(),
              "[8,16]");
    EXPECT_EQ(ask(R"({"what": "reached", "address": 1000000, "length": 8})")["reached"].dump(),
              "[]");
}

TEST_F(ContractRequests, BadOnesGetAnErrorAndChangeNothing) {
    const std::string before = saved();
    for (const char* request : {
             R"({"what": "probes"})",
             R"({"what": "probes", "probes": 1})",
             R"({"what": "probes", "probes": [{"start": 4}]})",
             R"({"what": "probes", "probes": [{"start": 4, "bytes": 4, "action": "jump"}]})",
             R"({"what": "fail-allocations", "count": "all"})",
             R"({"what": "fail-allocations", "count": -1})",
             R"({"what": "fail-allocations", "end_cycle": 1e30})",
             R"({"what": "fail-allocations", "nth": 4294967296})",
             R"({"what": "fail-allocations", "chance_ppm": 1000001})",
             R"({"what": "reached", "address": 0})",
             R"({"what": "reached", "address": -4, "length": 4})",
             R"({"what": "reached", "address": 4, "length": 18446744073709551615})",
         }) {
        EXPECT_TRUE(ask(request).contains("error")) << request;
    }
    EXPECT_TRUE(saved() == before);
    build(round_parameters());
    for (const char* what : {"probes", "fail-allocations", "failed-allocations", "reached"}) {
        EXPECT_EQ(ask(Json{{"what", what}}.dump())["error"],
                  std::string(what) + " needs the coherency checker");
    }
}

}  // namespace
}  // namespace rtl8196e::test

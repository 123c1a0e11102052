// SPDX-License-Identifier: MIT
#include "replay/replay.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <stdexcept>

#include "cache/cache_array.h"
#include "replay/evictions.h"

namespace rtl8196e::replay {
namespace {

constexpr CacheGeometry kCache{16384, 2, 16};
constexpr uint32_t kWay = 8192, kBase = 0x80000000, kTurns = 100;

Piece in_place(uint32_t start, uint32_t size, int32_t group) {
    return {start, size, start, false, group, 1};
}

/// Three functions of one line share a set, and are called in turn.
struct Thrashing : testing::Test {
    Thrashing() {
        FetchRecorder recorder;
        for (uint32_t call = 0; call < 3 * kTurns; ++call) {
            recorder.ran(kBase + call % 3 * kWay, 16);
        }
        log = recorder.finish();
        for (int32_t group = 0; group < 3; ++group) {
            layout.pieces.push_back(in_place(kBase + group * kWay, 16, group));
        }
    }

    FetchLog log;
    Layout layout;
};

using Misses = std::vector<uint64_t>;
using Gains = std::vector<int64_t>;

TEST_F(Thrashing, MovingAnyOneSavesTheMissesOfAll) {
    const Outcome outcome = replay(log, kCache, layout);
    EXPECT_EQ(outcome.misses, (Misses{kTurns, kTurns, kTurns, 0}));
    EXPECT_EQ(outcome.gains, Gains(3, 3 * kTurns - 2));
}

TEST_F(Thrashing, MovingASecondOneSavesNextToNothing) {
    layout.pieces[0].in_imem = true;
    const Outcome outcome = replay(log, kCache, layout);
    EXPECT_EQ(outcome.misses, (Misses{0, 1, 1, 0}));
    EXPECT_EQ(outcome.gains, (Gains{3 * kTurns - 2, 1, 1}));
}

TEST_F(Thrashing, AShiftEndsIt) {
    layout.pieces[2].address += 16;
    EXPECT_EQ(replay(log, kCache, layout).misses, (Misses{1, 1, 1, 0}));
}

TEST_F(Thrashing, AShiftOffTheLineTakesTwoLines) {
    layout.pieces[2].address += 20;
    EXPECT_EQ(replay(log, kCache, layout).misses, (Misses{1, 1, 2, 0}));
}

TEST_F(Thrashing, CodeOutsideThePiecesStillEvicts) {
    layout.pieces.resize(1);
    layout.other_cost = 10;
    const Outcome outcome = replay(log, kCache, layout);
    EXPECT_EQ(outcome.misses, (Misses{kTurns, 2 * kTurns}));
    EXPECT_EQ(outcome.gains, Gains{kTurns + 10 * (2 * kTurns - 2)});
}

TEST_F(Thrashing, BadRequestsAreRefused) {
    EXPECT_THROW(replay(log, {16384, 0, 16}, layout), std::invalid_argument);
    EXPECT_THROW(replay(log, {1000, 2, 16}, layout), std::invalid_argument);
    layout.pieces[0].group = 3;
    EXPECT_THROW(replay(log, kCache, layout), std::invalid_argument);
    layout.pieces[0] = in_place(kBase, kWay + 4, 0);
    EXPECT_THROW(replay(log, kCache, layout), std::invalid_argument);
}

/// Instruction by instruction, with each set as a list in order of use.
int64_t plain_misses(const std::vector<Run>& runs, const CacheGeometry& cache, Run left_out) {
    std::vector<std::vector<uint32_t>> sets(cache.sets());
    int64_t misses = 0;
    for (const Run& run : runs) {
        for (uint32_t pc = run.pc; pc < run.end; pc += 4) {
            if (pc >= left_out.pc && pc < left_out.end) {
                continue;
            }
            const uint32_t line = pc / cache.line_bytes;
            auto& set = sets[line % sets.size()];
            const auto found = std::find(set.begin(), set.end(), line);
            if (found != set.end()) {
                set.erase(found);
            } else {
                ++misses;
            }
            set.insert(set.begin(), line);
            set.resize(std::min<size_t>(set.size(), cache.ways));
        }
    }
    return misses;
}

TEST(Replay, AgreesWithAPlainCacheOnRandomCode) {
    constexpr uint32_t kFunctions = 30, kFunctionBytes = 100;
    std::mt19937 random(1);
    std::vector<replay::Run> runs;
    FetchRecorder recorder;
    for (int i = 0; i < 3000; ++i) {
        const uint32_t pc = kBase + 4 * (random() % (kFunctions * kFunctionBytes / 4));
        const uint32_t bytes = 4 + 4 * (random() % 20);
        for (uint32_t turns = 1 + random() % 2; turns > 0; --turns) {
            runs.push_back({pc, pc + bytes});
            recorder.ran(pc, bytes);
        }
    }
    const FetchLog log = recorder.finish();
    Layout layout;
    for (uint32_t group = 0; group < kFunctions; ++group) {
        layout.pieces.push_back(in_place(kBase + group * kFunctionBytes, kFunctionBytes, group));
    }
    for (const CacheGeometry cache : {CacheGeometry{1024, 2, 16}, {512, 1, 16}, {2048, 4, 32}}) {
        const Gains gains = replay(log, cache, layout).gains;
        const int64_t all = plain_misses(runs, cache, {});
        for (const Piece& piece : layout.pieces) {
            EXPECT_EQ(gains[piece.group],
                      all - plain_misses(runs, cache, {piece.start, piece.start + piece.size}));
        }
    }
}

TEST(Replay, UncachedCodeDoesNotMiss) {
    FetchRecorder recorder;
    recorder.ran(0xa0001000, 64);
    EXPECT_EQ(replay(recorder.finish(), kCache, {}).misses, Misses{0});
}

TEST(FetchRecorder, KeepsEvenlySpacedSlicesOfALongRun) {
    constexpr uint32_t kSliceRuns = 10, kStep = 64;
    FetchRecorder recorder(kSliceRuns, 8);
    for (uint32_t run = 0; run < 100 * kSliceRuns; ++run) {
        recorder.ran(kBase + run * kStep, 4);
        recorder.ran(kBase + run * kStep + 4, 4);
    }
    const FetchLog log = recorder.finish();
    std::vector<uint32_t> numbers;
    for (const auto& slice : log.slices) {
        ASSERT_EQ(slice.size(), kSliceRuns);
        const replay::Run first = log.runs[slice.front()];
        EXPECT_EQ(first.end - first.pc, 8);
        numbers.push_back((first.pc - kBase) / kStep / kSliceRuns);
    }
    EXPECT_EQ(numbers, (std::vector<uint32_t>{0, 16, 32, 48, 64, 80, 96}));
}

TEST(Evictions, AMissIsBlamedOnItsLinesEvictor) {
    Evictions evictions;
    evictions.filled(kBase + 4, 0, kNoLine, 80);
    evictions.filled(kBase + kWay, kWay, 0, 70);
    EXPECT_EQ(evictions.take().size(), 2);

    evictions.filled(kBase + 8, 0, kNoLine, 60);
    // The line came back since, so this time an invalidation took it.
    evictions.filled(kBase + 8, 0, kNoLine, 50);
    const auto rows = evictions.take();
    ASSERT_EQ(rows.size(), 2);
    EXPECT_EQ(rows[0].evictor_pc, Evictions::kNobody);
    EXPECT_EQ(rows[0].cycles, 50);
    EXPECT_EQ(rows[1].evictor_pc, kBase + kWay);
    EXPECT_EQ(rows[1].pc, kBase + 8);
    EXPECT_EQ(rows[1].misses, 1);
    EXPECT_EQ(rows[1].cycles, 60);
}

}  // namespace
}  // namespace rtl8196e::replay

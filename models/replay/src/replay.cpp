// SPDX-License-Identifier: MIT
// Sets do not affect each other, so the log is dealt out by set. Trying a group then replays only
// the few sets that its code touches.
#include "replay/replay.h"

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>
#include <utility>

#include "cache/cache_array.h"

namespace rtl8196e::replay {
namespace {

constexpr uint32_t kUncachedFirst = 0xa0000000, kUncachedEnd = 0xc0000000;
// Gives a piece in I-MEM tags of its own, as other code has taken its place. No cached code is
// there.
constexpr uint32_t kApart = 0x20000000;
// This part of each slice only warms the cache.
constexpr size_t kWarmUpFraction = 16;

struct Line {
    uint32_t address = kNoLine;
    uint64_t last_use = 0;
};

/// The part of a cache line that belongs to one piece.
struct Spot {
    uint32_t line;
    uint32_t set;
    uint32_t piece;
    int32_t group;
    bool in_imem;
    int64_t cost;
};

struct Fetch {
    uint32_t spot : 31;
    uint32_t counts : 1;
};

bool is_power_of_two(uint32_t number) {
    return number != 0 && (number & (number - 1)) == 0;
}

void check(const CacheGeometry& geometry, const Layout& layout) {
    constexpr uint32_t kLargestCache = 1 << 24;
    if (!is_power_of_two(geometry.line_bytes) || geometry.ways == 0 ||
        geometry.size > kLargestCache || !is_power_of_two(geometry.sets())) {
        throw std::invalid_argument("no cache has that size, those ways and those lines");
    }
    uint64_t end = 0;
    for (const Piece& piece : layout.pieces) {
        if (piece.start < end) {
            throw std::invalid_argument("the pieces must be in order, and must not overlap");
        }
        if (piece.group < kNoGroup || piece.group >= static_cast<int64_t>(layout.pieces.size())) {
            throw std::invalid_argument("a group must be -1, or less than the number of pieces");
        }
        end = uint64_t{piece.start} + piece.size;
    }
}

class Replay {
  public:
    Replay(const FetchLog& log, const CacheGeometry& geometry, const Layout& layout)
        : geometry_(geometry), layout_(layout), sets_(geometry.sets()) {
        std::vector<std::vector<uint32_t>> spots_of_run;
        spots_of_run.reserve(log.runs.size());
        for (const Run& run : log.runs) {
            spots_of_run.push_back(spots_of(run));
        }
        std::vector<uint32_t> latest(sets_.size(), UINT32_MAX);
        for (const auto& slice : log.slices) {
            const size_t warm_up = log.slices.size() > 1 ? slice.size() / kWarmUpFraction : 0;
            for (size_t i = 0; i < slice.size(); ++i) {
                for (const uint32_t spot : spots_of_run[slice[i]]) {
                    const uint32_t set = spots_[spot].set;
                    // A set's latest line hits, and changes nothing.
                    if (std::exchange(latest[set], spot) != spot) {
                        sets_[set].push_back({spot, i >= warm_up});
                    }
                }
            }
        }
    }

    [[nodiscard]] Outcome outcome() const {
        Outcome outcome{std::vector<uint64_t>(layout_.pieces.size() + 1), {}};
        for (const Piece& piece : layout_.pieces) {
            outcome.gains.resize(std::max<size_t>(outcome.gains.size(), piece.group + 1));
        }
        std::vector<int64_t> costs(sets_.size());
        for (uint32_t set = 0; set < sets_.size(); ++set) {
            run_set(set, kNothingToggled, [&](const Spot& spot) {
                ++outcome.misses[spot.piece];
                costs[set] += spot.cost;
            });
        }
        std::set<std::pair<uint32_t, int32_t>> tried;
        for (const Spot& each : spots_) {
            if (each.group != kNoGroup && tried.emplace(each.set, each.group).second) {
                int64_t rise = -costs[each.set];
                run_set(each.set, each.group, [&](const Spot& spot) { rise += spot.cost; });
                outcome.gains[each.group] += each.in_imem ? rise : -rise;
            }
        }
        return outcome;
    }

  private:
    static constexpr int32_t kNothingToggled = kNoGroup - 1;

    template <typename OnMiss>
    void run_set(uint32_t set, int32_t toggled_group, OnMiss on_miss) const {
        CacheArray<Line> cache(
            {geometry_.ways * geometry_.line_bytes, geometry_.ways, geometry_.line_bytes});
        for (const Fetch fetch : sets_[set]) {
            const Spot& spot = spots_[fetch.spot];
            if (spot.in_imem != (spot.group == toggled_group)) {
                continue;
            }
            Line* line = cache.find(spot.line);
            if (line == nullptr) {
                line = &cache.victim(spot.line);
                line->address = spot.line;
                if (fetch.counts != 0) {
                    on_miss(spot);
                }
            }
            cache.touch(*line);
        }
    }

    std::vector<uint32_t> spots_of(const Run& run) {
        std::vector<uint32_t> spots;
        if (run.pc >= kUncachedFirst && run.pc < kUncachedEnd) {
            return spots;
        }
        // MIPS16 code has odd addresses, and instructions of two bytes.
        for (uint32_t offset = 0; offset < run.end - run.pc; offset += 2) {
            const uint32_t spot = spot_at((run.pc & ~1U) + offset);
            if (spots.empty() || spots.back() != spot) {
                spots.push_back(spot);
            }
        }
        return spots;
    }

    uint32_t spot_at(uint32_t pc) {
        const auto& pieces = layout_.pieces;
        const auto after =
            std::upper_bound(pieces.begin(), pieces.end(), pc,
                             [](uint32_t at, const Piece& piece) { return at < piece.start; });
        const bool inside = after != pieces.begin() && pc - after[-1].start < after[-1].size;
        const Piece piece =
            inside ? after[-1] : Piece{0, 0, 0, false, kNoGroup, layout_.other_cost};
        const uint32_t index = inside ? after - 1 - pieces.begin() : pieces.size();

        const uint32_t address = (pc - piece.start + piece.address) ^ (piece.in_imem ? kApart : 0);
        const uint32_t line = address & ~(geometry_.line_bytes - 1);
        const auto [entry, is_new] = numbers_.try_emplace({line, index}, spots_.size());
        if (is_new) {
            const uint32_t set = line / geometry_.line_bytes % sets_.size();
            spots_.push_back({line, set, index, piece.group, piece.in_imem, piece.cost});
        }
        return entry->second;
    }

    CacheGeometry geometry_;
    const Layout& layout_;
    std::vector<Spot> spots_;
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> numbers_;
    std::vector<std::vector<Fetch>> sets_;
};

}  // namespace

Outcome replay(const FetchLog& log, const CacheGeometry& geometry, const Layout& layout) {
    check(geometry, layout);
    return Replay(log, geometry, layout).outcome();
}

}  // namespace rtl8196e::replay

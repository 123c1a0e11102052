// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <vector>

#include "cache/parameters.h"
#include "replay/fetch_log.h"

namespace rtl8196e::replay {

constexpr int32_t kNoGroup = -1;

/// Code that the linker would put at `address`. The pieces of a group enter I-MEM together.
struct Piece {
    uint32_t start;
    uint32_t size;
    /// For a piece in I-MEM, where it would be if it left.
    uint32_t address;
    bool in_imem;
    int32_t group;
    /// What a miss in it costs, in any unit.
    int64_t cost;
};

/// Code outside the pieces stays where it ran. The pieces are in order, and do not overlap.
struct Layout {
    std::vector<Piece> pieces;
    int64_t other_cost = 1;
};

struct Outcome {
    /// For each piece, and last for all other code.
    std::vector<uint64_t> misses;
    /// For each group, the cost of all misses with it outside I-MEM, less that with it inside.
    /// This includes the misses of other code that it evicts. Everything else stays in its place.
    std::vector<int64_t> gains;
};

/// Runs the log through an I-cache, as if the code had that layout.
/// Throws std::invalid_argument if the geometry or the layout is unusable.
Outcome replay(const FetchLog& log, const CacheGeometry& geometry, const Layout& layout);

}  // namespace rtl8196e::replay

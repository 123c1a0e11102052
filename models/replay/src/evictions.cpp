// SPDX-License-Identifier: MIT
#include "replay/evictions.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "archive/archive.h"
#include "cache/cache_array.h"

namespace rtl8196e::replay {
namespace {

// A key's third word must not be 0, and a line's address is even.
constexpr uint32_t kPresent = 1;

}  // namespace

template <typename Visit>
void Evictions::for_each_line(Visit visit) {
    for (uint32_t page = 0; page < pages_.size(); ++page) {
        for (uint32_t offset = 0; pages_[page] && offset < kPageBytes; offset += kShortestLine) {
            visit((*pages_[page])[offset / kShortestLine], page * kPageBytes + offset);
        }
    }
}

void Evictions::settle() {
    backlog_.drain([this](const Fill& fill) {
        Line& line = line_at(fill.line);
        if (line.evictor != line.counted_evictor || fill.pc != line.counted_pc) {
            spill(line, fill.line);
            line.counted_evictor = line.evictor;
            line.counted_pc = fill.pc;
        }
        line.sum += {1, fill.cycles};
        line.evictor = kNobody;
        if (fill.evicted != kNoLine) {
            line_at(fill.evicted).evictor = fill.pc;
        }
    });
}

void Evictions::spill(Line& line, uint32_t address) {
    if (line.sum.misses != 0) {
        sums_.add({line.counted_evictor, line.counted_pc, address | kPresent},
                  std::exchange(line.sum, {}));
    }
}

std::vector<Evictions::Row> Evictions::take() {
    settle();
    for_each_line([this](Line& line, uint32_t address) { spill(line, address); });
    std::vector<Row> rows;
    sums_.drain([&](const trace::Key& key, const Sum& sum) {
        rows.push_back({key.first, key.second, key.third & ~kPresent, sum.misses, sum.cycles});
    });
    std::sort(rows.begin(), rows.end(), [](const Row& a, const Row& b) {
        return std::tie(a.line, a.pc, a.evictor_pc) < std::tie(b.line, b.pc, b.evictor_pc);
    });
    return rows;
}

void Evictions::transfer(Archive& archive) {
    std::vector<Row> rows = take();
    archive.list("rows", rows, SIZE_MAX, [this](Archive& one, Row& row) {
        one("evictor_pc", row.evictor_pc);
        one("pc", row.pc);
        one("line", row.line);
        one("misses", row.misses);
        one("cycles", row.cycles);
        sums_.add({row.evictor_pc, row.pc, row.line | kPresent}, {row.misses, row.cycles});
    });
    std::vector<std::pair<uint32_t, uint32_t>> evicted;
    for_each_line([&](Line& line, uint32_t address) {
        if (line.evictor != kNobody) {
            evicted.emplace_back(address, std::exchange(line.evictor, kNobody));
        }
    });
    archive.list("evicted", evicted, SIZE_MAX, [this](Archive& one, auto& entry) {
        one("line", entry.first);
        one("evictor_pc", entry.second);
        line_at(entry.first).evictor = entry.second;
    });
}

inline Evictions::Line& Evictions::line_at(uint32_t address) {
    const uint32_t page = address / kPageBytes;
    if (page >= pages_.size() || !pages_[page]) {
        pages_.resize(std::max<size_t>(pages_.size(), page + 1));
        pages_[page] = std::make_unique<Page>();
    }
    return (*pages_[page])[address % kPageBytes / kShortestLine];
}

}  // namespace rtl8196e::replay

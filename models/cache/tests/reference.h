// SPDX-License-Identifier: MIT
#pragma once

#include <algorithm>
#include <cstdint>
#include <list>
#include <map>
#include <utility>
#include <vector>

#include "cache/parameters.h"

namespace rtl8196e::test {

/// A textbook cache: each set is a list of lines, the most recently used first.
class ReferenceCache {
  public:
    struct Line {
        uint32_t number;
        std::vector<uint8_t> bytes;
        bool dirty;
    };

    ReferenceCache(const CacheGeometry& geometry, std::vector<uint8_t>& dram)
        : geometry_(geometry), dram_(dram) {}

    Line* find(uint32_t address) {
        for (Line& line : set_of(address)) {
            if (line.number == address / geometry_.line_bytes) {
                return &line;
            }
        }
        return nullptr;
    }

    /// Makes the line resident and the most recently used.
    Line& use(uint32_t address) {
        std::list<Line>& set = set_of(address);
        Line line{address / geometry_.line_bytes, {}, false};
        if (const Line* resident = find(address)) {
            line = *resident;
            invalidate(address);
        } else {
            ++misses;
            const auto first = dram_.begin() + line.number * geometry_.line_bytes;
            line.bytes.assign(first, first + geometry_.line_bytes);
        }
        if (set.size() == geometry_.ways) {
            write_back(set.back());
            set.pop_back();
        }
        set.push_front(line);
        return set.front();
    }

    uint8_t& byte(Line& line, uint32_t address) const {
        return line.bytes[address % geometry_.line_bytes];
    }

    void write_back(uint32_t address) {
        if (Line* line = find(address)) {
            write_back(*line);
        }
    }

    void invalidate(uint32_t address) {
        set_of(address).remove_if(
            [&](const Line& line) { return line.number == address / geometry_.line_bytes; });
    }

    void write_back_all() {
        for (auto& numbered_set : sets_) {
            for (Line& line : numbered_set.second) {
                write_back(line);
            }
        }
    }

    void invalidate_all() { sets_.clear(); }

    uint64_t misses = 0;
    uint64_t write_backs = 0;

  private:
    std::list<Line>& set_of(uint32_t address) {
        return sets_[address % (geometry_.size / geometry_.ways) / geometry_.line_bytes];
    }

    void write_back(Line& line) {
        if (line.dirty) {
            std::copy(line.bytes.begin(), line.bytes.end(),
                      dram_.begin() + line.number * geometry_.line_bytes);
            line.dirty = false;
            ++write_backs;
        }
    }

    CacheGeometry geometry_;
    std::vector<uint8_t>& dram_;
    std::map<uint32_t, std::list<Line>> sets_;
};

struct ReferenceSram {
    uint32_t size;
    uint32_t first = 1;
    uint32_t last = 0;
    bool on = false;
    std::vector<uint8_t> bytes = std::vector<uint8_t>(size);

    uint8_t* find(uint32_t address) {
        return on && first <= address && address <= last ? &bytes[address % size] : nullptr;
    }
};

/// What the CPU and DMA see, a byte at a time. It knows nothing of time, memos or translation,
/// and shares no code with the model.
class Reference {
  public:
    Reference(const MemoryParameters& parameters, std::vector<uint8_t> contents)
        : dram(std::move(contents)),
          icache(parameters.icache, dram),
          dcache(parameters.dcache, dram),
          parameters_(parameters) {}

    uint8_t load(uint32_t address, bool cached) {
        if (const uint8_t* byte = dmem.find(address)) {
            return *byte;
        }
        if (cached && !parameters_.ideal) {
            return dcache.byte(dcache.use(address), address);
        }
        apply_uncached_rule(address);
        return dram[address];
    }

    uint8_t peek(uint32_t address, bool cached) {
        if (const uint8_t* byte = dmem.find(address)) {
            return *byte;
        }
        ReferenceCache::Line* line = cached ? dcache.find(address) : nullptr;
        return line != nullptr ? dcache.byte(*line, address) : dram[address];
    }

    void store(uint32_t address, bool cached, uint8_t value) {
        if (uint8_t* byte = dmem.find(address)) {
            *byte = value;
        } else if (!cached || parameters_.ideal) {
            apply_uncached_rule(address);
            ReferenceCache::Line* line = dcache.find(address);
            if (line != nullptr && parameters_.uncached_hit == UncachedHit::kUpdate) {
                dcache.byte(*line, address) = value;
            }
            dram[address] = value;
        } else if (dcache.find(address) == nullptr && !parameters_.write_allocate) {
            dram[address] = value;
        } else {
            ReferenceCache::Line& line = dcache.use(address);
            dcache.byte(line, address) = value;
            if (parameters_.write_through) {
                dram[address] = value;
            } else {
                line.dirty = true;
            }
        }
    }

    uint8_t fetch(uint32_t address, bool cached) {
        if (const uint8_t* byte = imem.find(address)) {
            return *byte;
        }
        return cached && !parameters_.ideal ? icache.byte(icache.use(address), address)
                                            : dram[address];
    }

    void control(unsigned bit) {
        if (bit == 8 || bit == 9) {
            dcache.write_back_all();
        }
        if (bit == 0 || bit == 9) {
            dcache.invalidate_all();
        }
        if (bit == 1) {
            icache.invalidate_all();
        }
        if ((bit == 4 || bit == 5) && !parameters_.ideal) {
            imem.on = bit == 4;
            for (uint32_t address = imem.first; imem.on && address <= imem.last; ++address) {
                *imem.find(address) = dram[address];
            }
        }
        if (bit == 10 || bit == 11) {
            dmem.on = bit == 10;
        }
    }

    std::vector<uint8_t> dram;
    ReferenceCache icache;
    ReferenceCache dcache;
    ReferenceSram imem{16384};
    ReferenceSram dmem{8192};

  private:
    void apply_uncached_rule(uint32_t address) {
        const UncachedHit rule = parameters_.uncached_hit;
        if (rule == UncachedHit::kFlush) {
            dcache.write_back(address);
        }
        if (rule == UncachedHit::kFlush || rule == UncachedHit::kInvalidate) {
            dcache.invalidate(address);
        }
    }

    MemoryParameters parameters_;
};

}  // namespace rtl8196e::test

// SPDX-License-Identifier: MIT
// The CPU's loads and stores: cpu-read-stale, uncached-alias and owned-write.
#include "cache/checker/checker.h"

namespace rtl8196e::checker {

void Checker::check_load(const RtlOrigin& origin, const Access& access, const DataLine* line) {
    const uint32_t address = line_of(access.address);
    const Party load{line != nullptr ? Role::kLoad : Role::kUncachedLoad, origin};
    if (const auto finding = read_lost(load, address, mask_of(access))) {
        log_.add(*finding);
    }
    Mark* mark = marks_.find(address);
    if (mark == nullptr || line == nullptr || (mark->stale & mask_of(access)) == 0) {
        return;
    }
    const ByteMask stale = mark->stale & mask_of(access);
    const ByteMask wrong = differing(line, stale);
    const Mark::Word& word = mark->first_word(stale);
    log_.add(about({Kind::kCpuReadStale,
                    wrong != 0 ? Severity::kCorruption : Severity::kHazard,
                    {load, word.dma_write, word.handover},
                    word.location},
                   address, wrong != 0 ? wrong : stale, wrong != 0 ? line->data.data() : nullptr,
                   in_dram(address)));
}

void Checker::check_store(const RtlOrigin& origin, const Access& access, uint32_t value) {
    const uint32_t line = line_of(access.address);
    const uint32_t offset = access.address - line;
    const bool cached = (access.page_flags & RTL_CACHED) != 0;
    const Party store{cached ? Role::kStore : Role::kUncachedStore, origin};
    Bytes stored{};
    write_big_endian(&stored[offset], access.size, value);

    const OwnedBytes::Range* owned =
        (flags(line) & kOwned) != 0 ? owned_.find(access.address, access.size) : nullptr;
    if (owned != nullptr) {
        const uint32_t first = std::max(access.address, owned->bytes.address);
        const uint32_t end =
            std::min(access.address + access.size, owned->bytes.address + owned->bytes.length);
        Bytes before{};
        peek(line, before.data(), lines_.line_bytes());
        log_.add(about({Kind::kOwnedWrite,
                        Severity::kHazard,
                        {store, handover_of(owned->location)},
                        owned->location},
                       line, byte_mask(first - line, end - first), stored.data(), before.data()));
    }
    if ((flags(line) & kWatched) != 0) {
        writers_.note(store, access.address, &stored[offset], access.size, locate(access.address));
    }
    if ((flags(line) & (kFetched | kInImem)) != 0) {
        code_written(store, line, mask_of(access), &stored[offset]);
    }
    if (Mark* mark = marks_.find(line)) {
        mark->stale &= ~mask_of(access);
        mark->forgive_loss(mask_of(access));
        marks_.tidy(line);
    }
}

void Checker::check_alias(const Party& party, const Access& access) {
    const uint32_t line = line_of(access.address);
    const ByteMask dirty = dirty_bytes(line, lines_.find(line));
    ByteMask met = dirty & mask_of(access);
    // Whichever bytes make the line dirty, its write-back would undo a store.
    if (met == 0 && party.role == Role::kUncachedStore) {
        met = dirty;
    }
    if (met != 0) {
        log_.add(about_dirty({Kind::kUncachedAlias,
                              Severity::kHazard,
                              {party, last_store(line, met, party.origin.cycle)},
                              locate(line + __builtin_ctz(met))},
                             line, met));
    }
}

}  // namespace rtl8196e::checker

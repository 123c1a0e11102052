// SPDX-License-Identifier: MIT
// The CPU's loads and stores: cpu-read-stale, uncached-alias and owned-write.
#include "cache/checker/checker.h"

namespace rtl8196e::checker {

void Checker::check_load(const RtlOrigin& origin, const Access& access, const DataLine* line) {
    const uint32_t address = line_of(access.address);
    const Party load{line != nullptr ? Role::kLoad : Role::kUncachedLoad, origin};
    if ((flags(address) & (kOwned | kInRing)) != 0) {
        const uint8_t* data = line != nullptr ? line->data : in_dram(address);
        contract_.loaded(load, {access.address, access.size}, data + (access.address - address));
    }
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
    const Severity severity = wrong != 0 ? Severity::kCorruption : Severity::kHazard;
    const uint32_t reporter = word.reporter[static_cast<unsigned>(severity)];
    if (reporter == 0) {
        appoint_reporter(word, severity, origin.pc);
    } else if (reporter != origin.pc) {
        return;
    }
    log_.add(about({Kind::kCpuReadStale,
                    severity,
                    {load, word.dma_write, word.fill, word.handover},
                    word.location},
                   address, wrong != 0 ? wrong : stale, wrong != 0 ? line->data : nullptr,
                   in_dram(address)));
}

// A frame is read from a hundred places, yet one invalidate is missing: its first reader speaks.
void Checker::appoint_reporter(const Mark::Word& first, Severity severity, uint32_t pc) {
    constexpr uint32_t kMaxPartBytes = 2048;
    if (!first.location) {
        return;
    }
    const uint32_t part = first.location->part_address;
    visit_lines(part, kMaxPartBytes, kMarked, [&](uint32_t line, ByteMask /*bytes*/) {
        for (Mark::Word& word : marks_.find(line)->words) {
            uint32_t& reporter = word.reporter[static_cast<unsigned>(severity)];
            if (reporter == 0 && word.location && word.location->part_address == part) {
                reporter = pc;
            }
        }
    });
}

void Checker::note_early_fill(const RtlOrigin& origin, uint32_t line) {
    if ((flags(line) & kResident) == 0) {
        early_fills_[line % early_fills_.size()] = {line, origin};
    }
}

Party Checker::early_fill(uint32_t line, const Party& handover) const {
    const EarlyFill& fill = early_fills_[line % early_fills_.size()];
    const bool since = handover.role != Role::kNobody && fill.origin.cycle >= handover.origin.cycle;
    return fill.line == line && since ? Party{Role::kFill, fill.origin} : Party{};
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

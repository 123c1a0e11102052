// SPDX-License-Identifier: MIT
// Instructions that are older than the last write to them: stale-fetch.
#include <cstring>

#include "cache/checker/checker.h"

namespace rtl8196e::checker {
namespace {

bool is_jump(uint32_t instruction) {
    constexpr uint32_t kJ = 2;
    constexpr uint32_t kBeqZeroZero = 0x1000;
    return instruction >> 26 == kJ || instruction >> 16 == kBeqZeroZero;
}

/// A kernel flips such a word while it runs, and either version will do until the flush.
bool is_jump_label(uint32_t before, uint32_t after) {
    return (before == 0 || is_jump(before)) && (after == 0 || is_jump(after));
}

}  // namespace

bool Checker::fetch_first(const RtlOrigin& origin, uint32_t address) {
    bool kept = true;
    for (uint32_t line = line_of(address); line <= (address | ~fetch_line_mask_);
         line += lines_.line_bytes()) {
        kept &= take_code(origin, line, kFetched);
    }
    return kept;
}

void Checker::imem_filled(const RtlOrigin& origin, uint32_t address, uint32_t length) {
    imem_switched_off();
    for (uint32_t offset = 0; offset < length && dram_.holds(address + offset);
         offset += lines_.line_bytes()) {
        take_code(origin, address + offset, kInImem);
    }
}

/// The I-cache or I-MEM copies a line from DRAM. Returns false if translations had to go.
bool Checker::take_code(const RtlOrigin& origin, uint32_t line, LineFlags holder) {
    shadow_.set(line, holder);
    memos_.drop(line);
    if ((flags(line) & (kResident | kMarked)) == 0) {
        return true;
    }
    const Mark* mark = marks_.find(line);
    bool kept = mark == nullptr || !translated_.retranslate(line, mark->lost);
    const ByteMask dirty =
        dirty_bytes(line, lines_.find(line)) & ~(mark != nullptr ? mark->stale : 0);
    for (uint32_t offset = 0; offset < lines_.line_bytes(); offset += 4) {
        if (const ByteMask bytes = dirty & byte_mask(offset, 4)) {
            kept &= outdate_code(last_store(line, bytes, origin.cycle), line, bytes, holder);
        }
    }
    return kept;
}

/// `data` is about to be written, from the first of `bytes` on.
void Checker::code_written(const Party& writer, uint32_t line, ByteMask bytes,
                           const uint8_t* data) {
    Bytes before{};
    peek(line, before.data(), lines_.line_bytes());
    ByteMask changed = 0;
    for (; bytes != 0; bytes &= bytes - 1) {
        const uint32_t offset = __builtin_ctz(bytes);
        changed |= before[offset] != *data++ ? 1U << offset : 0;
    }
    if (changed != 0) {
        outdate_code(writer, line, changed, flags(line));
    }
}

bool Checker::outdate_code(const Party& writer, uint32_t line, ByteMask bytes, LineFlags holders) {
    Mark& mark = mark_line(line);
    const ByteMask fresh = bytes & ~(mark.old_in_icache | mark.old_in_imem);
    mark.old_in_icache |= (holders & kFetched) != 0 ? bytes : 0;
    mark.old_in_imem |= (holders & kInImem) != 0 ? bytes : 0;
    mark.change_words(bytes, [&](Mark::Word& word, uint32_t) { word.code_write = writer; });
    return !translated_.retranslate(line, fresh);
}

bool Checker::is_suspect_code(uint32_t address) {
    const Mark* mark = marks_.find(line_of(address));
    return mark != nullptr && ((mark->old_in_icache | mark->old_in_imem | mark->lost) &
                               byte_mask(lines_.offset(address), 4)) != 0;
}

void Checker::check_fetch(const RtlOrigin& origin, uint32_t address, const uint8_t* word,
                          bool in_imem) {
    if (!dram_.holds(address)) {
        return;
    }
    const uint32_t line = line_of(address);
    const ByteMask bytes = byte_mask(address - line, 4);
    if (const auto finding = read_lost({Role::kFetch, origin}, line, bytes)) {
        log_.add(*finding);
    }
    Mark* mark = marks_.find(line);
    if (mark != nullptr && ((in_imem ? mark->old_in_imem : mark->old_in_icache) & bytes) != 0) {
        report_fetch(origin, address, word, mark->first_word(bytes).code_write, !in_imem);
    }
}

void Checker::check_uncached_fetch(const RtlOrigin& origin, uint32_t address) {
    const uint32_t line = line_of(address);
    const ByteMask bytes = byte_mask(address - line, 4);
    if (const auto finding = read_lost({Role::kFetch, origin}, line, bytes)) {
        log_.add(*finding);
    }
    if (const ByteMask dirty = dirty_bytes(line, lines_.find(line)) & bytes) {
        report_fetch(origin, address, in_dram(address), last_store(line, dirty, origin.cycle),
                     false);
    }
}

void Checker::report_fetch(const RtlOrigin& origin, uint32_t address, const uint8_t* word,
                           const Party& writer, bool curable) {
    const DataLine* real = lines_.find(address);
    std::array<uint8_t, 4> newest{};
    for (uint32_t i = 0, offset = lines_.offset(address); i < newest.size(); ++i, ++offset) {
        const bool in_cache = real != nullptr && real->dirty()[offset] != 0;
        newest[i] = in_cache ? real->data[offset] : *in_dram(address + i);
    }
    const bool wrong = std::memcmp(word, newest.data(), newest.size()) != 0;
    Finding finding = about({Kind::kStaleFetch,
                             wrong ? Severity::kCorruption : Severity::kHazard,
                             {Party{Role::kFetch, origin}, writer}},
                            address, byte_mask(0, 4), wrong ? word : nullptr, newest.data());
    const bool jump_label =
        is_jump_label(read_big_endian(word, 4), read_big_endian(newest.data(), 4));
    // One copy may leave a whole program stale, while one routine patches every label.
    finding.first_party_is_site = wrong && jump_label;
    if (curable && jump_label) {
        log_.suspect(finding);
    } else {
        log_.add(finding);
    }
}

void Checker::icache_invalidated(const RtlOrigin& origin) {
    log_.excuse(Kind::kStaleFetch, 0, dram_.size, origin.cycle);
    shadow_.clear_everywhere(kFetched);
    marks_.change_all([](uint32_t /*line*/, Mark& mark) { mark.old_in_icache = 0; });
}

void Checker::imem_switched_off() {
    shadow_.clear_everywhere(kInImem);
    marks_.change_all([](uint32_t /*line*/, Mark& mark) { mark.old_in_imem = 0; });
}

}  // namespace rtl8196e::checker

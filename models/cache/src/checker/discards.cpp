// SPDX-License-Identifier: MIT
// Dirty bytes that are dropped: dirty-discarded. Correct code drops bytes that it no longer needs,
// so a loss is reported only when somebody reads it.
#include "cache/checker/checker.h"

namespace rtl8196e::checker {
namespace {

/// Until then, a boot has not had the time to put memory to new uses.
constexpr uint64_t kEarlyBootCycles = 10000000;
constexpr uint32_t kLinesOfReusedPage = 4;

}  // namespace

void Checker::resetting(const RtlOrigin& origin, bool cold) {
    reset_ = {Role::kReset, origin};
    old_ring_start_ = ring_start_;
    writers_.note_reset(reset_, dram_, cold);
    // What was lost before is of no concern to the next boot.
    marks_.change_all([](uint32_t /*line*/, Mark& mark) { mark.forgive_loss(UINT32_MAX); });
    if (!cold) {
        discard_all(reset_);
    }
    marks_.change_all([](uint32_t /*line*/, Mark& mark) {
        mark.stale = mark.old_in_icache = mark.old_in_imem = 0;
    });
    shadow_.clear_everywhere(kResident | kDirty | kFetched | kInImem);
    shadow_.forget_stores();
    contract_.reset();
}

void Checker::discard(const Party& party, uint32_t line, ByteMask bytes) {
    // Bytes that DMA has replaced since were due to go.
    if (const Mark* known = marks_.find(line)) {
        bytes &= ~known->stale;
    }
    if (bytes == 0) {
        return;
    }
    const DataLine* real = lines_.find(line);
    const uint8_t* values = real != nullptr ? real->data : in_dram(line);
    Mark& mark = mark_line(line);
    for (ByteMask left = bytes; left != 0; left &= left - 1) {
        mark.lost_values[__builtin_ctz(left)] = values[__builtin_ctz(left)];
    }
    mark.lost |= bytes;
    mark.damaged |= real != nullptr ? differing(real, bytes & real->dirty_mask()) : 0;
    mark.change_words(bytes, [&](Mark::Word& word, uint32_t offset) {
        word.discard = party;
        word.lost_store = last_store(line, bytes & byte_mask(offset, 4), party.origin.cycle);
    });
}

// The unlucky cache may hold megabytes, of which only the last stores were in any danger.
void Checker::discard_all(const Party& party) {
    for (const uint32_t word : shadow_.recent_words()) {
        discard(party, line_of(word), shadow_.dirty(word) & byte_mask(lines_.offset(word), 4));
    }
    for (const DataLine& line : lines_.lines()) {
        if (line.is_dirty()) {
            discard(party, line.address, line.dirty_mask());
        }
    }
}

std::optional<Finding> Checker::read_lost(const Party& reader, uint32_t line, ByteMask bytes) {
    Mark* mark = marks_.find(line);
    if (mark == nullptr || (mark->lost & bytes) == 0) {
        return std::nullopt;
    }
    const bool damaged = (mark->damaged & bytes) != 0;
    const ByteMask read = bytes & (damaged ? mark->damaged : mark->lost);
    const Mark::Word& word = mark->first_word(read);
    std::optional<Finding> finding;
    if (word.discard.role != Role::kReset || !is_reused_since_reset(line, reader.origin.cycle)) {
        Bytes stored{};
        for (uint32_t i = 0; i < lines_.line_bytes(); ++i) {
            stored[i] = (mark->lost >> i & 1) != 0 ? mark->lost_values[i] : *in_dram(line + i);
        }
        finding = about({Kind::kDirtyDiscarded,
                         damaged ? Severity::kCorruption : Severity::kHazard,
                         {word.discard, word.lost_store, reader},
                         locate(line + __builtin_ctz(read))},
                        line, read, damaged ? in_dram(line) : nullptr, stored.data());
    }
    mark->forgive_loss(bytes);
    marks_.tidy(line);
    return finding;
}

// Programs read memory that they never wrote, such as a structure's padding. Among the new boot's
// own stores, that is no attempt to hear from the old one.
bool Checker::is_reused_since_reset(uint32_t address, uint64_t now) {
    if (now < reset_.origin.cycle + kEarlyBootCycles) {
        return false;
    }
    const uint32_t page = address & -Shadow::kPageBytes;
    uint32_t stored = 0;
    for (uint32_t line = page; line < page + Shadow::kPageBytes; line += lines_.line_bytes()) {
        stored += shadow_.was_stored(line) || dirty_bytes(line, lines_.find(line)) != 0 ? 1 : 0;
    }
    return stored >= kLinesOfReusedPage;
}

void Checker::forgive_losses(uint32_t address, uint32_t length, Part part) {
    // A frame is read by whole words, at both of its ends.
    if (part == Part::kBuffer) {
        length = (length + address % 4 + 3) & ~3U;
        address &= ~3U;
    }
    visit_lines(address, length, kMarked, [this](uint32_t line, ByteMask bytes) {
        marks_.find(line)->forgive_loss(bytes);
        marks_.tidy(line);
    });
}

}  // namespace rtl8196e::checker

// SPDX-License-Identifier: MIT
// Lines that leave the D-cache: writeback-over-dma.
#include "cache/checker/checker.h"

namespace rtl8196e::checker {

void Checker::operate(const RtlOrigin& origin, uint32_t line, const DataLine* real,
                      unsigned operation) {
    if ((operation & RTL_WRITE_BACK) != 0) {
        if (real != nullptr && real->is_dirty()) {
            evicting(origin, *real);
        }
        if (Mark* mark = marks_.find(line)) {
            check_unlucky_write_back(origin, line, *mark);
        }
        log_.excuse(Kind::kDmaReadStale, line, lines_.line_bytes(), origin.cycle);
        shadow_.clear(line, kDirty);
    } else {
        discard({Role::kInvalidate, origin}, line, dirty_bytes(line, real));
    }
    if ((operation & RTL_INVALIDATE) != 0) {
        shadow_.clear(line, kResident | kDirty);
        if (Mark* mark = marks_.find(line)) {
            mark->stale = 0;
        }
    }
    marks_.tidy(line);
}

void Checker::operating_on_all(const RtlOrigin& origin, unsigned operation) {
    if ((operation & RTL_WRITE_BACK) != 0) {
        for (const DataLine& line : lines_.lines()) {
            if (line.is_dirty()) {
                evicting(origin, line);
            }
        }
        marks_.change_all(
            [&](uint32_t line, Mark& mark) { check_unlucky_write_back(origin, line, mark); });
        log_.excuse(Kind::kDmaReadStale, 0, dram_.size, origin.cycle);
    } else {
        discard_all({Role::kInvalidate, origin});
    }
    contract_.lifetimes().all_flushed(origin.cycle);
    const bool invalidates = (operation & RTL_INVALIDATE) != 0;
    shadow_.clear_everywhere(invalidates ? kResident | kDirty : kDirty);
    if (invalidates) {
        marks_.change_all([](uint32_t /*line*/, Mark& mark) { mark.stale = 0; });
    }
}

void Checker::check_write_back(const RtlOrigin& origin, const DataLine& line) {
    writers_.note({Role::kWriteBack, origin}, line.address, line.data, lines_.line_bytes(),
                  std::nullopt);
    Mark* mark = marks_.find(line.address);
    if (const ByteMask wrong = mark != nullptr ? differing(&line, mark->stale) : 0) {
        log_.add(over_dma(origin, line.address, *mark, wrong, &line));
        mark->stale = 0;
        marks_.tidy(line.address);
    }
}

void Checker::check_unlucky_write_back(const RtlOrigin& origin, uint32_t line, Mark& mark) {
    if (mark.stale != 0 && shadow_.dirty(line) != 0) {
        log_.add(over_dma(origin, line, mark, mark.stale, nullptr));
        // The real line may have been clean, and then it is as stale as before.
        mark.stale = differing(lines_.find(line), mark.stale);
    }
}

/// `real` is null for a hazard.
Finding Checker::over_dma(const RtlOrigin& origin, uint32_t line, Mark& mark, ByteMask bytes,
                          const DataLine* real) {
    const ByteMask dirty = real != nullptr ? real->dirty_mask() : shadow_.dirty(line);
    const ByteMask stored = (dirty & bytes) != 0 ? dirty & bytes : dirty;
    const Mark::Word& word = mark.first_word(bytes);
    Finding finding{
        Kind::kWriteBackOverDma,
        real != nullptr ? Severity::kCorruption : Severity::kHazard,
        {last_store(line, stored, origin.cycle), word.dma_write, {Role::kWriteBack, origin}},
        word.location};
    finding.store_address = line + __builtin_ctz(stored);
    if (word.location) {
        finding.store_location = owned_.find_beside(*finding.store_address, *word.location);
    }
    return about(finding, line, bytes, real != nullptr ? real->data : nullptr, in_dram(line));
}

}  // namespace rtl8196e::checker

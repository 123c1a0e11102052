// SPDX-License-Identifier: MIT
// The switch's reads and writes: dma-read-stale and stray-dma.
#include "cache/checker/checker.h"

namespace rtl8196e::checker {
namespace {

bool is_part(const Transfer& transfer, Part part) {
    return transfer.location && transfer.location->part == part;
}

bool is_tx(const std::optional<Location>& location) {
    return location && location->slot.ring == Ring::kTx;
}

/// The switch catches up with the CPU at check points, and by then sees what the CPU did meanwhile.
Party after(Party dma, uint64_t cycle) {
    dma.origin.cycle = std::max(dma.origin.cycle, cycle);
    return dma;
}

}  // namespace

void Checker::check_dma(uint64_t cycle, const Transfer& transfer) {
    const Role role = transfer.written != nullptr ? Role::kDmaWrite : Role::kDmaRead;
    const Party dma = after({role, {cycle, 0, 0}}, cpu_.cycle);
    if (!transfer.location || is_part(transfer, Part::kRingWord)) {
        reported_in_slot_[is_tx(transfer.location) ? 1 : 0].reset();
    }
    const bool in_ram = dram_.holds(transfer.address, transfer.length);
    if (!in_ram || transfer.ring_predates_reset) {
        report_stray(dma, transfer, in_ram);
    }
    if (in_ram && transfer.location && !transfer.ring_predates_reset) {
        contract_.dma(dma, *transfer.location, {transfer.address, transfer.length});
    }
    if (in_ram && transfer.written != nullptr) {
        note_dma_write(dma, transfer);
    } else if (in_ram && !transfer.ring_predates_reset) {
        check_dma_read(dma, transfer);
    }
}

void Checker::report_stray(const Party& dma, const Transfer& transfer, bool in_ram) {
    // Looking at an old ring's descriptors does no harm yet.
    const bool harms = !in_ram || transfer.written != nullptr || is_part(transfer, Part::kBuffer);
    Finding finding{Kind::kStrayDma,
                    harms ? Severity::kCorruption : Severity::kHazard,
                    {dma, handover_of(transfer.location)},
                    transfer.location,
                    transfer.address,
                    transfer.length};
    if (transfer.ring_predates_reset) {
        finding.parties = {dma, old_ring_start_, reset_};
    } else if (finding.parties[1].role == Role::kNobody) {
        finding.parties[1] = ring_start_;
    }
    report_once_per_slot(finding);
}

void Checker::check_dma_read(const Party& dma, const Transfer& transfer) {
    const bool is_ring_word = is_part(transfer, Part::kRingWord);
    // Of a ring word that the CPU owns, the switch uses the owner bit alone.
    const uint32_t last = transfer.address + transfer.length - 1;
    const bool idle = is_ring_word && (*in_dram(last) & kOwnerBit) == 0;
    if (is_tx(transfer.location)) {
        tx_read_ = dma;
    }
    const auto check_line = [&](uint32_t line, ByteMask bytes) {
        if (auto finding = read_lost(dma, line, bytes)) {
            finding->parties[2] = after(dma, finding->parties[0].origin.cycle);
            finding->location = transfer.location;
            report_once_per_slot(*finding);
        }
        const DataLine* real = lines_.find(line);
        ByteMask dirty = dirty_bytes(line, real) & bytes;
        if (dirty == 0) {
            return;
        }
        // What the switch has written since is the newer value.
        const Mark* mark = marks_.find(line);
        dirty &= ~(mark != nullptr ? mark->stale : 0);
        if (dirty == 0) {
            return;
        }
        ByteMask wrong = real != nullptr ? differing(real, dirty & real->dirty_mask()) : 0;
        if (idle && wrong != 0 && (real->data[last - line] & kOwnerBit) == 0) {
            wrong = 0;
        }
        const ByteMask read = wrong != 0 ? wrong : dirty;
        const Party store = last_store(line, read, dma.origin.cycle);
        const Party reader = after(dma, store.origin.cycle);
        const Finding finding = about_dirty({Kind::kDmaReadStale,
                                             wrong != 0 ? Severity::kCorruption : Severity::kHazard,
                                             {store, reader, handover_of(transfer.location)},
                                             transfer.location},
                                            line, read);
        // A running engine may look between a ring word's store and its flush. A kick must wait.
        const bool kicked = is_tx(transfer.location) && kick_cycle_ > store.origin.cycle;
        if (is_ring_word && !kicked && (idle || wrong == 0)) {
            log_.suspect(finding);
        } else {
            report_once_per_slot(finding);
        }
    };
    visit_lines(idle ? last : transfer.address, idle ? 1 : transfer.length, kResident | kMarked,
                check_line);
}

void Checker::note_dma_write(const Party& dma, const Transfer& transfer) {
    const LineFlags met = shadow_.flags(transfer.address, transfer.length + 3);
    if ((met & kWatched) != 0) {
        writers_.note(after(dma, writers_.last_cycle()), transfer.address, transfer.written,
                      transfer.length, transfer.location);
    }
    if ((met & kMarked) != 0) {
        forgive_losses(transfer.address, transfer.length,
                       transfer.location ? transfer.location->part : Part::kBuffer);
    }
    const auto note_line = [&](uint32_t line, ByteMask bytes) {
        if ((flags(line) & (kFetched | kInImem)) != 0) {
            code_written(dma, line, bytes,
                         transfer.written + (line + __builtin_ctz(bytes) - transfer.address));
        }
        if ((flags(line) & kResident) != 0) {
            Mark& mark = mark_line(line);
            mark.stale |= bytes;
            mark.change_words(bytes, [&](Mark::Word& word, uint32_t /*offset*/) {
                word.handover = handover_of(transfer.location);
                word.fill = early_fill(line, word.handover);
                word.dma_write = after(dma, word.fill.origin.cycle);
                word.location = transfer.location;
                word.reporter = {};
            });
        }
    };
    visit_lines(transfer.address, transfer.length, kResident | kFetched | kInImem, note_line);
}

// A frame's many lines were stored from many places, yet one flush is missing.
void Checker::report_once_per_slot(const Finding& finding) {
    const auto part = finding.location ? finding.location->part : Part::kBuffer;
    const unsigned bit = 8 * static_cast<unsigned>(finding.kind) +
                         4 * static_cast<unsigned>(finding.severity) + static_cast<unsigned>(part);
    auto& reported = reported_in_slot_[is_tx(finding.location) ? 1 : 0];
    if (!reported[bit]) {
        reported[bit] = true;
        log_.add(finding);
    }
}

}  // namespace rtl8196e::checker

// SPDX-License-Identifier: MIT
#include "cache/contract/cpu_rules.h"

#include <utility>

namespace rtl8196e::checker {
namespace {

constexpr uint32_t kIdShift = 6;
constexpr uint32_t kGlobal = 1U << 8;
constexpr uint32_t kValid = 1U << 9;
/// The stack has finished with a batch of frames by then.
constexpr uint64_t kHandlingMs = 1;

}  // namespace

void TlbWatch::reset() {
    entries_ = {};
    newest_id_ = swept_entries_ = 0;
    may_start_again_ = false;
}

void TlbWatch::entry_written(const RtlOrigin& origin, uint32_t index, uint32_t hi, uint32_t lo) {
    const bool is_private = (lo & (kValid | kGlobal)) == kValid;
    entries_[index] = {is_private ? Party{Role::kTlbWrite, origin} : Party{},
                       hi >> kIdShift & kLastId};
    // A program has run on under its old id, so the flush was for something else.
    may_start_again_ &= !is_private;
    const bool goes_on = index == std::exchange(swept_to_, index) + 1;
    swept_entries_ = (lo & kValid) != 0 ? 0 : 1 + (goes_on ? swept_entries_ : 0);
    if (swept_entries_ >= kEntries / 2) {
        expect_new_id();
        flush_ = {Role::kTlbFlush, origin};
        first_flushed_ = index + 1 - swept_entries_;
    }
}

// A flush looks entries up with a page's number. A change of address space writes the id alone.
void TlbWatch::entry_hi_written(const RtlOrigin& origin, uint32_t hi) {
    if (hi >> RTL_PAGE_BITS != 0) {
        return;
    }
    const uint32_t id = hi >> kIdShift;
    if (id == 0 && may_start_again_) {
        may_start_again_ = false;
        newest_id_ = 0;
        const bool has_flushed =
            flush_ && origin.cycle < flush_.origin.cycle + FindingLog::kGraceCycles;
        restart_ = has_flushed ? flush_ : Party{Role::kNewAsid, origin};
        for (Entry& entry : entries_) {
            entry.is_old = bool{entry.write};
        }
    }
    newest_id_ = std::max(newest_id_, id);
}

void TlbWatch::check_old_entry(const RtlOrigin& origin, uint32_t index, uint32_t address) {
    Entry& entry = entries_[index];
    if (entry.id > newest_id_) {
        return;
    }
    entry.is_old = false;
    // Which program meets it is chance, so the site is where the ids started again.
    Finding finding{
        Kind::kStaleTlbEntry, Severity::kHazard, {restart_, entry.write, {Role::kTlbUse, origin}}};
    finding.address = address;
    finding.length = 1;
    finding.details = {{Detail::kTlbEntry, index}, {Detail::kAsid, entry.id}};
    if (restart_.role == Role::kTlbFlush) {
        finding.details.emplace_back(Detail::kFirstFlushed, first_flushed_);
    }
    scene_.log.add(finding);
}

void TrapWatch::frame_received(uint64_t cycle) {
    if (cycle > frame_cycle_ + kHandlingMs * scene_.cycles_per_ms) {
        unblamed_frames_ = 0;
    }
    ++unblamed_frames_;
    frame_cycle_ = cycle;
}

void TrapWatch::trapped(const RtlOrigin& origin, const ByteRange& bytes, bool is_store) {
    if (frame_cycle_ == 0 || origin.cycle > frame_cycle_ + kHandlingMs * scene_.cycles_per_ms) {
        return;
    }
    // A wild pointer's trap is a crash, which the kernel reports.
    if (!scene_.dram.holds(physical(bytes.address))) {
        return;
    }
    frames_ += std::exchange(unblamed_frames_, 0);
    Finding finding{Kind::kAlignmentTrap,
                    Severity::kHazard,
                    {{{is_store ? Role::kStore : Role::kLoad, origin}}}};
    finding.address = physical(bytes.address);
    finding.length = bytes.length;
    finding.details = {{Detail::kTraps, ++traps_}, {Detail::kFrames, frames_}};
    scene_.log.add(finding);
}

}  // namespace rtl8196e::checker

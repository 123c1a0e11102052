// SPDX-License-Identifier: MIT
#include "replay/fetch_log.h"

#include <utility>

#include "trace/flat_table.h"

namespace rtl8196e::replay {
namespace {

// A loop this short fits any I-cache, so only its first turn can miss.
constexpr uint32_t kShortLoopBytes = 256;

}  // namespace

void FetchRecorder::close_run() {
    const uint32_t bytes = open_.end - open_.pc;
    const bool repeats = open_.pc == last_.pc && open_.end == last_.end;
    if (bytes == 0 || (repeats && bytes <= kShortLoopBytes)) {
        return;
    }
    last_ = open_;
    if (runs_in_slice_ == slice_runs_) {
        next_slice();
    }
    ++runs_in_slice_;
    if (keeping_) {
        slices_.back().push_back(open_);
    }
}

void FetchRecorder::next_slice() {
    runs_in_slice_ = 0;
    keeping_ = ++slice_number_ % stride_ == 0;
    if (!keeping_) {
        return;
    }
    if (slices_.size() == most_slices_) {
        for (size_t i = 1; i < most_slices_ / 2; ++i) {
            slices_[i] = std::move(slices_[2 * i]);
        }
        slices_.resize(most_slices_ / 2);
        stride_ *= 2;
    }
    slices_.emplace_back().reserve(slice_runs_);
}

FetchLog FetchRecorder::finish() {
    close_run();
    FetchLog log;
    trace::FlatTable<uint32_t> numbers;  // From 1, as a new entry is 0.
    for (const auto& slice : std::exchange(slices_, {})) {
        auto& indices = log.slices.emplace_back();
        indices.reserve(slice.size());
        for (const Run& run : slice) {
            uint32_t& number = numbers[{run.pc, 0, run.end - run.pc}];
            if (number == 0) {
                log.runs.push_back(run);
                number = log.runs.size();
            }
            indices.push_back(number - 1);
        }
    }
    return log;
}

}  // namespace rtl8196e::replay

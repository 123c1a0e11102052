// SPDX-License-Identifier: MIT
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace rtl8196e::replay {

/// Code that ran from `pc` straight through to `end`, which it excludes. Addresses are virtual.
struct Run {
    uint32_t pc;
    uint32_t end;
};

/// Each slice is an unbroken stretch of execution, as indices into `runs`.
struct FetchLog {
    std::vector<Run> runs;
    std::vector<std::vector<uint32_t>> slices;
};

/// Keeps slices at even distances, so that a workload of any length takes the same memory.
class FetchRecorder {
  public:
    /// `most_slices` must be even.
    explicit FetchRecorder(size_t slice_runs = 1 << 15, size_t most_slices = 128)
        : slice_runs_(slice_runs), most_slices_(most_slices) {}

    void ran(uint32_t pc, uint32_t bytes) {
        if (pc == open_.end) {
            open_.end += bytes;
            return;
        }
        close_run();
        open_ = {pc, pc + bytes};
    }

    FetchLog finish();

  private:
    void close_run();
    void next_slice();

    size_t slice_runs_, most_slices_;
    Run open_{}, last_{};
    /// Of all slices so far, one in `stride_` is kept.
    uint64_t slice_number_ = 0, stride_ = 1;
    size_t runs_in_slice_ = 0;
    bool keeping_ = true;
    std::vector<std::vector<Run>> slices_{1};
};

}  // namespace rtl8196e::replay

// SPDX-License-Identifier: MIT
#include "cache/dram_timing.h"

#include <cmath>

namespace rtl8196e {

DramTiming::DramTiming(const DramParameters& parameters, uint32_t cpu_mhz, uint32_t dram_bytes)
    : clock_(std::max(1LL, std::llround((cpu_mhz << kTickBits) / parameters.mhz))),
      cas_(parameters.cas * clock_),
      precharge_(parameters.t_rp * clock_),
      activate_(parameters.t_rcd * clock_),
      write_recovery_(parameters.t_wr * clock_),
      refresh_(parameters.t_rfc * clock_),
      refresh_interval_(parameters.refresh_interval * clock_),
      row_shift_(__builtin_ctz(parameters.row_bytes)),
      bank_shift_(parameters.interleave_banks ? row_shift_
                                              : __builtin_ctz(dram_bytes / parameters.banks)),
      bank_mask_(parameters.banks - 1),
      beat_shift_(__builtin_ctz(parameters.bytes_per_clock)) {
    state_.next_refresh = refresh_interval_;
    for (uint32_t bytes = 1; bytes < short_bursts_.size(); ++bytes) {
        short_bursts_[bytes] = long_burst(bytes);
    }
}

}  // namespace rtl8196e

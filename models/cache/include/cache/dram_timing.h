// SPDX-License-Identifier: MIT
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "cache/parameters.h"

namespace rtl8196e {

/// A fraction of a CPU cycle, fine enough for the DRAM clock not to drift.
using Ticks = uint64_t;
constexpr unsigned kTickBits = 8;

/// When a DRAM serves a burst, given its open rows, its refreshes and the bursts before.
class DramTiming {
  public:
    static constexpr uint32_t kMaxBanks = 8;

    DramTiming(const DramParameters& parameters, uint32_t cpu_mhz, uint32_t dram_bytes);

    /// Both return the time of the last beat. A burst stays in one row.
    Ticks read(Ticks at, uint32_t address, uint32_t bytes) {
        state_.free_at = open_row(at, address) + cas_ + burst(bytes);
        return state_.free_at;
    }

    Ticks write(Ticks at, uint32_t address, uint32_t bytes) {
        state_.free_at = open_row(at, address) + burst(bytes);
        bank_of(address).precharge_from = state_.free_at + write_recovery_;
        return state_.free_at;
    }

    /// Keeps everyone else waiting after the last burst, and returns until when.
    Ticks hold(Ticks duration) { return state_.free_at += duration; }

    [[nodiscard]] Ticks clock() const { return clock_; }
    [[nodiscard]] Ticks free_at() const { return state_.free_at; }
    [[nodiscard]] uint32_t row_bytes() const { return 1U << row_shift_; }
    [[nodiscard]] uint64_t row_changes() const { return state_.row_changes; }
    void transfer(Archive& archive);

  private:
    static constexpr uint32_t kNoRow = UINT32_MAX;
    static constexpr uint32_t kLongestLine = 32;

    struct Bank {
        uint32_t row = kNoRow;
        Ticks precharge_from = 0;
    };

    struct State {
        std::array<Bank, kMaxBanks> banks;
        Ticks free_at = 0;
        Ticks next_refresh = 0;
        uint64_t row_changes = 0;
    };

    Bank& bank_of(uint32_t address) { return state_.banks[(address >> bank_shift_) & bank_mask_]; }

    [[nodiscard]] Ticks burst(uint32_t bytes) const {
        return bytes < short_bursts_.size() ? short_bursts_[bytes] : long_burst(bytes);
    }
    [[nodiscard]] Ticks long_burst(uint32_t bytes) const {
        return (((bytes - 1) >> beat_shift_) + 1) * clock_;
    }

    Ticks open_row(Ticks at, uint32_t address) {
        at = std::max(at, state_.free_at);
        if (__builtin_expect(at >= state_.next_refresh, 0)) {
            at = refresh(at);
        }
        Bank& bank = bank_of(address);
        const uint32_t row = address >> row_shift_;
        if (bank.row == row) {
            return at;
        }
        const Ticks closed =
            bank.row == kNoRow ? at : std::max(at, bank.precharge_from) + precharge_;
        bank.row = row;
        ++state_.row_changes;
        return closed + activate_;
    }

    /// Only the last refresh that was due can still be under way. It leaves every bank closed.
    Ticks refresh(Ticks at) {
        const Ticks began = at - at % refresh_interval_;
        state_.next_refresh = began + refresh_interval_;
        state_.banks.fill({});
        return std::max(at, began + refresh_);
    }

    Ticks clock_, cas_, precharge_, activate_, write_recovery_, refresh_, refresh_interval_;
    uint32_t row_shift_, bank_shift_, bank_mask_, beat_shift_;
    std::array<Ticks, kLongestLine + 1> short_bursts_{};  ///< By their bytes.
    State state_;
};

}  // namespace rtl8196e

// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>

#include "cache/dram_timing.h"
#include "cache/parameters.h"

namespace rtl8196e {

/// The time, and only the time, of transfers that leave the core: the write buffer, and DRAM
/// shared with DMA. Transfers are served in order, so a read waits for buffered writes.
/// The CPU's calls take the present cycle and return the one at which it goes on.
class Bus {
  public:
    static constexpr uint32_t kMaxWrites = 16;

    Bus(const MemoryParameters& parameters, uint32_t dram_bytes);

    uint64_t fetch(uint64_t cycle, uint32_t address, uint32_t bytes) {
        state_.cpu_bytes_read += bytes;
        return to_cycle(dram_.read(to_ticks(cycle), address, bytes) + fetch_);
    }

    uint64_t read(uint64_t cycle, uint32_t address, uint32_t bytes) {
        state_.cpu_bytes_read += bytes;
        return to_cycle(dram_.read(to_ticks(cycle), address, bytes) + read_);
    }

    /// Stalls only while the write buffer is full.
    uint64_t write(uint64_t cycle, uint32_t address, uint32_t bytes) {
        Ticks& entry_free_at = state_.writes[state_.write_count++ & write_mask_];
        const Ticks accepted = std::max(to_ticks(cycle), entry_free_at);
        entry_free_at = dram_.write(std::max(accepted, dram_.free_at()) + write_, address, bytes);
        state_.cpu_bytes_written += bytes;
        return to_cycle(accepted);
    }

    /// The device itself is busy for `dram_clocks` more.
    [[nodiscard]] uint64_t device_register(uint64_t cycle, uint32_t dram_clocks) const {
        return to_cycle(drained(cycle) + register_ + dram_clocks * dram_.clock());
    }

    [[nodiscard]] uint64_t flash(uint64_t cycle) const { return to_cycle(drained(cycle) + flash_); }

    /// Returns the nanoseconds that the transfer takes, waiting included.
    uint64_t dma(uint64_t now_ns, uint32_t address, uint32_t bytes, bool write);

    [[nodiscard]] uint64_t cycle_at(uint64_t ns) const { return ns * cpu_mhz_ / 1000; }
    void report(nlohmann::json& counters) const;
    void transfer(Archive& archive);

  private:
    struct State {
        std::array<Ticks, kMaxWrites> writes{};  ///< When each entry has drained.
        uint64_t write_count = 0;
        uint64_t cpu_bytes_read = 0;
        uint64_t cpu_bytes_written = 0;
        uint64_t dma_bytes_read = 0;
        uint64_t dma_bytes_written = 0;
    };

    static Ticks to_ticks(uint64_t cycle) { return cycle << kTickBits; }
    static uint64_t to_cycle(Ticks ticks) { return (ticks + to_ticks(1) - 1) >> kTickBits; }

    [[nodiscard]] Ticks drained(uint64_t cycle) const {
        return std::max(to_ticks(cycle), state_.writes[(state_.write_count - 1) & write_mask_]);
    }

    uint32_t cpu_mhz_;
    uint32_t write_mask_;
    Ticks fetch_, read_, write_, dma_word_, register_, flash_;
    DramTiming dram_;
    State state_;
};

}  // namespace rtl8196e

// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>

#include "cache/contract/scene.h"

namespace rtl8196e::checker {

/// Finds stale-tlb-entry. Linux gives out address space ids in order, and must empty the TLB before
/// it starts again at 0.
class TlbWatch {
  public:
    explicit TlbWatch(Scene& scene) : scene_(scene) {}

    void entry_written(const RtlOrigin& origin, uint32_t index, uint32_t hi, uint32_t lo);
    void entry_hi_written(const RtlOrigin& origin, uint32_t hi);
    /// The next id is a new one, whether or not a flush shows it.
    void expect_new_id() { may_start_again_ = newest_id_ == kLastId; }
    void entry_used(const RtlOrigin& origin, uint32_t index, uint32_t address) {
        if (entries_[index].is_old) {
            check_old_entry(origin, index, address);
        }
    }
    void reset();
    void transfer(Archive& archive);

  private:
    static constexpr uint32_t kEntries = 32;
    static constexpr uint32_t kLastId = 63;

    struct Entry {
        Party write;  ///< Nobody, unless it maps a page of one address space.
        uint32_t id = 0;
        bool is_old = false;
    };

    void check_old_entry(const RtlOrigin& origin, uint32_t index, uint32_t address);

    Scene& scene_;
    std::array<Entry, kEntries> entries_;
    uint32_t newest_id_ = 0;
    bool may_start_again_ = false;
    /// The last run of writes that emptied one entry after the other.
    uint32_t swept_to_ = 0;
    uint32_t swept_entries_ = 0;
    Party flush_;
    uint32_t first_flushed_ = 0;
    Party restart_;
};

/// Finds alignment-trap: the kernel's own traps while it handles a frame.
class TrapWatch {
  public:
    explicit TrapWatch(Scene& scene) : scene_(scene) {}

    void frame_received(uint64_t cycle);
    void frame_sent(uint64_t cycle) { frame_cycle_ = cycle; }
    void trapped(const RtlOrigin& origin, const ByteRange& bytes, bool is_store);
    void transfer(Archive& archive);

  private:
    Scene& scene_;
    uint64_t frame_cycle_ = 0;
    uint32_t traps_ = 0;
    uint32_t frames_ = 0;  ///< Those received that were followed by a trap.
    uint32_t unblamed_frames_ = 0;
};

}  // namespace rtl8196e::checker

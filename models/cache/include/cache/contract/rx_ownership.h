// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "cache/contract/scene.h"

namespace rtl8196e::checker {

/// Follows how the CPU takes received frames: owned-read, unfilled-buffer and early-read.
class RxOwnership {
  public:
    explicit RxOwnership(Scene& scene) : scene_(scene) {}

    void handed_over(const Slot& slot, const std::vector<OwnedRange>& ranges);
    void dma_wrote(const Party& dma, const Location& location);
    void completed(const Slot& slot);
    void rings_changed(const PortView& view);

    void word_loaded(const RtlOrigin& origin, const Slot& slot, bool switch_owns);
    /// That tells the CPU of every frame so far.
    void position_read(const RtlOrigin& origin);
    /// Returns the slot of the frame, if this is the load with which the CPU takes it.
    std::optional<uint32_t> descriptor_loaded(const Party& load, const ByteRange& bytes);
    void buffer_loaded(const Party& load, const ByteRange& bytes, const OwnedBytes::Range& buffer);

    void allocation_failed(const RtlOrigin& origin);

    /// Otherwise the take cannot be seen, as after a restore of a state without these rules.
    [[nodiscard]] bool knows_descriptor(const Slot& slot) const;
    /// Of the slot's last frame: the load that took it, the switch's last write, and what failed.
    [[nodiscard]] Party taker(const Slot& slot) const { return party_of(slot, &Entry::take); }
    [[nodiscard]] Party filler(const Slot& slot) const { return party_of(slot, &Entry::dma); }
    [[nodiscard]] Party failed_allocation(const Slot& slot) const {
        return party_of(slot, &Entry::failed_allocation);
    }
    void transfer(Archive& archive);

  private:
    static constexpr size_t kMaxEarlyLoads = 4;
    static constexpr uint32_t kNoSlot = UINT32_MAX;

    struct EarlyLoad {
        Party load;
        uint32_t offset;
        uint32_t length;
        bool is_before_dma;
    };

    /// A slot of either ring, since its last handover.
    struct Entry {
        uint32_t descriptor = 0;
        uint32_t written_bytes = 0;  ///< How much of it the switch writes.
        uint32_t buffer = 0;
        uint32_t partner = kNoSlot;  ///< The frame's slot in the other ring.
        bool is_filled = false;
        bool is_buffer_reported = false;
        Party dma;
        Party owner_check;  ///< The one that showed the CPU that it is filled.
        Party take;
        Party failed_allocation;  ///< The first since then.
        std::vector<EarlyLoad> early_loads;
    };

    Entry& entry(const Slot& slot);
    [[nodiscard]] Party party_of(const Slot& slot, Party Entry::*party) const;
    void note_seen(Entry& entry, const RtlOrigin& origin);
    void report_early_load(const Slot& slot, const Entry& entry);
    void guard(const Slot& slot, const Entry& entry);

    Scene& scene_;
    std::array<std::vector<Entry>, kFirstTx> rings_;
    std::map<uint32_t, Slot> descriptors_;
    uint32_t last_filled_mbuf_ = kNoSlot;
    /// Where the frame lies that the CPU took last.
    uint32_t taken_mbuf_ = kNoSlot;
    uint32_t taken_buffer_ = 0;
};

}  // namespace rtl8196e::checker

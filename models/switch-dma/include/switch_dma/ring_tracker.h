// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "common/ownership.h"
#include "switch_dma/cpu_port.h"
#include "switch_dma/dma_bus.h"
#include "switch_dma/parameters.h"
#include "switch_dma/phys.h"

namespace rtl8196e::switch_dma {

/// Follows the owner bits of the running rings for an observer. The switch only ever tells it
/// things, so it cannot change what the switch does.
class RingTracker : public OwnershipTracker {
  public:
    struct Tracked {
        bool running = false;
        uint32_t address = 0;
        /// Until a wrap bit shows where the ring ends, its words are watched but mean nothing.
        bool wraps = false;
        /// For each slot, the ring word with which it was handed over, or 0.
        std::vector<uint32_t> handed;
    };

    RingTracker(const Parameters& parameters, const CpuPort& port, const Phys& phys, DmaBus& bus)
        : parameters_(parameters), port_(port), phys_(phys), bus_(bus) {}

    void set_observer(OwnershipObserver* observer);
    void ring_words_written(uint32_t address, uint32_t length) override;
    [[nodiscard]] PortView view() const override;

    /// One entry for each ring, or none if there is no observer.
    [[nodiscard]] std::vector<Tracked> state() const;
    /// Call once the switch's own state and DRAM are back.
    void restore(const std::vector<Tracked>& state);

    /// Call when a ring may have started, stopped or moved.
    void rings_changed() {
        if (observer_ != nullptr) {
            follow_rings();
        }
    }

    /// Call when an engine has stepped past a slot and cleared its owner bit.
    void completed(RingId ring, uint32_t index) {
        if (observer_ != nullptr) {
            complete(ring, index);
        }
    }

    void kicked() {
        if (observer_ != nullptr) {
            observer_->kicked();
        }
    }

    void received_without_vlan() {
        if (observer_ != nullptr) {
            observer_->received_without_vlan();
        }
    }

    void accessed(PortAccess access) {
        if (observer_ != nullptr) {
            observer_->port_accessed(access);
        }
    }

    void frame_sent(RingId ring, uint32_t index, const Frame& frame, const TxRequest& request) {
        if (observer_ != nullptr) {
            observer_->frame_sent(
                slot_of(ring, index), frame.bytes.data(), frame.length,
                {request.sources.begin(), request.sources.begin() + request.source_count});
        }
    }

  private:
    void follow_rings();
    void complete(RingId ring, uint32_t index);
    void measure(RingId ring);
    void resize(RingId ring, uint32_t slots);
    void announce_ranges();
    uint32_t word_in_dram(RingId ring, uint32_t index);
    void follow_word(RingId ring, uint32_t index, uint32_t word);
    void give_back(RingId ring, uint32_t index, Return reason);
    void collect_ranges(RingId ring, uint32_t descriptor);

    const Parameters& parameters_;
    const CpuPort& port_;
    const Phys& phys_;
    DmaBus& bus_;
    OwnershipObserver* observer_ = nullptr;
    std::array<Tracked, kRings> rings_;
    std::vector<OwnedRange> ranges_;
};

}  // namespace rtl8196e::switch_dma

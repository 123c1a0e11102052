// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>

#include "cache/contract/rx_ownership.h"
#include "cache/contract/scene.h"

namespace rtl8196e::checker {

/// Finds traffic that waits for something which will not come, and rings whose two ends disagree.
///
/// A busy CPU may be late for good reasons. So a wait counts only while the CPU sleeps, when
/// nothing is left to run but timers, or while the driver keeps polling in vain.
class Liveness {
  public:
    Liveness(Scene& scene, RxOwnership& rx) : scene_(scene), rx_(rx) {}

    /// Call at each access to a device, which a timer's interrupt makes at the least.
    void time_passed(uint64_t cycle, uint64_t idle_cycles) {
        has_slept_ = idle_cycles != idle_at_reset_.value_or(idle_cycles);
        if (cycle >= next_look_) {
            look({cycle, idle_cycles, vain_polls_});
        }
    }
    void reset();

    void rings_changed(const PortView& view);
    void handed_over(const Slot& slot, const RtlOrigin& origin);
    void completed(const Slot& slot, const Party& handover);
    void port_accessed(PortAccess access, const RtlOrigin& origin);
    /// `is_next_owned` says whether the CPU sees a TX ring's next slot as the switch's.
    void kicked(const RtlOrigin& origin, const std::array<bool, kRingCount>& is_next_owned);
    void tx_word_fetched(const Slot& slot, bool switch_owns) {
        rings_[ring_number(slot)].is_kicked = switch_owns;
    }

    /// A load of a word of the RX pkthdr ring, or of the one behind its end.
    void polled(const RtlOrigin& origin, uint32_t index, bool finds_nothing);
    void frame_taken(uint32_t index);

    /// The stack has put a frame in its queue for the driver; or that queue has no frame left.
    void frame_queued(const RtlOrigin& origin);
    void queue_emptied() { enqueue_ = {}; }
    void allocation_failed(const RtlOrigin& origin) {
        failure_cycle_ = origin.cycle;
        rx_.allocation_failed(origin);
    }
    void transfer(Archive& archive);

  private:
    struct Moment {
        uint64_t cycle = 0;
        uint64_t idle_cycles = 0;
        uint64_t vain_polls = 0;
    };

    /// Times a condition. It starts again whenever `progress` changes.
    struct Wait {
        bool is_running = false;
        bool is_reported = false;
        uint64_t progress = 0;
        Moment since;
    };

    struct RingState {
        uint32_t address = 0;  ///< 0 while it is stopped.
        uint32_t position = 0;
        uint64_t completions = 0;
        /// The last slot that the driver took or sent, and how many since it was at slot 0.
        uint32_t driver_slot = 0;
        uint32_t lap_slots = 0;
        Party handover;
        Party rewind;  ///< Until the two ends are seen to agree.
        bool is_kicked = false;
        Wait wait;
    };

    // liveness.cpp
    void look(const Moment& now);
    bool has_lasted(Wait& wait, bool holds, uint64_t progress, const Moment& now, uint64_t ms);
    void follow_driver(const Slot& slot, const Party& party);
    void report(const Finding& finding, const Slot& slot, const Details& details = {});
    void report_position(const Party& party, const Slot& slot, const Party& evidence);

    // rx_liveness.cpp
    void pkthdr_armed(uint32_t index);
    void look_at_rx(const PortView& view, const Moment& now);
    void report_waiting_frame(const PortView& view);
    void report_starving(const Slot& slot);

    // tx_liveness.cpp
    void look_at_tx(const PortView& view, const Moment& now);
    void report_tx_position(uint32_t ring);

    Scene& scene_;
    RxOwnership& rx_;
    std::array<RingState, kRingCount> rings_;

    uint64_t next_look_ = 0;
    std::optional<uint64_t> idle_at_reset_;
    bool has_slept_ = false;
    /// A boot loader never sleeps, and owes nothing to a ring that it leaves behind.
    bool has_driver_ = false;
    uint64_t link_down_cycle_ = 0;

    std::deque<uint32_t> waiting_;  ///< Received frames that the CPU has not taken, oldest first.
    std::optional<uint32_t> taken_out_of_turn_;
    uint64_t frames_gone_ = 0;
    uint64_t vain_polls_ = 0;
    Party poll_;
    uint32_t polled_slot_ = 0;
    bool was_poll_vain_ = false;
    bool has_polled_past_ = false;  ///< In vain and elsewhere, while the oldest frame waited.
    Party acknowledge_;
    bool is_acknowledged_unseen_ = false;  ///< It came after a poll, and none has followed.
    Party mask_;
    uint64_t failure_cycle_ = 0;  ///< Of the last allocation that failed.
    Wait frame_wait_, acknowledge_wait_;

    Party kick_;
    Party enqueue_;  ///< The first since the stack's queue was empty.
    Wait queue_wait_;
};

}  // namespace rtl8196e::checker

// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>

#include "switch_dma/dma_engine.h"
#include "switch_dma/mac.h"

namespace rtl8196e::switch_dma {

/// Moves frames from the driver's TX rings into the packet buffer.
class TxEngine : public DmaEngine {
  public:
    enum class Phase : uint8_t { kFetch, kData, kGiveBack };

    struct State {
        Pace pace;
        Phase phase;
        // One bit for each TX ring.
        uint32_t rings_to_visit;
        uint32_t rings_to_report_drained;
        bool faults_have_seen_frame;
        // The current slot, from kData on.
        uint32_t queue;
        uint32_t word;
        TxRequest request;
        uint32_t source;
        uint32_t source_offset;
        Frame frame;
    };

    TxEngine(const sc_core::sc_module_name& name, const SharedBlocks& shared, DmaBus& bus,
             RingTracker& tracker, Mac& mac, State& state);

    /// TXFD.
    void kick();
    /// Forgets the frame in hand, whose slot stays the switch's. Call when the engine has been
    /// started or stopped, or a ring has been changed under it.
    void restart();
    /// Call when something that the engine may be waiting for has happened.
    void resume();
    void room_freed();

  private:
    bool step() override;
    [[nodiscard]] RingId ring() const { return kFirstTxRing + state_.queue; }
    bool fetch();
    bool find_slot();
    void raise_for_queue(uint32_t bit_of_first_ring);
    void read_data();
    bool finish_frame();

    Mac& mac_;
    State& state_;
};

}  // namespace rtl8196e::switch_dma

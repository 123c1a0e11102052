// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>

#include "switch_dma/dma_engine.h"

namespace rtl8196e::switch_dma {

/// Moves frames from the packet buffer into the driver's buffers.
class RxEngine : public DmaEngine {
  public:
    enum class Phase : uint8_t { kFetch, kData, kDescriptors, kGiveBack };

    struct State {
        Pace pace;
        Phase phase;
        bool ran_out;
        bool faults_have_seen_frame;
        uint32_t mbufs_to_skip;
        // The current slots, if has_slots.
        bool has_slots;
        uint32_t pkthdr_word;
        uint32_t mbuf_word;
        ByteRange buffer;
        // The current frame, from kData on.
        uint32_t length;  ///< With the FCS, if the driver wants it.
        uint32_t written;
        Frame frame;
    };

    RxEngine(const sc_core::sc_module_name& name, const SharedBlocks& shared, DmaBus& bus,
             RingTracker& tracker, State& state);

    /// Forgets the slots and the frame in hand. Call when the engine has been started or stopped,
    /// or its rings or queue have been changed under it.
    void restart();
    /// The status comes back at once if there is still no slot.
    void run_out_acknowledged();

  private:
    bool step() override;
    [[nodiscard]] bool has_work() const;
    bool fetch();
    uint32_t fetch_slots();
    bool run_out(uint32_t status);
    bool begin_frame();
    void write_data();
    void write_descriptors();
    void finish_frame();
    void drop_frame(Drop reason);
    void pop_frame();

    State& state_;
};

}  // namespace rtl8196e::switch_dma

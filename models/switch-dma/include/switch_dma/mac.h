// SPDX-License-Identifier: MIT
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "switch_dma/cable.h"
#include "switch_dma/shared_blocks.h"

namespace rtl8196e::switch_dma {

/// The jack's port: it queues what arrives for the CPU, and sends the other queue at wire speed.
class Mac : public TimedModule {
  public:
    struct State {
        uint64_t due_ns;
        uint64_t free_ns;  ///< The end of the gap after the last frame.
        bool sending;
        bool looped_back;
        Frame frame;
    };

    struct Outputs {
        FrameSink first_bit_out;
        /// A frame's last bit passes the jack.
        std::function<void(const uint8_t* frame, size_t length, bool outbound)> capture;
        std::function<void()> queued_for_cpu;
        std::function<void()> room_freed;
    };

    Mac(const sc_core::sc_module_name& name, const SharedBlocks& shared, State& state,
        Outputs outputs);

    /// The frame's last bit arrives now.
    void receive(const Frame& frame);
    void receive_oversize(const uint8_t* frame, size_t length);
    /// Starts on the queue to the wire, unless it is busy.
    void send();

  private:
    bool link_carries(Direction direction);
    bool port_carries(Direction direction);
    void queue_for_cpu(const Frame& frame);
    void start_frame();
    void on_wake() override;

    SharedBlocks shared_;
    State& state_;
    Outputs outputs_;
};

}  // namespace rtl8196e::switch_dma

// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>

#include "switch_dma/frame.h"
#include "switch_dma/statistics.h"

namespace rtl8196e::switch_dma {

/// The packet memory, which the queue to the CPU and the queue to the wire share page by page.
class PacketBuffer {
  public:
    static constexpr uint32_t kBytes = 32 * 1024;
    static constexpr uint32_t kPageBytes = 128;
    static constexpr uint32_t kPages = kBytes / kPageBytes;
    /// Frames for the CPU cannot keep the others out.
    static constexpr uint32_t kMaxPagesPerQueue = kPages * 3 / 4;

    enum Queue : uint8_t { kToCpu, kToWire };

    struct QueueState {
        uint32_t first_page;
        uint32_t pages;
        uint32_t frames;
        std::array<uint16_t, kPages> lengths;  ///< By a frame's first page.
        std::array<uint8_t, kBytes> bytes;
    };
    using State = std::array<QueueState, 2>;

    PacketBuffer(State& state, Statistics& statistics) : state_(state), statistics_(statistics) {}

    [[nodiscard]] uint32_t frames(Queue queue) const { return state_[queue].frames; }
    [[nodiscard]] bool empty(Queue queue) const { return frames(queue) == 0; }
    [[nodiscard]] uint32_t used_bytes() const { return used_pages() * kPageBytes; }
    [[nodiscard]] bool has_room(Queue queue, uint32_t length) const;

    /// There must be room.
    void push(Queue queue, const Frame& frame);
    void copy_front(Queue queue, Frame& frame) const;
    void pop(Queue queue);
    void drop_all(Queue queue, Drop reason);

  private:
    [[nodiscard]] uint32_t used_pages() const {
        return state_[kToCpu].pages + state_[kToWire].pages;
    }

    State& state_;
    Statistics& statistics_;
};

}  // namespace rtl8196e::switch_dma

// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <deque>
#include <functional>

#include "switch_dma/fault_injector.h"
#include "switch_dma/frame.h"
#include "switch_dma/phys.h"
#include "switch_dma/statistics.h"
#include "switch_dma/timeline.h"

namespace rtl8196e::switch_dma {

using FrameSink = std::function<void(const Frame&)>;

/// Holds frames until their time has come, and lets them out no faster than the wire can.
class Lane : public TimedModule {
  public:
    static constexpr size_t kMaxFrames = 65536;

    /// Which of its bits a frame's time refers to.
    enum class Edge : uint8_t { kFirstBit, kLastBit };

    struct Waiting {
        uint64_t ready_ns;
        Frame frame;
    };

    struct State {
        uint64_t due_ns;
        uint64_t free_ns;        ///< The end of the gap after the last frame.
        uint64_t last_ready_ns;  ///< Later frames are not ready before this.
        std::deque<Waiting> waiting;
    };

    Lane(const sc_core::sc_module_name& name, Timeline& timeline, State& state, const Phys& phys,
         Edge edge, FrameSink sink);

    /// Queues a frame behind the others; later ones may overtake it for `aside_ns`.
    /// Returns false if the lane is full.
    bool put(const Frame& frame, uint64_t ready_ns, uint64_t aside_ns = 0);
    [[nodiscard]] size_t frames() const { return state_.waiting.size(); }

  private:
    [[nodiscard]] uint64_t departure(const Frame& frame, uint64_t ready_ns) const;
    void let_out(const Frame& frame);
    void schedule();
    void on_wake() override;

    State& state_;
    const Phys& phys_;
    Edge edge_;
    FrameSink sink_;
};

/// All that lies between the jack and the far end, with the faults that happen there.
class Cable : public sc_core::sc_module {
  public:
    struct State {
        Lane::State far_sender;
        Lane::State inbound;
        Lane::State outbound;
    };

    /// `jack` gets a frame at its last bit, `far_end` at its first.
    Cable(const sc_core::sc_module_name& name, Timeline& timeline, State& state, const Phys& phys,
          FaultInjector& faults, Statistics& statistics, FrameSink jack, FrameSink far_end);

    void from_far_end(const Frame& frame, uint64_t end_ns);
    /// The frame's first bit leaves now.
    void from_jack(const Frame& frame);

  private:
    void carry_inbound(Frame frame);
    void carry(const Frame& frame, Direction direction);

    const Timeline& timeline_;
    const Phys& phys_;
    FaultInjector& faults_;
    Statistics& statistics_;
    Lane far_sender_;
    Lane inbound_;
    Lane outbound_;
};

}  // namespace rtl8196e::switch_dma

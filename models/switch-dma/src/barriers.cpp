// SPDX-License-Identifier: MIT
#include "switch_dma/barriers.h"

#include <utility>

namespace rtl8196e::switch_dma {
namespace {

/// Fewer may be meant for someone else.
constexpr uint64_t kTellingFrames = 3;

}  // namespace

void Barriers::stopped(Direction direction, Barrier barrier) {
    Streak& present = streak(direction);
    present = {present.last == barrier ? present.frames + 1 : 1, barrier};
}

Barrier Barriers::in_registers(Direction direction) const {
    const CpuPortState& cpu = port_.registers();
    const bool rx = direction == Direction::kRx;
    const std::pair<Barrier, bool> candidates[] = {
        {Barrier::kClockStopped, !port_.has_clock()},
        {Barrier::kPhyPoweredDown, !phys_.has_mode() && phys_.is_powered_down()},
        {Barrier::kNoLinkMode, !phys_.has_mode()},
        {Barrier::kLoopBack, !rx && cpu.has(control::kLoopBack)},
        {Barrier::kPortOff, jack_is_off()},
        {Barrier::kNotForwarding, rx && jack_discards()},
        {Barrier::kRxOff, rx && !cpu.has(control::kRxEnable)},
        {Barrier::kNotReady, rx && !cpu.switch_ready},
        {Barrier::kTxOff, !rx && !cpu.has(control::kTxEnable)},
        {Barrier::kNoFcs, !rx && refuses_cpu_frames()},
    };
    for (const auto& [barrier, holds] : candidates) {
        if (holds) {
            return barrier;
        }
    }
    return Barrier::kNone;
}

std::vector<Barriers::Stoppage> Barriers::stoppages() const {
    const bool is_up = port_.registers().has(control::kRxEnable | control::kTxEnable);
    std::vector<Stoppage> found;
    for (const Direction direction : {Direction::kRx, Direction::kTx}) {
        const auto [frames, last] = streak(direction);
        const Barrier standing = in_registers(direction);
        if (standing != Barrier::kNone && (is_up || frames > 0)) {
            found.push_back({direction, standing, frames});
        } else if (last != Barrier::kNone && frames >= kTellingFrames) {
            found.push_back({direction, last, frames});
        }
    }
    return found;
}

}  // namespace rtl8196e::switch_dma

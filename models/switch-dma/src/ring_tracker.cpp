// SPDX-License-Identifier: MIT
#include "switch_dma/ring_tracker.h"

#include <algorithm>

#include "switch_dma/big_endian.h"

namespace rtl8196e::switch_dma {

void RingTracker::set_observer(OwnershipObserver* observer) {
    observer_ = observer;
    rings_ = {};
    rings_changed();
}

std::vector<RingTracker::Tracked> RingTracker::state() const {
    return {rings_.begin(), observer_ != nullptr ? rings_.end() : rings_.begin()};
}

void RingTracker::restore(const std::vector<Tracked>& state) {
    if (observer_ == nullptr) {
        return;
    }
    if (state.empty()) {
        follow_rings();
        ring_words_written(0, UINT32_MAX);
    } else {
        std::copy(state.begin(), state.end(), rings_.begin());
    }
}

PortView RingTracker::view() const {
    const CpuPortState& registers = port_.registers();
    PortView view{registers.control,      registers.interrupt_mask, registers.interrupt_status,
                  registers.switch_ready, phys_.link_up(),          {}};
    for (RingId id = 0; id < kRings; ++id) {
        const Tracked& ring = rings_[id];
        view.rings[id] = {ring.address, static_cast<uint32_t>(ring.handed.size()), ring.wraps,
                          registers.rings[id].index};
    }
    return view;
}

void RingTracker::follow_rings() {
    for (RingId id = 0; id < kRings; ++id) {
        const RingState& ring = port_.registers().rings[id];
        Tracked& tracked = rings_[id];
        const bool running = port_.runs_on(id) && !ring.predates_reset;
        if (tracked.running && (!running || tracked.address != ring.address_of(0))) {
            resize(id, 0);
            tracked = {};
        }
        if (running && !tracked.running) {
            tracked.running = true;
            tracked.address = ring.address_of(0);
            measure(id);
        }
    }
}

/// Finds the ring's end, in the CPU's view because the ring may still be in the cache.
void RingTracker::measure(RingId ring) {
    Tracked& tracked = rings_[ring];
    std::array<uint8_t, ring_word::kBytes> bytes{};
    uint32_t slots = 0;
    tracked.wraps = false;
    while (!tracked.wraps && slots < DmaBus::kMaxSlots &&
           observer_->peek(tracked.address + slots * bytes.size(), bytes.data(), bytes.size())) {
        tracked.wraps = ring_word::wraps(bytes.back());
        ++slots;
    }
    resize(ring, slots);
    for (uint32_t index = 0; tracked.wraps && index < slots; ++index) {
        follow_word(ring, index, word_in_dram(ring, index));
    }
}

void RingTracker::resize(RingId ring, uint32_t slots) {
    std::vector<uint32_t>& handed = rings_[ring].handed;
    if (slots == handed.size()) {
        return;
    }
    for (uint32_t index = slots; index < handed.size(); ++index) {
        give_back(ring, index, Return::kRingStopped);
    }
    handed.resize(slots);
    announce_ranges();
}

void RingTracker::announce_ranges() {
    std::vector<ByteRange> ranges;
    for (const Tracked& tracked : rings_) {
        const auto length = static_cast<uint32_t>(tracked.handed.size() * ring_word::kBytes);
        if (length > 0) {
            ranges.push_back({tracked.address, length});
        }
    }
    observer_->watch_ring_words(ranges);
}

void RingTracker::ring_words_written(uint32_t address, uint32_t length) {
    const uint64_t end = uint64_t{address} + length;
    for (RingId id = 0; id < kRings; ++id) {
        const Tracked& tracked = rings_[id];
        uint32_t index = (std::max(address, tracked.address) - tracked.address) / ring_word::kBytes;
        for (; index < tracked.handed.size() && tracked.address + index * ring_word::kBytes < end;
             ++index) {
            const uint32_t word = word_in_dram(id, index);
            // A lost wrap bit is ignored: drivers may rewrite the last word in two steps.
            if (ring_word::wraps(word) && (!tracked.wraps || index + 1 < tracked.handed.size())) {
                measure(id);
            } else if (tracked.wraps) {
                follow_word(id, index, word);
            }
        }
    }
}

void RingTracker::complete(RingId ring, uint32_t index) {
    const Tracked& tracked = rings_[ring];
    if (index < tracked.handed.size()) {
        give_back(ring, index, Return::kCompleted);
    }
    // The engine has shown that the ring is longer than it was.
    if (tracked.wraps && port_.registers().rings[ring].index >= tracked.handed.size()) {
        measure(ring);
    }
}

uint32_t RingTracker::word_in_dram(RingId ring, uint32_t index) {
    std::array<uint8_t, ring_word::kBytes> bytes{};
    bus_.peek(rings_[ring].address + index * bytes.size(), bytes.data(), bytes.size());
    return load_big_endian(bytes.data(), bytes.size());
}

void RingTracker::follow_word(RingId ring, uint32_t index, uint32_t word) {
    const uint32_t handed = ring_word::switch_owns(word) ? word & ~ring_word::kWrap : 0;
    if (handed == rings_[ring].handed[index]) {
        return;
    }
    give_back(ring, index, Return::kTakenBack);
    if (handed != 0) {
        rings_[ring].handed[index] = handed;
        collect_ranges(ring, physical(ring_word::pointer(word)));
        observer_->handed_over(slot_of(ring, index), ranges_);
    }
}

void RingTracker::give_back(RingId ring, uint32_t index, Return reason) {
    if (std::exchange(rings_[ring].handed[index], 0) != 0) {
        observer_->given_back(slot_of(ring, index), reason);
    }
}

void RingTracker::collect_ranges(RingId ring, uint32_t descriptor) {
    const auto add = [this](Part part, uint32_t address, Field field, bool switch_writes) {
        if (field.size > 0) {
            ranges_.push_back({part, address, {address + field.offset, field.size}, switch_writes});
        }
    };
    const auto read = [&](Part part, uint32_t address, Field field) {
        add(part, address, field, false);
        std::array<uint8_t, sizeof(uint32_t)> bytes{};
        const bool found = observer_->peek(address + field.offset, bytes.data(), field.size);
        return found ? load_big_endian(bytes.data(), field.size) : 0;
    };
    ranges_.clear();
    if (ring == kRxPkthdrRing) {
        add(Part::kPkthdr, descriptor, {0, pkthdr::kBytes}, true);
    } else if (ring == kRxMbufRing) {
        if (parameters_.rx_writes_mbuf) {
            add(Part::kMbuf, descriptor, {0, mbuf::kBytesWrittenOnRx}, true);
        }
        const ByteRange buffer = read_rx_buffer(read, descriptor);
        add(Part::kBuffer, buffer.address, {0, buffer.length}, true);
    } else {
        const TxRequest request =
            read_tx_request(read, descriptor, port_.registers().fcs_bytes(), phys_.jack_port());
        for (uint32_t i = 0; request.valid && i < request.source_count; ++i) {
            add(Part::kBuffer, request.sources[i].address, {0, request.sources[i].length}, false);
        }
    }
}

}  // namespace rtl8196e::switch_dma

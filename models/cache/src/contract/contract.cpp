// SPDX-License-Identifier: MIT
#include "cache/contract/contract.h"

#include <algorithm>
#include <utility>

namespace rtl8196e::checker {

Contract::Contract(const Scene& scene, uint64_t seed, const KernelCalls::Peek& peek)
    : scene_(scene),
      peek_(peek),
      rx_(scene_),
      liveness_(scene_, rx_),
      lifetimes_(scene_),
      tlb_(scene_),
      traps_(scene_),
      faults_(seed),
      calls_(scene_, lifetimes_, liveness_, tlb_, faults_, peek) {}

bool Contract::set_probes(std::vector<Probe> probes) {
    const bool are_new = calls_.set_probes(std::move(probes));
    if (are_new) {
        lifetimes_.forget();
        liveness_.queue_emptied();
    }
    return are_new;
}

void Contract::reset() {
    liveness_.reset();
    lifetimes_.forget();
    tlb_.reset();
    calls_.forget();
}

void Contract::rings_changed(const RtlOrigin& origin) {
    const PortView view = scene_.view();
    rx_.rings_changed(view);
    liveness_.rings_changed(view);
    lifetimes_.rings_changed(view, origin);
    // A driver whose ring is longer than its wrap bit says goes on to the next word.
    if (const PortView::RingView& ring = view.rings[kRxPkthdrs]; ring.slots != 0) {
        scene_.shadow.set(ring.address, (ring.slots + 1) * kRingWordBytes, kInRing);
    }
}

void Contract::handed_over(const Slot& slot, const std::vector<OwnedRange>& ranges,
                           const RtlOrigin& origin) {
    if (slot.ring == Ring::kTx) {
        traps_.frame_sent(origin.cycle);
    } else {
        rx_.handed_over(slot, ranges);
    }
    liveness_.handed_over(slot, origin);
    lifetimes_.handed_over(slot, ranges);
}

void Contract::given_back(const Slot& slot, Return reason) {
    lifetimes_.given_back(slot, reason);
    if (reason == Return::kCompleted) {
        if (slot.ring != Ring::kTx) {
            rx_.completed(slot);
        }
        liveness_.completed(slot, scene_.owned.handover(slot));
    }
}

void Contract::port_accessed(PortAccess access, const RtlOrigin& origin) {
    if (access == PortAccess::kRxPosition) {
        rx_.position_read(origin);
    }
    liveness_.port_accessed(access, origin);
}

void Contract::kicked(const RtlOrigin& origin) {
    const PortView view = scene_.view();
    std::array<bool, kRingCount> is_next_owned{};
    for (uint32_t ring = kFirstTx; ring < kRingCount; ++ring) {
        const PortView::RingView& seen = view.rings[ring];
        is_next_owned[ring] =
            seen.slots == 0 ||
            (peek_(seen.address + seen.position * kRingWordBytes) & kOwnerBit) != 0;
    }
    liveness_.kicked(origin, is_next_owned);
}

void Contract::dma(const Party& party, const Location& location, const ByteRange& bytes) {
    lifetimes_.dma(party, location, bytes);
    if (location.slot.ring != Ring::kTx) {
        if (party.role == Role::kDmaWrite && location.part != Part::kRingWord) {
            rx_.dma_wrote(party, location);
        }
    } else if (party.role == Role::kDmaRead && location.part == Part::kRingWord) {
        const uint8_t last_byte = scene_.dram.bytes[bytes.address + bytes.length - 1];
        liveness_.tx_word_fetched(location.slot, (last_byte & kOwnerBit) != 0);
    }
}

void Contract::loaded(const Party& load, const ByteRange& bytes, const uint8_t* data) {
    const LineFlags flags = scene_.shadow.flags(bytes.address);
    if ((flags & kInRing) != 0 && !word_loaded(load.origin, bytes, data)) {
        if (const auto index = rx_.descriptor_loaded(load, bytes)) {
            liveness_.frame_taken(*index);
            traps_.frame_received(load.origin.cycle);
        }
    }
    const OwnedBytes::Range* owned =
        (flags & kOwned) != 0 ? scene_.owned.find(bytes.address, bytes.length) : nullptr;
    // An interrupted slab allocator reads the object that it meant to take, and discards the value.
    if (owned != nullptr && owned->location.part == Part::kBuffer &&
        owned->location.slot.ring != Ring::kTx && !calls_.is_in_allocator(load.origin)) {
        rx_.buffer_loaded(load, bytes, *owned);
    }
}

bool Contract::word_loaded(const RtlOrigin& origin, const ByteRange& bytes, const uint8_t* data) {
    if ((bytes.address + bytes.length) % kRingWordBytes != 0) {
        return false;
    }
    const PortView view = scene_.view();
    const auto index_in = [&](uint32_t ring) {
        return (bytes.address - view.rings[ring].address) / kRingWordBytes;
    };
    const bool switch_owns = (data[bytes.length - 1] & kOwnerBit) != 0;
    // A ring without its wrap bit seems to go on through the other, so the nearer start decides.
    const uint32_t ring = index_in(kRxMbufs) < index_in(kRxPkthdrs) ? kRxMbufs : kRxPkthdrs;
    const uint32_t index = index_in(ring);
    const uint32_t slots = view.rings[ring].slots;
    if (index < slots) {
        rx_.word_loaded(origin, slot_of(ring, index), switch_owns);
    }
    const auto starts_here = [&](const PortView::RingView& other) {
        return other.slots != 0 && bytes.address - other.address < kRingWordBytes;
    };
    const bool is_behind_end = index == slots && switch_owns &&
                               std::none_of(view.rings.begin(), view.rings.end(), starts_here);
    if (ring == kRxPkthdrs && slots != 0 && (index < slots || is_behind_end)) {
        liveness_.polled(origin, index, switch_owns);
    }
    return index < slots;
}

}  // namespace rtl8196e::checker

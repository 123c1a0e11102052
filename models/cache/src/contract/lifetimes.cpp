// SPDX-License-Identifier: MIT
// freed-while-owned, dma-after-free and out-of-bounds.
#include "cache/contract/lifetimes.h"

#include <algorithm>

namespace rtl8196e::checker {
namespace {

constexpr uint64_t kHandoversPerAudit = 1024;

uint32_t key_of(const Slot& slot) {
    return ring_number(slot) * kMaxSlots + slot.index;
}

/// A ring's words are in danger until it stops, whoever owns their slots.
uint32_t key_of_words(uint32_t ring) {
    return kRingCount * kMaxSlots + ring;
}

uint32_t key_of(const Location& location) {
    return location.part == Part::kRingWord ? key_of_words(ring_number(location.slot))
                                            : key_of(location.slot);
}

uint64_t end_of(const ByteRange& bytes) {
    return uint64_t{bytes.address} + bytes.length;
}

/// About the part of `bytes` that lies behind `limits`.
Finding overrun(const std::array<Party, 4>& parties, const ByteRange& bytes,
                const ByteRange& limits) {
    Finding finding{Kind::kOutOfBounds, Severity::kHazard, parties};
    finding.address = end_of(limits);
    finding.length = end_of(bytes) - end_of(limits);
    finding.details = {{Detail::kBlockAddress, limits.address},
                       {Detail::kBlockBytes, limits.length}};
    return finding;
}

}  // namespace

void Lifetimes::forget() {
    heap_.clear();
    mappings_.clear();
    dangers_.clear();
    last_stop_ = {};
}

void Lifetimes::allocated(const RtlOrigin& origin, const ByteRange& bytes, Unit unit) {
    take_away({Role::kAllocation, origin}, bytes);
    Block block{bytes};
    block.origin = origin;
    block.made_in = rx_starts_;
    if (unit == Unit::kPages) {
        heap_.put_pages(block);
    } else if (bytes.length != 0) {
        heap_.put_object(block);
    } else {
        heap_.forget_objects({bytes.address, 1});
    }
}

void Lifetimes::resized(const ByteRange& bytes) {
    const Block* known = heap_.object_at(bytes.address);
    if (known != nullptr && known->bytes.address == bytes.address && bytes.length != 0) {
        Block block = *known;
        block.bytes = bytes;
        heap_.put_object(block);
    }
}

void Lifetimes::object_freed(const RtlOrigin& origin, uint32_t address) {
    Block* block = heap_.object_at(address);
    if (block != nullptr && !block->is_free) {
        take_away({Role::kFree, origin}, block->bytes);
        block->is_free = true;
        block->origin = origin;
    }
}

void Lifetimes::pages_freed(const RtlOrigin& origin, const ByteRange& bytes) {
    take_away({Role::kFree, origin}, bytes);
    Block block{bytes, true};
    block.origin = origin;
    heap_.put_pages(block);
}

/// The bytes are no longer their old owner's.
void Lifetimes::take_away(const Party& party, const ByteRange& bytes) {
    if (party.role != Role::kUnmap && !mappings_.empty()) {
        const auto first = mappings_.lower_bound(bytes.address);
        auto end = first;
        while (end != mappings_.end() && end->first < end_of(bytes)) {
            ++end;
        }
        mappings_.erase(first, end);
    }
    const LineFlags flags = scene_.shadow.flags(bytes.address, bytes.length);
    if ((flags & kOwned) != 0) {
        for (const OwnedBytes::Range& range : scene_.owned.overlapping(bytes)) {
            const uint32_t first = std::max(range.bytes.address, bytes.address);
            const uint32_t end = std::min(end_of(range.bytes), end_of(bytes));
            endanger({Kind::kFreedWhileOwned,
                      Severity::kHazard,
                      {party, scene_.owned.handover(range.location.slot)},
                      range.location,
                      first,
                      end - first});
        }
    }
    if ((flags & kInRing) != 0) {
        const PortView view = scene_.view();
        for (uint32_t number = 0; number < kRingCount; ++number) {
            const PortView::RingView& ring = view.rings[number];
            if (ring.slots != 0 && overlaps(bytes, ring.address, kRingWordBytes)) {
                Finding hazard = about_word({Kind::kFreedWhileOwned, Severity::kHazard, {party}},
                                            view, slot_of(number, 0));
                hazard.length =
                    std::min<uint64_t>(ring.slots * kRingWordBytes, end_of(bytes) - ring.address);
                endanger(hazard);
            }
        }
    }
}

/// The first cause stands for the bytes. Whoever is given them next joins it.
void Lifetimes::endanger(const Finding& hazard) {
    const uint32_t key = key_of(*hazard.location);
    for (auto [known, end] = dangers_.equal_range(key); known != end; ++known) {
        Finding& earlier = known->second;
        // An overrun explains nothing of the bytes before it.
        const bool is_another_bug = earlier.kind == Kind::kOutOfBounds &&
                                    hazard.kind != earlier.kind && hazard.address < earlier.address;
        if (!is_another_bug &&
            overlaps({earlier.address, earlier.length}, hazard.address, hazard.length)) {
            if (earlier.kind != Kind::kOutOfBounds && hazard.parties[0].role == Role::kAllocation) {
                earlier.parties[3] = hazard.parties[0];
            }
            return;
        }
    }
    scene_.log.add(hazard);
    if (dangers_.size() < kMaxDangers) {
        dangers_.emplace(key, hazard);
    }
}

void Lifetimes::escalate(const Party& dma, const Location& location, const ByteRange& bytes) {
    for (auto [known, end] = dangers_.equal_range(key_of(location)); known != end; ++known) {
        Finding& danger = known->second;
        if (danger.severity == Severity::kHazard &&
            overlaps(bytes, danger.address, danger.length)) {
            danger.severity = Severity::kCorruption;
            Finding damage = danger;
            damage.parties[2] = dma;
            if (location.part == Part::kRingWord) {
                damage.location = location;
            }
            damage.address = std::max(danger.address, bytes.address);
            damage.length =
                std::min(end_of({danger.address, danger.length}), end_of(bytes)) - damage.address;
            scene_.log.add(damage);
        }
    }
}

Lifetimes::Mappings::iterator Lifetimes::mapping_at(uint32_t address) {
    auto found = mappings_.upper_bound(address);
    if (found == mappings_.begin()) {
        return mappings_.end();
    }
    --found;
    return address - found->first < found->second.length ? found : mappings_.end();
}

// TCP may send bytes again whose first mapping is still in use.
void Lifetimes::mapped(const RtlOrigin& origin, const ByteRange& bytes) {
    check_allocation({Role::kMap, origin}, bytes);
    if (mappings_.size() == kMaxMappings) {
        mappings_.clear();
    }
    Mapping& mapping = mappings_[bytes.address];
    mapping = {std::max(mapping.length, bytes.length), mapping.count + 1, origin};
}

void Lifetimes::unmapped(const RtlOrigin& origin, uint32_t address) {
    const auto found = mappings_.find(address);
    if (found == mappings_.end() || --found->second.count != 0) {
        return;
    }
    const ByteRange bytes{address, found->second.length};
    const auto next = mappings_.erase(found);
    const bool is_mapped_otherwise = mapping_at(address) != mappings_.end() ||
                                     (next != mappings_.end() && next->first < end_of(bytes));
    if (!is_mapped_otherwise) {
        take_away({Role::kUnmap, origin}, bytes);
    }
}

void Lifetimes::synced(const RtlOrigin& origin, const ByteRange& bytes) {
    if (const auto found = mapping_at(bytes.address); found != mappings_.end()) {
        check_access({Role::kSync, origin}, bytes, {Role::kMap, found->second.origin},
                     {found->first, found->second.length});
    }
}

void Lifetimes::flushed(const RtlOrigin& origin, const ByteRange& bytes) {
    Block* block = heap_.object_at(bytes.address);
    if (block == nullptr || block->is_free) {
        return;
    }
    const ByteRange limits = block->bytes;
    if (end_of(bytes) > scene_.shadow.end_of_line(block->end() - 1)) {
        check_access({Role::kSync, origin}, bytes, block->party(), limits);
    } else if (block->use == Block::Use::kNone) {
        block->flushed_bytes =
            std::max<uint32_t>(block->flushed_bytes, end_of(bytes) - limits.address);
        block->flush = origin;
    }
}

void Lifetimes::copied(const RtlOrigin& origin, const ByteRange& bytes) {
    const Block* block = heap_.object_at(bytes.address);
    if (block != nullptr && !block->is_free && block->use != Block::Use::kNone) {
        check_access({Role::kCopy, origin}, bytes, block->party(), block->bytes);
    }
}

void Lifetimes::check_allocation(const Party& party, const ByteRange& bytes) {
    if (const Block* block = heap_.block_at(bytes.address); block != nullptr && !block->is_free) {
        check_access(party, bytes, block->party(), block->bytes);
    }
}

void Lifetimes::check_access(const Party& party, const ByteRange& bytes, const Party& owner,
                             const ByteRange& limits) {
    if (end_of(bytes) > end_of(limits)) {
        scene_.log.add(overrun({party, owner}, bytes, limits));
    }
}

void Lifetimes::handed_over(const Slot& slot, const std::vector<OwnedRange>& ranges) {
    const uint64_t cycle = scene_.owned.handover(slot).origin.cycle;
    for (const OwnedRange& range : ranges) {
        check_owned_range(range, {slot, range.part, range.part_address});
        note_use(range.bytes.address, Block::Use::kInRing,
                 slot.ring == Ring::kTx && range.part == Part::kBuffer, cycle);
    }
    if (++handovers_ % kHandoversPerAudit == 0) {
        look_for_leaks(cycle);
    }
}

void Lifetimes::check_owned_range(const OwnedRange& range, const Location& location) {
    const ByteRange& bytes = range.bytes;
    const Party handover = scene_.owned.handover(location.slot);
    const auto check_limits = [&](const Party& owner, const ByteRange& limits) {
        if (end_of(bytes) > end_of(limits)) {
            Finding finding = overrun({owner, handover}, bytes, limits);
            finding.location = location;
            endanger(finding);
        }
    };
    const Block* block = heap_.block_at(bytes.address);
    if (block != nullptr && block->is_free) {
        endanger({Kind::kDmaAfterFree,
                  Severity::kHazard,
                  {handover, block->party()},
                  location,
                  bytes.address,
                  bytes.length});
        return;
    }
    const auto mapping = range.part == Part::kBuffer ? mapping_at(bytes.address) : mappings_.end();
    if (mapping != mappings_.end()) {
        check_limits({Role::kMap, mapping->second.origin},
                     {mapping->first, mapping->second.length});
    }
    if (block == nullptr) {
        return;
    }
    check_limits(block->party(), block->bytes);
    // Without the DMA API, a new receive buffer is mapped as far as it was flushed.
    const bool is_new = block->use == Block::Use::kNone && block->origin.cycle > all_flushed_cycle_;
    if (mapping == mappings_.end() && range.part == Part::kBuffer && range.switch_writes &&
        is_new && block->bytes.address + block->flushed_bytes > bytes.address) {
        const uint32_t end =
            scene_.shadow.end_of_line(block->bytes.address + block->flushed_bytes - 1);
        check_limits({Role::kSync, block->flush},
                     {block->bytes.address, end - block->bytes.address});
    }
}

void Lifetimes::given_back(const Slot& slot, Return reason) {
    dangers_.erase(key_of(slot));
    if (reason != Return::kCompleted) {
        for (const OwnedBytes::Range& part : scene_.owned.parts(slot)) {
            note_use(part.bytes.address, Block::Use::kAbandoned,
                     slot.ring == Ring::kTx && part.location.part == Part::kBuffer, 0);
        }
    }
}

void Lifetimes::rings_changed(const PortView& view, const RtlOrigin& origin) {
    for (uint32_t number = 0; number < kRingCount; ++number) {
        const uint32_t address = view.rings[number].slots != 0 ? view.rings[number].address : 0;
        const uint32_t old = std::exchange(ring_addresses_[number], address);
        if (old != address && old != 0) {
            note_use(old, Block::Use::kAbandoned, false, 0);
            dangers_.erase(key_of_words(number));
            last_stop_ = {Role::kRingStop, origin};
        }
        if (old != address && address != 0) {
            if (number == kRxPkthdrs) {
                look_for_leaks(origin.cycle);
                ++rx_starts_;
            }
            note_use(address, Block::Use::kInRing, false, origin.cycle);
        }
    }
}

}  // namespace rtl8196e::checker

// SPDX-License-Identifier: MIT
#include "cache/contract/rx_ownership.h"

#include <algorithm>

namespace rtl8196e::checker {
namespace {

constexpr uint32_t kEtherTypeOffset = 12;
constexpr uint32_t kEtherTypeBytes = 2;

}  // namespace

RxOwnership::Entry& RxOwnership::entry(const Slot& slot) {
    std::vector<Entry>& ring = rings_[ring_number(slot)];
    if (slot.index >= ring.size()) {
        ring.resize(slot.index + 1);
    }
    return ring[slot.index];
}

Party RxOwnership::party_of(const Slot& slot, Party Entry::*party) const {
    const std::vector<Entry>& ring = rings_[ring_number(slot)];
    return slot.index < ring.size() ? ring[slot.index].*party : Party{};
}

bool RxOwnership::knows_descriptor(const Slot& slot) const {
    const std::vector<Entry>& ring = rings_[ring_number(slot)];
    return slot.index < ring.size() && ring[slot.index].written_bytes != 0;
}

void RxOwnership::allocation_failed(const RtlOrigin& origin) {
    for (std::vector<Entry>& ring : rings_) {
        for (Entry& each : ring) {
            if (each.take && !each.failed_allocation) {
                each.failed_allocation = {Role::kFailedAllocation, origin};
            }
        }
    }
}

void RxOwnership::handed_over(const Slot& slot, const std::vector<OwnedRange>& ranges) {
    Entry& armed = entry(slot);
    if (armed.owner_check && !armed.early_loads.empty()) {
        report_early_load(slot, armed);
    }
    const uint32_t old_descriptor = armed.descriptor;
    armed = {};
    for (const OwnedRange& range : ranges) {
        if (range.part == Part::kBuffer) {
            armed.buffer = range.bytes.address;
        } else if (range.switch_writes) {
            armed.descriptor = range.part_address;
            armed.written_bytes = range.bytes.length;
        }
    }
    if (armed.descriptor != old_descriptor) {
        // Another slot may have been given it meanwhile.
        const auto old = descriptors_.find(old_descriptor);
        if (old != descriptors_.end() && old->second == slot) {
            descriptors_.erase(old);
        }
        guard(slot, armed);
    }
}

void RxOwnership::guard(const Slot& slot, const Entry& entry) {
    if (entry.written_bytes != 0) {
        descriptors_.insert_or_assign(entry.descriptor, slot);
        scene_.shadow.set(entry.descriptor, entry.written_bytes, kInRing);
    }
}

void RxOwnership::rings_changed(const PortView& view) {
    descriptors_.clear();
    for (uint32_t ring = 0; ring < rings_.size(); ++ring) {
        std::vector<Entry>& entries = rings_[ring];
        entries.resize(std::min<size_t>(entries.size(), view.rings[ring].slots));
        for (uint32_t index = 0; index < entries.size(); ++index) {
            guard(slot_of(ring, index), entries[index]);
        }
    }
    if (rings_[kRxMbufs].empty()) {
        last_filled_mbuf_ = taken_mbuf_ = kNoSlot;
    }
}

void RxOwnership::dma_wrote(const Party& dma, const Location& location) {
    if (location.slot.index < kMaxSlots) {
        entry(location.slot).dma = dma;
    }
}

// The switch gives back a frame's mbuf first.
void RxOwnership::completed(const Slot& slot) {
    Entry& filled = entry(slot);
    filled.is_filled = true;
    if (slot.ring == Ring::kRxMbuf) {
        last_filled_mbuf_ = slot.index;
    } else if (last_filled_mbuf_ < rings_[kRxMbufs].size()) {
        filled.partner = std::exchange(last_filled_mbuf_, kNoSlot);
        rings_[kRxMbufs][filled.partner].partner = slot.index;
    }
}

void RxOwnership::word_loaded(const RtlOrigin& origin, const Slot& slot, bool switch_owns) {
    Entry& checked = entry(slot);
    if (switch_owns) {
        // The driver finds no frame, and so has no use for what it read.
        checked.early_loads.clear();
    } else if (checked.is_filled) {
        note_seen(checked, origin);
        std::vector<Entry>& others = rings_[slot.ring == Ring::kRxMbuf ? kRxPkthdrs : kRxMbufs];
        if (checked.partner < others.size() && others[checked.partner].partner == slot.index) {
            note_seen(others[checked.partner], origin);
        }
    }
}

void RxOwnership::position_read(const RtlOrigin& origin) {
    for (std::vector<Entry>& ring : rings_) {
        for (Entry& each : ring) {
            if (each.is_filled) {
                note_seen(each, origin);
            }
        }
    }
}

void RxOwnership::note_seen(Entry& entry, const RtlOrigin& origin) {
    if (entry.owner_check) {
        return;
    }
    entry.owner_check = {Role::kOwnerCheck, origin};
    const auto is_of_another_poll = [&](const EarlyLoad& early) {
        return early.load.origin.cycle + FindingLog::kGraceCycles < origin.cycle;
    };
    std::vector<EarlyLoad>& loads = entry.early_loads;
    loads.erase(std::remove_if(loads.begin(), loads.end(), is_of_another_poll), loads.end());
}

std::optional<uint32_t> RxOwnership::descriptor_loaded(const Party& load, const ByteRange& bytes) {
    auto found = descriptors_.upper_bound(bytes.address);
    if (found == descriptors_.begin()) {
        return std::nullopt;
    }
    const Slot slot = (--found)->second;
    Entry& read = entry(slot);
    const uint32_t offset = bytes.address - read.descriptor;
    if (offset >= read.written_bytes) {
        return std::nullopt;
    }
    const auto is_read_again = [&](const EarlyLoad& early) {
        return overlaps({early.offset, early.length}, offset, bytes.length);
    };
    std::vector<EarlyLoad>& loads = read.early_loads;
    loads.erase(std::remove_if(loads.begin(), loads.end(), is_read_again), loads.end());
    if (!read.owner_check && loads.size() < kMaxEarlyLoads) {
        loads.push_back({load, offset, bytes.length, !read.is_filled && !read.dma});
    }
    if (!read.is_filled || read.take || slot.ring != Ring::kRxPkthdr) {
        return std::nullopt;
    }
    read.take = load;
    taken_mbuf_ = read.partner < rings_[kRxMbufs].size() ? read.partner : kNoSlot;
    if (taken_mbuf_ != kNoSlot) {
        rings_[kRxMbufs][taken_mbuf_].take = load;
        taken_buffer_ = rings_[kRxMbufs][taken_mbuf_].buffer;
    }
    return slot.index;
}

// The slot goes back with a field that was not read again, so the early value is the one in use.
void RxOwnership::report_early_load(const Slot& slot, const Entry& entry) {
    const EarlyLoad& early = entry.early_loads.front();
    const Part part = slot.ring == Ring::kRxMbuf ? Part::kMbuf : Part::kPkthdr;
    scene_.log.add({Kind::kEarlyRead,
                    early.is_before_dma ? Severity::kCorruption : Severity::kHazard,
                    {early.load, entry.owner_check, early.is_before_dma ? entry.dma : Party{}},
                    Location{slot, part, entry.descriptor},
                    entry.descriptor + early.offset,
                    early.length});
}

void RxOwnership::buffer_loaded(const Party& load, const ByteRange& bytes,
                                const OwnedBytes::Range& buffer) {
    const Slot& slot = buffer.location.slot;
    Entry& read = entry(slot);
    if (read.is_buffer_reported) {
        return;
    }
    Finding finding{Kind::kOwnedRead,
                    Severity::kHazard,
                    {load, scene_.owned.handover(slot), read.dma},
                    buffer.location,
                    std::max(bytes.address, buffer.bytes.address)};
    finding.length = bytes.address + bytes.length - finding.address;
    if (taken_mbuf_ != kNoSlot && buffer.bytes.address == taken_buffer_) {
        // Its own frame, which the next may have begun to replace.
        finding.severity = read.dma ? Severity::kCorruption : Severity::kHazard;
    } else if (overlaps(bytes, buffer.bytes.address + kEtherTypeOffset, kEtherTypeBytes)) {
        // Whoever asks for its protocol takes it for a frame. The loads so far were part of that.
        scene_.log.excuse(Kind::kOwnedRead, buffer.bytes.address, buffer.bytes.length,
                          load.origin.cycle);
        finding.kind = Kind::kUnfilledBuffer;
        finding.severity = Severity::kCorruption;
        if (taken_mbuf_ != kNoSlot) {
            finding.details = {{Detail::kFrameSlot, taken_mbuf_}};
        }
    } else {
        scene_.log.suspect(finding);
        return;
    }
    read.is_buffer_reported = true;
    scene_.log.add(finding);
}

}  // namespace rtl8196e::checker

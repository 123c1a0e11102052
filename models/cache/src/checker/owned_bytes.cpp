// SPDX-License-Identifier: MIT
#include "cache/checker/owned_bytes.h"

#include <algorithm>

namespace rtl8196e::checker {

OwnedBytes::OwnedBytes(Shadow& shadow, uint32_t dram_bytes)
    : shadow_(shadow), dram_bytes_(dram_bytes) {}

OwnedBytes::Entry& OwnedBytes::entry(const Slot& slot) {
    std::vector<Entry>& ring = rings_[ring_number(slot)];
    if (slot.index >= ring.size()) {
        ring.resize(slot.index + 1);
    }
    return ring[slot.index];
}

template <typename Visit>
void OwnedBytes::visit_buckets(const ByteRange& bytes, Visit visit) {
    const uint32_t last = (bytes.address + bytes.length - 1) / kBucketBytes;
    for (uint32_t bucket = bytes.address / kBucketBytes; bucket <= last; ++bucket) {
        visit(buckets_[bucket % kBuckets]);
    }
}

void OwnedBytes::hand_over(const Slot& slot, const std::vector<OwnedRange>& ranges,
                           const RtlOrigin& origin) {
    Entry& owned = entry(slot);
    owned.handover = {Role::kHandover, origin};
    owned.last_parts.clear();
    for (const OwnedRange& range : ranges) {
        const uint32_t address = range.bytes.address;
        if (address >= dram_bytes_ || range.bytes.length == 0) {
            continue;
        }
        const ByteRange bytes{address, std::min(range.bytes.length, dram_bytes_ - address)};
        owned.ranges.push_back(bytes);
        owned.last_parts.push_back({bytes, {slot, range.part, range.part_address}});
        shadow_.set(address, bytes.length, kOwned);
        visit_buckets(
            bytes, [&](std::vector<Range>& bucket) { bucket.push_back(owned.last_parts.back()); });
    }
}

void OwnedBytes::forget_old_parts() {
    for (std::vector<Entry>& ring : rings_) {
        for (Entry& entry : ring) {
            entry.last_parts.clear();
        }
    }
}

void OwnedBytes::give_back(const Slot& slot) {
    Entry& owned = entry(slot);
    const auto is_of_slot = [&](const Range& range) { return range.location.slot == slot; };
    for (const ByteRange& bytes : owned.ranges) {
        shadow_.clear(bytes.address, bytes.length, kOwned);
        visit_buckets(bytes, [&](std::vector<Range>& bucket) {
            bucket.erase(std::remove_if(bucket.begin(), bucket.end(), is_of_slot), bucket.end());
            // Other slots may share its lines.
            for (const Range& other : bucket) {
                if (overlaps(other.bytes, bytes.address & -RTL_MAX_LINE_BYTES,
                             bytes.length + 2 * RTL_MAX_LINE_BYTES)) {
                    shadow_.set(other.bytes.address, other.bytes.length, kOwned);
                }
            }
        });
    }
    owned.ranges.clear();
    owned.handover = {};
}

Party OwnedBytes::handover(const Slot& slot) const {
    const std::vector<Entry>& ring = rings_[ring_number(slot)];
    return slot.index < ring.size() ? ring[slot.index].handover : Party{};
}

std::optional<Location> OwnedBytes::find_beside(uint32_t address, const Location& neighbour) const {
    const Slot& slot = neighbour.slot;
    if (neighbour.part == Part::kRingWord) {
        const uint32_t index = slot.index + address / 4 - neighbour.part_address / 4;
        if (index < rings_[ring_number(slot)].size()) {
            return Location{{slot.ring, slot.queue, index}, neighbour.part, address & ~3U};
        }
    }
    // A descriptor stays with its slot, but another slot's old buffer may be anything by now.
    for (const std::vector<Entry>& ring : rings_) {
        for (const Entry& entry : ring) {
            for (const Range& part : entry.last_parts) {
                const bool lasts =
                    part.location.part != Part::kBuffer || part.location.slot == slot;
                if (lasts && overlaps(part.bytes, address, 1)) {
                    return part.location;
                }
            }
        }
    }
    return std::nullopt;
}

const OwnedBytes::Range* OwnedBytes::find(uint32_t address, uint32_t length) const {
    for (const Range& range : buckets_[address / kBucketBytes % kBuckets]) {
        if (overlaps(range.bytes, address, length)) {
            return &range;
        }
    }
    return nullptr;
}

std::vector<OwnedBytes::Range> OwnedBytes::overlapping(const ByteRange& bytes) const {
    std::vector<Range> found;
    const uint64_t end = std::min<uint64_t>(uint64_t{bytes.address} + bytes.length, dram_bytes_);
    for (uint32_t bucket = bytes.address / kBucketBytes; uint64_t{bucket} * kBucketBytes < end;
         ++bucket) {
        for (const Range& range : buckets_[bucket % kBuckets]) {
            const bool is_first =
                std::max(range.bytes.address, bytes.address) / kBucketBytes == bucket;
            if (is_first && overlaps(range.bytes, bytes.address, bytes.length)) {
                found.push_back(range);
            }
        }
    }
    return found;
}

std::optional<uint32_t> OwnedBytes::first_owned(uint32_t ring) const {
    const std::vector<Entry>& entries = rings_[ring];
    const auto found = std::find_if(entries.begin(), entries.end(),
                                    [](const Entry& entry) { return bool{entry.handover}; });
    return found != entries.end() ? std::optional<uint32_t>(found - entries.begin()) : std::nullopt;
}

}  // namespace rtl8196e::checker

// SPDX-License-Identifier: MIT
// Slots that pass between the CPU and the switch, and what is in them: handover-dirty, mbuf-flags,
// padding-leak, short-frame and no-vlan.
#include "cache/checker/checker.h"
#include "cache/checker/padding.h"

namespace rtl8196e::checker {

namespace {

/// The switch owns all the fields of a descriptor, not just those that its model happens to use.
void add_whole_part(std::vector<OwnedRange>& parts, OwnedRange range) {
    constexpr uint32_t kPkthdrBytes = 20;
    constexpr uint32_t kMbufBytes = 22;
    if (range.part != Part::kBuffer) {
        if (!parts.empty() && parts.back().part == range.part &&
            parts.back().part_address == range.part_address) {
            return;
        }
        range.bytes = {range.part_address, range.part == Part::kPkthdr ? kPkthdrBytes : kMbufBytes};
    }
    parts.push_back(range);
}

}  // namespace

bool Checker::peek(uint32_t address, uint8_t* data, uint32_t length) {
    if (!dram_.holds(address, length)) {
        return false;
    }
    while (length > 0) {
        const uint32_t offset = lines_.offset(address);
        const uint32_t part = std::min(length, lines_.line_bytes() - offset);
        const DataLine* real = lines_.find(address);
        data = std::copy_n(real != nullptr ? &real->data[offset] : in_dram(address), part, data);
        address += part;
        length -= part;
    }
    return true;
}

void Checker::watch_ring_words(const std::vector<ByteRange>& ranges) {
    if (ranges.size() > running_rings_) {
        ring_start_ = {Role::kRingStart, cpu_};
    }
    if (ranges.empty()) {
        owned_.forget_old_parts();
    }
    running_rings_ = ranges.size();
    shadow_.clear_everywhere(kInRing);
    for (const ByteRange& range : ranges) {
        shadow_.set(range.address, range.length, kInRing);
    }
    contract_.rings_changed(cpu_);
    memos_.drop_all();
}

void Checker::ring_words_written(const RtlOrigin& origin, uint32_t address, uint32_t length) {
    cpu_ = origin;
    if (tracker_ != nullptr) {
        tracker_->ring_words_written(address, length);
    }
}

void Checker::handed_over(const Slot& slot, const std::vector<OwnedRange>& ranges) {
    whole_parts_.clear();
    for (const OwnedRange& range : ranges) {
        if (range.switch_writes) {
            forgive_losses(range.bytes.address, range.bytes.length, range.part);
        }
        add_whole_part(whole_parts_, range);
    }
    owned_.hand_over(slot, whole_parts_, cpu_);
    unsigned reported_parts = 0;
    for (const OwnedRange& range : whole_parts_) {
        const auto [address, length] = range.bytes;
        const unsigned part_bit = 1U << static_cast<unsigned>(range.part);
        visit_lines(address, length, kResident, [&](uint32_t line, ByteMask bytes) {
            const DataLine* real = lines_.find(line);
            if (real != nullptr) {
                memos_.drop(line);
            }
            const ByteMask dirty = dirty_bytes(line, real) & bytes;
            if (dirty != 0 && (reported_parts & part_bit) == 0) {
                reported_parts |= part_bit;
                log_.add(about_dirty({Kind::kHandoverDirty,
                                      Severity::kHazard,
                                      {owned_.handover(slot), last_store(line, dirty, cpu_.cycle)},
                                      Location{slot, range.part, range.part_address}},
                                     line, dirty));
            }
        });
    }
    check_mbuf_flags(slot);
    contract_.handed_over(slot, ranges, cpu_);
}

void Checker::check_mbuf_flags(const Slot& slot) {
    constexpr uint32_t kFlagsOffset = 10;
    constexpr uint8_t kUsedAndExternal = 0x90;
    constexpr uint8_t kFirstAndLast = 0x0c;
    const auto is_mbuf = [](const OwnedRange& range) { return range.part == Part::kMbuf; };
    const bool is_chain = std::count_if(whole_parts_.begin(), whole_parts_.end(), is_mbuf) > 1;
    const Bytes wanted{static_cast<uint8_t>(kUsedAndExternal | (is_chain ? 0 : kFirstAndLast))};
    for (const OwnedRange& range : whole_parts_) {
        const uint32_t address = range.part_address + kFlagsOffset;
        Bytes flags{};
        // Linux keeps them in the first byte, and the boot loader in the second.
        if (is_mbuf(range) && peek(address, flags.data(), 2) &&
            ((flags[0] | flags[1]) & wanted[0]) != wanted[0]) {
            log_.add(about({Kind::kMbufFlags,
                            Severity::kHazard,
                            {owned_.handover(slot)},
                            Location{slot, Part::kMbuf, range.part_address}},
                           address, byte_mask(0, 2), flags.data(), wanted.data()));
            return;
        }
    }
}

void Checker::received_without_vlan() {
    log_.add({Kind::kNoVlan, Severity::kHazard, {ring_start_}});
}

void Checker::given_back(const Slot& slot, Return reason) {
    contract_.given_back(slot, reason);
    owned_.give_back(slot);
}

void Checker::kicked() {
    kick_cycle_ = cpu_.cycle;
    contract_.kicked(cpu_);
}

Party Checker::handover_of(const std::optional<Location>& location) const {
    return location ? owned_.handover(location->slot) : Party{};
}

void Checker::frame_sent(const Slot& slot, const uint8_t* frame, uint32_t length,
                         const std::vector<ByteRange>& sources) {
    if (length < kMinFrameBytes) {
        const uint32_t address = sources.front().address;
        log_.add({Kind::kShortFrame,
                  Severity::kHazard,
                  {owned_.handover(slot), tx_read_},
                  Location{slot, Part::kBuffer, address},
                  address,
                  length});
    }
    const uint32_t padding = start_of_padding(frame, length);
    if (std::all_of(frame + padding, frame + length, [](uint8_t byte) { return byte == 0; })) {
        return;
    }
    uint32_t start = 0;
    for (const ByteRange& source : sources) {
        if (padding < start + source.length) {
            constexpr Bytes kZeros{};
            const uint32_t shown = std::min<uint32_t>(length - padding, kZeros.size());
            log_.add(about({Kind::kPaddingLeak,
                            Severity::kHazard,
                            {owned_.handover(slot), tx_read_},
                            Location{slot, Part::kBuffer, source.address}},
                           source.address + padding - start, byte_mask(0, shown), frame + padding,
                           kZeros.data()));
            return;
        }
        start += source.length;
    }
}

}  // namespace rtl8196e::checker

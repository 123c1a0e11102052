// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "cache/checker/finding.h"
#include "cache/checker/shadow.h"

namespace rtl8196e::checker {

inline bool overlaps(const ByteRange& bytes, uint32_t address, uint32_t length) {
    return bytes.address < uint64_t{address} + length &&
           address < uint64_t{bytes.address} + bytes.length;
}

/// Which bytes the switch owns, and who gave them to it. It keeps kOwned up to date.
class OwnedBytes {
  public:
    struct Range {
        ByteRange bytes;
        Location location;
    };

    OwnedBytes(Shadow& shadow, uint32_t dram_bytes);

    void hand_over(const Slot& slot, const std::vector<OwnedRange>& ranges,
                   const RtlOrigin& origin);
    void give_back(const Slot& slot);
    /// No ring runs, and the descriptors may be freed.
    void forget_old_parts();

    /// A range that overlaps these bytes, which lie within one line.
    [[nodiscard]] const Range* find(uint32_t address, uint32_t length) const;
    /// The place of a byte that shares a line with `neighbour`, even if its slot has come back.
    [[nodiscard]] std::optional<Location> find_beside(uint32_t address,
                                                      const Location& neighbour) const;
    /// All that overlap these bytes.
    [[nodiscard]] std::vector<Range> overlapping(const ByteRange& bytes) const;
    /// As of the slot's last handover.
    [[nodiscard]] const std::vector<Range>& parts(const Slot& slot) {
        return entry(slot).last_parts;
    }
    [[nodiscard]] std::optional<uint32_t> first_owned(uint32_t ring) const;
    /// Nobody, if the switch does not own the slot.
    [[nodiscard]] Party handover(const Slot& slot) const;
    void transfer(Archive& archive);

  private:
    static constexpr uint32_t kBucketBytes = 512;
    static constexpr uint32_t kBuckets = 2048;

    struct Entry {
        Party handover;
        std::vector<ByteRange> ranges;
        std::vector<Range> last_parts;  ///< They outlast the slot's return.
    };

    Entry& entry(const Slot& slot);
    template <typename Visit>
    void visit_buckets(const ByteRange& bytes, Visit visit);

    Shadow& shadow_;
    uint32_t dram_bytes_;
    std::array<std::vector<Entry>, kRingCount> rings_;
    /// Each range is in the bucket of every address that it covers.
    std::array<std::vector<Range>, kBuckets> buckets_;
};

}  // namespace rtl8196e::checker

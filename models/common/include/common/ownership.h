// SPDX-License-Identifier: MIT
#pragma once

// What a coherency checker can learn from the switch. Neither needs the other's headers.
// Addresses are physical.

#include <array>
#include <cstdint>
#include <vector>

namespace rtl8196e {

enum class Ring : uint8_t { kRxPkthdr, kRxMbuf, kTx };
enum class Part : uint8_t { kRingWord, kPkthdr, kMbuf, kBuffer };

struct Slot {
    Ring ring;
    uint8_t queue;  ///< Which of the four TX rings; 0 for RX.
    uint32_t index;

    bool operator==(const Slot& other) const {
        return ring == other.ring && queue == other.queue && index == other.index;
    }
};

/// The two RX rings, and then the four TX rings.
constexpr uint32_t kRingCount = 6;

constexpr uint32_t ring_number(const Slot& slot) {
    return static_cast<uint32_t>(slot.ring) + slot.queue;
}

constexpr Slot slot_of(uint32_t ring, uint32_t index) {
    constexpr auto kFirstTx = static_cast<uint32_t>(Ring::kTx);
    return ring >= kFirstTx ? Slot{Ring::kTx, static_cast<uint8_t>(ring - kFirstTx), index}
                            : Slot{static_cast<Ring>(ring), 0, index};
}

constexpr const char* name(Ring ring) {
    constexpr const char* kNames[] = {"rx-pkthdr", "rx-mbuf", "tx"};
    return kNames[static_cast<int>(ring)];
}

constexpr const char* name(Part part) {
    constexpr const char* kNames[] = {"ring word", "pkthdr", "mbuf", "buffer"};
    return kNames[static_cast<int>(part)];
}

/// The name of the field that holds the byte at `offset` of a part.
constexpr const char* field_name(Part part, uint32_t offset) {
    struct Extent {
        Part part;
        uint32_t end;
        const char* name;
    };
    constexpr Extent kExtents[] = {
        {Part::kRingWord, 3, "descriptor pointer"},
        {Part::kRingWord, 4, "owner and wrap bits"},
        {Part::kPkthdr, 4, "mbuf pointer"},
        {Part::kPkthdr, 6, "frame length"},
        {Part::kPkthdr, 8, "queue and extension ports"},
        {Part::kPkthdr, 10, "type"},
        {Part::kPkthdr, 12, "reason"},
        {Part::kPkthdr, 14, "flags"},
        {Part::kPkthdr, 15, "TOS"},
        {Part::kPkthdr, 16, "ports"},
        {Part::kPkthdr, 18, "VLAN"},
        {Part::kPkthdr, 20, "outer VLAN"},
        {Part::kMbuf, 4, "next pointer"},
        {Part::kMbuf, 8, "pkthdr pointer"},
        {Part::kMbuf, 10, "data length"},
        {Part::kMbuf, 12, "flags"},
        {Part::kMbuf, 16, "data pointer"},
        {Part::kMbuf, 20, "buffer start"},
        {Part::kMbuf, 22, "buffer size"},
        {Part::kBuffer, UINT32_MAX, "frame data"},
    };
    for (const Extent& extent : kExtents) {
        if (extent.part == part && offset < extent.end) {
            return extent.name;
        }
    }
    return "unused";
}

struct ByteRange {
    uint32_t address;
    uint32_t length;
};

/// Bytes of a slot that the switch will use. They may lie outside DRAM, or overlap.
struct OwnedRange {
    Part part;
    uint32_t part_address;
    ByteRange bytes;
    bool switch_writes;  ///< Otherwise it reads them.
};

enum class Return : uint8_t {
    kCompleted,    ///< The switch cleared the owner bit, after its last access to the slot.
    kTakenBack,    ///< The CPU cleared the owner bit, or pointed the ring word elsewhere.
    kRingStopped,  ///< The engine was stopped or reset, or the ring was moved.
};

/// The CPU port at an instant.
struct PortView {
    struct RingView {
        uint32_t address;
        uint32_t slots;  ///< Up to its first wrap bit; 0 unless the engine runs on it.
        bool wraps;      ///< Whether there is such a bit.
        uint32_t position;
    };

    uint32_t control;
    uint32_t interrupt_mask;
    uint32_t interrupt_status;
    bool is_ready;
    bool has_link;
    std::array<RingView, kRingCount> rings;
};

/// What an access of the CPU to a register means to the rings.
enum class PortAccess : uint8_t {
    kControl,        ///< A write that may start, stop or rewind a ring.
    kMask,           ///< A write to the interrupt mask.
    kRxAcknowledge,  ///< A write that clears the event of a received frame.
    kRxPosition,     ///< A read of the receiver's position.
};

/// Is told who owns what. Rings that predate the CPU's last reset count as stopped.
/// No method may call the switch, or its tracker for more than a view.
class OwnershipObserver {
  public:
    virtual ~OwnershipObserver() = default;

    /// Copies what a cached load would see, dirty lines included, with no side effect.
    /// Returns false if the range is not all in DRAM.
    virtual bool peek(uint32_t address, uint8_t* data, uint32_t length) = 0;
    /// The words of all running rings lie in these ranges, which replace the previous ones.
    virtual void watch_ring_words(const std::vector<ByteRange>& ranges) = 0;
    /// A slot's owner bit is set in DRAM, and the engine runs on its ring.
    virtual void handed_over(const Slot& slot, const std::vector<OwnedRange>& ranges) = 0;
    /// Follows each handed_over once.
    virtual void given_back(const Slot& slot, Return reason) = 0;
    /// The CPU has told the TX engine to look at its rings.
    virtual void kicked() {}
    /// A frame has come in although no VLAN is set up.
    virtual void received_without_vlan() {}
    /// Comes when the access has had its effect.
    virtual void port_accessed(PortAccess /*access*/) {}
    /// Comes just before the slot is given back. `frame` is the bytes of `sources`, in order; the
    /// zeros with which the switch itself pads are not part of it.
    virtual void frame_sent(const Slot& slot, const uint8_t* frame, uint32_t length,
                            const std::vector<ByteRange>& sources) = 0;
};

class OwnershipTracker {
  public:
    virtual ~OwnershipTracker() = default;

    /// Call once a store or write-back of the CPU has changed DRAM in a watched range; the range
    /// given may be wider. The observer is called before this returns.
    virtual void ring_words_written(uint32_t address, uint32_t length) = 0;
    [[nodiscard]] virtual PortView view() const = 0;
};

}  // namespace rtl8196e

// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "cache/contract/heap.h"
#include "cache/contract/scene.h"

namespace rtl8196e::checker {

/// Holds what the switch is given against what the kernel has allocated and mapped:
/// freed-while-owned, dma-after-free, out-of-bounds and buffer-leak.
class Lifetimes {
  public:
    enum class Unit : uint8_t { kObject, kPages };

    explicit Lifetimes(Scene& scene) : scene_(scene), heap_(scene.dram) {}

    // The kernel's calls. An object whose size is unknown has none.

    void allocated(const RtlOrigin& origin, const ByteRange& bytes, Unit unit);
    void resized(const ByteRange& bytes);
    void object_freed(const RtlOrigin& origin, uint32_t address);
    void pages_freed(const RtlOrigin& origin, const ByteRange& bytes);
    void pages_allocated_unseen() { heap_.forget_free_pages(); }
    void mapped(const RtlOrigin& origin, const ByteRange& bytes);
    void unmapped(const RtlOrigin& origin, uint32_t address);
    void synced(const RtlOrigin& origin, const ByteRange& bytes);
    void flushed(const RtlOrigin& origin, const ByteRange& bytes);
    void all_flushed(uint64_t cycle) { all_flushed_cycle_ = cycle; }
    void copied(const RtlOrigin& origin, const ByteRange& bytes);

    // The switch.

    void rings_changed(const PortView& view, const RtlOrigin& origin);
    void handed_over(const Slot& slot, const std::vector<OwnedRange>& ranges);
    void given_back(const Slot& slot, Return reason);
    void dma(const Party& party, const Location& location, const ByteRange& bytes) {
        if (!dangers_.empty()) {
            escalate(party, location, bytes);
        }
    }

    void forget();
    void transfer(Archive& archive);

  private:
    static constexpr size_t kMaxDangers = 4096;
    static constexpr size_t kMaxMappings = 16384;

    struct Mapping {
        uint32_t length;
        uint32_t count;
        RtlOrigin origin;
    };
    using Mappings = std::map<uint32_t, Mapping>;

    // lifetimes.cpp
    void take_away(const Party& party, const ByteRange& bytes);
    void endanger(const Finding& hazard);
    void escalate(const Party& dma, const Location& location, const ByteRange& bytes);
    void check_owned_range(const OwnedRange& range, const Location& location);
    void check_access(const Party& party, const ByteRange& bytes, const Party& owner,
                      const ByteRange& limits);
    void check_allocation(const Party& party, const ByteRange& bytes);
    Mappings::iterator mapping_at(uint32_t address);

    // leaks.cpp
    void note_use(uint32_t address, Block::Use use, bool is_tx_buffer, uint64_t cycle);
    void look_for_leaks(uint64_t cycle);
    void report_leak(const std::vector<const Block*>& blocks, uint32_t restarts);

    Scene& scene_;
    Heap heap_;
    Mappings mappings_;
    /// By slot or ring: hazards that turn into corruption if the switch touches their bytes.
    std::multimap<uint32_t, Finding> dangers_;
    std::array<uint32_t, kRingCount> ring_addresses_{};
    Party last_stop_;
    uint32_t rx_starts_ = 0;
    uint64_t handovers_ = 0;
    uint64_t all_flushed_cycle_ = 0;
};

}  // namespace rtl8196e::checker

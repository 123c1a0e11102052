// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "cache/checker/finding.h"
#include "cache/dram.h"

namespace rtl8196e::checker {

/// An allocation of the kernel's, or one that has been freed since.
struct Block {
    enum class Use : uint8_t {
        kNone,
        kInRing,     ///< The switch has been given bytes of it, and may have finished with them.
        kAbandoned,  ///< Its ring stopped before the switch had.
    };

    ByteRange bytes{};  ///< Empty if nothing is known.
    bool is_free = false;
    Use use = Use::kNone;
    RtlOrigin origin{};  ///< Of the allocation, or of the free.
    /// How far from its start cache operations have covered it, before its first use in a ring.
    uint32_t flushed_bytes = 0;
    RtlOrigin flush{};
    /// How often the receiver had been started at its allocation, and at its last handover.
    uint32_t made_in = 0;
    uint32_t used_in = 0;
    uint64_t used_cycle = 0;

    [[nodiscard]] uint32_t end() const { return bytes.address + bytes.length; }
    [[nodiscard]] Party party() const {
        return {is_free ? Role::kFree : Role::kAllocation, origin};
    }
};

/// The kernel's memory, as far as its allocators' calls show it. Some frees cannot be seen, so each
/// allocation replaces whatever it overlaps. That bounds its size by DRAM's.
class Heap {
  public:
    static constexpr uint32_t kPageBytes = 1 << RTL_PAGE_BITS;

    explicit Heap(Dram dram) : dram_(dram), pages_(dram.size / kPageBytes) {}

    /// An object lies within pages. Both ignore what is not all in DRAM.
    void put_object(const Block& block);
    void put_pages(const Block& block);
    void forget_objects(const ByteRange& bytes);
    void forget_free_pages();
    void clear();

    Block* object_at(uint32_t address);
    /// The object if there is one, or else the pages.
    Block* block_at(uint32_t address);

    template <typename Visit>
    void visit_blocks(Visit visit) const {
        for (const auto& entry : objects_) {
            visit(entry.second);
        }
        for (const Block& block : pages_) {
            visit(block);
        }
    }
    void transfer(Archive& archive);

  private:
    Dram dram_;
    std::map<uint32_t, Block> objects_;
    /// Each page has the extent of its block, and the first has the rest.
    std::vector<Block> pages_;
};

}  // namespace rtl8196e::checker

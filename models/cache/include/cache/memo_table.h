// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>

#include "cache/parameters.h"
#include "cache/shared_types.h"

namespace rtl8196e {

/// Keeps the data memos that let translated code skip the model on a hit.
///
/// A memo names the most recently used line of its set, so using it leaves LRU exact. Memos are
/// indexed by bits of the page offset, which virtual and physical addresses share.
class MemoTable {
  public:
    MemoTable(RtlMemos& memos, const MemoryParameters& parameters);

    [[nodiscard]] RtlMemoIndex index() const { return index_; }

    /// `host` is where the byte at `virtual_address` is kept.
    void grant(uint32_t virtual_address, const uint8_t* host, bool readable, bool writable) {
        const uint32_t tag = virtual_address >> index_.shift << index_.shift;
        const uint32_t user_tag = virtual_address < kKernelSpace ? tag : kNoTag;
        slot(virtual_address) = {{readable ? tag : kNoTag, readable ? user_tag : kNoTag},
                                 {writable ? tag : kNoTag, writable ? user_tag : kNoTag},
                                 reinterpret_cast<uintptr_t>(host) - virtual_address};
    }

    void drop(uint32_t address) { slot(address) = kEmpty; }
    void drop_page(uint32_t virtual_page);
    void drop_mapped();
    void drop_all();

  private:
    static constexpr uint32_t kNoTag = UINT32_MAX;
    static constexpr uint32_t kKernelSpace = 0x80000000;
    static constexpr RtlDataMemo kEmpty{{kNoTag, kNoTag}, {kNoTag, kNoTag}, 0};

    RtlDataMemo& slot(uint32_t address) {
        return memos_.data[(address >> index_.shift) & index_.mask];
    }

    /// Whichever of the kernel's tags is set; kNoTag has every bit set.
    static uint32_t tag_of(const RtlDataMemo& memo) { return memo.read_tag[0] & memo.write_tag[0]; }

    RtlMemos& memos_;
    RtlMemoIndex index_;
};

}  // namespace rtl8196e

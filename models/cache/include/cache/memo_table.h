// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>

#include "cache/parameters.h"
#include "cache/shared_types.h"

namespace rtl8196e {

/// A virtual page that the D-cache serves, for the shortcuts. Tags are as in RtlDataMemo.
struct alignas(32) PageMemo {
    uint32_t read_tag[2];
    uint32_t write_tag[2];
    uint32_t offset;  ///< From virtual to physical addresses.
};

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

    /// The same for a line of the chip's size, with the rights of its page.
    template <uint32_t kLineBytes>
    void grant_within(const PageMemo& page, uint32_t virtual_address, const uint8_t* host) {
        using Tags = uint32_t __attribute__((vector_size(16), may_alias));
        const uint32_t line = virtual_address & ((1U << RTL_PAGE_BITS) - kLineBytes);
        RtlDataMemo& memo = memos_.data[line / kLineBytes];
        reinterpret_cast<Tags&>(memo) = reinterpret_cast<const Tags&>(page) | line;
        memo.addend = reinterpret_cast<uintptr_t>(host) - virtual_address;
    }

    void grant_page(uint32_t virtual_address, uint32_t address, bool writable) {
        const uint32_t tag = virtual_address >> RTL_PAGE_BITS << RTL_PAGE_BITS;
        const uint32_t user_tag = virtual_address < kKernelSpace ? tag : kNoTag;
        if (is_mapped(tag) && page(tag).read_tag[0] != tag) {
            note_mapped_page(tag);
        }
        page(virtual_address) = {{tag, user_tag},
                                 {writable ? tag : kNoTag, writable ? user_tag : kNoTag},
                                 address - virtual_address};
    }
    PageMemo& page(uint32_t virtual_address) {
        return pages_[(virtual_address >> RTL_PAGE_BITS) % kPages];
    }

    void drop(uint32_t address) { slot(address) = kEmpty; }
    void drop_page(uint32_t virtual_page);
    void drop_mapped();
    void drop_all();

  private:
    static constexpr uint32_t kNoTag = UINT32_MAX;
    static constexpr uint32_t kKernelSpace = 0x80000000;
    static constexpr RtlDataMemo kEmpty{{kNoTag, kNoTag}, {kNoTag, kNoTag}, 0};
    static constexpr PageMemo kNoPage{{kNoTag, kNoTag}, {kNoTag, kNoTag}, 0};
    static constexpr uint32_t kPages = 1024;
    static constexpr uint32_t kMaxMapped = 64;

    RtlDataMemo& slot(uint32_t address) {
        return memos_.data[(address >> index_.shift) & index_.mask];
    }

    static bool is_mapped(uint32_t virtual_address) {
        constexpr uint32_t kUnmappedBytes = 0x40000000;  // kseg0 and kseg1
        return virtual_address - kKernelSpace >= kUnmappedBytes;
    }
    void note_mapped_page(uint32_t virtual_page);
    void drop_mapped_pages();

    /// Whichever of the kernel's tags is set; kNoTag has every bit set.
    static uint32_t tag_of(const RtlDataMemo& memo) { return memo.read_tag[0] & memo.write_tag[0]; }

    RtlMemos& memos_;
    RtlMemoIndex index_;
    std::array<PageMemo, kPages> pages_;
    /// So that a task switch need not visit every page.
    std::array<uint32_t, kMaxMapped> mapped_pages_;
    uint32_t mapped_count_ = 0;
};

}  // namespace rtl8196e

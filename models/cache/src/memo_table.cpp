// SPDX-License-Identifier: MIT
#include "cache/memo_table.h"

#include <algorithm>

namespace rtl8196e {
namespace {

RtlMemoIndex index_for(const MemoryParameters& parameters) {
    if (parameters.ideal) {
        return {RTL_PAGE_BITS, RTL_DATA_MEMOS - 1};
    }
    const uint32_t shift = __builtin_ctz(parameters.dcache.line_bytes);
    return {shift, std::min(parameters.dcache.sets(), 1U << (RTL_PAGE_BITS - shift)) - 1};
}

}  // namespace

MemoTable::MemoTable(RtlMemos& memos, const MemoryParameters& parameters)
    : memos_(memos), index_(index_for(parameters)) {
    drop_all();
}

void MemoTable::drop_page(uint32_t virtual_page) {
    page(virtual_page) = kNoPage;
    if (index_.shift == RTL_PAGE_BITS) {
        drop(virtual_page);
        return;
    }
    for (RtlDataMemo& memo : memos_.data) {
        if ((tag_of(memo) ^ virtual_page) >> RTL_PAGE_BITS == 0) {
            memo = kEmpty;
        }
    }
}

void MemoTable::drop_mapped() {
    drop_mapped_pages();
    for (RtlDataMemo& memo : memos_.data) {
        if (is_mapped(tag_of(memo))) {
            memo = kEmpty;
        }
    }
}

void MemoTable::drop_all() {
    std::fill(std::begin(memos_.data), std::end(memos_.data), kEmpty);
    pages_.fill(kNoPage);
}

void MemoTable::note_mapped_page(uint32_t virtual_page) {
    if (mapped_count_ == kMaxMapped) {
        drop_mapped_pages();
    }
    mapped_pages_[mapped_count_++] = virtual_page;
}

void MemoTable::drop_mapped_pages() {
    for (; mapped_count_ > 0; --mapped_count_) {
        page(mapped_pages_[mapped_count_ - 1]) = kNoPage;
    }
}

}  // namespace rtl8196e

// SPDX-License-Identifier: MIT
#include "cache/contract/heap.h"

#include <algorithm>

namespace rtl8196e::checker {

void Heap::put_object(const Block& block) {
    if (!dram_.holds(block.bytes.address, block.bytes.length)) {
        return;
    }
    // A slab gives the same object out again and again.
    const auto same = objects_.find(block.bytes.address);
    if (same != objects_.end() && same->second.bytes.length >= block.bytes.length) {
        same->second = block;
        return;
    }
    forget_objects(block.bytes);
    objects_.emplace(block.bytes.address, block);
}

void Heap::put_pages(const Block& block) {
    const auto [address, length] = block.bytes;
    if (dram_.holds(address, length)) {
        forget_objects(block.bytes);
        std::fill_n(pages_.begin() + address / kPageBytes, length / kPageBytes, block);
    }
}

void Heap::forget_objects(const ByteRange& bytes) {
    auto first = objects_.lower_bound(bytes.address);
    if (first != objects_.begin() && std::prev(first)->second.end() > bytes.address) {
        --first;
    }
    auto end = first;
    while (end != objects_.end() && end->first < uint64_t{bytes.address} + bytes.length) {
        ++end;
    }
    objects_.erase(first, end);
}

void Heap::forget_free_pages() {
    std::replace_if(
        pages_.begin(), pages_.end(), [](const Block& block) { return block.is_free; }, Block{});
}

void Heap::clear() {
    objects_.clear();
    std::fill(pages_.begin(), pages_.end(), Block{});
}

Block* Heap::object_at(uint32_t address) {
    auto found = objects_.upper_bound(address);
    return found != objects_.begin() && address < (--found)->second.end() ? &found->second
                                                                          : nullptr;
}

Block* Heap::block_at(uint32_t address) {
    if (Block* object = object_at(address)) {
        return object;
    }
    if (!dram_.holds(address) || pages_[address / kPageBytes].bytes.length == 0) {
        return nullptr;
    }
    Block& page = pages_[address / kPageBytes];
    Block& first = pages_[page.bytes.address / kPageBytes];
    // Pages can be freed one by one.
    return first.origin.cycle == page.origin.cycle ? &first : &page;
}

}  // namespace rtl8196e::checker

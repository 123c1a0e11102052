// SPDX-License-Identifier: MIT
#include "cache/translated_code.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace rtl8196e {

TranslatedCode::TranslatedCode(uint32_t dram_bytes, Discard discard)
    : discard_(std::move(discard)),
      pages_(dram_bytes / kPageBytes),
      reached_(dram_bytes / kWordBytes) {}

uint32_t TranslatedCode::hand_out(uint32_t address, const uint8_t* present) {
    std::unique_ptr<Page>& page = pages_[address / kPageBytes];
    if (!page) {
        page = std::make_unique<Page>();
    }
    const uint32_t offset = address % kPageBytes;
    if (!page->handed_out[offset / kWordBytes]) {
        page->handed_out[offset / kWordBytes] = true;
        reached_[address / kWordBytes] = true;
        std::memcpy(&page->bytes[offset], present, kWordBytes);
    }
    return read_big_endian(&page->bytes[offset], kWordBytes);
}

bool TranslatedCode::agrees(uint32_t address, const uint8_t* present, uint32_t length) {
    Page* page = pages_[address / kPageBytes].get();
    const uint32_t first = address % kPageBytes;
    if (page == nullptr || std::memcmp(&page->bytes[first], present, length) == 0) {
        return true;
    }
    for (uint32_t i = 0; i < length; ++i) {
        if (page->handed_out[(first + i) / kWordBytes] && page->bytes[first + i] != present[i]) {
            return false;
        }
    }
    // Only bytes beside the code differ. Keeping them makes the next comparison quick.
    std::memcpy(&page->bytes[first], present, length);
    return true;
}

bool TranslatedCode::discard_if_changed(uint32_t address, const uint8_t* present, uint32_t length) {
    const bool changed = !agrees(address, present, length);
    if (changed) {
        discard(address, length);
    }
    return changed;
}

void TranslatedCode::discard(uint32_t address, uint32_t length) {
    const uint64_t end = std::min(uint64_t{address} + length, pages_.size() * kPageBytes);
    for (uint32_t page = address / kPageBytes; uint64_t{page} * kPageBytes < end; ++page) {
        if (pages_[page]) {
            pages_[page].reset();
            discard_(page * kPageBytes, kPageBytes);
        }
    }
}

bool TranslatedCode::retranslate(uint32_t address, uint32_t bytes) {
    const Page* page = pages_[address / kPageBytes].get();
    for (; page != nullptr && bytes != 0; bytes &= bytes - 1) {
        if (page->handed_out[(address % kPageBytes + __builtin_ctz(bytes)) / kWordBytes]) {
            discard_(address / kPageBytes * kPageBytes, kPageBytes);
            return true;
        }
    }
    return false;
}

void TranslatedCode::retranslate_all() {
    for (uint32_t page = 0; page < pages_.size(); ++page) {
        if (pages_[page]) {
            discard_(page * kPageBytes, kPageBytes);
        }
    }
}

}  // namespace rtl8196e

// SPDX-License-Identifier: MIT
#include "trace/user_pages.h"

#include <iterator>

namespace rtl8196e::trace {

bool UserPages::would_replace(uint32_t address, uint32_t frame, std::string_view bytes) const {
    const auto found = mapped_.find(address);
    if (found == mapped_.end()) {
        return false;
    }
    const Page& page = pages_[found->second.number];
    return page.frame != frame || page.bytes != bytes;
}

void UserPages::map(uint32_t space, uint32_t address, uint32_t frame, std::string_view bytes) {
    mapped_[address] = {space, number_of(address, frame, bytes)};
}

void UserPages::forget_other_spaces(uint32_t space) {
    for (auto each = mapped_.begin(); each != mapped_.end();) {
        each = each->second.space == space ? std::next(each) : mapped_.erase(each);
    }
}

uint32_t UserPages::place_of(uint32_t pc) {
    const auto found = mapped_.find(pc & -kPageBytes);
    return found == mapped_.end() ? place_without_page(pc)
                                  : found->second.number * kPageBytes + pc % kPageBytes;
}

uint32_t UserPages::place_without_page(uint32_t pc) {
    return number_of(pc & -kPageBytes, 0, {}) * kPageBytes + pc % kPageBytes;
}

uint32_t UserPages::number_of(uint32_t address, uint32_t frame, std::string_view bytes) {
    for (auto [each, end] = numbers_.equal_range({address, frame}); each != end; ++each) {
        if (pages_[each->second].bytes == bytes) {
            return each->second;
        }
    }
    if (!bytes.empty() && pages_.size() >= kMaxKnownPages) {
        return number_of(address, 0, {});
    }
    // Places must stay below the kernel's addresses.
    if (pages_.size() == kEnd / kPageBytes) {
        return pages_.size() - 1;
    }
    const auto number = static_cast<uint32_t>(pages_.size());
    pages_.push_back({address, frame, std::string(bytes)});
    numbers_.insert({{address, frame}, number});
    return number;
}

}  // namespace rtl8196e::trace

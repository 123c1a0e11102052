// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace rtl8196e {
class Archive;
}

namespace rtl8196e::trace {

/// The pages of user code that have run. Programs share their addresses, so only a page's bytes
/// tell whose code it is. A *place* is an address with a page's number for its upper bits.
class UserPages {
  public:
    static constexpr uint32_t kPageBytes = 4096;
    static constexpr uint32_t kEnd = 0x80000000;

    struct Page {
        uint32_t address = 0;
        uint32_t frame = 0;  ///< Its physical address.
        std::string bytes;   ///< Empty if they are not known.
    };

    /// Whether another page has the address now, so that its counts must be filed first.
    [[nodiscard]] bool would_replace(uint32_t address, uint32_t frame,
                                     std::string_view bytes) const;
    /// The CPU is about to fetch from this page. `space` is its address space.
    void map(uint32_t space, uint32_t address, uint32_t frame, std::string_view bytes);
    /// Their pages will be mapped again before they run.
    void forget_other_spaces(uint32_t space);

    /// In the page that has the address now, if any.
    uint32_t place_of(uint32_t pc);
    uint32_t place_without_page(uint32_t pc);
    [[nodiscard]] bool knows(uint32_t place) const { return place / kPageBytes < pages_.size(); }
    [[nodiscard]] const Page& page_of(uint32_t place) const { return pages_[place / kPageBytes]; }

    void transfer(Archive& archive);

  private:
    // Bounds the memory that a program which keeps writing code can take.
    static constexpr size_t kMaxKnownPages = 8192;

    struct Mapping {
        uint32_t space;
        uint32_t number;
    };

    uint32_t number_of(uint32_t address, uint32_t frame, std::string_view bytes);

    std::vector<Page> pages_;
    std::multimap<std::pair<uint32_t, uint32_t>, uint32_t> numbers_;
    std::unordered_map<uint32_t, Mapping> mapped_;
};

}  // namespace rtl8196e::trace

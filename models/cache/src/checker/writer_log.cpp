// SPDX-License-Identifier: MIT
#include "cache/checker/writer_log.h"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace rtl8196e::checker {

void WriterLog::watch(uint32_t address, uint32_t length) {
    if (length == 0 || length > kMaxBytes) {
        throw std::invalid_argument("a watch covers 1 to " + std::to_string(kMaxBytes) + " bytes");
    }
    if (watches_.size() == kMaxWatches) {
        throw std::invalid_argument("at most " + std::to_string(kMaxWatches) +
                                    " ranges can be watched");
    }
    watches_.push_back({address, length});
}

void WriterLog::note(const Party& party, uint32_t address, const uint8_t* data, uint32_t length,
                     const std::optional<Location>& location) {
    for (Watch& watch : watches_) {
        const uint32_t first = std::max(address, watch.address);
        const uint32_t end = std::min(address + length, watch.address + watch.length);
        if (first >= end) {
            continue;
        }
        if (watch.writes.size() == kMaxWrites) {
            watch.writes.pop_front();
        }
        watch.writes.push_back(
            {party, first, {data + (first - address), data + (end - address)}, location});
        ++watch.total;
    }
}

}  // namespace rtl8196e::checker

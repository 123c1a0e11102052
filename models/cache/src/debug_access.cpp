// SPDX-License-Identifier: MIT
// What a debugger does to memory. It costs no cycle, and fills and evicts no line.
#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "archive/hex.h"
#include "cache/memory_system.h"

namespace rtl8196e {

uint8_t MemorySystem::peek(uint32_t address, bool cached) {
    if (dmem_.holds(address)) {
        return *dmem_.at(address);
    }
    const DataLine* line = cached ? dcache_.array().find(address) : nullptr;
    return line != nullptr ? line->data[dcache_.array().offset(address)] : dram_.bytes[address];
}

void MemorySystem::peek_range(uint32_t address, uint8_t* data, uint32_t length) {
    CacheArray<DataLine>& lines = dcache_.array();
    for (uint32_t done = 0, part = 0; done < length; done += part) {
        const uint32_t first = address + done;
        part = std::min(length - done, lines.line_bytes() - lines.offset(first));
        const DataLine* line = lines.find(first);
        std::memcpy(data + done,
                    line != nullptr ? line->data + lines.offset(first) : dram_.bytes + first, part);
    }
    if (dmem_.overlaps(address, length)) {
        for (uint32_t i = 0; i < length; ++i) {
            data[i] = peek(address + i, true);
        }
    }
}

void MemorySystem::poke(uint32_t address, uint8_t value) {
    if (dmem_.holds(address)) {
        *dmem_.at(address) = value;
        return;
    }
    icache_.poke(address, value);
    dram_.bytes[address] = value;
    if (DataLine* line = dcache_.array().find(address)) {
        line->data[dcache_.array().offset(address)] = value;
    }
    if (imem_.holds(address)) {
        *imem_.at(address) = value;
    }
    translated_.discard(address, 1);
}

nlohmann::json MemorySystem::describe_line(uint32_t address) {
    const uint32_t length = dcache_.array().line_bytes();
    const uint32_t first = dcache_.array().line_address(address);
    nlohmann::json copies{{"address", first},  {"dram", nullptr}, {"dcache", nullptr},
                          {"icache", nullptr}, {"imem", nullptr}, {"dmem", nullptr}};
    if (dram_.holds(first)) {
        copies["dram"] = to_hex(dram_.bytes + first, length);
    }
    if (const DataLine* line = dcache_.array().find(first)) {
        copies["dcache"] = {{"data", to_hex(line->data, length)}, {"dirty", line->dirty_mask()}};
    }
    if (icache_.holds(address)) {
        // The I-cache's lines may be the shorter ones.
        std::string bytes;
        for (uint32_t offset = 0; offset < length; ++offset) {
            bytes += to_hex(icache_.peek(first + offset), 1);
        }
        copies["icache"] = bytes;
    }
    if (imem_.holds(first)) {
        copies["imem"] = to_hex(imem_.at(first), length);
    }
    if (dmem_.holds(first)) {
        copies["dmem"] = to_hex(dmem_.at(first), length);
    }
    return copies;
}

}  // namespace rtl8196e

// SPDX-License-Identifier: MIT
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "bench.h"
#include "cache/checker/requests.h"

namespace rtl8196e::test {

using Json = nlohmann::json;
using Names = std::vector<std::string>;

constexpr uint32_t kBuffer = 0x1000;
constexpr uint32_t kCached = kKseg0 + kBuffer;
constexpr uint32_t kUncached = kKseg1 + kBuffer;
constexpr Slot kTxSlot{Ring::kTx, 0, 3};
constexpr Slot kRxSlot{Ring::kRxMbuf, 0, 5};

inline MemoryParameters checked_parameters() {
    MemoryParameters parameters = round_parameters();
    parameters.coherency = true;
    return parameters;
}

/// A bench that plays the switch too. Its parts all begin at kBuffer.
class CheckerBench : public Bench {
  public:
    explicit CheckerBench(const MemoryParameters& parameters = checked_parameters())
        : Bench(parameters) {
        use_memos = true;
    }

    /// The next accesses come from this PC, a little later.
    void at(uint32_t pc) { origin = {origin.cycle + 100, pc, pc + 1}; }

    void evict(uint32_t address) {
        load(address + kSameSet);
        load(address + 2 * kSameSet);
    }

    /// Makes the line really dirty.
    void store_hit(uint32_t address, uint32_t value, uint32_t size = 4) {
        load(address, size);
        store(address, value, size);
    }

    void hand_over(const Slot& slot, uint32_t address, uint32_t length, Part part = Part::kBuffer) {
        memory->checker()->device_accessed(origin);
        memory->checker()->handed_over(slot, {{part, kBuffer, {address, length}, slot == kRxSlot}});
    }
    void give_back(const Slot& slot) { memory->checker()->given_back(slot, Return::kCompleted); }

    uint32_t switch_reads(uint32_t address, Part part = Part::kBuffer) {
        memory->announce_dma(now_ns(), {address, 4, nullptr, {{kTxSlot, part, kBuffer}}, false});
        return dma_load(address);
    }

    void switch_writes(uint32_t address, uint32_t length, uint8_t byte = 0xdd) {
        const std::vector<uint8_t> data(length, byte);
        memory->announce_dma(
            now_ns(), {address, length, data.data(), {{kRxSlot, Part::kBuffer, kBuffer}}, false});
        memory->dma_write(now_ns(), address, data.data(), length);
    }

    Json ask(const std::string& request) {
        return Json::parse(checker::answer(memory->checker(), request.c_str()));
    }
    Json findings() { return ask(R"({"what": "findings"})")["findings"]; }

    /// "KIND SEVERITY" of each finding.
    Names found() {
        Names names;
        for (const Json& finding : findings()) {
            names.push_back(finding["kind"].get<std::string>() + " " +
                            finding["severity"].get<std::string>());
        }
        return names;
    }

    /// "ROLE PC" of each party of a finding, by default the last.
    Names parties(std::optional<size_t> index = std::nullopt) {
        Names names;
        const Json finding = index ? findings().at(*index) : findings().back();
        for (const Json& party : finding["parties"]) {
            names.push_back(party["role"].get<std::string>() + " " + party["pc"].dump());
        }
        return names;
    }

    /// "OFFSET GOT EXPECTED" of the last finding, from kBuffer.
    std::string bytes() {
        const Json last = findings().back();
        const auto text = [](const Json& value) {
            return value.is_null() ? "?" : value.get<std::string>();
        };
        return std::to_string(last["address"].get<uint32_t>() - kBuffer) + " " + text(last["got"]) +
               " " + text(last["expected"]);
    }
};

class CheckerTest : public testing::Test, public CheckerBench {};

}  // namespace rtl8196e::test

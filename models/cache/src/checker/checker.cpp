// SPDX-License-Identifier: MIT
// What all the checks share.
#include "cache/checker/checker.h"

#include <stdexcept>

namespace rtl8196e::checker {

Checker::Checker(const MemoryParameters& parameters, Dram dram, CacheArray<DataLine>& lines,
                 MemoTable& memos, TranslatedCode& translated)
    : dram_(dram),
      lines_(lines),
      memos_(memos),
      translated_(translated),
      fetch_line_mask_(~(parameters.icache.line_bytes - 1)),
      shadow_(dram.size, lines.line_bytes()),
      marks_(shadow_),
      owned_(shadow_, dram.size),
      contract_({log_, owned_, shadow_, dram, uint64_t{parameters.cpu_mhz} * 1000}, parameters.seed,
                [this](uint32_t address) {
                    std::array<uint8_t, 4> word{};
                    peek(address, word.data(), word.size());
                    return read_big_endian(word.data(), word.size());
                }) {}

void Checker::set_probes(std::vector<Probe> probes) {
    if (contract_.set_probes(std::move(probes))) {
        translated_.retranslate_all();
    }
}

void Checker::watch(uint64_t address, uint64_t length) {
    if (!dram_.holds(address, length)) {
        throw std::invalid_argument("only physical addresses in DRAM can be watched");
    }
    writers_.watch(address, length);
    shadow_.set(address, length, kWatched);
    memos_.drop_all();
}

ByteMask Checker::dirty_bytes(uint32_t line, const DataLine* real) const {
    return shadow_.dirty(line) | (real != nullptr && real->is_dirty() ? real->dirty_mask() : 0);
}

ByteMask Checker::differing(const DataLine* real, ByteMask bytes) const {
    ByteMask found = 0;
    for (; real != nullptr && bytes != 0; bytes &= bytes - 1) {
        const uint32_t offset = __builtin_ctz(bytes);
        found |= real->data[offset] != dram_.bytes[real->address + offset] ? 1U << offset : 0;
    }
    return found;
}

Party Checker::last_store(uint32_t line, ByteMask bytes, uint64_t now) {
    const uint32_t offset = __builtin_ctz(bytes);
    const DataLine* real = lines_.find(line);
    const Stamp stamp = real != nullptr && real->dirty()[offset] != 0
                            ? Stamp::of(*real, offset / 4)
                            : shadow_.last_store(line + offset);
    return {Role::kStore, stamp.origin(now)};
}

std::optional<Location> Checker::locate(uint32_t address) const {
    const OwnedBytes::Range* range = owned_.find(address, 1);
    return range != nullptr ? std::optional(range->location) : std::nullopt;
}

Finding Checker::about(Finding finding, uint32_t line, ByteMask bytes, const uint8_t* got,
                       const uint8_t* expected) {
    const uint32_t first = __builtin_ctz(bytes);
    finding.address = line + first;
    finding.length = 32 - __builtin_clz(bytes) - first;
    if (got != nullptr) {
        std::copy_n(got + first, finding.length, finding.got.emplace().data());
    }
    if (expected != nullptr) {
        std::copy_n(expected + first, finding.length, finding.expected.emplace().data());
    }
    return finding;
}

Finding Checker::about_dirty(const Finding& finding, uint32_t line, ByteMask bytes) {
    const DataLine* real = lines_.find(line);
    if (real != nullptr && (real->dirty_mask() & bytes) != 0) {
        return about(finding, line, bytes, in_dram(line), real->data);
    }
    return about(finding, line, bytes, nullptr, in_dram(line));
}

Mark& Checker::mark_line(uint32_t line) {
    memos_.drop(line);
    return marks_.make(line);
}

}  // namespace rtl8196e::checker

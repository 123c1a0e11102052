// SPDX-License-Identifier: MIT
// The saved state of the caches and the bus. Memos and translations are no part of it.
#include "archive/archive.h"
#include "cache/memory_system.h"

namespace rtl8196e {
namespace {

template <typename Line>
void transfer_tag(Archive& archive, Line& line, CacheArray<Line>& array, Dram dram) {
    archive("address", line.address);
    archive("last_use", line.last_use);
    const size_t set = (&line - array.lines().data()) / array.ways();
    archive.require(
        line.address == kNoLine || (dram.holds(line.address) && array.offset(line.address) == 0 &&
                                    array.set_of(line.address) == set),
        "holds an impossible address");
}

template <uint32_t kBytes>
void transfer_sram(Archive archive, OnChipMemory<kBytes>& memory) {
    archive.bytes("bytes", memory.bytes.data(), kBytes);
    archive("base", memory.base);
    archive("length", memory.length);
    archive("on", memory.on);
    archive.require(
        memory.length <= kBytes && ((memory.base | memory.length) & memory.kUnitMask) == 0,
        "has an impossible window");
}

}  // namespace

void DramTiming::transfer(Archive& archive) {
    archive.each("banks", state_.banks, [](Archive& one, Bank& bank) {
        one("row", bank.row);
        one("precharge_from", bank.precharge_from);
    });
    archive("free_at", state_.free_at);
    archive("next_refresh", state_.next_refresh);
    archive("row_changes", state_.row_changes);
}

void Bus::transfer(Archive& archive) {
    archive.each("writes", state_.writes);
    archive("write_count", state_.write_count);
    archive("cpu_bytes_read", state_.cpu_bytes_read);
    archive("cpu_bytes_written", state_.cpu_bytes_written);
    archive("dma_bytes_read", state_.dma_bytes_read);
    archive("dma_bytes_written", state_.dma_bytes_written);
    archive("dram", dram_);
}

void InstructionCache::transfer(Archive& archive) {
    if (archive.is_restoring()) {
        reset();
    }
    archive.each("lines", array_.lines(), [&](Archive& one, Line& line) {
        transfer_tag(one, line, array_, dram_);
        if (line.address != kNoLine) {
            uint8_t* bytes = is_settled(line.address) ? dram_.bytes + line.address : bytes_of(line);
            one.bytes("data", bytes, array_.line_bytes());
        }
    });
    array_.continue_uses();
}

void EvictionAdversary::transfer(Archive& archive) {
    archive("random", random_.state);
    std::vector<DataLine>& lines = array_.lines();
    archive.list("doomed", doomed_, SIZE_MAX, [&](Archive& one, DataLine*& line) {
        size_t index = one.is_restoring() ? 0 : line - lines.data();
        one("line", index);
        one.require(index < lines.size(), "names no line");
        line = &lines[index];
    });
}

void DataCache::transfer(Archive& archive) {
    if (archive.is_restoring()) {
        reset();
    }
    archive.each("lines", array_.lines(), [&](Archive& one, DataLine& line) {
        transfer_tag(one, line, array_, dram_);
        one("overtaken", line.overtaken);
        if (line.address != kNoLine) {
            one.bytes("data", line.data.data(), array_.line_bytes());
            one.bytes("dirty", line.dirty.data(), array_.line_bytes());
        }
        if (line.is_dirty()) {
            one.each("store_pc", line.store_pc);
            one.each("store_stack", line.store_stack);
            one.each("store_cycle", line.store_cycle);
            one.require(std::all_of(line.dirty.begin(), line.dirty.end(),
                                    [](uint8_t mark) { return mark == 0 || mark == UINT8_MAX; }),
                        "has an impossible dirty mark");
        }
    });
    array_.continue_uses();
    archive("write_backs", write_backs_);
    archive("adversary", adversary_);
}

void MemorySystem::transfer(Archive& archive) {
    if (archive.is_restoring()) {
        translated_.discard(0, dram_.size);
    }
    Archive stalls = archive.member("stalls");
    for (size_t cause = 0; cause < kCauseNames.size(); ++cause) {
        Archive one = stalls.member(kCauseNames[cause]);
        one("cycles", stalls_.cycles[cause]);
        one("events", stalls_.events[cause]);
    }
    archive("bus", bus_);
    archive("icache", icache_);
    archive("dcache", dcache_);
    transfer_sram(archive.member("imem"), imem_);
    transfer_sram(archive.member("dmem"), dmem_);
    if (checker_) {
        archive("checker", *checker_);
    }
}

}  // namespace rtl8196e

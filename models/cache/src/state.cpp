// SPDX-License-Identifier: MIT
// The saved state of the caches and the bus. Memos and translations are no part of it.
#include "archive/archive.h"
#include "cache/memory_system.h"

namespace rtl8196e {
namespace {

void transfer_address(Archive& archive, uint32_t& line, Dram dram, uint32_t line_bytes) {
    archive("address", line);
    archive.require(line == kNoLine || (dram.holds(line) && line % line_bytes == 0),
                    "holds an impossible address");
}

void transfer_words(Archive& archive, const char* name, uint32_t* first, size_t count) {
    std::vector<uint32_t> words(first, first + count);
    archive.each(name, words);
    std::copy(words.begin(), words.end(), first);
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
    std::vector<uint32_t> lines(memos_.fetch, memos_.fetch + size_t{ways_} * sets_);
    archive.each("lines_by_recency", lines, [&](Archive& one, uint32_t& line) {
        transfer_address(one, line, dram_, line_bytes_);
        const size_t index = &line - lines.data();
        if (line != kNoLine) {
            one.require(set_of(line) == index % sets_, "holds a line of another set");
            one.bytes("data", is_settled(line) ? dram_.bytes + line : bytes_of(line), line_bytes_);
        }
        memos_.fetch[index] = line;
    });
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
        transfer_address(one, line.address, dram_, array_.line_bytes());
        one("last_use", line.last_use);
        one("overtaken", line.overtaken);
        if (line.address != kNoLine) {
            one.bytes("data", line.data, array_.line_bytes());
            one.bytes("dirty", line.dirty(), line.length);
        }
        if (line.is_dirty()) {
            transfer_words(one, "store_pc", line.store_pc(), line.length / 4);
            transfer_words(one, "store_stack", line.store_stack(), line.length / 4);
            transfer_words(one, "store_cycle", line.store_cycle(), line.length / 4);
            one.require(std::all_of(line.dirty(), line.dirty() + line.length,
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

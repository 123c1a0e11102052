// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <cstring>

#include "cache/memory_system.h"

namespace rtl8196e {

/// The commonest misses of the chip's own caches, at a third of the general path's cost.
///
/// Each does exactly what MemorySystem would, or declines and changes nothing. They are for a
/// system whose `has_shortcuts()`; `kChecked` says whether it has a checker. `Observer` stands in
/// for its StallObserver, as a class of static functions.
template <bool kChecked, typename Observer>
class Shortcuts {
  public:
    static bool fetch(MemorySystem& memory, RtlOrigin& origin, uint32_t line) {
        InstructionCache& icache = memory.icache_;
        uint32_t* newer = &icache.memos_.fetch[line / kLineBytes % kChipIcache.sets()];
        uint32_t* older = newer + kChipIcache.sets();
        const uint32_t evicted = *older;
        if (evicted != line) {
            if (!Observer::is_ready() || !icache.is_settled(line) ||
                (kChecked && !has(memory, line, checker::kFetched))) {
                return false;
            }
            const uint64_t filled = memory.bus_.fetch(origin.cycle, line, kLineBytes);
            Observer::code_line_filled(origin, line, evicted, filled - origin.cycle);
            wait(memory, origin, Cause::kFetchMiss, filled);
        }
        *older = *newer;
        *newer = line;
        return true;
    }

    /// Returns where the bytes are kept, or null.
    template <uint32_t kAlignment, bool kUser>
    static uint8_t* load(MemorySystem& memory, RtlOrigin& origin, uint32_t virtual_address) {
        const PageMemo& page = memory.memos_.page(virtual_address);
        if (page.read_tag[kUser] != (virtual_address & (kPageMask | (kAlignment - 1)))) {
            return nullptr;
        }
        const uint32_t address = virtual_address + page.offset;
        if (is_guarded(memory, address)) {
            return nullptr;
        }
        DataLine* set = set_of(memory, address);
        const uint32_t first = address & -kLineBytes;
        if (set[0].address == first || set[1].address == first) {
            return use(memory, set[set[1].address == first], page, virtual_address);
        }
        DataLine& line = set[set[1].last_use < set[0].last_use];
        if (!Observer::is_ready() || line.is_dirty(kLineBytes)) {
            return nullptr;
        }
        wait(memory, origin, Cause::kDataMiss, memory.bus_.read(origin.cycle, first, kLineBytes));
        line.address = first;
        if (kChecked && !has(memory, address, checker::kResident)) {
            shadow(memory).set(address, checker::kResident);
        }
        uint8_t* bytes = use(memory, line, page, virtual_address);
        std::memcpy(line.data, memory.dram_.bytes + first, kLineBytes);
        return bytes;
    }

    /// Returns where the caller is to store as through a memo, or null. After a miss, which has
    /// gone to DRAM, that is `nowhere()`.
    template <uint32_t kSize, bool kUser>
    static uint8_t* store(MemorySystem& memory, RtlOrigin& origin, uint32_t virtual_address,
                          uint32_t value) {
        const PageMemo& page = memory.memos_.page(virtual_address);
        if (page.write_tag[kUser] != (virtual_address & (kPageMask | (kSize - 1)))) {
            return nullptr;
        }
        const uint32_t address = virtual_address + page.offset;
        if (is_guarded(memory, address)) {
            return nullptr;
        }
        DataLine* set = set_of(memory, address);
        const uint32_t first = address & -kLineBytes;
        if (set[0].address == first || set[1].address == first) {
            return use(memory, set[set[1].address == first], page, virtual_address);
        }
        if (!Observer::is_ready() || memory.icache_.is_settled(address)) {
            return nullptr;
        }
        if (kChecked) {
            shadow(memory).note_store(address, byte_mask(address % kLineBytes, kSize),
                                      checker::Stamp::of(origin));
        }
        write_big_endian(memory.dram_.bytes + address, kSize, value);
        wait(memory, origin, Cause::kWriteBuffer, memory.bus_.write(origin.cycle, address, kSize));
        return memory.nowhere();
    }

  private:
    static constexpr uint32_t kLineBytes = kChipDcache.line_bytes;
    static constexpr uint32_t kPageMask = UINT32_MAX << RTL_PAGE_BITS;
    static_assert(kChipIcache.line_bytes == kLineBytes);
    static_assert(kChipIcache.ways == 2 && kChipDcache.ways == 2);

    static checker::Shadow& shadow(MemorySystem& memory) {
        checker::Shadow& shadow = memory.checker_->shadow();
        shadow.assume_line_bytes(kLineBytes);
        return shadow;
    }

    static bool has(MemorySystem& memory, uint32_t address, checker::LineFlags flags) {
        return (shadow(memory).flags(address) & flags) != 0;
    }

    static bool is_guarded(MemorySystem& memory, uint32_t address) {
        return kChecked && has(memory, address, checker::kGuardsStores | checker::kInRing);
    }

    static DataLine* set_of(MemorySystem& memory, uint32_t address) {
        const size_t set = address / kLineBytes % kChipDcache.sets();
        return &memory.dcache_.array().lines()[set * kChipDcache.ways];
    }

    static uint8_t* use(MemorySystem& memory, DataLine& line, const PageMemo& page,
                        uint32_t virtual_address) {
        uint8_t* bytes = &line.data[virtual_address % kLineBytes];
        memory.dcache_.array().touch(line);
        memory.memos_.grant_within<kLineBytes>(page, virtual_address, bytes);
        return bytes;
    }

    static void wait(MemorySystem& memory, RtlOrigin& origin, Cause cause, uint64_t until_cycle) {
        Observer::stalled(origin, cause, until_cycle - origin.cycle);
        memory.stalls_.count(origin, cause, until_cycle);
    }
};

struct Unobserved {
    static bool is_ready() { return true; }
    static void stalled(const RtlOrigin& /*origin*/, Cause /*cause*/, uint64_t /*cycles*/) {}
    static void code_line_filled(const RtlOrigin& /*origin*/, uint32_t /*line*/,
                                 uint32_t /*evicted*/, uint64_t /*cycles*/) {}
};

}  // namespace rtl8196e

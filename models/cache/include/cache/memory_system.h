// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "cache/bus.h"
#include "cache/checker/checker.h"
#include "cache/data_cache.h"
#include "cache/dram.h"
#include "cache/instruction_cache.h"
#include "cache/memo_table.h"
#include "cache/on_chip_memory.h"
#include "cache/parameters.h"
#include "cache/stalls.h"
#include "cache/translated_code.h"

namespace rtl8196e {

/// Everything between the RLX4181's pipeline and DRAM. Addresses are physical.
class MemorySystem {
  public:
    MemorySystem(const MemoryParameters& parameters, Dram dram, RtlMemos& memos,
                 TranslatedCode::Discard discard_translations);

    /// Empties the caches, dirty lines included, and turns the on-chip memories off.
    /// A cold reset comes with new contents of DRAM.
    void reset(const RtlOrigin& origin = {}, bool cold = false);
    /// The host has replaced these bytes of DRAM, just after a reset.
    void loaded(uint32_t address, uint32_t length);

    /// False for a device's address, which the calls below must not be given.
    [[nodiscard]] bool holds_data(uint32_t address) const {
        return dram_.holds(address) || dmem_.holds(address);
    }
    uint32_t load(RtlOrigin& origin, const Access& access) {
        if (is_past_cache(access)) {
            return load_past_cache(access);
        }
        offer_page(access);
        return dcache_.load(origin, access);
    }
    void store(RtlOrigin& origin, const Access& access, uint32_t value) {
        if (is_past_cache(access)) {
            store_past_cache(access, value);
        } else {
            offer_page(access);
            dcache_.store(origin, access, value);
        }
    }
    /// What a load would get, at no cost and with no effect.
    uint8_t peek(uint32_t address, bool cached);
    /// Likewise for cached loads from a range that DRAM holds.
    void peek_range(uint32_t address, uint8_t* data, uint32_t length);
    /// Changes every copy of a byte that a load or a fetch could meet.
    void poke(uint32_t address, uint8_t value);
    /// The bytes of the address's D-cache line, as each memory holds them.
    nlohmann::json describe_line(uint32_t address);

    /// Charges for an access to the flash window, or to a register that is busy for `dram_clocks`.
    void wait_for_device(RtlOrigin& origin, bool flash, uint32_t dram_clocks = 0);

    /// The word that a cached fetch from DRAM will be translated from.
    uint32_t translate(uint32_t address);
    /// Whether such a fetch goes through the I-cache, and so has to call fetch().
    [[nodiscard]] bool is_in_icache_range(uint32_t address) const {
        return !ideal_ && !imem_.holds(address);
    }
    /// Returns false if the line was translated from other bytes than it now holds.
    bool fetch(RtlOrigin& origin, uint32_t address) {
        using Fetch = InstructionCache::Fetch;
        const Fetch outcome = icache_.fetch(origin, address);
        return outcome == Fetch::kHit ||
               ((!checker_ || checker_->fetched(origin, address)) && outcome == Fetch::kFilled);
    }
    /// Whether a translation of this word has to call check_fetch(), after any fetch().
    [[nodiscard]] bool is_suspect_code(uint32_t address) {
        return checker_ && checker_->is_suspect_code(address);
    }
    void check_fetch(const RtlOrigin& origin, uint32_t address);

    [[nodiscard]] bool holds_code(uint32_t address) const {
        return dram_.holds(address) || imem_.holds(address);
    }
    uint32_t peek_uncached_code(uint32_t address);
    void fetch_uncached(RtlOrigin& origin, uint32_t address);

    /// The `cache` instruction. `operation` is RTL_WRITE_BACK, RTL_INVALIDATE or both.
    void operate_on_line(RtlOrigin& origin, uint32_t address, unsigned operation);
    /// Acts on the bits of CCTL that have just risen.
    void control(RtlOrigin& origin, uint32_t bits);
    void set_imem_window(uint32_t first, uint32_t last);
    void set_dmem_window(uint32_t first, uint32_t last);

    /// From now on, each page from address 0 takes the D-cache sets that it would have if it lay
    /// that many bytes higher. Lines that change sets are evicted, in no time and unchecked.
    void shift_data(std::vector<uint32_t> bytes) { dcache_.shift(std::move(bytes)); }

    /// Tells the checker of a transaction, before the calls below or in their place.
    void announce_dma(uint64_t now_ns, const checker::Transfer& transfer) {
        if (checker_) {
            checker_->check_dma(bus_.cycle_at(now_ns), transfer);
        }
    }
    /// DMA sees DRAM only, which must hold the range. Both return the nanoseconds taken.
    uint64_t dma_read(uint64_t now_ns, uint32_t address, uint8_t* data, uint32_t length);
    uint64_t dma_write(uint64_t now_ns, uint32_t address, const uint8_t* data, uint32_t length);

    [[nodiscard]] bool has_shortcuts() const { return has_shortcuts_; }
    [[nodiscard]] Dram dram() const { return dram_; }
    /// Null if it is off.
    checker::Checker* checker() { return checker_ ? &*checker_ : nullptr; }
    uint8_t* nowhere() { return dcache_.nowhere(); }
    MemoTable& memos() { return memos_; }
    [[nodiscard]] const Stalls& stalls() const { return stalls_; }
    void observe_stalls(StallObserver* observer) { stalls_.observer = observer; }
    [[nodiscard]] nlohmann::json report() const;
    /// All but the bytes of DRAM, which a restore needs in place beforehand.
    void transfer(Archive& archive);

  private:
    template <bool, typename>
    friend class Shortcuts;

    static constexpr uint32_t kImemBytes = 16 * 1024;
    static constexpr uint32_t kDmemBytes = 8 * 1024;

    [[nodiscard]] bool is_past_cache(const Access& access) const {
        return ideal_ || dmem_.holds(access.address);
    }
    void offer_page(const Access& access) {
        constexpr uint32_t kPageBytes = TranslatedCode::kPageBytes;
        if ((access.page_flags & RTL_CACHED) != 0 &&
            dcache_.array().shift_of(access.address) == 0 &&
            !dmem_.overlaps(access.address & -kPageBytes, kPageBytes)) {
            memos_.grant_page(access.virtual_address, access.address,
                              (access.page_flags & RTL_WRITABLE) != 0);
        }
    }
    uint32_t load_past_cache(const Access& access);
    void store_past_cache(const Access& access, uint32_t value);
    void grant_without_caches(const Access& access);
    void written_without_caches(uint32_t address, uint32_t length);
    void fill_imem(RtlOrigin& origin);
    void switch_imem(bool on);
    void switch_dmem(bool on);

    bool ideal_;
    bool has_shortcuts_;
    Dram dram_;
    Stalls stalls_;
    Bus bus_;
    MemoTable memos_;
    TranslatedCode translated_;
    InstructionCache icache_;
    DataCache dcache_;
    std::optional<checker::Checker> checker_;
    OnChipMemory<kImemBytes> imem_;
    OnChipMemory<kDmemBytes> dmem_;
};

}  // namespace rtl8196e

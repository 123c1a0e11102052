// SPDX-License-Identifier: MIT
#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <vector>

#include "cache/cache_array.h"
#include "cache/checker/finding_log.h"
#include "cache/checker/marks.h"
#include "cache/checker/owned_bytes.h"
#include "cache/checker/shadow.h"
#include "cache/checker/writer_log.h"
#include "cache/contract/contract.h"
#include "cache/data_line.h"
#include "cache/dram.h"
#include "cache/memo_table.h"
#include "cache/parameters.h"
#include "cache/translated_code.h"
#include "common/ownership.h"

namespace rtl8196e::checker {

/// A DMA transaction that is about to happen. It may lie outside DRAM.
struct Transfer {
    uint32_t address;
    uint32_t length;
    const uint8_t* written;  ///< Null for a read.
    std::optional<Location> location;
    bool ring_predates_reset;
};

/// A word of DRAM that runs, as the CPU gets it.
struct Fetch {
    uint32_t address;
    const uint8_t* word;
    const uint8_t* previous;  ///< The word before it, likewise. Null at the start of DRAM.
};

/// Finds coherency bugs; docs/checker.md gives the rules. Beside the real caches it follows unlucky
/// ones, which allocate on every store and never evict: wrong bytes in the real ones are
/// corruption, and in the unlucky ones a hazard.
///
/// It changes nothing that a guest can see. It hears nothing of a hit unless the line's flags guard
/// it, so it finds the same with memos as without.
class Checker final : public OwnershipObserver {
  public:
    Checker(const MemoryParameters& parameters, Dram dram, CacheArray<DataLine>& lines,
            MemoTable& memos, TranslatedCode& translated);

    [[nodiscard]] LineFlags flags(uint32_t address) const { return shadow_.flags(address); }

    // The CPU's loads and stores: accesses.cpp. Stores are checked before they happen.

    void filled(const RtlOrigin& origin, uint32_t address) {
        if ((flags(address) & kOwned) != 0) {
            note_early_fill(origin, line_of(address));
        }
        shadow_.set(address, kResident);
    }
    void store_missed(const RtlOrigin& origin, const Access& access) {
        shadow_.note_store(access.address, mask_of(access), Stamp::of(origin));
    }
    /// For lines with kGuardsLoads. `line` is null for an uncached load.
    void check_load(const RtlOrigin& origin, const Access& access, const DataLine* line);
    /// For lines with kGuardsStores.
    void check_store(const RtlOrigin& origin, const Access& access, uint32_t value);
    /// For an uncached access to a line with kResident.
    void check_alias(const Party& party, const Access& access);
    /// For lines with kInRing, once DRAM has changed.
    void ring_words_written(const RtlOrigin& origin, uint32_t address, uint32_t length);
    /// A register may start an engine, which hands its ring over.
    void device_accessed(const RtlOrigin& origin) { cpu_ = origin; }

    // Write-backs, invalidates and resets, each before it happens: write_backs.cpp, discards.cpp.

    /// For a dirty line.
    void evicting(const RtlOrigin& origin, const DataLine& line) {
        if ((flags(line.address) & (kMarked | kWatched)) != 0) {
            check_write_back(origin, line);
        }
        shadow_.note_stores(line);
    }
    /// `line` is null if the address is not in the cache.
    void operating(const RtlOrigin& origin, uint32_t address, const DataLine* line,
                   unsigned operation) {
        if (dram_.holds(address) && (flags(address) & kResident) != 0) {
            operate(origin, line_of(address), line, operation);
        }
    }
    void operating_on_all(const RtlOrigin& origin, unsigned operation);
    void resetting(const RtlOrigin& origin, bool cold);
    /// The host has replaced these bytes of DRAM, just after a reset.
    void loaded(uint32_t address, uint32_t length) {
        forgive_losses(address, length, Part::kBuffer);
    }

    // Instruction fetches: code.cpp.

    /// An I-cache fill. Returns false if translations of the line had to go.
    bool fetched(const RtlOrigin& origin, uint32_t address) {
        return (flags(address & fetch_line_mask_) & flags(address | ~fetch_line_mask_) &
                kFetched) != 0 ||
               fetch_first(origin, address & fetch_line_mask_);
    }
    /// Whether each run of the word has to call check_fetch. Translations go when it becomes so.
    bool is_suspect_code(uint32_t address);
    void check_fetch(const RtlOrigin& origin, const Fetch& fetch, bool in_imem);
    void check_uncached_fetch(const RtlOrigin& origin, uint32_t address);
    void icache_invalidated(const RtlOrigin& origin);
    void imem_filled(const RtlOrigin& origin, uint32_t address, uint32_t length);
    void imem_switched_off();

    // The switch: dma.cpp and handover.cpp.

    void check_dma(uint64_t cycle, const Transfer& transfer);
    bool peek(uint32_t address, uint8_t* data, uint32_t length) override;
    void watch_ring_words(const std::vector<ByteRange>& ranges) override;
    void handed_over(const Slot& slot, const std::vector<OwnedRange>& ranges) override;
    void given_back(const Slot& slot, Return reason) override;
    void kicked() override;
    void received_without_vlan() override;
    void port_accessed(PortAccess access) override { contract_.port_accessed(access, cpu_); }
    void frame_sent(const Slot& slot, const uint8_t* frame, uint32_t length,
                    const std::vector<ByteRange>& sources) override;
    void set_tracker(OwnershipTracker& tracker) {
        tracker_ = &tracker;
        contract_.set_tracker(tracker);
    }

    /// Throws std::invalid_argument if the range cannot be watched.
    void watch(uint64_t address, uint64_t length);
    void set_probes(std::vector<Probe> probes);
    Contract& contract() { return contract_; }
    [[nodiscard]] const TranslatedCode& translated() const { return translated_; }
    Shadow& shadow() { return shadow_; }
    FindingLog& log() { return log_; }
    [[nodiscard]] const WriterLog& writers() const { return writers_; }
    [[nodiscard]] size_t marked_lines() const { return marks_.size(); }
    void transfer(Archive& archive);

  private:
    [[nodiscard]] uint32_t line_of(uint32_t address) const { return lines_.line_address(address); }
    [[nodiscard]] ByteMask mask_of(const Access& access) const {
        return byte_mask(lines_.offset(access.address), access.size);
    }
    [[nodiscard]] const uint8_t* in_dram(uint32_t address) const { return dram_.bytes + address; }

    /// `visit` gets each line of the range that is in DRAM and has one of the flags, and its bytes.
    template <typename Visit>
    void visit_lines(uint32_t address, uint32_t length, LineFlags wanted, Visit visit) {
        if ((shadow_.flags(address, length) & wanted) == 0) {
            return;
        }
        const uint32_t end = std::min<uint64_t>(uint64_t{address} + length, dram_.size);
        for (uint32_t line = line_of(address); line < end; line += lines_.line_bytes()) {
            if ((flags(line) & wanted) != 0) {
                const uint32_t first = std::max(address, line);
                const uint32_t stop = std::min(end, line + lines_.line_bytes());
                visit(line, byte_mask(first - line, stop - first));
            }
        }
    }

    // checker.cpp
    /// In the unlucky cache, which includes the real one's. `real` is the line in that, or null.
    [[nodiscard]] ByteMask dirty_bytes(uint32_t line, const DataLine* real) const;
    /// Those of `bytes` that the real cache holds with another value than DRAM.
    [[nodiscard]] ByteMask differing(const DataLine* real, ByteMask bytes) const;
    /// The store to the first of these dirty bytes.
    Party last_store(uint32_t line, ByteMask bytes, uint64_t now);
    [[nodiscard]] std::optional<Location> locate(uint32_t address) const;
    /// Sets the address and the values, which are given as whole lines or as null.
    static Finding about(Finding finding, uint32_t line, ByteMask bytes, const uint8_t* got,
                         const uint8_t* expected);
    /// For dirty bytes: what DRAM holds in place of what the CPU stored.
    Finding about_dirty(const Finding& finding, uint32_t line, ByteMask bytes);
    Mark& mark_line(uint32_t line);

    // accesses.cpp
    void note_early_fill(const RtlOrigin& origin, uint32_t line);
    [[nodiscard]] Party early_fill(uint32_t line, const Party& handover) const;
    void appoint_reporter(const Mark::Word& first, Severity severity, uint32_t pc);

    // write_backs.cpp
    void operate(const RtlOrigin& origin, uint32_t line, const DataLine* real, unsigned operation);
    void check_write_back(const RtlOrigin& origin, const DataLine& line);
    void check_unlucky_write_back(const RtlOrigin& origin, uint32_t line, Mark& mark);
    Finding over_dma(const RtlOrigin& origin, uint32_t line, Mark& mark, ByteMask bytes,
                     const DataLine* real);

    // discards.cpp
    void discard(const Party& party, uint32_t line, ByteMask bytes);
    void discard_all(const Party& party);
    std::optional<Finding> read_lost(const Party& reader, uint32_t line, ByteMask bytes);
    bool is_reused_since_reset(uint32_t address, uint64_t now);
    void forgive_losses(uint32_t address, uint32_t length, Part part);

    // code.cpp
    bool fetch_first(const RtlOrigin& origin, uint32_t address);
    bool take_code(const RtlOrigin& origin, uint32_t line, LineFlags holder);
    bool outdate_code(const Party& writer, uint32_t line, ByteMask bytes, LineFlags holders);
    void code_written(const Party& writer, uint32_t line, ByteMask bytes, const uint8_t* data);
    uint32_t newest_word(uint32_t address);
    bool acts_as_newest(uint32_t old, uint32_t pc, const Fetch& fetch);
    void report_fetch(const RtlOrigin& origin, const Fetch& fetch, std::optional<uint32_t> unlucky,
                      const Party& writer, bool curable);

    // dma.cpp
    void report_stray(const Party& dma, const Transfer& transfer, bool in_ram);
    void check_dma_read(const Party& dma, const Transfer& transfer);
    void note_dma_write(const Party& dma, const Transfer& transfer);
    void check_mbuf_flags(const Slot& slot);
    void report_once_per_slot(const Finding& finding);

    // handover.cpp
    [[nodiscard]] Party handover_of(const std::optional<Location>& location) const;

    Dram dram_;
    CacheArray<DataLine>& lines_;
    MemoTable& memos_;
    TranslatedCode& translated_;
    uint32_t fetch_line_mask_;
    OwnershipTracker* tracker_ = nullptr;

    RtlOrigin cpu_{};  ///< The last access that the switch could see.
    Party reset_, ring_start_, tx_read_;
    Party old_ring_start_;  ///< The last one before that reset.
    size_t running_rings_ = 0;
    uint64_t kick_cycle_ = 0;
    /// For RX and TX, a bit for each kind, severity and part that the present slot has shown.
    std::array<std::bitset<kKindNames.size() * 8>, 2> reported_in_slot_{};

    /// The last fills of lines that the switch owned, which undo their invalidates.
    struct EarlyFill {
        uint32_t line = kNoLine;
        RtlOrigin origin{};
    };
    std::array<EarlyFill, 1021> early_fills_;
    std::vector<OwnedRange> whole_parts_;

    Shadow shadow_;
    Marks marks_;
    OwnedBytes owned_;
    FindingLog log_;
    WriterLog writers_;
    Contract contract_;
};

}  // namespace rtl8196e::checker

// SPDX-License-Identifier: MIT
// The checker's saved state.
#include "cache/checker/state.h"

#include "cache/checker/checker.h"

namespace rtl8196e::checker {
namespace {

constexpr std::array kRingNames{name(Ring::kRxPkthdr), name(Ring::kRxMbuf), name(Ring::kTx)};
constexpr std::array kPartNames{name(Part::kRingWord), name(Part::kPkthdr), name(Part::kMbuf),
                                name(Part::kBuffer)};

void transfer_location(Archive& archive, Location& location) {
    archive.choice("ring", location.slot.ring, kRingNames);
    archive("queue", location.slot.queue);
    archive.require(location.slot.queue < (location.slot.ring == Ring::kTx ? 4 : 1),
                    "names no ring");
    archive("slot", location.slot.index);
    archive.choice("part", location.part, kPartNames);
    archive("part_address", location.part_address);
}

void transfer_any_location(Archive& archive, std::optional<Location>& location,
                           const char* name = "location") {
    if (archive.has(name, location.has_value())) {
        Archive place = archive.member(name);
        transfer_location(place, location ? *location : location.emplace());
    }
}

void transfer_any_bytes(Archive& archive, const char* name, std::optional<Bytes>& bytes) {
    if (archive.has(name, bytes.has_value())) {
        archive.bytes(name, (bytes ? *bytes : bytes.emplace()).data(), sizeof(Bytes));
    }
}

void transfer_word(Archive& archive, Mark::Word& word) {
    transfer_any_party(archive, "dma_write", word.dma_write);
    transfer_any_party(archive, "fill", word.fill);
    transfer_any_party(archive, "handover", word.handover);
    transfer_any_party(archive, "discard", word.discard);
    transfer_any_party(archive, "lost_store", word.lost_store);
    transfer_any_party(archive, "code_write", word.code_write);
    transfer_any_number(archive, "old_code", word.old_code);
    transfer_any_location(archive, word.location);
    archive.each("reporter", word.reporter);
}

template <typename Items, typename StampOf>
void transfer_stamps(Archive& archive, Items& items, StampOf stamp_of) {
    archive.column("pc", items, [&](auto& item) -> uint32_t& { return stamp_of(item).pc; });
    archive.column("stack", items, [&](auto& item) -> uint32_t& { return stamp_of(item).stack; });
    archive.column("cycle", items, [&](auto& item) -> uint32_t& { return stamp_of(item).cycle; });
}

}  // namespace

void transfer(Archive& archive, Party& party) {
    archive.choice("role", party.role, kRoleNames);
    transfer_origin(archive, party.origin);
}

void transfer(Archive& archive, Finding& finding) {
    archive.choice("kind", finding.kind, kKindNames);
    archive.choice("severity", finding.severity, kSeverityNames);
    archive.each("parties", finding.parties);
    transfer_any_location(archive, finding.location);
    archive("address", finding.address);
    archive("length", finding.length);
    transfer_any_bytes(archive, "got", finding.got);
    transfer_any_bytes(archive, "expected", finding.expected);
    archive.require(finding.length <= sizeof(Bytes) || (!finding.got && !finding.expected),
                    "has an impossible length");
    transfer_any_number(archive, "store_address", finding.store_address);
    transfer_any_location(archive, finding.store_location, "store_location");
    archive("first_party_is_site", finding.first_party_is_site);
    if (archive.has("caller", finding.caller != 0)) {
        archive("caller", finding.caller);
    }
    archive("count", finding.count);
    archive("last_cycle", finding.last_cycle);
    if (archive.has("details", !finding.details.empty())) {
        archive.list("details", finding.details, kDetailNames.size(),
                     [](Archive& one, auto& detail) {
                         one.choice("name", detail.first, kDetailNames);
                         one("value", detail.second);
                     });
    }
}

void FindingLog::transfer(Archive& archive) {
    std::vector<Finding> findings = sites_.findings;
    archive.list("findings", findings, kMaxSites * kSeverityNames.size());
    std::vector<Finding> variants = variants_.findings;
    if (archive.has("variants", true)) {
        archive.list("variants", variants, kMaxVariants * kSeverityNames.size());
    } else {
        variants = findings;
    }
    if (archive.is_restoring()) {
        sites_ = {};
        variants_ = {};
        for (const Finding& finding : findings) {
            sites_.count(site_of(finding), finding, kMaxSites);
        }
        for (const Finding& finding : variants) {
            variants_.count(variant_of(finding), finding, kMaxVariants);
        }
    }
    archive.list("suspects", suspects_, kMaxSuspects, [](Archive& one, Suspect& suspect) {
        one("finding", suspect.finding);
        one("deadline", suspect.deadline);
    });
    archive("dropped", dropped_);
}

void WriterLog::transfer(Archive& archive) {
    const auto transfer_write = [](Archive& entry, Write& write) {
        entry("party", write.party);
        entry("address", write.address);
        entry.list("data", write.data, kMaxBytes);
        transfer_any_location(entry, write.location);
    };
    const auto transfer_reset = [&](Archive& entry, Reset& reset) {
        entry("party", reset.party);
        entry("total", reset.total);
        entry.list("data", reset.data, kMaxBytes);
        entry.list("writes", reset.writes, kMaxWritesBeforeReset, transfer_write);
    };
    archive.list("watches", watches_, kMaxWatches, [&](Archive& one, Watch& watch) {
        one("address", watch.address);
        one("length", watch.length);
        one("total", watch.total);
        one.list("writes", watch.writes, kMaxWrites, transfer_write);
        if (one.has("resets", true)) {
            one.list("resets", watch.resets, kMaxResets, transfer_reset);
        }
    });
}

void Shadow::transfer(Archive& archive) {
    archive.packed("flags", flags_);
    archive.column("dirty", stores_, [](Stores& stores) -> uint32_t& { return stores.dirty; });
    std::vector<Stamp*> stamps;
    for (size_t line = 0; line < flags_.size(); ++line) {
        page_flags_[(line << shift_) / kPageBytes] |= flags_[line];
        stores_[line].dirty &= byte_mask(0, 1U << shift_);
        if ((flags_[line] & kDirty) != 0) {
            stamps.push_back(&stores_[line].last);
        }
    }
    transfer_stamps(archive, stamps, [](Stamp* stamp) -> Stamp& { return *stamp; });

    Archive recent = archive.member("recent");
    recent_[kRecentWords] = {};
    recent.column("address", recent_, [](RecentStore& one) -> uint32_t& { return one.address; });
    transfer_stamps(recent, recent_, [](RecentStore& one) -> Stamp& { return one.stamp; });
    for (const RecentStore& store : recent_) {
        recent.require(store.address == kNoLine ||
                           (store.address % 4 == 0 && store.address >> shift_ < flags_.size()),
                       "holds an impossible address");
    }
}

void Marks::transfer(Archive& archive, Dram dram, uint32_t line_bytes) {
    std::vector<std::pair<uint32_t, Mark>> marks(marks_.begin(), marks_.end());
    archive.list("marks", marks, 2 * kMaxMarks, [&](Archive& one, auto& entry) {
        auto& [line, mark] = entry;
        one("line", line);
        one("stale", mark.stale);
        one("lost", mark.lost);
        one("damaged", mark.damaged);
        one("old_in_icache", mark.old_in_icache);
        one("old_in_imem", mark.old_in_imem);
        const ByteMask bytes =
            mark.stale | mark.lost | mark.damaged | mark.old_in_icache | mark.old_in_imem;
        one.require(
            dram.holds(line) && line % line_bytes == 0 && (bytes & ~byte_mask(0, line_bytes)) == 0,
            "names bytes that do not exist");
        one.bytes("lost_values", mark.lost_values.data(), line_bytes);
        one.each("words", mark.words, transfer_word);
        one("serial", mark.serial);
    });
    archive("marks_made", made_);
    if (archive.is_restoring()) {
        marks_ = {marks.begin(), marks.end()};
        shadow_.clear_everywhere(kMarked);
        for (const auto& entry : marks_) {
            shadow_.set(entry.first, kMarked);
        }
    }
}

void OwnedBytes::transfer(Archive& archive) {
    const auto transfer_bytes = [this](Archive& one, ByteRange& bytes) {
        one("address", bytes.address);
        one("length", bytes.length);
        one.require(bytes.length != 0 && uint64_t{bytes.address} + bytes.length <= dram_bytes_,
                    "lies outside DRAM");
    };
    const auto transfer_range = [&](Archive& one, Range& range) {
        transfer_bytes(one, range.bytes);
        transfer_location(one, range.location);
        one.require(range.location.slot.index < kMaxSlots, "names no slot");
    };
    archive.each("rings", rings_, [&](Archive& ring, std::vector<Entry>& entries) {
        ring.list("slots", entries, SIZE_MAX, [&](Archive& one, Entry& entry) {
            one("handover", entry.handover);
            one.list("ranges", entry.ranges, SIZE_MAX, transfer_bytes);
            if (one.has("last_parts", true)) {
                one.list("last_parts", entry.last_parts, SIZE_MAX, transfer_range);
            }
        });
    });
    // Of ranges that overlap, the first in its bucket answers, so their order is state.
    archive.each("buckets", buckets_, [&](Archive& bucket, std::vector<Range>& ranges) {
        bucket.list("ranges", ranges, SIZE_MAX, transfer_range);
    });
}

void Checker::transfer(Archive& archive) {
    Archive cpu = archive.member("last_access");
    transfer_origin(cpu, cpu_);
    archive("reset", reset_);
    archive("ring_start", ring_start_);
    archive("old_ring_start", old_ring_start_);
    archive("tx_read", tx_read_);
    archive("running_rings", running_rings_);
    archive("kick_cycle", kick_cycle_);
    archive.each("reported_in_slot", reported_in_slot_, [](Archive& one, auto& reported) {
        std::vector<uint32_t> bits;
        for (uint32_t bit = 0; bit < reported.size(); ++bit) {
            bits.insert(bits.end(), reported[bit] ? 1 : 0, bit);
        }
        one.list("bits", bits, reported.size());
        reported.reset();
        for (const uint32_t bit : bits) {
            one.require(bit < reported.size(), "is out of range");
            reported.set(bit);
        }
    });
    if (archive.is_restoring()) {
        early_fills_.fill({});
    }
    archive.each("early_fills", early_fills_, [](Archive& one, EarlyFill& fill) {
        if (one.has("line", fill.line != kNoLine)) {
            one("line", fill.line);
            transfer_origin(one, fill.origin);
        }
    });
    archive("shadow", shadow_);
    marks_.transfer(archive, dram_, lines_.line_bytes());
    archive("owned", owned_);
    archive("log", log_);
    archive("writers", writers_);
    if (archive.has("contract", true)) {
        archive("contract", contract_);
    }
}

}  // namespace rtl8196e::checker

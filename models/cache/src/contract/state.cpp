// SPDX-License-Identifier: MIT
// The saved state of the contract's rules.
#include "cache/checker/state.h"

#include "archive/archive.h"
#include "cache/contract/contract.h"

namespace rtl8196e::checker {
namespace {

template <typename Map, typename Each>
void transfer_map(Archive& archive, const char* name, Map& map, size_t max_size, Each each) {
    std::vector<std::pair<typename Map::key_type, typename Map::mapped_type>> entries(map.begin(),
                                                                                      map.end());
    archive.list(name, entries, max_size, [&](Archive& one, auto& entry) {
        one("key", entry.first);
        each(one, entry.second);
    });
    map = {entries.begin(), entries.end()};
}

/// There are thousands, so each field is a packed column.
void transfer_blocks(Archive archive, std::vector<Block>& blocks, Dram dram) {
    size_t count = blocks.size();
    archive("count", count);
    archive.require(count <= dram.size / 4, "is too long");
    blocks.resize(count);
    const auto column = [&](const char* name, auto field, unsigned shift = 0) {
        std::vector<uint32_t> words;
        words.reserve(count);
        for (Block& block : blocks) {
            words.push_back(static_cast<uint64_t>(field(block)) >> shift);
        }
        archive.packed(name, words);
        for (size_t index = 0; archive.is_restoring() && index < count; ++index) {
            auto& value = field(blocks[index]);
            value = static_cast<std::decay_t<decltype(value)>>(static_cast<uint64_t>(value) |
                                                               uint64_t{words[index]} << shift);
        }
    };
    column(
        "address", [](Block & block) -> auto& { return block.bytes.address; });
    column(
        "length", [](Block & block) -> auto& { return block.bytes.length; });
    column(
        "is_free", [](Block & block) -> auto& { return block.is_free; });
    column(
        "use", [](Block & block) -> auto& { return block.use; });
    column(
        "pc", [](Block & block) -> auto& { return block.origin.pc; });
    column(
        "stack", [](Block & block) -> auto& { return block.origin.stack; });
    column(
        "cycle", [](Block & block) -> auto& { return block.origin.cycle; });
    column(
        "cycle_high", [](Block & block) -> auto& { return block.origin.cycle; }, 32);
    column(
        "flushed_bytes", [](Block & block) -> auto& { return block.flushed_bytes; });
    column(
        "flush_pc", [](Block & block) -> auto& { return block.flush.pc; });
    column(
        "flush_stack", [](Block & block) -> auto& { return block.flush.stack; });
    column(
        "flush_cycle", [](Block & block) -> auto& { return block.flush.cycle; });
    column(
        "flush_cycle_high", [](Block & block) -> auto& { return block.flush.cycle; }, 32);
    column(
        "made_in", [](Block & block) -> auto& { return block.made_in; });
    column(
        "used_in", [](Block & block) -> auto& { return block.used_in; });
    column(
        "used_cycle", [](Block & block) -> auto& { return block.used_cycle; });
    column(
        "used_cycle_high", [](Block & block) -> auto& { return block.used_cycle; }, 32);
    for (const Block& block : blocks) {
        archive.require(dram.holds(block.bytes.address, block.bytes.length), "lies outside DRAM");
    }
}

}  // namespace

void Heap::transfer(Archive& archive) {
    std::vector<Block> objects;
    if (archive.is_restoring()) {
        clear();
    }
    for (const auto& entry : objects_) {
        objects.push_back(entry.second);
    }
    transfer_blocks(archive.member("objects"), objects, dram_);
    for (const Block& block : objects) {
        objects_.emplace(block.bytes.address, block);
    }
    transfer_blocks(archive.member("pages"), pages_, dram_);
    archive.require(pages_.size() == dram_.size / kPageBytes, "has the wrong number of pages");
}

void Lifetimes::transfer(Archive& archive) {
    archive("heap", heap_);
    transfer_map(archive, "mappings", mappings_, kMaxMappings, [](Archive& one, Mapping& mapping) {
        one("length", mapping.length);
        one("count", mapping.count);
        transfer_origin(one, mapping.origin);
    });
    transfer_map(archive, "dangers", dangers_, kMaxDangers,
                 [](Archive& one, Finding& finding) { one("finding", finding); });
    archive.each("ring_addresses", ring_addresses_);
    archive("last_stop", last_stop_);
    archive("rx_starts", rx_starts_);
    archive("handovers", handovers_);
    archive("all_flushed_cycle", all_flushed_cycle_);
}

void RxOwnership::transfer(Archive& archive) {
    const auto transfer_entry = [](Archive& one, Entry& entry) {
        one("descriptor", entry.descriptor);
        one("written_bytes", entry.written_bytes);
        one("buffer", entry.buffer);
        one("partner", entry.partner);
        one("is_filled", entry.is_filled);
        one("is_buffer_reported", entry.is_buffer_reported);
        transfer_any_party(one, "dma", entry.dma);
        transfer_any_party(one, "owner_check", entry.owner_check);
        transfer_any_party(one, "take", entry.take);
        transfer_any_party(one, "failed_allocation", entry.failed_allocation);
        one.list("early_loads", entry.early_loads, kMaxEarlyLoads,
                 [](Archive& load, EarlyLoad& early) {
                     load("load", early.load);
                     load("offset", early.offset);
                     load("length", early.length);
                     load("is_before_dma", early.is_before_dma);
                 });
    };
    archive.each("rings", rings_, [&](Archive& ring, std::vector<Entry>& entries) {
        ring.list("slots", entries, kMaxSlots, transfer_entry);
    });
    transfer_map(archive, "descriptors", descriptors_, size_t{2} * kMaxSlots,
                 [](Archive& one, Slot& slot) {
                     uint32_t ring = ring_number(slot);
                     one("ring", ring);
                     one("slot", slot.index);
                     one.require(ring < kFirstTx && slot.index < kMaxSlots, "names no slot");
                     slot = slot_of(ring, slot.index);
                 });
    archive("last_filled_mbuf", last_filled_mbuf_);
    archive("taken_mbuf", taken_mbuf_);
    archive("taken_buffer", taken_buffer_);
}

void Liveness::transfer(Archive& archive) {
    const auto transfer_wait = [](Archive one, Wait& wait) {
        one("is_running", wait.is_running);
        one("is_reported", wait.is_reported);
        one("progress", wait.progress);
        one("cycle", wait.since.cycle);
        one("idle_cycles", wait.since.idle_cycles);
        one("vain_polls", wait.since.vain_polls);
    };
    archive.each("rings", rings_, [&](Archive& one, RingState& ring) {
        one("address", ring.address);
        one("position", ring.position);
        one("completions", ring.completions);
        one("driver_slot", ring.driver_slot);
        one("lap_slots", ring.lap_slots);
        one("handover", ring.handover);
        one("rewind", ring.rewind);
        one("is_kicked", ring.is_kicked);
        transfer_wait(one.member("wait"), ring.wait);
    });
    archive("next_look", next_look_);
    transfer_any_number(archive, "idle_at_reset", idle_at_reset_);
    archive("has_slept", has_slept_);
    archive("has_driver", has_driver_);
    archive("link_down_cycle", link_down_cycle_);
    archive.list("waiting", waiting_, kMaxSlots);
    transfer_any_number(archive, "taken_out_of_turn", taken_out_of_turn_);
    archive("was_poll_vain", was_poll_vain_);
    archive("frames_gone", frames_gone_);
    archive("vain_polls", vain_polls_);
    archive("poll", poll_);
    archive("polled_slot", polled_slot_);
    archive("has_polled_past", has_polled_past_);
    archive("acknowledge", acknowledge_);
    archive("is_acknowledged_unseen", is_acknowledged_unseen_);
    archive("mask", mask_);
    archive("failure_cycle", failure_cycle_);
    archive("kick", kick_);
    archive("enqueue", enqueue_);
    transfer_wait(archive.member("frame_wait"), frame_wait_);
    transfer_wait(archive.member("acknowledge_wait"), acknowledge_wait_);
    transfer_wait(archive.member("queue_wait"), queue_wait_);
}

void TlbWatch::transfer(Archive& archive) {
    archive.each("entries", entries_, [](Archive& one, Entry& entry) {
        transfer_any_party(one, "write", entry.write);
        one("id", entry.id);
        one("is_old", entry.is_old);
    });
    archive("newest_id", newest_id_);
    archive("may_start_again", may_start_again_);
    archive("swept_to", swept_to_);
    archive("swept_entries", swept_entries_);
    archive("flush", flush_);
    archive("first_flushed", first_flushed_);
    archive("restart", restart_);
}

void TrapWatch::transfer(Archive& archive) {
    archive("frame_cycle", frame_cycle_);
    archive("traps", traps_);
    archive("frames", frames_);
    archive("unblamed_frames", unblamed_frames_);
}

void MemoryFaults::Fault::transfer(Archive& archive) {
    archive("end_cycle", end_cycle);
    archive("count", count);
    archive("chance_ppm", chance_ppm);
    archive("nth", nth);
    archive("fired", fired);
    archive("random", random.state);
    transfer_map(archive, "calls", calls, SIZE_MAX,
                 [](Archive& one, uint32_t& made) { one("made", made); });
}

void MemoryFaults::transfer(Archive& archive) {
    archive.list("faults", faults_, kMaxFaults);
}

void Probe::transfer(Archive& archive) {
    archive("start", start);
    archive("bytes", bytes);
    transfer_any_number(archive, "first_word", first_word);
    archive.choice("action", action, kActionNames);
    archive.choice("address", address, kOperandNames);
    archive.choice("size", size, kOperandNames);
    archive.choice("fails", fails, kFailingNames);
    archive.choice("gfp", gfp, kOperandNames);
}

void KernelCalls::transfer(Archive& archive) {
    archive.list("probes", probes_, kMaxProbes);
    archive.list("open_calls", open_calls_, kMaxOpenCalls, [this](Archive& one, Call& call) {
        one("probe", call.probe);
        one.require(call.probe < probes_.size(), "names no probe");
        transfer_origin(one, call.origin);
        one.each("arguments", call.arguments);
        one("return_address", call.return_address);
        one("sp", call.sp);
    });
    archive("sample_descriptor", sample_.descriptor);
    archive("sample_number", sample_.number);
    archive("descriptor_bytes", descriptor_bytes_);
    archive("last_descriptor", last_descriptor_);
    archive("last_descriptor_sp", last_descriptor_sp_);
}

void Contract::transfer(Archive& archive) {
    archive("rx", rx_);
    archive("liveness", liveness_);
    archive("lifetimes", lifetimes_);
    archive("tlb", tlb_);
    archive("traps", traps_);
    archive("memory_faults", faults_);
    archive("calls", calls_);
}

}  // namespace rtl8196e::checker

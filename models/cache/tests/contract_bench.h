// SPDX-License-Identifier: MIT
#pragma once

#include <array>

#include "archive/archive.h"
#include "checker_bench.h"

namespace rtl8196e::test {

/// Plays the switch, a driver's routines and the kernel's functions.
class ContractBench : public CheckerBench, public OwnershipTracker {
  public:
    enum RingNumber : uint8_t { kPkthdrs, kMbufs, kTx };
    /// In the order of their probes.
    enum Function : uint8_t {
        kKmalloc,
        kKsize,
        kKfree,
        kAllocPages,
        kAllocPagesBulk,
        kGetFreePages,
        kFreePages,
        kDmaMap,
        kDmaUnmap,
        kDmaSync,
        kCacheFlush,
        kMemcpy,
        kEnqueue,
        kDequeue,
        kNewContext,
        kMsleep,
        kSoftirq,
        kOpen,
        kReserve,
        kAllocSkb,
        kFunctions,
    };

    static constexpr uint32_t kSlots = 4;
    static constexpr uint32_t kBufferBytes = 1536;
    static constexpr uint32_t kRxDone = 1 << 3;
    static constexpr uint64_t kCyclesPerMs = 400000;

    static uint32_t pkthdr(uint32_t index) { return 0x2000 + 32 * index; }
    static uint32_t mbuf(uint32_t index) { return 0x2400 + 32 * index; }
    static uint32_t buffer(uint32_t index) { return 0x10000 + 0x800 * index; }
    static uint32_t start_of(uint32_t function) { return 0x80100000 + 0x100 * function; }

    static Json probes() {
        constexpr std::array<std::array<const char*, 4>, kFunctions> kRows{{
            {"allocate", "result", "a0", "in-driver"},
            {"resize", "a0", "result", "never"},
            {"free", "a0", "none", "never"},
            {"allocate-pages", "result", "a1", "never"},
            {"allocate-pages-unseen", "none", "none", "never"},
            {"address-pages", "result", "none", "never"},
            {"free-pages", "a0", "a1", "never"},
            {"map", "result", "a3", "anywhere"},
            {"unmap", "a1", "none", "never"},
            {"sync", "a1", "a2", "never"},
            {"flush", "a0", "a1", "never"},
            {"copy", "none", "a2", "never"},
            {"enqueue", "none", "none", "never"},
            {"dequeue", "result", "none", "never"},
            {"new-asid", "none", "none", "never"},
            {"sleep", "none", "none", "never"},
            {"atomic", "none", "none", "never"},
            {"enter-driver", "none", "none", "never"},
            {"allocate", "result", "*a0", "never"},
            {"none", "none", "none", "anywhere"},
        }};
        Json request{{"what", "probes"}};
        for (uint32_t function = 0; function < kFunctions; ++function) {
            const auto& [action, address, size, fails] = kRows[function];
            request["probes"].push_back({{"start", start_of(function)},
                                         {"bytes", 0x80},
                                         {"action", action},
                                         {"address", address},
                                         {"size", size},
                                         {"fails", fails},
                                         {"gfp", function == kKmalloc ? "a1" : "none"}});
        }
        return request;
    }

    /// The guest has slept, so that waits count.
    ContractBench() {
        connect();
        ask(probes().dump());
        sleep(20);
    }

    checker::Checker& watcher() { return *memory->checker(); }
    checker::Contract& rules() { return watcher().contract(); }
    void ring_words_written(uint32_t /*address*/, uint32_t /*length*/) override {}
    [[nodiscard]] PortView view() const override { return port; }

    /// "KIND SEVERITY: ROLES" of each finding, a line each.
    std::string verdict() {
        std::string text;
        for (const auto& report : watcher().log().reports()) {
            text += std::string(text.empty() ? "" : "\n") +
                    name_in(checker::kKindNames, report.finding.kind) + " " +
                    name_in(checker::kSeverityNames, report.finding.severity) + ":";
            for (const checker::Party& party : report.finding.parties) {
                text += party ? std::string(" ") + name_in(checker::kRoleNames, party.role) : "";
            }
        }
        return text;
    }
    Json detail(const char* name) { return findings().back()["details"][name]; }

    std::string saved() {
        Archive archive = Archive::for_saving();
        memory->transfer(archive);
        return archive.text();
    }
    /// Into a new memory system.
    void restore(const std::string& state) {
        const std::vector<uint8_t> bytes = dram;
        const RtlOrigin now = origin;
        build(checked_parameters());
        std::copy(bytes.begin(), bytes.end(), dram.begin());
        origin = now;
        connect();
        Archive archive = Archive::for_restoring(state.c_str());
        memory->transfer(archive);
    }

    // Time.

    void pass(uint64_t ms, bool is_asleep) {
        for (uint64_t passed = 0; passed < ms; passed += 10) {
            origin.cycle += 10 * kCyclesPerMs;
            idle_cycles += is_asleep ? 10 * kCyclesPerMs : 0;
            rules().liveness().time_passed(origin.cycle, idle_cycles);
        }
    }
    void sleep(uint64_t ms) { pass(ms, true); }
    void work(uint64_t ms) { pass(ms, false); }

    // The registers.

    void touch(PortAccess access) {
        step();
        watcher().port_accessed(access);
    }
    void set_ring(uint32_t ring, uint32_t address, uint32_t slots) {
        step();
        for (uint32_t index = 0; index < port.rings[ring].slots; ++index) {
            release(slot_of(ring, index), Return::kRingStopped);
        }
        port.rings[ring] = {address, slots, slots != 0, 0};
        std::vector<ByteRange> ranges;
        for (const PortView::RingView& each : port.rings) {
            if (each.slots != 0) {
                ranges.push_back({each.address, 4 * each.slots});
            }
        }
        watcher().watch_ring_words(ranges);
        touch(PortAccess::kControl);
    }
    void start_empty() {
        for (const uint32_t ring : {kPkthdrs, kMbufs, kTx}) {
            set_ring(ring, 0x1000 + 0x100 * ring, kSlots);
        }
    }
    void start() {
        start_empty();
        for (uint32_t index = 0; index < kSlots; ++index) {
            arm(index);
        }
    }
    void stop() {
        for (const uint32_t ring : {kPkthdrs, kMbufs, kTx}) {
            set_ring(ring, 0, 0);
        }
    }
    void kick() {
        step();
        watcher().kicked();
    }

    // The driver.

    void give(const Slot& slot, const std::vector<OwnedRange>& ranges) {
        step();
        release(slot, Return::kTakenBack);
        set_owner(slot, 1);
        owned_[key(slot)] = ranges;
        watcher().handed_over(slot, ranges);
    }
    void arm_pkthdr(uint32_t index, uint32_t address) {
        give(slot_of(kPkthdrs, index), {{Part::kPkthdr, address, {address, 20}, true}});
    }
    void arm_mbuf(uint32_t index, const ByteRange& bytes) {
        dram[mbuf(index) + 10] = 0x9c;
        give(slot_of(kMbufs, index), {{Part::kMbuf, mbuf(index), {mbuf(index), 10}, true},
                                      {Part::kBuffer, bytes.address, bytes, true}});
    }
    void arm(uint32_t index) {
        arm_mbuf(index, {buffer(index), kBufferBytes});
        arm_pkthdr(index, pkthdr(index));
    }
    void queue_tx(uint32_t index, const ByteRange& bytes = {0x8000, 64}) {
        give(slot_of(kTx, index), {{Part::kBuffer, bytes.address, bytes, false}});
    }
    void read(uint32_t address, uint32_t size = 4) {
        step();
        load(kKseg1 + address, size);
    }
    void poll(uint32_t index, uint32_t ring = kPkthdrs) { read(word_of(slot_of(ring, index))); }
    void take(uint32_t index) {
        poll(index);
        read(pkthdr(index) + 4, 2);
    }
    /// A frame's whole way through a correct driver.
    void serve(uint32_t index) {
        receive();
        touch(PortAccess::kRxAcknowledge);
        take(index);
        read(buffer(index) + 12, 2);
        arm(index);
        poll((index + 1) % kSlots);
    }

    // The switch.

    void dma(const checker::Location& location, const ByteRange& bytes, bool writes) {
        static constexpr std::array<uint8_t, 2048> kFrame{};
        origin.cycle += 100;
        watcher().check_dma(origin.cycle, {bytes.address, bytes.length,
                                           writes ? kFrame.data() : nullptr, location, false});
    }
    /// The next slot's ranges, or their first `length` bytes.
    void use_next(uint32_t ring, uint32_t length) {
        const Slot slot = fetch_word(ring);
        for (const OwnedRange& range : owned_.at(key(slot))) {
            dma({slot, range.part, range.part_address},
                {range.bytes.address, std::min(length, range.bytes.length)}, range.switch_writes);
        }
    }
    void finish(uint32_t ring, bool wraps = true) {
        PortView::RingView& seen = port.rings[ring];
        const Slot slot = slot_of(ring, seen.position++);
        seen.position = wraps && seen.position >= seen.slots ? 0 : seen.position;
        release(slot, Return::kCompleted);
    }
    void receive(uint32_t length = 64) {
        for (const uint32_t ring : {kMbufs, kPkthdrs}) {
            use_next(ring, length);
            finish(ring);
        }
    }
    void transmit() {
        use_next(kTx, 64);
        finish(kTx);
        fetch_word(kTx);
    }
    Slot fetch_word(uint32_t ring) {
        const Slot slot = slot_of(ring, port.rings[ring].position);
        dma({slot, Part::kRingWord, word_of(slot)}, {word_of(slot), 4}, false);
        return slot;
    }
    void release(const Slot& slot, Return reason) {
        set_owner(slot, 0);
        if (owned_.erase(key(slot)) != 0) {
            watcher().given_back(slot, reason);
        }
    }
    [[nodiscard]] bool owns_next(uint32_t ring) const {
        return owned_.count({ring, port.rings[ring].position}) != 0;
    }

    // The kernel. Addresses are physical.

    std::optional<uint32_t> enter(uint32_t function, const std::array<uint32_t, 4>& arguments) {
        origin.cycle += 100;
        std::copy(arguments.begin(), arguments.end(), &registers[checker::kA0]);
        return rules().calls().entered({origin.cycle, start_of(function), caller},
                                       registers.data());
    }
    void leave(uint32_t result) {
        registers[checker::kV0] = result;
        rules().calls().returned(registers[checker::kRa], registers.data());
    }
    /// Returns whether the function ran.
    bool call(uint32_t function, const std::array<uint32_t, 4>& arguments = {},
              uint32_t result = 0) {
        const bool runs = !enter(function, arguments);
        leave(result);
        return runs;
    }
    void kmalloc(uint32_t address, uint32_t size) { call(kKmalloc, {size}, kKseg0 + address); }
    void kfree(uint32_t address) { call(kKfree, {kKseg0 + address}); }
    void map(uint32_t address, uint32_t size) { call(kDmaMap, {0, 0, 0, size}, address); }
    void unmap(uint32_t address) { call(kDmaUnmap, {0, address}); }
    void flush(uint32_t address, uint32_t size) { call(kCacheFlush, {kKseg0 + address, size}); }

    PortView port{0, kRxDone, 0, true, true, {}};
    uint64_t idle_cycles = 0;
    std::array<uint32_t, 32> registers{};
    uint32_t caller = 0;  ///< A stack is one call deep, and its number is that call's address.

  private:
    using Key = std::pair<uint32_t, uint32_t>;
    static Key key(const Slot& slot) { return {ring_number(slot), slot.index}; }

    void connect() {
        watcher().set_tracker(*this);
        watcher().log().follow_calls({[](uint32_t stack) {
            return checker::CallStacks::Call{stack, 0};
        }});
    }
    void step() {
        origin.cycle += 100;
        watcher().device_accessed(origin);
    }
    [[nodiscard]] uint32_t word_of(const Slot& slot) const {
        return port.rings[ring_number(slot)].address + 4 * slot.index;
    }
    void set_owner(const Slot& slot, uint32_t bit) {
        if (word_of(slot) <= kDramBytes - 4) {
            set_dram_word(word_of(slot), bit);
        }
    }

    std::map<Key, std::vector<OwnedRange>> owned_;
};

class ContractTest : public testing::Test, public ContractBench {};

}  // namespace rtl8196e::test

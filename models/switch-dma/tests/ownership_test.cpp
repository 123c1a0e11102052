// SPDX-License-Identifier: MIT
#include <map>
#include <sstream>

#include "bench.h"

namespace bench {

/// Writes down what it is told, one line for each call.
class Ownership : public Bench, public rtl8196e::OwnershipObserver {
  protected:
    using Lines = std::vector<std::string>;

    static std::string text(const rtl8196e::Slot& slot) {
        return std::string(name(slot.ring)) + " " + std::to_string(slot.index);
    }

    static std::string text(const rtl8196e::ByteRange& range) {
        std::ostringstream out;
        out << " " << std::hex << range.address << "+" << std::dec << range.length;
        return out.str();
    }

    bool peek(uint32_t address, uint8_t* data, uint32_t length) override {
        if (address + length > kDramBytes) {
            return false;
        }
        for (uint32_t i = 0; i < length; ++i) {
            data[i] = dirty.count(address + i) != 0 ? dirty[address + i] : dram->bytes[address + i];
        }
        return true;
    }

    void watch_ring_words(const std::vector<rtl8196e::ByteRange>& ranges) override {
        watched.clear();
        for (const rtl8196e::ByteRange& range : ranges) {
            watched += text(range);
        }
    }

    void handed_over(const rtl8196e::Slot& slot,
                     const std::vector<rtl8196e::OwnedRange>& ranges) override {
        EXPECT_TRUE(owned.emplace(text(slot), ranges).second) << text(slot);
        std::string line = "handed " + text(slot) + ":";
        for (const rtl8196e::OwnedRange& range : ranges) {
            line += text(range.bytes) + (range.switch_writes ? "w" : "r");
        }
        lines.push_back(line);
    }

    void given_back(const rtl8196e::Slot& slot, rtl8196e::Return reason) override {
        const Lines reasons{"completed ", "taken ", "stopped "};
        lines.push_back(reasons[static_cast<int>(reason)] + text(slot));
        if (reason == rtl8196e::Return::kCompleted) {
            expect_accesses_within(slot);
        }
        EXPECT_EQ(owned.erase(text(slot)), 1U) << text(slot);
    }

    void frame_sent(const rtl8196e::Slot& slot, const uint8_t* frame, uint32_t length,
                    const std::vector<rtl8196e::ByteRange>& sources) override {
        last_frame.assign(frame, frame + length);
        std::string line = "sent " + text(slot) + ":";
        for (const rtl8196e::ByteRange& range : sources) {
            line += text(range);
        }
        lines.push_back(line);
    }

    void port_accessed(rtl8196e::PortAccess access) override {
        const Lines names{"control", "mask", "acknowledge", "position"};
        accesses.push_back(names[static_cast<int>(access)]);
    }

    void expect_accesses_within(const rtl8196e::Slot& slot) {
        const std::vector<rtl8196e::OwnedRange>& ranges = owned[text(slot)];
        for (const Access& access : dram->log) {
            const auto covers = [&](const rtl8196e::OwnedRange& range) {
                return range.part == access.purpose.part &&
                       range.part_address == access.purpose.part_address &&
                       range.switch_writes == access.write &&
                       access.address >= range.bytes.address &&
                       access.address + access.length <= range.bytes.address + range.bytes.length;
            };
            if (access.purpose.slot == slot && access.purpose.part != rtl8196e::Part::kRingWord) {
                EXPECT_TRUE(std::any_of(ranges.begin(), ranges.end(), covers)) << access.address;
            }
        }
    }

    void observe() { tracker = &chip->track_ownership(*this); }

    void observe_from_here() {
        observe();
        lines.clear();
    }

    void store(uint32_t address, uint32_t value) {
        put(address, value);
        tracker->ring_words_written(address, 4);
    }

    Lines news() { return std::exchange(lines, {}); }

    rtl8196e::OwnershipTracker* tracker = nullptr;
    std::map<uint32_t, uint8_t> dirty;
    std::map<std::string, std::vector<rtl8196e::OwnedRange>> owned;
    std::string watched;
    Lines lines;
    Lines accesses;
    Bytes last_frame;
};

TEST_F(Ownership, SlotsCountOnlyWhileTheEngineRuns) {
    observe();
    set_up_rings(1, 2, 4);
    chip->write(kIcr, kLinuxIcr);
    EXPECT_EQ(watched, " 3000+16");
    EXPECT_EQ(news(), Lines{});
    chip->write(kSirr, 1);
    EXPECT_EQ(watched, " 1000+4 2000+8 3000+16");
    EXPECT_EQ(news(), (Lines{"handed rx-pkthdr 0: 4000+20w",
                             "handed rx-mbuf 0: 5000+10w 500c+4r 5014+2r 10002+1700w",
                             "handed rx-mbuf 1: 5020+10w 502c+4r 5034+2r 10802+1700w"}));
    chip->write(kIcr, 0);
    EXPECT_EQ(news(), (Lines{"stopped rx-pkthdr 0", "stopped rx-mbuf 0", "stopped rx-mbuf 1"}));
    EXPECT_EQ(watched, "");
}

TEST_F(Ownership, AReceivedFrameGivesBackBothSlots) {
    bring_up();
    observe_from_here();
    arrive(frame_of(1514));
    run();
    EXPECT_EQ(news(), (Lines{"completed rx-mbuf 0", "completed rx-pkthdr 0"}));
    hand_over(pkthdr_word(0));
    // A write-back of a whole line, which changes one word.
    tracker->ring_words_written(pkthdr_word(0) - 16, 32);
    EXPECT_EQ(news(), Lines{"handed rx-pkthdr 0: 4000+20w"});
}

TEST_F(Ownership, ASentFrameComesWithItsSources) {
    bring_up();
    observe_from_here();
    describe_tx(0, frame_of(42));
    put(tx_mbuf(0), kKseg0 | tx_mbuf(9));
    put(tx_mbuf(0) + 8, 30, 2);
    put(tx_mbuf(9) + 8, 12, 2);
    put(tx_mbuf(9) + 12, kKseg0 | (tx_buffer(0) + 30));
    store(tx_word(0), get(tx_word(0)) | 1);
    EXPECT_EQ(news(), Lines{"handed tx 0: 6004+2r 600f+1r 6000+4r 7008+2r 700c+4r 7000+4r 7128+2r "
                            "712c+4r 40002+30r 40020+12r"});
    kick();
    run();
    EXPECT_EQ(news(), (Lines{"sent tx 0: 40002+30 40020+12", "completed tx 0"}));
    EXPECT_EQ(last_frame, frame_of(42));
}

TEST_F(Ownership, DescriptorsAreReadAsTheCpuSeesThem) {
    bring_up();
    observe_from_here();
    describe_tx(0, frame_of(60));
    dirty = {{tx_pkthdr(0) + 5, 99}, {tx_mbuf(0) + 9, 99}};
    store(tx_word(0), get(tx_word(0)) | 1);
    EXPECT_EQ(owned.at("tx 0").back().bytes.length, 99U);
}

TEST_F(Ownership, OwnerBitsAreReadFromDram) {
    set_up_rings();
    dirty[tx_word(0) + 3] = 1;
    start();
    observe();
    EXPECT_EQ(owned.count("tx 0"), 0U);
}

TEST_F(Ownership, TheCpuCanTakeASlotBackOrRedirectIt) {
    bring_up();
    observe_from_here();
    store(pkthdr_word(1), kKseg0 | rx_pkthdr(1));
    store(pkthdr_word(2), kKseg0 | 0x9000 | 1);
    EXPECT_EQ(news(),
              (Lines{"taken rx-pkthdr 1", "taken rx-pkthdr 2", "handed rx-pkthdr 2: 9000+20w"}));
}

TEST_F(Ownership, TheLastWordMayLoseItsWrapBitForAMoment) {
    bring_up();
    put(pkthdr_word(4), 0x9003);
    observe_from_here();
    store(pkthdr_word(3), get(pkthdr_word(3)) & ~2U);
    store(pkthdr_word(3), get(pkthdr_word(3)) | 2);
    EXPECT_EQ(news(), Lines{});
}

TEST_F(Ownership, ARingMayBeFilledInAfterItsEngineStarts) {
    observe();
    chip->write(kRxPkthdrBase, kKseg1 | 0x80000);
    start();
    store(0x80000, 0x9001);
    EXPECT_EQ(news(), Lines{});
    store(0x80004, 0x9103);
    EXPECT_EQ(news(), (Lines{"handed rx-pkthdr 0: 9000+20w", "handed rx-pkthdr 1: 9100+20w"}));
    EXPECT_EQ(watched, " 80000+8");
}

TEST_F(Ownership, ARingGrowsWhenTheEngineRunsPastItsEnd) {
    bring_up(1);
    observe_from_here();
    store(pkthdr_word(1), 0x9003);
    store(pkthdr_word(0), get(pkthdr_word(0)) & ~2U);
    arrive(frame_of(60));
    run();
    EXPECT_EQ(news().back(), "handed rx-pkthdr 1: 9000+20w");
}

TEST_F(Ownership, MovingARingStopsItsSlots) {
    bring_up(1);
    observe_from_here();
    put(0x8000, 0x9003);
    chip->write(kRxPkthdrBase, kKseg1 | 0x8000);
    EXPECT_EQ(news(), (Lines{"stopped rx-pkthdr 0", "handed rx-pkthdr 0: 9000+20w"}));
}

TEST_F(Ownership, RingsThatOutliveAResetBelongToNobody) {
    power_on();
    bring_up();
    observe();
    chip->reset(false);
    arrive(frame_of(60));
    run();
    EXPECT_TRUE(owned.empty());
    EXPECT_EQ(watched, "");
}

TEST_F(Ownership, TheViewShowsTheRegistersAndTheRunningRings) {
    bring_up();
    observe();
    chip->write(kImr, kRxDone);
    arrive(frame_of(60));
    run();
    const rtl8196e::PortView view = tracker->view();
    EXPECT_EQ(view.control, chip->read(kIcr));
    EXPECT_EQ(view.interrupt_mask, kRxDone);
    EXPECT_EQ(view.interrupt_status & kRxDone, kRxDone);
    EXPECT_TRUE(view.is_ready && view.has_link && view.rings[0].wraps);
    EXPECT_EQ(view.rings[0].address, pkthdr_word(0));
    EXPECT_EQ(view.rings[0].slots, 4U);
    EXPECT_EQ(view.rings[0].position, 1U);
    chip->write(kIcr, 0);
    EXPECT_EQ(tracker->view().rings[0].slots, 0U);
}

TEST_F(Ownership, OnlyAccessesThatConcernTheRingsAreTold) {
    bring_up();
    observe();
    chip->read(kIsr);
    chip->read(kTxBase);
    chip->write(kIsr, kTxDone);
    kick();
    EXPECT_EQ(accesses, Lines{});
    chip->write(kImr, 0);
    chip->write(kIsr, kRxDone);
    chip->read(kRxPkthdrBase);
    chip->write(kTxBase, kKseg1 | tx_word(0));
    chip->write(kIcr, 0);
    EXPECT_EQ(accesses, (Lines{"mask", "acknowledge", "position", "control", "control"}));
}

TEST_F(Ownership, ObservingChangesNoTransaction) {
    parameters.slow_dma_ns = 3000;
    parameters.eager_dma_ns = 5000;
    const auto transactions = [this](bool observed) {
        power_on();
        if (observed) {
            observe();
        }
        bring_up();
        for (int i = 0; i < 10; ++i) {
            arrive(frame_of(500));
            send(frame_of(500));
            collect();
            if (observed) {
                tracker->ring_words_written(0, kDramBytes);
            }
            run(100'000);
        }
        return dram->log;
    };
    const std::vector<Access> unobserved = transactions(false);
    EXPECT_TRUE(transactions(true) == unobserved);
    EXPECT_EQ(std::count(lines.begin(), lines.end(), "completed tx 1"), 3);
}

TEST_F(Ownership, EveryTransactionSaysWhatItIsFor) {
    bring_up();
    arrive(frame_of(60));
    run();
    dram->log.clear();
    arrive(frame_of(200));
    run();
    Lines told;
    for (const Access& access : dram->log) {
        const sw::DmaExtension& purpose = access.purpose;
        const uint32_t offset = access.address - purpose.part_address;
        told.push_back((access.write ? "write " : "read ") + text(purpose.slot) + ", " +
                       name(purpose.part) + ", " + field_name(purpose.part, offset) +
                       text(rtl8196e::ByteRange{offset, access.length}));
    }
    EXPECT_EQ(told, (Lines{"read rx-pkthdr 1, ring word, descriptor pointer 0+4",
                           "read rx-mbuf 1, ring word, descriptor pointer 0+4",
                           "read rx-mbuf 1, mbuf, data pointer c+4",
                           "read rx-mbuf 1, mbuf, buffer size 14+2",
                           "write rx-mbuf 1, buffer, frame data 0+128",
                           "write rx-mbuf 1, buffer, frame data 80+72",
                           "write rx-mbuf 1, mbuf, next pointer 0+10",
                           "write rx-pkthdr 1, pkthdr, mbuf pointer 0+20",
                           "write rx-mbuf 1, ring word, owner and wrap bits 3+1",
                           "write rx-pkthdr 1, ring word, owner and wrap bits 3+1"}));
    EXPECT_STREQ(field_name(rtl8196e::Part::kPkthdr, 13), "flags");
    EXPECT_STREQ(field_name(rtl8196e::Part::kMbuf, 24), "unused");
}

}  // namespace bench

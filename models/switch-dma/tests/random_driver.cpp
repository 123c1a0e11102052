// SPDX-License-Identifier: MIT
// A driver gone mad, on the whole chip as QEMU sees it: switch, caches and checker together.
// Arguments: a machine's set-up as JSON, a seed and a number of steps. Prints the switch's report.
// tests/clients/test_sanitizers.py runs it where every stray access ends the process.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "rtl8196e-models.h"

namespace {

constexpr uint32_t kDramBytes = 1 << 20;
constexpr uint32_t kKseg0 = 0x80000000;
constexpr uint32_t kKseg1 = 0xa0000000;
constexpr uint32_t kSlots = 4;
constexpr uint32_t kIcr = 0x18010000;
constexpr uint32_t kRunning = 0xc4010000;
constexpr uint32_t kKick = 1 << 23;

/// RX pkthdrs, RX mbufs and TX: each has a ring, then descriptors, in its own page.
enum Ring : uint32_t { kRxPkthdr, kRxMbuf, kTx, kRings };
constexpr uint32_t kBaseRegisters[kRings] = {kIcr + 0x04, kIcr + 0x1c, kIcr + 0x20};

constexpr uint32_t ring_word(uint32_t ring, uint32_t slot) {
    return 0x1000 * (1 + ring) + 4 * slot;
}

constexpr uint32_t descriptor(uint32_t ring, uint32_t slot) {
    return ring_word(ring, kSlots) + 64 * slot;
}

void check(const char* refusal) {
    if (refusal != nullptr) {
        std::fprintf(stderr, "refused: %s\n", refusal);
        std::exit(1);
    }
}

class RandomDriver {
  public:
    RandomDriver(const char* setup, uint32_t seed) : random_(seed) {
        const RtlMemoryHost memory{nullptr, [](void*, uint32_t, uint32_t) {}, dram_.data(),
                                   kDramBytes, memos_.get()};
        const RtlSwitchHost host{nullptr, [](void*, bool) {},
                                 [](void*, const uint8_t*, size_t, uint64_t) {}, nullptr};
        check(rtl_memory_create(setup, &memory));
        check(rtl_switch_create(setup, &host));
        rtl_memory_reset(&origin_, true);
        rtl_switch_reset(true);
    }

    void step(uint32_t number) {
        if (number % 40 == 0) {
            start_rings();
        }
        origin_.pc = kKseg0 + 4 * below(8);
        const uint32_t action = below(16);
        if (action < 4) {
            receive();
        } else if (action < 8) {
            transmit();
        } else if (action < 12) {
            store(descriptor(below(kRings), 0) - 4 * kSlots + 4 * below(68), hostile_word());
        } else if (action < 14) {
            write_register();
        } else {
            disturb();
        }
        origin_.cycle += below(20000);
        rtl_switch_advance(origin_.cycle * 5 / 2);
    }

  private:
    uint32_t below(uint32_t limit) { return random_() % limit; }

    /// Mostly sound, but some straddle the end of DRAM, lie in the rings or point anywhere.
    uint32_t pointer() {
        const uint32_t choices[] = {kDramBytes - below(2000), 0x1000 + below(0x3000),
                                    0x1fffffff - below(2000), static_cast<uint32_t>(random_())};
        return kKseg0 | (below(4) == 0 ? choices[below(4)] : 0x10000 + below(0x8000));
    }

    uint32_t length() {
        const uint32_t choices[] = {0, 1, 13, 1533, 0xffff, below(0x10000)};
        return below(4) == 0 ? choices[below(6)] : 14 + below(1500);
    }

    uint32_t hostile_word() {
        const uint32_t loop = kKseg0 | descriptor(below(kRings), below(kSlots)) | below(4);
        const uint32_t choices[] = {pointer(), length() << 16, loop,
                                    static_cast<uint32_t>(random_())};
        return choices[below(4)];
    }

    void store(uint32_t address, uint32_t value) {
        const bool cached = below(16) == 0;
        rtl_memory_store(&origin_, address | (cached ? kKseg0 : kKseg1), address, 4,
                         RTL_WRITABLE | (cached ? RTL_CACHED : 0), value);
    }

    void hand_over(uint32_t ring, uint32_t slot) {
        const uint32_t wrap = slot + 1 == kSlots && below(32) != 0 ? 2 : 0;
        store(ring_word(ring, slot), kKseg0 | descriptor(ring, slot) | wrap | 1);
    }

    void start_rings() {
        for (uint32_t ring = 0; ring < kRings; ++ring) {
            for (uint32_t slot = 0; slot < kSlots; ++slot) {
                hand_over(ring, slot);
            }
            rtl_switch_write(kBaseRegisters[ring],
                             below(16) != 0 ? kKseg1 | ring_word(ring, 0) : pointer());
        }
        rtl_switch_set_clock(true);
        rtl_switch_write(0x1b804048, 8);
        rtl_switch_write(0x1b804114, 0x107f0039);
        rtl_switch_write(0x1b804428, 3);
        rtl_switch_write(0x1b804204, 1);
        rtl_switch_write(kIcr, kRunning | (below(4) == 0 ? random_() : 0));
    }

    void receive() {
        for (uint32_t slot = 0; slot < kSlots; ++slot) {
            store(descriptor(kRxMbuf, slot) + 12, pointer());
            store(descriptor(kRxMbuf, slot) + 20, (below(4) == 0 ? length() : 1700) << 16);
            hand_over(kRxMbuf, slot);
            hand_over(kRxPkthdr, slot);
        }
        std::vector<uint8_t> frame(below(2000));
        for (size_t i = 0; i < frame.size(); ++i) {
            constexpr uint8_t kIpv4[] = {0x08, 0x00, 0x45};
            frame[i] = i - 12 < sizeof(kIpv4) && below(8) != 0 ? kIpv4[i - 12] : random_();
        }
        rtl_switch_receive(frame.data(), frame.size(), 0);
    }

    void transmit() {
        const uint32_t slot = below(kSlots);
        const uint32_t pkthdr = descriptor(kTx, slot);
        const uint32_t mbuf = pkthdr + 32;
        const uint32_t bytes = length();
        store(pkthdr, kKseg0 | mbuf);
        store(pkthdr + 4, bytes << 16);
        store(pkthdr + 12, 0x10);
        // The mbuf is its own successor, which matters once it is shorter than the frame.
        store(mbuf, kKseg0 | mbuf);
        store(mbuf + 8, (below(4) == 0 ? bytes / (1 + below(64)) : bytes) << 16);
        store(mbuf + 12, pointer());
        hand_over(kTx, slot);
        rtl_switch_write(kIcr, rtl_switch_read(kIcr) | kKick);
    }

    void write_register() {
        const uint32_t choices[] = {kIcr + below(0x100), 0x1b804000 + below(0xe00),
                                    0x1b800000 + below(0x10000), 0x1b000000 + below(0x100000)};
        const uint32_t address = choices[below(4)];
        rtl_switch_write(address, below(2) == 0 ? hostile_word() : ~rtl_switch_read(address));
    }

    /// What else a CPU can do to the memory under a running switch.
    void disturb() {
        const uint32_t address = pointer() & 0x1ffffffc;
        rtl_memory_load(&origin_, kKseg0 | address, address, 4, RTL_CACHED);
        rtl_memory_store(&origin_, kKseg0 | address, address, 4, RTL_CACHED | RTL_WRITABLE,
                         random_());
        rtl_memory_operate_on_line(&origin_, pointer() & 0x1fffffff, 1 + below(3));
        const uint32_t rare = below(200);
        if (rare < 10) {
            rtl_memory_set_dmem_window(pointer() & 0x1ffffc00, (pointer() & 0x1fffffff) | 0x3ff);
            rtl_memory_set_imem_window(pointer() & 0x1ffffc00, (pointer() & 0x1fffffff) | 0x3ff);
            rtl_memory_control(&origin_, random_());
        } else if (rare < 14) {
            rtl_memory_reset(&origin_, rare == 10);
            rtl_switch_reset(rare == 10);
        } else if (rare == 14) {
            rtl_switch_set_clock(false);
        } else if (rare == 15) {
            // Whatever state a guest can reach must pass the checks of a restore.
            check(rtl_switch_restore(std::string(rtl_switch_save()).c_str()));
        }
    }

    std::mt19937 random_;
    std::vector<uint8_t> dram_ = std::vector<uint8_t>(kDramBytes);
    std::unique_ptr<RtlMemos> memos_ = std::make_unique<RtlMemos>();
    RtlOrigin origin_{};
};

}  // namespace

int main(int count, char** arguments) {
    if (count != 4) {
        check("give a set-up, a seed and a number of steps");
    }
    RandomDriver driver(arguments[1], std::stoul(arguments[2]));
    for (uint32_t step = 0, steps = std::stoul(arguments[3]); step < steps; ++step) {
        driver.step(step);
    }
    std::puts(rtl_switch_report());
}

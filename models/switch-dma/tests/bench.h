// SPDX-License-Identifier: MIT
#pragma once
// Offsets and bits are stated here afresh, so that a slip in the model's own shows.

#include <gtest/gtest.h>
#include <tlm_utils/simple_target_socket.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "hosted_switch.h"
#include "switch_dma/dma_extension.h"

namespace bench {

namespace sw = rtl8196e::switch_dma;
using Bytes = std::vector<uint8_t>;
using Frames = std::vector<Bytes>;

constexpr uint32_t kIcr = 0x18010000;
constexpr uint32_t kRxPkthdrBase = 0x18010004;
constexpr uint32_t kRxMbufBase = 0x1801001c;
constexpr uint32_t kTxBase = 0x18010020;
constexpr uint32_t kImr = 0x18010028;
constexpr uint32_t kIsr = 0x1801002c;
constexpr uint32_t kSirr = 0x1b804204;
constexpr uint32_t kFfcr = 0x1b804428;
constexpr uint32_t kPcrp4 = 0x1b804114;
constexpr uint32_t kPsrp4 = 0x1b804138;

constexpr uint32_t kLinuxIcr = 0xc4010000;
constexpr uint32_t kLoaderIcr = 0xc4000000;
constexpr uint32_t kTxDrained = 1 << 1;
constexpr uint32_t kRxDone = 1 << 3;
constexpr uint32_t kTxDone = 1 << 9;
constexpr uint32_t kMbufRunOut = 1 << 16;
constexpr uint32_t kPkthdrRunOut = 1 << 17;
constexpr uint32_t kTxError = 1 << 23;
constexpr uint32_t kRxError = 1 << 25;
constexpr uint32_t kLinkChanged = 1U << 31;

constexpr uint32_t kKseg0 = 0x80000000;
constexpr uint32_t kKseg1 = 0xa0000000;
constexpr uint32_t kDramBytes = 0x100000;
constexpr uint64_t kMs = 1'000'000;

/// Where the test's driver keeps things, for rings of up to 64 slots.
constexpr uint32_t pkthdr_word(uint32_t slot) {
    return 0x1000 + 4 * slot;
}
constexpr uint32_t mbuf_word(uint32_t slot) {
    return 0x2000 + 4 * slot;
}
constexpr uint32_t tx_word(uint32_t slot) {
    return 0x3000 + 4 * slot;
}
constexpr uint32_t rx_pkthdr(uint32_t slot) {
    return 0x4000 + 20 * slot;
}
constexpr uint32_t rx_mbuf(uint32_t slot) {
    return 0x5000 + 32 * slot;
}
constexpr uint32_t tx_pkthdr(uint32_t slot) {
    return 0x6000 + 20 * slot;
}
constexpr uint32_t tx_mbuf(uint32_t slot) {
    return 0x7000 + 32 * slot;
}
constexpr uint32_t rx_buffer(uint32_t slot) {
    return 0x10002 + 2048 * slot;
}
constexpr uint32_t tx_buffer(uint32_t slot) {
    return 0x40002 + 2048 * slot;
}

/// A kernel elaborates only once, so each switch gets a new one.
void replace_kernel();

/// A frame to 02:00:00:00:00:88 whose bytes depend on `mark`, which is also byte 14.
Bytes frame_of(size_t length, uint8_t mark = 0);
/// An IP packet with right checksums; protocol 6 is TCP and 17 UDP.
Bytes ip_frame(uint8_t protocol, size_t payload_bytes, int version = 4);

struct Access {
    uint64_t ns;
    bool write;
    uint32_t address;
    uint32_t length;
    sw::DmaExtension purpose;

    bool operator==(const Access& other) const {
        return ns == other.ns && write == other.write && address == other.address &&
               length == other.length;
    }
};

struct WireFrame {
    Bytes bytes;
    uint64_t first_ns;
    uint64_t last_ns;

    bool operator==(const WireFrame& other) const {
        return bytes == other.bytes && first_ns == other.first_ns && last_ns == other.last_ns;
    }
};

class Dram : public sc_core::sc_module {
  public:
    explicit Dram(const sc_core::sc_module_name& name);

    tlm_utils::simple_target_socket<Dram> socket;
    Bytes bytes = Bytes(kDramBytes);
    double latency_ns = 100;
    /// It waits its latency out, and does not annotate it.
    bool waits = false;
    std::vector<Access> log;

  private:
    void transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
    unsigned copy(tlm::tlm_generic_payload& payload);
};

/// Makes the tracker walk whatever it is given.
class BlindObserver : public rtl8196e::OwnershipObserver {
  public:
    explicit BlindObserver(const Bytes& memory) : memory_(memory) {}

    bool peek(uint32_t address, uint8_t* data, uint32_t length) override {
        const bool inside = uint64_t{address} + length <= memory_.size();
        std::copy_n(&memory_[inside ? address : 0], inside ? length : 0, data);
        return inside;
    }
    void watch_ring_words(const std::vector<rtl8196e::ByteRange>& /*ranges*/) override {}
    void handed_over(const rtl8196e::Slot& /*slot*/,
                     const std::vector<rtl8196e::OwnedRange>& /*ranges*/) override {
        ++owned;
    }
    void given_back(const rtl8196e::Slot& /*slot*/, rtl8196e::Return /*reason*/) override {
        --owned;
    }
    void frame_sent(const rtl8196e::Slot& /*slot*/, const uint8_t* /*frame*/, uint32_t /*length*/,
                    const std::vector<rtl8196e::ByteRange>& /*sources*/) override {}

    int owned = 0;

  private:
    const Bytes& memory_;
};

/// A switch and its memory, in a SystemC kernel of their own, and a small driver.
class Bench : public testing::Test {
  protected:
    ~Bench() override;
    void SetUp() override { power_on(); }
    /// Starts afresh with `parameters`.
    void power_on();

    /// Stops at each event, as QEMU does.
    void run(uint64_t duration_ns = kMs);
    [[nodiscard]] uint64_t count(const std::string& pointer) const;
    [[nodiscard]] uint64_t drops(const std::string& reason) const;
    void add_fault(const std::string& text);

    [[nodiscard]] uint32_t get(uint32_t address, uint32_t size = 4) const;
    void put(uint32_t address, uint32_t value, uint32_t size = 4);
    [[nodiscard]] Bytes get_bytes(uint32_t address, size_t length) const;
    void put_bytes(uint32_t address, const Bytes& bytes);
    [[nodiscard]] bool switch_owns(uint32_t word) const { return (get(word) & 1) != 0; }

    void set_up_rings(uint32_t pkthdrs = 4, uint32_t mbufs = 4, uint32_t tx_slots = 4);
    void start(uint32_t control = kLinuxIcr);
    void bring_up(uint32_t slots = 4);
    void describe_tx(uint32_t slot, const Bytes& frame);
    void hand_over(uint32_t word) { put(word, get(word) | 1); }
    void kick() { chip->write(kIcr, chip->read(kIcr) | 1 << 23); }
    void send(const Bytes& frame);
    uint32_t read_phy(uint32_t phy, uint32_t index) {
        chip->write(0x1b804004, phy << 24 | index << 16);
        return chip->read(0x1b804008);
    }
    void write_phy(uint32_t phy, uint32_t index, uint32_t value) {
        chip->write(0x1b804004, 1U << 31 | phy << 24 | index << 16 | value);
    }
    void arrive(const Bytes& frame) { chip->receive(frame.data(), frame.size(), now); }
    /// Takes and re-arms what has been received, following the pkthdrs' mbuf pointers.
    Frames collect();

    sw::Parameters parameters;
    std::unique_ptr<Dram> dram;
    std::unique_ptr<rtl8196e::bridge::HostedSwitch> chip;
    uint64_t now = 0;
    uint64_t events = 0;
    bool irq = false;
    std::vector<WireFrame> sent;
    std::vector<WireFrame> captured_in;
    std::vector<WireFrame> captured_out;
    uint32_t next_rx = 0;
    uint32_t next_tx = 0;
};

}  // namespace bench

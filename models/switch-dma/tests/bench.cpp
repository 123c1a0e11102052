// SPDX-License-Identifier: MIT
#include "bench.h"

#include <algorithm>
#include <utility>

namespace bench {
namespace {

uint32_t add_words(const Bytes& bytes, size_t from, size_t to) {
    uint32_t sum = 0;
    for (size_t i = from; i < to; ++i) {
        sum += (i - from) % 2 == 0 ? bytes[i] << 8 : bytes[i];
    }
    return sum;
}

void store16(Bytes& bytes, size_t at, uint32_t value) {
    bytes[at] = value >> 8;
    bytes[at + 1] = value;
}

void store_checksum(Bytes& bytes, size_t at, uint32_t sum) {
    while (sum > 0xffff) {
        sum = (sum & 0xffff) + (sum >> 16);
    }
    store16(bytes, at, ~sum);
}

}  // namespace

void replace_kernel() {
    sc_core::sc_curr_simcontext = new sc_core::sc_simcontext;
    sc_core::sc_default_global_context = sc_core::sc_curr_simcontext;
}

Bytes frame_of(size_t length, uint8_t mark) {
    Bytes frame{2, 0, 0, 0, 0, 0x88, 2, 0, 0, 0, 0, 0xc8, 0x88, 0xb5};
    for (size_t i = 0; frame.size() < length; ++i) {
        frame.push_back(mark + i * 7 + i / 256);
    }
    frame.resize(length);
    return frame;
}

Bytes ip_frame(uint8_t protocol, size_t payload_bytes, int version) {
    const size_t transport = version == 4 ? 34 : 54;
    const size_t length = (protocol == 6 ? 20 : 8) + payload_bytes;
    Bytes frame = frame_of(transport + length);
    if (version == 4) {
        store16(frame, 12, 0x0800);
        store16(frame, 14, 0x4510);
        store16(frame, 16, 20 + length);
        store16(frame, 20, 0x4000);
        frame[23] = protocol;
        store16(frame, 24, 0);
        store_checksum(frame, 24, add_words(frame, 14, 34));
    } else {
        store16(frame, 12, 0x86dd);
        frame[14] = 0x60;
        store16(frame, 18, length);
        frame[20] = protocol;
    }
    if (protocol == 6) {
        frame[transport + 12] = 0x50;
    } else {
        store16(frame, transport + 4, length);
    }
    const size_t checksum = transport + (protocol == 6 ? 16 : 6);
    store16(frame, checksum, 0);
    store_checksum(frame, checksum,
                   add_words(frame, version == 4 ? 26 : 22, frame.size()) + protocol + length);
    frame.resize(std::max<size_t>(frame.size(), 60), 0xee);
    return frame;
}

Dram::Dram(const sc_core::sc_module_name& name) : sc_module(name), socket("socket") {
    socket.register_b_transport(this, &Dram::transport);
    socket.register_transport_dbg(this, &Dram::copy);
}

unsigned Dram::copy(tlm::tlm_generic_payload& payload) {
    const uint32_t length = payload.get_data_length();
    if (payload.get_address() + length > bytes.size()) {
        return 0;
    }
    uint8_t* memory = &bytes[payload.get_address()];
    if (payload.is_write()) {
        std::copy_n(payload.get_data_ptr(), length, memory);
    } else {
        std::copy_n(memory, length, payload.get_data_ptr());
    }
    return length;
}

void Dram::transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    EXPECT_EQ(sc_core::sc_get_current_process_handle().proc_kind(), sc_core::SC_THREAD_PROC_);
    log.push_back({(sc_core::sc_time_stamp() + delay).value() / 1000, payload.is_write(),
                   static_cast<uint32_t>(payload.get_address()), payload.get_data_length(),
                   *payload.get_extension<sw::DmaExtension>()});
    if (copy(payload) == 0) {
        payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
        return;
    }
    delay += sc_core::sc_time(latency_ns, sc_core::SC_NS);
    if (waits) {
        wait(std::exchange(delay, sc_core::SC_ZERO_TIME));
    }
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
}

Bench::~Bench() {
    EXPECT_EQ(sc_core::sc_report_handler::get_count(sc_core::SC_WARNING), 0);
}

void Bench::power_on() {
    chip.reset();
    dram.reset();
    replace_kernel();
    now = events = next_rx = next_tx = 0;
    irq = false;
    sent = captured_in = captured_out = {};
    rtl8196e::bridge::HostedSwitch::Host host;
    host.set_irq = [this](bool level) { irq = level; };
    host.transmit = [this](const uint8_t* frame, size_t length, uint64_t end_ns) {
        sent.push_back({{frame, frame + length}, chip->state().chip.now_ns, end_ns});
    };
    host.capture = [this](const uint8_t* frame, size_t length, uint64_t now_ns, bool outbound) {
        (outbound ? captured_out : captured_in).push_back({{frame, frame + length}, 0, now_ns});
    };
    dram = std::make_unique<Dram>("dram");
    chip = std::make_unique<rtl8196e::bridge::HostedSwitch>("chip", parameters, host);
    chip->dma.bind(dram->socket);
    sc_core::sc_start(sc_core::SC_ZERO_TIME);
}

void Bench::run(uint64_t duration_ns) {
    now += duration_ns;
    for (; !dram->waits && chip->next_event() <= now; ++events) {
        chip->advance(chip->next_event());
    }
    chip->advance(now);
    if (dram->waits) {
        // The switch cannot tell when a wait ends, but an access brings the kernel up to now.
        chip->read(kIcr);
    }
}

uint64_t Bench::count(const std::string& pointer) const {
    return chip->report().at(nlohmann::json::json_pointer(pointer));
}

uint64_t Bench::drops(const std::string& reason) const {
    return count("/drops/" + reason);
}

void Bench::add_fault(const std::string& text) {
    chip->add_fault(nlohmann::json::parse(text));
}

uint32_t Bench::get(uint32_t address, uint32_t size) const {
    uint32_t value = 0;
    for (uint32_t i = 0; i < size; ++i) {
        value = value << 8 | dram->bytes.at(address + i);
    }
    return value;
}

void Bench::put(uint32_t address, uint32_t value, uint32_t size) {
    for (uint32_t i = 0; i < size; ++i) {
        dram->bytes.at(address + i) = value >> 8 * (size - 1 - i);
    }
}

Bytes Bench::get_bytes(uint32_t address, size_t length) const {
    return {&dram->bytes.at(address), &dram->bytes.at(address + length)};
}

void Bench::put_bytes(uint32_t address, const Bytes& bytes) {
    std::copy(bytes.begin(), bytes.end(), &dram->bytes.at(address));
}

void Bench::set_up_rings(uint32_t pkthdrs, uint32_t mbufs, uint32_t tx_slots) {
    for (uint32_t slot = 0; slot < pkthdrs; ++slot) {
        put(pkthdr_word(slot), kKseg0 | rx_pkthdr(slot) | (slot + 1 == pkthdrs ? 3 : 1));
    }
    for (uint32_t slot = 0; slot < mbufs; ++slot) {
        put(rx_mbuf(slot) + 12, kKseg0 | rx_buffer(slot));
        put(rx_mbuf(slot) + 20, 1700, 2);
        put(mbuf_word(slot), kKseg1 | rx_mbuf(slot) | (slot + 1 == mbufs ? 3 : 1));
    }
    for (uint32_t slot = 0; slot < tx_slots; ++slot) {
        put(tx_word(slot), kKseg0 | tx_pkthdr(slot) | (slot + 1 == tx_slots ? 2 : 0));
    }
    for (uint32_t ring = 0; ring < 6; ++ring) {
        chip->write(kRxPkthdrBase + 4 * ring, kKseg1 | pkthdr_word(0));
    }
    chip->write(kRxMbufBase, kKseg1 | mbuf_word(0));
    chip->write(kTxBase, kKseg1 | tx_word(0));
    next_rx = next_tx = 0;
}

void Bench::start(uint32_t control) {
    chip->write(kPcrp4, chip->read(kPcrp4) | 1);
    chip->write(kFfcr, 3);
    chip->write(kIcr, control);
    chip->write(kSirr, 1);
}

void Bench::bring_up(uint32_t slots) {
    set_up_rings(slots, slots, slots);
    start();
    run();
}

void Bench::describe_tx(uint32_t slot, const Bytes& frame) {
    put_bytes(tx_buffer(slot), frame);
    put(tx_mbuf(slot) + 8, frame.size(), 2);
    put(tx_mbuf(slot) + 12, kKseg0 | tx_buffer(slot));
    put(tx_pkthdr(slot), kKseg0 | tx_mbuf(slot));
    put(tx_pkthdr(slot) + 4, frame.size(), 2);
    put(tx_pkthdr(slot) + 12, 0x8800, 2);
    put(tx_pkthdr(slot) + 15, 0x10, 1);
}

void Bench::send(const Bytes& frame) {
    ASSERT_FALSE(switch_owns(tx_word(next_tx))) << "the TX ring is full";
    describe_tx(next_tx, frame);
    hand_over(tx_word(next_tx));
    next_tx = (get(tx_word(next_tx)) & 2) != 0 ? 0 : next_tx + 1;
    kick();
}

Frames Bench::collect() {
    Frames frames;
    while (!switch_owns(pkthdr_word(next_rx))) {
        const uint32_t mbuf_slot = (get(rx_pkthdr(next_rx)) - kKseg1 - rx_mbuf(0)) / 32;
        frames.push_back(get_bytes(rx_buffer(mbuf_slot), get(rx_pkthdr(next_rx) + 4, 2)));
        hand_over(mbuf_word(mbuf_slot));
        hand_over(pkthdr_word(next_rx));
        next_rx = (get(pkthdr_word(next_rx)) & 2) != 0 ? 0 : next_rx + 1;
    }
    return frames;
}

}  // namespace bench

__attribute__((visibility("default"))) int sc_main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}

// SPDX-License-Identifier: MIT
#include "switch_dma/dma_bus.h"

#include <algorithm>
#include <array>

#include "switch_dma/big_endian.h"

namespace rtl8196e::switch_dma {

DmaBus::DmaBus(const sc_core::sc_module_name& name, const Timeline& timeline,
               Statistics& statistics)
    : sc_module(name), socket("socket"), timeline_(timeline), statistics_(statistics) {
    payload_.set_extension(&extension_);
}

DmaBus::~DmaBus() {
    // The payload would delete it.
    payload_.clear_extension(&extension_);
}

void DmaBus::prepare(tlm::tlm_command command, uint32_t address, uint8_t* data, uint32_t length) {
    payload_.set_command(command);
    payload_.set_address(address);
    payload_.set_data_ptr(data);
    payload_.set_data_length(length);
    payload_.set_streaming_width(length);
    payload_.set_dmi_allowed(false);
    payload_.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
}

bool DmaBus::transport(tlm::tlm_command command, const DmaExtension& purpose, uint32_t address,
                       uint8_t* data, uint32_t length, uint64_t& time_ns) {
    extension_ = purpose;
    prepare(command, address, data, length);
    sc_core::sc_time delay = timeline_.delay_until(time_ns);
    socket->b_transport(payload_, delay);
    const uint64_t end_ns = std::max(time_ns, timeline_.time_after(delay));
    if (signal_sink_ != nullptr) {
        report_transaction(time_ns, end_ns);
    }
    time_ns = end_ns;
    ++statistics_.dma_transactions;
    if (payload_.is_response_ok()) {
        return true;
    }
    ++statistics_.dma_errors;
    if (command == tlm::TLM_READ_COMMAND) {
        std::fill_n(data, length, 0);
    }
    return false;
}

void DmaBus::report_transaction(uint64_t start_ns, uint64_t end_ns) const {
    const SignalSink& sink = *signal_sink_;
    const unsigned first = extension_.slot.ring == Ring::kTx ? kFirstTxSignal : kFirstRxSignal;
    const unsigned strobe = first + (payload_.is_write() ? kWrite : kRead);
    sink(first + kPart, static_cast<uint32_t>(extension_.part), start_ns);
    sink(first + kAddress, payload_.get_address(), start_ns);
    sink(first + kLength, payload_.get_data_length(), start_ns);
    sink(strobe, 1, start_ns);
    sink(strobe, 0, end_ns);
}

bool DmaBus::peek(uint32_t address, uint8_t* data, uint32_t length) {
    prepare(tlm::TLM_READ_COMMAND, address, data, length);
    return socket->transport_dbg(payload_) == length;
}

std::vector<uint32_t> DmaBus::peek_ring(const RingState& ring) {
    std::array<uint8_t, 512> bytes{};
    std::vector<uint32_t> words;
    words.reserve(bytes.size() / ring_word::kBytes);
    while (ring.base != 0 && words.size() < kMaxSlots) {
        // An aligned piece never straddles the end of DRAM.
        const uint32_t address = ring.address_of(words.size());
        const uint32_t length = bytes.size() - address % bytes.size();
        if (!peek(address, bytes.data(), length)) {
            break;
        }
        for (uint32_t at = 0; at < length && words.size() < kMaxSlots; at += ring_word::kBytes) {
            words.push_back(load_big_endian(&bytes[at], ring_word::kBytes));
            if (ring_word::wraps(words.back())) {
                return words;
            }
        }
    }
    return words;
}

}  // namespace rtl8196e::switch_dma

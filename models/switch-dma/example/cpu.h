// SPDX-License-Identifier: MIT
#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include <cstdint>
#include <iostream>
#include <systemc>
#include <tlm>
#include <vector>

/// In place of a processor, a thread that is the smallest driver: it sends one frame, and sleeps
/// until one comes. docs/switch.md describes the rings and descriptors.
class Cpu : public sc_core::sc_module {
  public:
    using Bytes = std::vector<uint8_t>;

    // Where the platform has to map the switch.
    static constexpr uint32_t kCpuPort = 0x18010000;
    static constexpr uint32_t kTables = 0x1b000000;
    static constexpr uint32_t kCore = 0x1b800000;

    explicit Cpu(const sc_core::sc_module_name& name)
        : sc_module(name), socket("socket"), irq("irq") {
        SC_THREAD(run);
    }

    tlm_utils::simple_initiator_socket<Cpu> socket;
    sc_core::sc_in<bool> irq;
    Bytes to_send;
    Bytes received;

  private:
    SC_HAS_PROCESS(Cpu);

    // Each ring has one slot.
    static constexpr uint32_t kRxPkthdrRing = 0x100, kRxPkthdr = 0x120;
    static constexpr uint32_t kRxMbufRing = 0x200, kRxMbuf = 0x220, kRxBuffer = 0x1000;
    static constexpr uint32_t kTxRing = 0x300, kTxPkthdr = 0x320, kTxMbuf = 0x340;
    static constexpr uint32_t kTxBuffer = 0x2000;
    static constexpr uint32_t kSwitchOwns = 1, kWrap = 2;

    static constexpr uint32_t kControl = kCpuPort, kMask = kCpuPort + 0x28;
    static constexpr uint32_t kStatus = kCpuPort + 0x2c;
    /// Both engines are on, and lengths leave out the FCS.
    static constexpr uint32_t kRunning = 0xc0010000;
    static constexpr uint32_t kKick = 1 << 23;
    static constexpr uint32_t kRxDone = 1 << 3;

    void run() {
        start();
        send();
        while (!irq.read()) {
            wait(irq.posedge_event());
        }
        receive();
    }

    void start() {
        store(kRxMbuf + 12, kRxBuffer);
        store(kRxMbuf + 20, 2048 << 16);  // the buffer's size
        store(kRxMbufRing, kRxMbuf | kWrap | kSwitchOwns);
        store(kRxPkthdrRing, kRxPkthdr | kWrap | kSwitchOwns);
        store(kCpuPort + 0x04, kRxPkthdrRing);
        store(kCpuPort + 0x1c, kRxMbufRing);
        store(kCpuPort + 0x20, kTxRing);
        store(kCore + 0x4114, load(kCore + 0x4114) | 1);  // PCRP4: the jack's port is on
        store(kCore + 0x4428, 3);  // FFCR: frames to unknown addresses go to the CPU
        store(kCore + 0x4204, 1);  // SIRR: ready
        store(kMask, kRxDone);
        store(kControl, kRunning);
    }

    void send() {
        access(tlm::TLM_WRITE_COMMAND, kTxBuffer, to_send);
        store(kTxMbuf + 8, to_send.size() << 16);
        store(kTxMbuf + 12, kTxBuffer);
        store(kTxPkthdr, kTxMbuf);
        store(kTxPkthdr + 4, to_send.size() << 16);
        store(kTxPkthdr + 12, 1 << 4);  // to port 4, which has the cable
        store(kTxRing, kTxPkthdr | kWrap | kSwitchOwns);
        store(kControl, kRunning | kKick);
        std::cout << sc_core::sc_time_stamp() << ": sent " << to_send.size() << " bytes\n";
    }

    void receive() {
        store(kStatus, kRxDone);
        received.resize(load(kRxPkthdr + 4) >> 16);
        access(tlm::TLM_READ_COMMAND, kRxBuffer, received);
        std::cout << sc_core::sc_time_stamp() << ": received " << received.size() << " bytes\n";
    }

    // The chip is big-endian.
    void store(uint32_t address, uint32_t value) {
        Bytes word;
        for (const int shift : {24, 16, 8, 0}) {
            word.push_back(value >> shift);
        }
        access(tlm::TLM_WRITE_COMMAND, address, word);
    }

    uint32_t load(uint32_t address) {
        Bytes word(4);
        access(tlm::TLM_READ_COMMAND, address, word);
        return word[0] << 24 | word[1] << 16 | word[2] << 8 | word[3];
    }

    void access(tlm::tlm_command command, uint32_t address, Bytes& data) {
        tlm::tlm_generic_payload payload;
        payload.set_command(command);
        payload.set_address(address);
        payload.set_data_ptr(data.data());
        payload.set_data_length(data.size());
        payload.set_streaming_width(data.size());
        sc_core::sc_time delay;
        socket->b_transport(payload, delay);
        wait(delay);
        if (payload.is_response_error()) {
            SC_REPORT_ERROR("cpu", payload.get_response_string().c_str());
        }
    }
};

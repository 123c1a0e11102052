// SPDX-License-Identifier: MIT
// One test, since a process holds one chip.
#include <gtest/gtest.h>
#include <tlm_utils/simple_target_socket.h>

#include <cstring>
#include <string>
#include <thread>
#include <vector>

#include "dma_target.h"
#include "rtl8196e-models.h"

namespace {

/// Reads as zeros, so the CPU owns every slot.
class EmptyMemory : public sc_core::sc_module {
  public:
    explicit EmptyMemory(const sc_core::sc_module_name& name) : sc_module(name), socket("socket") {
        socket.register_b_transport(this, &EmptyMemory::transport);
    }

    tlm_utils::simple_target_socket<EmptyMemory> socket;
    std::vector<uint64_t> addresses;

  private:
    void transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& /*delay*/) {
        addresses.push_back(payload.get_address());
        std::memset(payload.get_data_ptr(), 0, payload.get_data_length());
        payload.set_response_status(tlm::TLM_OK_RESPONSE);
    }
};

EmptyMemory* memory;

std::string setup(const std::string& run_out) {
    return R"({"seed": 0, "parameters": {"switch.run_out": ")" + run_out + R"(",
        "switch.run_out_retry_ns": 20000, "switch.rx_writes_mbuf": true,
        "switch.survives_watchdog_reset": false, "switch.bursts_per_event": 4,
        "switch.slow_dma_ns": 0, "switch.eager_dma_ns": 0}})";
}

}  // namespace

tlm::tlm_target_socket<>& rtl8196e::bridge::dma_target() {
    return memory->socket;
}

TEST(Bridge, IsCreatedOnOneThreadAndRunOnAnother) {
    memory = new EmptyMemory("memory");
    bool irq = false;
    RtlSwitchHost host{};
    host.opaque = &irq;
    host.set_irq = [](void* opaque, bool level) { *static_cast<bool*>(opaque) = level; };
    EXPECT_STREQ(rtl_switch_create(setup("wait").c_str(), &host),
                 "switch.run_out must be hold or drop");
    ASSERT_STREQ(rtl_switch_create(setup("hold").c_str(), &host), nullptr);

    std::thread([&] {
        rtl_switch_advance(1000);
        EXPECT_EQ(rtl_switch_next_event(), RTL_NEVER);
        rtl_switch_write(0x18010020, 0xa0001000);
        rtl_switch_write(0x18010028, 2);
        rtl_switch_write(0x18010000, 0xc4810000);
        rtl_switch_advance(rtl_switch_next_event() - 1);
        EXPECT_FALSE(irq);
        rtl_switch_advance(rtl_switch_next_event());
        EXPECT_TRUE(irq);
        EXPECT_EQ(rtl_switch_read(0x1801002c), 2U);
    }).join();
    EXPECT_EQ(memory->addresses, std::vector<uint64_t>{0x1000});

    rtl_switch_reset(false);
    EXPECT_FALSE(irq);
    EXPECT_STREQ(rtl_switch_add_fault("{"), "a fault must be a JSON object");
    EXPECT_STREQ(rtl_switch_add_fault(R"({"kind": "link-down"})"), nullptr);
    const std::vector<uint8_t> frame(60);
    rtl_switch_receive(frame.data(), frame.size(), 10000);
    rtl_switch_advance(10000);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, R"("rx_link_down":1)", rtl_switch_report());
}

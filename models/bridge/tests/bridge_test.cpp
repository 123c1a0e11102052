// SPDX-License-Identifier: MIT
// One test, since a process holds one chip.
#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "default_setup.h"
#include "rtl8196e-models.h"

namespace {

std::string setup(const std::string& run_out) {
    nlohmann::json setup = rtl8196e::test::default_setup();
    setup["parameters"]["cpu.mhz"] = 400;
    setup["parameters"]["switch.run_out"] = run_out;
    return setup.dump();
}

}  // namespace

TEST(Bridge, IsCreatedOnOneThreadAndRunOnAnother) {
    // All zeros, so the CPU owns every slot.
    std::vector<uint8_t> dram(1 << 20);
    const auto memos = std::make_unique<RtlMemos>();
    const RtlMemoryHost memory{nullptr, [](void*, uint32_t, uint32_t) {}, dram.data(),
                               static_cast<uint32_t>(dram.size()), memos.get()};
    ASSERT_STREQ(rtl_memory_create(setup("hold").c_str(), &memory), nullptr);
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
    EXPECT_PRED_FORMAT2(testing::IsSubstring, R"("dma_errors":0,"dma_transactions":1,)",
                        rtl_switch_report());

    rtl_switch_reset(true);
    EXPECT_FALSE(irq);
    EXPECT_STREQ(rtl_switch_add_fault("{"), "a fault must be a JSON object");
    EXPECT_STREQ(rtl_switch_add_fault(R"({"kind": "link-down"})"), nullptr);
    const std::vector<uint8_t> frame(60);
    rtl_switch_receive(frame.data(), frame.size(), 10000);
    rtl_switch_advance(10000);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, R"("rx_link_down":1)", rtl_switch_report());
}

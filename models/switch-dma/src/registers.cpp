// SPDX-License-Identifier: MIT
// The switch's three blocks of registers, and what an access to them sets off.
#include <algorithm>
#include <array>
#include <utility>

#include "switch_dma/switch.h"

namespace rtl8196e::switch_dma {
namespace {

struct Window {
    uint32_t base;
    uint32_t bytes;

    [[nodiscard]] constexpr bool holds(uint32_t offset) const { return offset - base < bytes; }
};

// The CPU port.
constexpr uint32_t kCpuicr = 0x00;
constexpr uint32_t kCpuiimr = 0x28;
constexpr uint32_t kCpuiisr = 0x2c;
/// CPURPDCR0, CPURMDCR0 and CPUTPDCR0 to 3, in the order of RingId.
constexpr std::array<uint32_t, kRings> kRingRegisters{0x04, 0x1c, 0x20, 0x24, 0x60, 0x64};

// The core.
constexpr Window kMibBlock{0x1000, Mib::kBytes};
constexpr uint32_t kMdciocr = 0x4004;
constexpr uint32_t kMdciosr = 0x4008;
constexpr Window kPsrp{0x4128, 4 * Phys::kPorts};
constexpr uint32_t kSirr = 0x4204;
constexpr uint32_t kCpuPortPages = 0x6170;

constexpr uint32_t kSirrReady = 1 << 0;
constexpr uint32_t kSirrResetQueues = 1 << 1;
constexpr uint32_t kSirrResetAll = 1 << 2;

/// kRings if the register is not a ring's.
RingId ring_at(uint32_t offset) {
    return std::find(kRingRegisters.begin(), kRingRegisters.end(), offset) - kRingRegisters.begin();
}

}  // namespace

RegisterSocket::Handlers Switch::cpu_port_handlers() {
    return {[this](uint32_t offset) { return read_cpu_port(offset); },
            [this](uint32_t offset, uint32_t value) {
                timeline_.follow_kernel();
                write_cpu_port(offset, value);
                sample_signals();
            },
            [this](uint32_t offset) {
                if (ring_at(offset) < kFirstTxRing) {
                    tracker_.accessed(PortAccess::kRxPosition);
                }
            }};
}

RegisterSocket::Handlers Switch::core_handlers() {
    return {[this](uint32_t offset) { return read_core(offset); },
            [this](uint32_t offset, uint32_t value) {
                timeline_.follow_kernel();
                write_core(offset, value);
                sample_signals();
            },
            [this](uint32_t offset) {
                if (kPsrp.holds(offset)) {
                    phys_.port_status_was_read((offset - kPsrp.base) / 4);
                }
            }};
}

RegisterSocket::Handlers Switch::table_handlers() {
    return {[this](uint32_t offset) { return tables_.entry_word(offset); },
            [this](uint32_t offset, uint32_t value) { tables_.entry_word(offset) = value; }};
}

uint32_t Switch::read_cpu_port(uint32_t offset) const {
    const CpuPortState& port = port_.registers();
    switch (offset) {
        case kCpuicr:
            return port.control;
        case kCpuiimr:
            return port.interrupt_mask;
        case kCpuiisr:
            return port.interrupt_status;
        default:
            if (const RingId ring = ring_at(offset); ring < kRings) {
                return port.rings[ring].base + port.rings[ring].index * ring_word::kBytes;
            }
            return port.other_registers[offset / 4];
    }
}

void Switch::write_cpu_port(uint32_t offset, uint32_t value) {
    CpuPortState& port = chip_.port.registers;
    switch (offset) {
        case kCpuicr:
            write_control(value);
            break;
        case kCpuiimr:
            port.interrupt_mask = value;
            port_.update_irq();
            tracker_.accessed(PortAccess::kMask);
            break;
        case kCpuiisr:
            port.interrupt_status &= ~value;
            port_.update_irq();
            if ((value & (interrupt::kPkthdrRunOut | interrupt::kMbufRunOut)) != 0) {
                rx_.run_out_acknowledged();
            }
            if ((value & interrupt::kRxDone) != 0) {
                tracker_.accessed(PortAccess::kRxAcknowledge);
            }
            break;
        default:
            if (const RingId ring = ring_at(offset); ring < kRings) {
                write_ring_base(ring, value);
            } else {
                port.other_registers[offset / 4] = value;
            }
    }
}

void Switch::write_control(uint32_t value) {
    CpuPortState& port = chip_.port.registers;
    if ((value & control::kSoftReset) != 0) {
        port.control = 0;
        for (RingState& ring : port.rings) {
            ring.index = 0;
        }
        restart_engines();
    }
    const uint32_t kept = value & ~(control::kKick | control::kSoftReset);
    const uint32_t changed = std::exchange(port.control, kept) ^ kept;
    if ((changed & control::kRxEnable) != 0) {
        rx_.restart();
    }
    if ((changed & control::kTxEnable) != 0) {
        tx_.restart();
    } else if ((changed & control::kPauseTx) != 0) {
        tx_.resume();
    }
    if (changed != 0) {
        tracker_.rings_changed();
    }
    if (changed != 0 || (value & control::kSoftReset) != 0) {
        tracker_.accessed(PortAccess::kControl);
    }
    if ((value & control::kKick) != 0) {
        tx_.kick();
    }
}

void Switch::write_ring_base(RingId ring, uint32_t value) {
    port_.ring(ring) = {value, 0, false};
    if (ring < kFirstTxRing) {
        rx_.restart();
    } else {
        tx_.restart();
    }
    tracker_.rings_changed();
    tracker_.accessed(PortAccess::kControl);
}

uint32_t Switch::read_core(uint32_t offset) const {
    if (kMibBlock.holds(offset)) {
        return mib_.read(offset - kMibBlock.base);
    }
    if (kPsrp.holds(offset)) {
        return phys_.port_status((offset - kPsrp.base) / 4);
    }
    switch (offset) {
        case kMdciosr:
            return phys_.mdio_status();
        case kSirr:
            return port_.registers().switch_ready ? kSirrReady : 0;
        case kCpuPortPages:
            return chip_.buffer[PacketBuffer::kToCpu].pages;
        default:
            return tables_.read_register(offset);
    }
}

void Switch::write_core(uint32_t offset, uint32_t value) {
    if (kMibBlock.holds(offset)) {
        mib_.write(offset - kMibBlock.base, value);
    } else if (offset == kSirr) {
        write_sirr(value);
    } else {
        tables_.write_register(offset, value);
        if (offset == kMdciocr) {
            const uint16_t mode = phys_.link_mode();
            phys_.run_mdio(value);
            follow_link(mode);
            if (phys_.is_between_modes() && chip_.link_due_ns == kNever) {
                link_timer_.start();
            }
        }
    }
}

void Switch::write_sirr(uint32_t value) {
    if ((value & kSirrResetAll) != 0) {
        reset_core();
    } else if ((value & kSirrResetQueues) != 0) {
        buffer_.drop_all(PacketBuffer::kToCpu, Drop::kRxStopped);
        buffer_.drop_all(PacketBuffer::kToWire, Drop::kTxStopped);
        restart_engines();
    }
    const bool ready = (value & kSirrReady) != 0;
    if (ready != std::exchange(chip_.port.registers.switch_ready, ready)) {
        port_.ring(kRxPkthdrRing).index = port_.ring(kRxMbufRing).index = 0;
        rx_.restart();
        tracker_.rings_changed();
    }
    tracker_.accessed(PortAccess::kControl);
}

}  // namespace rtl8196e::switch_dma

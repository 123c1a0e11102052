// SPDX-License-Identifier: MIT
#include "switch_dma/tables.h"

#include <algorithm>

#include "switch_dma/big_endian.h"

namespace rtl8196e::switch_dma {
namespace {

// Registers.
constexpr uint32_t kCscr = 0x4048;
constexpr uint32_t kPcrp0 = 0x4104;
constexpr uint32_t kCvidr = 0x4200;
constexpr uint32_t kDirectLedControl = 0x4314;
constexpr uint32_t kMscr = 0x4410;
constexpr uint32_t kSwtcr0 = 0x4418;
constexpr uint32_t kSwtcr1 = 0x441c;
constexpr uint32_t kFfcr = 0x4428;
constexpr uint32_t kVcr0 = 0x4a00;
constexpr uint32_t kPvcr0 = 0x4a08;
constexpr uint32_t kSwtacr = 0x4d00;
constexpr uint32_t kSwtasr = 0x4d04;
constexpr uint32_t kSwtaa = 0x4d08;
constexpr uint32_t kTcr0 = 0x4d20;

constexpr uint32_t kBadFcsFromCpu = 1 << 3;
constexpr uint32_t kPortOn = 1 << 0;
constexpr uint32_t kPortForwarding = 3 << 4;
constexpr uint32_t kFilterOnEveryPort = 0x1ff;
constexpr uint32_t kLookupsStopped = 1 << 19;
constexpr uint32_t kUnknownGroupToCpu = 1 << 0;
constexpr uint32_t kUnknownUnicastToCpu = 1 << 1;
constexpr uint32_t kStartAccess = 1 << 0;
constexpr uint32_t kPorts = 9;
constexpr uint32_t kAbsentPort = 5;

// Tables.
constexpr uint32_t kEntryWords = 8;
constexpr uint32_t kTableWords = (1 << 16) / 4;
constexpr uint32_t kL2Table = 0;
constexpr uint32_t kL2Ways = 4;
constexpr uint32_t kInterfaceTable = 4;
constexpr uint32_t kInterfaces = 8;
constexpr uint32_t kVlanTable = 6;
constexpr uint32_t kVlans = 16;

constexpr uint32_t bits(uint32_t word, uint32_t high, uint32_t low) {
    return word >> low & ((2U << (high - low)) - 1);
}

}  // namespace

/// Jhongwe1/router-customFW read most of these from silicon.
void Tables::reset() {
    state_.entries.fill(0);
    state_.registers.fill(0);
    const auto at = [this](uint32_t offset) -> uint32_t& { return state_.registers[offset / 4]; };
    at(kCscr) = kBadFcsFromCpu;
    at(kCvidr) = 0x81964000;
    at(kDirectLedControl) = 0x1003ffff;
    at(kMscr) = 1;
    at(kSwtcr0) = kLookupsStopped;
    at(kSwtcr1) = 0x200;
    at(kVcr0) = kFilterOnEveryPort;
    for (uint32_t port = 0; port < kPorts; ++port) {
        at(kPcrp0 + 4 * port) = port == kAbsentPort ? 0 : port << 26 | 0x7f0038;
        at(kPvcr0 + port / 2 * 4) |= 1 << (port % 2 * 16);
    }
}

void Tables::write_register(uint32_t offset, uint32_t value) {
    if (offset == kSwtcr0) {
        // Silicon shows it even when no stop was asked for.
        value |= kLookupsStopped;
    } else if (offset == kSwtacr && (value & kStartAccess) != 0) {
        store_entry();
        value &= ~kStartAccess;
    } else if (offset == kSwtasr || offset == kCvidr) {
        return;
    }
    state_.registers[offset / 4] = value;
}

void Tables::store_entry() {
    const uint32_t index = read_register(kSwtaa) % kWindowBytes / 4 / kEntryWords;
    std::copy_n(&state_.registers[kTcr0 / 4], kEntryWords, &state_.entries[index * kEntryWords]);
}

const uint32_t* Tables::entry(uint32_t table, uint32_t index) const {
    return &state_.entries[table * kTableWords + index * kEntryWords];
}

uint32_t Tables::default_vlan(uint32_t port) const {
    return bits(read_register(kPvcr0 + port / 2 * 4) >> (port % 2 * 16), 11, 0);
}

bool Tables::is_on(uint32_t port) const {
    return (read_register(kPcrp0 + 4 * port) & kPortOn) != 0;
}

bool Tables::forwards(uint32_t port) const {
    return (read_register(kPcrp0 + 4 * port) & kPortForwarding) == kPortForwarding;
}

bool Tables::accepts_bad_fcs_from_cpu() const {
    return (read_register(kCscr) & kBadFcsFromCpu) != 0;
}

bool Tables::lacks_vlan_set_up() const {
    const auto is_empty = [this](uint32_t table, uint32_t entries) {
        return std::all_of(entry(table, 0), entry(table, entries),
                           [](uint32_t word) { return word == 0; });
    };
    return read_register(kVcr0) == kFilterOnEveryPort && is_empty(kVlanTable, kVlans) &&
           is_empty(kInterfaceTable, kInterfaces);
}

bool Tables::goes_to_cpu(const Frame& frame, uint32_t port) const {
    const uint8_t* destination = frame.bytes.data();
    const uint32_t trap = frame.is_for_group() ? kUnknownGroupToCpu : kUnknownUnicastToCpu;
    return is_interface_address(destination) || (read_register(kFfcr) & trap) != 0 ||
           is_in_l2_table(destination, filter_id(default_vlan(port)));
}

bool Tables::is_interface_address(const uint8_t* mac) const {
    const uint64_t address = uint64_t{load_big_endian(mac, 2)} << 32 | load_big_endian(mac + 2, 4);
    for (uint32_t index = 0; index < kInterfaces; ++index) {
        const uint32_t* words = entry(kInterfaceTable, index);
        const bool valid = bits(words[0], 0, 0) != 0;
        if (valid && address == (uint64_t{bits(words[1], 28, 0)} << 19 | bits(words[0], 31, 13))) {
            return true;
        }
    }
    return false;
}

bool Tables::is_in_l2_table(const uint8_t* mac, uint32_t filter_id) const {
    constexpr std::array<uint8_t, 4> kRowOfFilter{0x00, 0x0f, 0xf0, 0xff};
    // The row stands in for the address's last byte, which is not stored.
    const uint32_t row =
        mac[0] ^ mac[1] ^ mac[2] ^ mac[3] ^ mac[4] ^ mac[5] ^ kRowOfFilter[filter_id];
    for (uint32_t way = 0; way < kL2Ways; ++way) {
        const uint32_t* words = entry(kL2Table, row * kL2Ways + way);
        const bool in_use = bits(words[1], 25, 8) != 0;
        if (in_use && bits(words[1], 24, 23) == filter_id && bits(words[1], 7, 0) == mac[0] &&
            words[0] == load_big_endian(mac + 1, 4)) {
            return true;
        }
    }
    return false;
}

uint32_t Tables::filter_id(uint32_t vlan) const {
    for (uint32_t index = 0; index < kVlans; ++index) {
        const uint32_t word = *entry(kVlanTable, index);
        const bool has_members = bits(word, 8, 0) != 0;
        if (has_members && bits(word, 31, 20) == vlan) {
            return bits(word, 19, 18);
        }
    }
    return 0;
}

}  // namespace rtl8196e::switch_dma

// SPDX-License-Identifier: MIT
// What the CPU tells the rules of the contract.
#include "chip.h"
#include "rtl8196e-models.h"

namespace {

using rtl8196e::bridge::contract;

}  // namespace

void rtl_check_time(uint64_t cycle, uint64_t idle_cycles) {
    if (auto* rules = contract()) {
        rules->liveness().time_passed(cycle, idle_cycles);
    }
}

bool rtl_check_is_probed(uint32_t pc, uint32_t instruction) {
    return contract() != nullptr && contract()->calls().is_probed(pc, instruction);
}

int64_t rtl_check_call(const RtlOrigin* origin, const uint32_t* registers) {
    const auto result = contract()->calls().entered(*origin, registers);
    return result ? int64_t{*result} : -1;
}

void rtl_check_tlb_write(const RtlOrigin* origin, uint32_t entry, uint32_t hi, uint32_t lo) {
    if (auto* rules = contract()) {
        rules->tlb().entry_written(*origin, entry, hi, lo);
    }
}

void rtl_check_entry_hi(const RtlOrigin* origin, uint32_t hi) {
    if (auto* rules = contract()) {
        rules->tlb().entry_hi_written(*origin, hi);
    }
}

void rtl_check_tlb_use(const RtlOrigin* origin, uint32_t entry, uint32_t address) {
    if (auto* rules = contract()) {
        rules->tlb().entry_used(*origin, entry, address);
    }
}

void rtl_check_alignment_trap(const RtlOrigin* origin, uint32_t virtual_address, uint32_t size,
                              bool store) {
    if (auto* rules = contract()) {
        rules->traps().trapped(*origin, {virtual_address, size}, store);
    }
}

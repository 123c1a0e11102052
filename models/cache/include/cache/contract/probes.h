// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace rtl8196e {
class Archive;
}

namespace rtl8196e::checker {

/// What a call of a function of the guest's kernel means. docs/contract.md describes each action.
struct Probe {
    enum class Action : uint8_t {
        kNone,
        kAllocate,
        kResize,
        kFree,
        kAllocatePages,
        kAllocatePagesUnseen,
        kAddressPages,
        kFreePages,
        kMap,
        kUnmap,
        kSync,
        kFlush,
        kCopy,
        kEnqueue,
        kDequeue,
        kNewAsid,
        kSleep,
        // These two only mark the calls that are made below them.
        kAtomic,
        kEnterDriver,
    };
    static constexpr std::array kActionNames{
        "none",          "allocate",       "resize",
        "free",          "allocate-pages", "allocate-pages-unseen",
        "address-pages", "free-pages",     "map",
        "unmap",         "sync",           "flush",
        "copy",          "enqueue",        "dequeue",
        "new-asid",      "sleep",          "atomic",
        "enter-driver"};

    /// `kAtA0` is the word that a0 points to, when the function returns.
    enum class Operand : uint8_t { kNone, kA0, kA1, kA2, kA3, kResult, kAtA0 };
    static constexpr std::array kOperandNames{"none", "a0", "a1", "a2", "a3", "result", "*a0"};

    /// Where a lack of memory may make it fail.
    enum class Failing : uint8_t { kNever, kInDriver, kAnywhere };
    static constexpr std::array kFailingNames{"never", "in-driver", "anywhere"};

    uint32_t start = 0;
    uint32_t bytes = 0;
    /// Other code, such as a boot loader's, may run at the same address.
    std::optional<uint32_t> first_word;
    Action action = Action::kNone;
    Operand address = Operand::kNone;
    Operand size = Operand::kNone;
    Failing fails = Failing::kNever;
    Operand gfp = Operand::kNone;  ///< An allocator's flags, which say whether it may sleep.

    bool operator==(const Probe& other) const {
        return start == other.start && first_word == other.first_word && action == other.action;
    }
    void transfer(Archive& archive);
};

}  // namespace rtl8196e::checker

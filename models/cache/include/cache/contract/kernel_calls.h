// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "cache/contract/cpu_rules.h"
#include "cache/contract/lifetimes.h"
#include "cache/contract/liveness.h"
#include "cache/contract/memory_faults.h"
#include "cache/contract/probes.h"

namespace rtl8196e::checker {

enum Register : uint8_t { kV0 = 2, kA0 = 4, kSp = 29, kRa = 31 };

/// Hears of each call of a probed function, and tells the rules what it means.
class KernelCalls {
  public:
    static constexpr size_t kMaxProbes = 1024;
    /// Reads a word of the kernel's as the CPU would, or gives 0.
    using Peek = std::function<uint32_t(uint32_t address)>;

    KernelCalls(Scene& scene, Lifetimes& lifetimes, Liveness& liveness, TlbWatch& tlb,
                MemoryFaults& faults, Peek peek);

    /// Returns false if they are the present ones.
    bool set_probes(std::vector<Probe> probes);
    /// Asked when an instruction is translated.
    [[nodiscard]] bool is_probed(uint32_t pc, uint32_t word) const;

    [[nodiscard]] bool is_in_allocator(const RtlOrigin& origin) const;

    /// `registers` are the CPU's 32. A value means that the function is to return it at once.
    std::optional<uint32_t> entered(const RtlOrigin& origin, const uint32_t* registers);
    /// For every return of every function.
    void returned(uint32_t target, const uint32_t* registers) {
        if (!open_calls_.empty()) {
            close_calls(target, registers);
        }
    }

    void forget();
    void transfer(Archive& archive);

  private:
    static constexpr size_t kMaxOpenCalls = 32;

    struct Call {
        uint32_t probe;
        RtlOrigin origin;
        std::array<uint32_t, 4> arguments;
        uint32_t return_address;
        uint32_t sp;
        uint32_t result;
    };

    /// A `struct page` and its page's number.
    struct PageSample {
        uint32_t descriptor = 0;
        uint32_t number = 0;
    };

    [[nodiscard]] const Probe* probe_at(uint32_t pc) const;
    [[nodiscard]] bool lies_in(uint32_t pc, Probe::Action action) const;
    /// Whether a call in the stack was made in a function with this action.
    [[nodiscard]] bool is_below(uint32_t stack, Probe::Action action) const;
    bool fails(const Probe& probe, const RtlOrigin& origin);
    void close_calls(uint32_t target, const uint32_t* registers);
    [[nodiscard]] uint32_t value_of(Probe::Operand operand, const Call& call) const;
    void may_sleep(const RtlOrigin& origin);
    void act(const Call& call);
    void act_on_pages(const Call& call, uint32_t pointer, uint32_t order);
    void learn_page_layout(const PageSample& sample);

    Scene& scene_;
    Lifetimes& lifetimes_;
    Liveness& liveness_;
    TlbWatch& tlb_;
    MemoryFaults& faults_;
    Peek peek_;

    std::vector<Probe> probes_;  ///< By address.
    std::vector<Call> open_calls_;

    /// The size of `struct page` depends on the configuration, so two samples are to show it.
    PageSample sample_;
    uint32_t descriptor_bytes_ = 0;
    uint32_t last_descriptor_ = 0;
    uint32_t last_descriptor_sp_ = 0;
};

}  // namespace rtl8196e::checker

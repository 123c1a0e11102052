// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <vector>

#include "cache/contract/kernel_calls.h"

namespace rtl8196e::checker {

/// The rules of a driver's contract with the switch and the kernel; docs/contract.md gives them.
/// This passes each event on to those that it concerns.
class Contract {
  public:
    /// `peek` reads physical addresses.
    Contract(const Scene& scene, uint64_t seed, const KernelCalls::Peek& peek);

    void set_tracker(OwnershipTracker& tracker) { scene_.tracker = &tracker; }
    /// Returns false if they are the present ones. Otherwise all code must be translated again.
    bool set_probes(std::vector<Probe> probes);
    void reset();

    void rings_changed(const RtlOrigin& origin);
    void handed_over(const Slot& slot, const std::vector<OwnedRange>& ranges,
                     const RtlOrigin& origin);
    void given_back(const Slot& slot, Return reason);
    void port_accessed(PortAccess access, const RtlOrigin& origin);
    void kicked(const RtlOrigin& origin);
    /// Before it happens. The bytes lie in DRAM.
    void dma(const Party& party, const Location& location, const ByteRange& bytes);
    /// For lines with kOwned or kInRing. `data` is what the load gets.
    void loaded(const Party& load, const ByteRange& bytes, const uint8_t* data);

    KernelCalls& calls() { return calls_; }
    MemoryFaults& faults() { return faults_; }
    Lifetimes& lifetimes() { return lifetimes_; }
    Liveness& liveness() { return liveness_; }
    TlbWatch& tlb() { return tlb_; }
    TrapWatch& traps() { return traps_; }
    [[nodiscard]] uint64_t cycles_per_ms() const { return scene_.cycles_per_ms; }
    void transfer(Archive& archive);

  private:
    bool word_loaded(const RtlOrigin& origin, const ByteRange& bytes, const uint8_t* data);

    Scene scene_;
    KernelCalls::Peek peek_;
    RxOwnership rx_;
    Liveness liveness_;
    Lifetimes lifetimes_;
    TlbWatch tlb_;
    TrapWatch traps_;
    MemoryFaults faults_;
    KernelCalls calls_;
};

}  // namespace rtl8196e::checker

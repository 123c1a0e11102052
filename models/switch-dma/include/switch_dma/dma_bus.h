// SPDX-License-Identifier: MIT
#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include <cstdint>
#include <systemc>
#include <tlm>
#include <vector>

#include "switch_dma/cpu_port.h"
#include "switch_dma/dma_observer.h"
#include "switch_dma/signals.h"
#include "switch_dma/timeline.h"

namespace rtl8196e::switch_dma {

/// The bus master that both engines share.
class DmaBus : public sc_core::sc_module {
  public:
    /// A look at a ring gives up here if it has found no wrap bit.
    static constexpr uint32_t kMaxSlots = 8192;

    DmaBus(const sc_core::sc_module_name& name, const Timeline& timeline, Statistics& statistics);
    ~DmaBus() override;

    /// One transaction, which starts at `time_ns` and moves that to its end. Returns false if no
    /// memory answers; a read then gives zeros.
    bool transport(tlm::tlm_command command, const DmaExtension& purpose, uint32_t address,
                   uint8_t* data, uint32_t length, uint64_t& time_ns);

    // These two use debug transport, which takes no time and has no side effect.
    bool peek(uint32_t address, uint8_t* data, uint32_t length);
    /// The words of a ring, up to the first that wraps.
    std::vector<uint32_t> peek_ring(const RingState& ring);

    void probe(const SignalSink& sink) { signal_sink_ = &sink; }

    tlm_utils::simple_initiator_socket<DmaBus> socket;

  private:
    void prepare(tlm::tlm_command command, uint32_t address, uint8_t* data, uint32_t length);
    void report_transaction(uint64_t start_ns, uint64_t end_ns) const;

    const Timeline& timeline_;
    Statistics& statistics_;
    DmaExtension extension_;
    tlm::tlm_generic_payload payload_;
    const SignalSink* signal_sink_ = nullptr;
};

}  // namespace rtl8196e::switch_dma

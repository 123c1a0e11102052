// SPDX-License-Identifier: MIT
#pragma once

#include "switch_dma/barriers.h"
#include "switch_dma/cpu_port.h"
#include "switch_dma/fault_injector.h"
#include "switch_dma/mib.h"
#include "switch_dma/packet_buffer.h"
#include "switch_dma/parameters.h"
#include "switch_dma/phys.h"
#include "switch_dma/statistics.h"
#include "switch_dma/tables.h"
#include "switch_dma/timeline.h"

namespace rtl8196e::switch_dma {

/// What the MAC and the two DMA engines all work on.
struct SharedBlocks {
    const Parameters& parameters;
    Timeline& timeline;
    Statistics& statistics;
    CpuPort& port;
    PacketBuffer& buffer;
    const Tables& tables;
    const Phys& phys;
    Barriers& barriers;
    Mib& mib;
    FaultInjector& faults;
};

}  // namespace rtl8196e::switch_dma

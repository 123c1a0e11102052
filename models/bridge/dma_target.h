// SPDX-License-Identifier: MIT
#pragma once

#include <tlm>

namespace rtl8196e::bridge {

/// Where the switch's DMA socket is bound: DRAM, behind the caches' back.
tlm::tlm_target_socket<>& dma_target();

}  // namespace rtl8196e::bridge

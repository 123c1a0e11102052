// SPDX-License-Identifier: MIT
#pragma once

#include "switch_dma/dma_observer.h"

namespace rtl8196e::bridge {

/// Makes the switch tell `observer` who owns what. Call before or after rtl_switch_create.
void observe_ownership(switch_dma::OwnershipObserver& observer);
/// The switch's OwnershipTracker::ring_words_written.
void ring_words_written(uint32_t address, uint32_t length);

}  // namespace rtl8196e::bridge

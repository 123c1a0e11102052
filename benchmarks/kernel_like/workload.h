// SPDX-License-Identifier: MIT
#pragma once

#include <stdint.h>

void workload_start(void);

// Handles a batch of packets, and returns a digest of everything done since the start.
uint32_t workload_batch(void);

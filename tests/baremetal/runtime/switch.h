// SPDX-License-Identifier: MIT
// The least that moves frames through the switch's CPU port. Descriptors are kept uncached;
// buffers are the caller's, at physical addresses, and no call here touches a cache.
#pragma once

#include "runtime.h"

#define CPU_PORT(offset) REGISTER(0x18010000 + (offset))
#define CPUICR CPU_PORT(0x00)
#define CPURPDCR0 CPU_PORT(0x04)
#define CPURMDCR0 CPU_PORT(0x1c)
#define CPUTPDCR0 CPU_PORT(0x20)
#define CPUIIMR CPU_PORT(0x28)
#define CPUIISR CPU_PORT(0x2c)
#define CPUIISR_RECEIVED BIT(3)
#define CPUIISR_SENT BIT(9)

#define RING_ENTRIES 4

// Accepts every frame. Lengths leave out the FCS.
void switch_open(void);

// Hands a frame to the switch. Waits first if the ring is full.
void switch_send(uint32_t buffer, uint32_t length);
void switch_wait_until_sent(void);

// Hands over an empty buffer of 2048 bytes; at most RING_ENTRIES at a time.
void switch_offer(uint32_t buffer);
// Waits for the oldest offered buffer to be filled, and returns the frame's length.
uint32_t switch_receive(void);

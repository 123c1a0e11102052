// SPDX-License-Identifier: MIT
// The DRAM that the probes write. It lies above the boot loader, and within 16 MiB.
#pragma once

#define STACK_TOP 0x80520000
#define CODE_AREA 0x80600000
#define SOURCE_AREA 0x80800000
// Half a page on, so that a copy's two streams compete for no cache set.
#define TARGET_AREA 0x80940800
#define DMA_AREA 0x80b00000

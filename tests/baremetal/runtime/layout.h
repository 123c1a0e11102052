// SPDX-License-Identifier: MIT
// Addresses that C and assembly share. board.py repeats those that the host needs.
#pragma once

#define KSEG0 0x80000000
#define KSEG1 0xa0000000
#define KSEG2 0xc0000000

// Physical addresses. The program lies below 0x10000.
#define EXCEPTION_STACK_TOP 0x11c00
#define STACK_TOP 0x20000
#define BOOT_RECORD 0x20000
#define SWITCH_RINGS 0x21800
// Free for tests, to the end of DRAM.
#define SCRATCH 0x100000
// 64 bytes in the I-cache sets of the gap between the vectors, where no code runs.
#define QUIET_CODE (SCRATCH + 0x40)

// The size of struct exception_frame.
#define FRAME_BYTES (38 * 4)

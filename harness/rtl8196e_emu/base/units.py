# SPDX-License-Identifier: MIT
"""Sizes in bytes, addresses, and guest time in nanoseconds."""

MIB = 1 << 20
PAGE_BYTES = 4096

MILLISECOND = 1_000_000
SECOND = 1000 * MILLISECOND

# Where the CPU sees physical address 0: through its caches, and past them.
KSEG0, KSEG1 = 0x8000_0000, 0xA000_0000
PHYSICAL_MASK = 0x1FFF_FFFF
# Tools for 64-bit hosts may print an address sign-extended.
ADDRESS_MASK = 0xFFFF_FFFF


def align(address: int, alignment: int) -> int:
    return -(-address // alignment) * alignment

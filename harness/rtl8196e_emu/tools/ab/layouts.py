# SPDX-License-Identifier: MIT
"""Drawing a link layout: where unrelated edits might have put a kernel's code and data.

Each choice follows from the seed and from a function's code, and not from its address. So two
builds get the same layout wherever they have the same code, and its luck cancels between them.
"""

import random

from .kernel_map import KernelMap

_PAGE_BYTES = 0x1000
# Between these many bytes of text, on average, some function has grown a little, or by a lot.
# Code less than a way of the I-cache apart cannot conflict, and mostly stays that close.
_SMALL_EDIT_SPACING, _LARGE_EDIT_SPACING = 4 * 1024, 32 * 1024
_SMALL_EDIT_BYTES = 512
_DRAW_BITS, _AMOUNT_BITS = 32, 20
_KEY_MASK = (1 << 64) - 1


def code_moves(kernel: KernelMap, way_bytes: int, seed: str) -> list[list[int]]:
    """Rows of start, size and new address. The order stays, and so does what is in I-MEM."""
    multiplier = random.Random(seed).getrandbits(64) | 1
    rows: list[list[int]] = []
    shift = 0
    for start, size, key in kernel.functions:
        if start in kernel.imem:
            continue
        if rows and rows[-1][0] + rows[-1][1] == start and rows[-1][2] - rows[-1][0] == shift:
            rows[-1][1] += size
        else:
            rows.append([start, size, start + shift])
        # Multiply-shift hashing, as seeding a generator for each function would be slow.
        draw, amount = divmod(key * multiplier & _KEY_MASK, 1 << _DRAW_BITS)
        amount = (amount >> _DRAW_BITS - _AMOUNT_BITS) * kernel.alignment
        spacing = draw / (1 << _DRAW_BITS) / size
        if spacing < 1 / _LARGE_EDIT_SPACING:
            # To a drawn place in the cache, and not by a drawn distance: both builds meet again.
            end = start + size
            shift += (amount - shift - (end - end % kernel.alignment)) % way_bytes
        elif spacing < 1 / _SMALL_EDIT_SPACING:
            shift += amount % _SMALL_EDIT_BYTES
    return rows


def data_shifts(kernel: KernelMap, way_bytes: int, seed: str) -> list[int]:
    """For each page from address 0, by how many bytes it moves in the D-cache."""
    end = max((region.stop for region in kernel.data.values()), default=0)
    shifts = [0] * -(-end // _PAGE_BYTES)
    for name, region in kernel.data.items():
        dice = random.Random(f"{seed} {name}")
        # From the end, as the constants before the variables differ most between builds.
        for page in reversed(range(region.start // _PAGE_BYTES, -(-region.stop // _PAGE_BYTES))):
            shifts[page] = dice.randrange(way_bytes)
    return shifts

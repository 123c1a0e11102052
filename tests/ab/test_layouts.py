# SPDX-License-Identifier: MIT
"""The map of a kernel, and the layouts that are drawn for it."""

import bisect
import random
import struct
from itertools import pairwise

import pytest

from rtl8196e_emu.images.kernel_image import Segment
from rtl8196e_emu.tools.ab.kernel_map import KernelMap
from rtl8196e_emu.tools.ab.layouts import code_moves, data_shifts

START, WAY, FUNCTIONS = 0x1000, 8192, 1200
GROW_STACK, RETURN, NOP = 0x27BD_FFE0, 0x03E0_0008, 0
LOAD_IMMEDIATE, JAL, LUI, LOAD = 0x2402_0000, 0x0C00_0000, 0x3C02_0000, 0x8C42_0000
DATA = {"data": range(0x80_800, 0x83_000), "bss": range(0x85_000, 0x86_010)}


def linked(grown=None, alignment=4, imem=range(0)):
    """A kernel in which each function calls the one before, and reads a variable behind it."""
    dice, words, previous = random.Random(0), [], START
    for number in range(FUNCTIONS):
        start = START + 4 * len(words)
        words += [GROW_STACK, JAL | previous >> 2, NOP, LUI | start >> 16, LOAD | start & 0xFFFF]
        words += [LOAD_IMMEDIATE | number] * (dice.randrange(1, 150) + 409 * (number == grown))
        words += [RETURN, NOP]
        words += [NOP] * (-len(words) % (alignment // 4))
        previous = start
    return KernelMap.of(Segment(START, struct.pack(f">{len(words)}I", *words)), imem, DATA)


def places(kernel, seed):
    rows = code_moves(kernel, WAY, str(seed))
    starts = [row[0] for row in rows]
    found = (rows[bisect.bisect_right(starts, each.start) - 1] for each in kernel.functions)
    return [each.start + row[2] - row[0] for each, row in zip(kernel.functions, found, strict=True)]


def test_only_the_function_that_was_edited_gets_another_key():
    before, after = linked().functions, linked(grown=100).functions
    assert len(before) == len({each.key for each in before}) == FUNCTIONS
    assert [n for n in range(FUNCTIONS) if before[n].key != after[n].key] == [100]


def test_an_address_finds_its_function():
    kernel = linked()
    first, *_, last = kernel.functions
    end = last.start + last.size
    found = map(kernel.function_at, (START - 4, START, last.start, end - 4, end))
    assert list(found) == [None, first, last, last, None]


def test_a_layout_keeps_the_order_and_leaves_imem_alone():
    imem = range(0x4000, 0x8000)
    kernel = linked(imem=imem)
    rows = code_moves(kernel, WAY, "0")
    assert all(row[2] + row[1] <= following[2] for row, following in pairwise(rows))
    assert not any(start < imem.stop and imem.start < start + size for start, size, _ in rows)
    assert sum(row[1] for row in rows) == sum(each.size for each in kernel.functions) - len(imem)


@pytest.mark.parametrize("alignment", [4, 16, 32])
def test_it_keeps_the_alignment_of_the_build_and_no_more(alignment):
    kernel = linked(alignment=alignment)
    assert {place % (2 * alignment) for place in places(kernel, 0)} == {0, alignment}


def test_distant_functions_meet_at_every_distance_and_neighbours_stay_together():
    kernel = linked()
    layouts = [places(kernel, seed) for seed in range(200)]
    assert len({(each[1000] - each[500]) % WAY // 512 for each in layouts}) == WAY // 512
    size = kernel.functions[500].size
    assert sum(each[501] - each[500] == size for each in layouts) > 0.8 * len(layouts)


def test_two_builds_get_the_same_places_in_the_cache_away_from_an_edit():
    kernels = linked(), linked(grown=100)
    for seed in range(20):
        before, after = ([place % WAY for place in places(each, seed)] for each in kernels)
        assert (before[:101], before[-300:]) == (after[:101], after[-300:])


def test_only_static_data_is_shifted():
    shifts = [data_shifts(linked(), 4096, str(seed)) for seed in range(2)]
    assert [page for page, shift in enumerate(shifts[0]) if shift] == [0x80, 0x81, 0x82, 0x85, 0x86]
    assert shifts[0] != shifts[1]

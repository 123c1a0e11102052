# SPDX-License-Identifier: MIT
"""Where the linker would put each section, once some have left for I-MEM."""

import random
from collections.abc import Collection, Mapping

from ...base.units import KSEG0, align
from .sections import WORD_BYTES, Section, Text

_IN_IMEM = -1
_EDITS = 3

# Bytes that a change of the source has put ahead of some sections.
Growth = Mapping[Section, int]


def likely_growths(stalls: Mapping[Section, int], way_bytes: int, count: int) -> list[Growth]:
    """The first is none. The others shift the code that misses against itself, as edits do."""
    growths: list[Growth] = [{}]
    for seed in range(1, count if stalls else 1):
        dice = random.Random(seed)
        places = dice.choices([*stalls], [*stalls.values()], k=_EDITS)
        growths.append({each: dice.randrange(0, way_bytes, WORD_BYTES) for each in places})
    return growths


def relink(
    text: Text, in_imem: Collection[Section], growth: Growth | None = None
) -> dict[int, int]:
    """New addresses by old ones. For a section in I-MEM, it is the place that it leaves.

    The symbols do not tell where I-MEM's present contents came from, so those that leave it go
    behind the other functions.
    """
    moved = set() if text.leaves_holes else {each.start for each in in_imem}
    residents = [each for each in text.sections if each.start in text.window]
    others = [each for each in text.sections if each.start not in text.window]
    addresses: dict[int, int] = {}
    old_end = new_end = 0

    def place(section: Section, padding: int) -> None:
        nonlocal new_end
        new_end += growth.get(section, 0) if growth else 0
        addresses[section.start] = align(new_end, section.alignment) + padding
        new_end += padding
        if section.start not in moved:
            new_end = addresses[section.start] + section.size

    for section in others:
        while residents and section.start >= text.shared_start:
            place(residents.pop(0), 0)
        if old_end <= text.window.start < section.start:
            new_end = old_end  # The window is aligned, so no shift gets past it.
        place(section, section.start - align(old_end, section.alignment))
        old_end = section.end
    for section in residents:
        place(section, 0)
    return addresses


def moves(text: Text, in_imem: Collection[Section]) -> list[tuple[int, int, int]]:
    """For a what-if run: physical start, size and new address."""
    addresses, chosen = relink(text, in_imem), set(in_imem)
    rows: list[tuple[int, int, int]] = []
    last_shift = None
    for section in text.sections:
        start, end = section.start - KSEG0, section.end - KSEG0
        shift = None if section in chosen else addresses[section.start] - section.start
        if shift is not None and shift == last_shift:
            start = rows.pop()[0]
        rows.append((start, end - start, _IN_IMEM if shift is None else start + shift))
        last_shift = shift
    return rows

# SPDX-License-Identifier: MIT
"""A kernel's text as its link map gives it, for a link in which a section leaves a hole."""

import bisect
import functools
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from ...base.errors import InputError
from ...build.link_map import InputSection, LinkMap, SectionPlace
from ...images.symbols import Symbol
from .assembly import ASSEMBLY_ALIGNMENT, FILE_OF_SYMBOL
from .sections import LABEL, WORD_BYTES, Section, SectionGroup, Text


class MappedText(Text):
    """The unit is one input section of one object. `symbols` are the kernel's own, if any."""

    leaves_holes = True

    def __init__(self, link_map: LinkMap, symbols: Iterable[Symbol], window: range) -> None:
        own = list(symbols)
        _check_same_link(link_map, own)
        self.window = window
        self.labels = dict(link_map.labels)
        self._end = self.labels["_etext"]
        listed = {**link_map.symbols, **link_map.labels}
        self.symbols = [*own, *(Symbol(name, start, 0) for name, start in listed.items())]
        self._functions = sorted(
            (start, name)
            for start, name in {(each.start, each.name) for each in self.symbols}
            if name not in self.labels and not LABEL.fullmatch(name)
        )
        self._inputs = [each for each in link_map.sections if self._is_text(each.start)]
        if any(each.place.is_plain_text and each.start in window for each in self._inputs):
            raise InputError(
                "the kernel's I-MEM is in use, and no map tells where its holes are; "
                "give the image and the link map of a build with I-MEM empty"
            )
        self.sections = [self._section(each) for each in self._inputs]
        self.groups = _groups(self.sections)

    def _section(self, given: InputSection) -> Section:
        first, stop = (
            bisect.bisect_left(self._functions, (at,)) for at in (given.start, given.end)
        )
        names = [name for _, name in self._functions[first:stop]]
        place, reason = given.place, None
        if place.is_plain_text and place.section != ".text":
            names.insert(0, place.section.removeprefix(".text."))
        if not place.is_plain_text and given.start not in self.window:
            reason = "in a shared section, such as .sched.text"
        elif place.object.startswith("/") or not place.object.endswith(".o"):
            reason = "in no object of the build tree"
        return Section(
            given.start,
            given.size,
            tuple(dict.fromkeys(names or [str(place)])),
            self._alignment(given, names),
            fixed_by=reason,
            place=place,
        )

    def _alignment(self, given: InputSection, names: Sequence[str]) -> int:
        """A map does not give it. For assembly, this is the most that its address allows."""
        is_assembly = given.place.section == ".text" or any(map(FILE_OF_SYMBOL.get, names))
        if not is_assembly and given.padding < self._function_alignment:
            return self._function_alignment
        return math.gcd(given.start, max(ASSEMBLY_ALIGNMENT, 1 << given.padding.bit_length()))

    @functools.cached_property
    def _function_alignment(self) -> int:
        starts = (each.start for each in self._inputs if each.place.section.startswith(".text."))
        return max(WORD_BYTES, math.gcd(ASSEMBLY_ALIGNMENT, *starts))


def _check_same_link(link_map: LinkMap, symbols: Iterable[Symbol]) -> None:
    addresses = defaultdict[str, set[int]](set)
    for symbol in symbols:
        addresses[symbol.name].add(symbol.start)
    end = link_map.labels["_etext"]
    for name, address in link_map.symbols.items():
        if address < end and name in addresses and address not in addresses[name]:
            raise InputError(
                f"the link map belongs to another build: it has {name} at {address:#x}, "
                f"and the kernel has it at {min(addresses[name]):#x}"
            )


def _groups(sections: Iterable[Section]) -> list[SectionGroup]:
    """Seldom, an object has two sections of one name."""
    by_place = defaultdict[SectionPlace, list[Section]](list)
    for section in sections:
        if section.place and not section.fixed_by:
            by_place[section.place].append(section)
    return [SectionGroup(each[0].names[:1], tuple(each)) for each in by_place.values()]

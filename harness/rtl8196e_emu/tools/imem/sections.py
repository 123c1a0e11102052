# SPDX-License-Identifier: MIT
"""A kernel's text as the linker saw it, worked out from the symbols alone."""

import bisect
import dataclasses
import functools
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from ...base.units import align
from ...build.link_map import SectionPlace
from ...images.symbols import Symbol
from ...measure.profile.code_map import is_jump
from .assembly import ASSEMBLY_ALIGNMENT, FILE_OF_SYMBOL, AssemblyFile

WORD_BYTES = 4

LABEL = re.compile(
    r"_[se]?text|__\w+_text_(start|end)|__imem_(start|end)|__iram(_tail)?|__start___ex_table"
    r"|__(clear|copy)_page_(start|end)|(handle_tlb[lms]|tlbmiss_handler_setup_pgd)_end"
)
# From the first of these on, functions share their sections, and Linux tests their addresses.
_SHARED_TEXT = re.compile(r"__(noinstr|cpuidle|sched|lock|kprobes|(soft)?irqentry)_text_start")
_LIST_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_LONGEST_ASSEMBLY_FILE = 0x4000


@dataclass(frozen=True, eq=False)
class Section:
    """`names` starts with the best one. `fixed_by` says why no list can move it, if so."""

    start: int
    size: int
    names: tuple[str, ...]
    alignment: int = WORD_BYTES
    file: AssemblyFile | None = None
    fixed_by: str | None = None
    # Known only from a link map.
    place: SectionPlace | None = None

    @property
    def end(self) -> int:
        return self.start + self.size

    @property
    def list_names(self) -> tuple[str, ...]:
        """What a list must give to be sure to move it. The section has one of its aliases' name."""
        if self.fixed_by:
            return ()
        if self.file:
            return self.file.handles[:1]
        return tuple(dict.fromkeys(filter(_LIST_NAME.fullmatch, map(base_name, self.names))))


@dataclass(frozen=True, eq=False)
class SectionGroup:
    """The sections that move together, because a list gives only names."""

    names: tuple[str, ...]
    sections: tuple[Section, ...]

    @property
    def size(self) -> int:
        return sum(align(each.size, each.alignment) for each in self.sections)

    @property
    def alignment(self) -> int:
        return max(each.alignment for each in self.sections)

    @property
    def symbol_names(self) -> set[str]:
        places = (str(each.place) for each in self.sections if each.place)
        return {*self.names, *places, *(name for each in self.sections for name in each.names)}


class Text:
    """`window` is what I-MEM holds now, and `word_at` reads the code."""

    # Whether a section that moves leaves its room, in place of shifting what follows.
    leaves_holes = False

    def __init__(
        self, symbols: Iterable[Symbol], window: range, word_at: Callable[[int], int]
    ) -> None:
        self.symbols = symbols = list(symbols)
        self.window = window
        self.labels = {each.name: each.start for each in symbols if LABEL.fullmatch(each.name)}
        self._end = self.labels.get("_etext", 1 << 32)
        code = [each for each in symbols if each.is_code and self._is_text(each.start)]
        merged = _merge_assembly(list(self._split(code, sorted({s.start for s in symbols}))))
        self.sections = [self._classify(each) for each in self._trim(merged, word_at)]
        self.groups = _group(self.sections)

    @functools.cached_property
    def _starts(self) -> list[int]:
        return [each.start for each in self.sections]

    def section_at(self, address: int) -> Section | None:
        index = bisect.bisect_right(self._starts, address) - 1
        return self.sections[index] if index >= 0 and address < self.sections[index].end else None

    def _is_text(self, address: int) -> bool:
        return address < self._end or address in self.window

    def _split(self, code: Sequence[Symbol], boundaries: Sequence[int]) -> Iterator[Section]:
        """One section for each address with a name. It reaches to the next, if it has no size."""
        at_address: defaultdict[int, list[Symbol]] = defaultdict(list)
        for symbol in code:
            if symbol.name not in self.labels:
                at_address[symbol.start].append(symbol)
        end = 0
        for start, aliases in sorted(at_address.items()):
            names = sorted({each.name for each in aliases}, key=lambda name: (len(name), name))
            following = bisect.bisect_right(boundaries, start)
            reach = boundaries[following] - start if following < len(boundaries) else 0
            size = max(each.size for each in aliases) or reach
            is_assembly = any(name in FILE_OF_SYMBOL for name in names)
            if is_assembly and reach <= _LONGEST_ASSEMBLY_FILE:
                size = reach  # Its symbols' sizes leave out shared tails and padding.
            if size and start >= end:
                yield Section(start, size, tuple(names))
                end = start + size

    def _trim(
        self, sections: Sequence[Section], word_at: Callable[[int], int]
    ) -> Iterator[Section]:
        """A map gives no sizes, so a function seems to include the padding that follows it."""
        for section, following in zip(sections, (*sections[1:], None), strict=False):
            if not section.file and following and following.file and section.end == following.start:
                end = section.end
                floor = max(section.start + WORD_BYTES, end - ASSEMBLY_ALIGNMENT + WORD_BYTES)
                while end > floor and not word_at(end - 4) and not is_jump(word_at(end - 8)):
                    end -= WORD_BYTES
                yield dataclasses.replace(section, size=end - section.start)
            else:
                yield section

    def _classify(self, section: Section) -> Section:
        labels, reason = self.labels, None
        cold = range(labels.get("__unlikely_text_start", 0), labels.get("__unlikely_text_end", 0))
        if section.file and not section.file.handles:
            reason = f"part of {section.file.path}.S"
        elif section.start in self.window:
            pass
        elif section.start >= self.shared_start:
            reason = "in a shared section, such as .sched.text"
        elif section.start in cold:
            reason = "marked as cold"
        elif not section.list_names:
            reason = "no name that a list can hold"
        return dataclasses.replace(section, fixed_by=reason) if reason else section

    @functools.cached_property
    def shared_start(self) -> int:
        starts = [start for name, start in self.labels.items() if _SHARED_TEXT.fullmatch(name)]
        return min([self._end, *starts])


def base_name(name: str) -> str:
    """A name in a list stands for its clones too, such as `name.isra.0`."""
    return name.partition(".")[0]


def _merge_assembly(sections: Sequence[Section]) -> list[Section]:
    merged: list[Section] = []
    positions: dict[AssemblyFile, int] = {}
    for section in sections:
        file = next(
            (FILE_OF_SYMBOL[name] for name in section.names if name in FILE_OF_SYMBOL), None
        )
        if not file:
            merged.append(section)
            continue
        position = positions.get(file, len(merged))
        parts = [*merged[position:], section]
        if section.end - parts[0].start > _LONGEST_ASSEMBLY_FILE:
            merged.append(section)  # A static function that happens to have the name.
            continue
        start = parts[0].start
        names = [name for part in parts for name in part.names]
        names.sort(key=lambda name: name not in file.symbols[:1])
        alignment = min(file.alignment, start & -start)
        merged[position:] = [Section(start, section.end - start, tuple(names), alignment, file)]
        positions[file] = position
    return merged


def _group(sections: Sequence[Section]) -> list[SectionGroup]:
    """Joins the sections that share a name: clones, and static functions of several files."""
    by_name: defaultdict[str, list[Section]] = defaultdict(list)
    for section in sections:
        for name in section.list_names:
            by_name[name].append(section)
    groups = []
    for first in list(by_name):
        names, members = [], dict[Section, None]()
        pending = [first]
        while pending:
            if found := by_name.pop(name := pending.pop(0), None):
                names.append(name)
                members |= dict.fromkeys(found)
                pending += [alias for section in found for alias in section.list_names]
        if names:
            groups.append(
                SectionGroup(tuple(names), tuple(sorted(members, key=lambda each: each.start)))
            )
    return groups

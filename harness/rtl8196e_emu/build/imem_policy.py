# SPDX-License-Identifier: MIT
"""I-MEM policies: sections that move there and leave a hole, so that no other address changes."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from ..base.errors import BuildError
from ..base.text_files import quote
from .link_map import InputSection, LinkMap, SectionPlace

IMEM_BYTES = 16 * 1024

_ENTRY = re.compile(r"(?:\./)?([\w.+-][\w.+/-]*\.o)\s+(\.[\w.$-]+)", re.ASCII)
_OBJECT = re.compile(r"\.o\b")
_OTHER_FUNCTIONS = ".text .text.[0-9a-zA-Z_]*"


def is_policy(lines: Iterable[str]) -> bool:
    """As opposed to a list, which names no object file."""
    return any(_OBJECT.search(line.partition("#")[0]) for line in lines)


def parse_policy(lines: Iterable[str], name: str) -> list[SectionPlace]:
    numbers: dict[SectionPlace, int] = {}
    for number, line in enumerate(lines, 1):
        if not (entry := line.partition("#")[0].strip()):
            continue
        if not (match := _ENTRY.fullmatch(entry)):
            raise BuildError(f"{name}:{number}: expected OBJECT, a tab and SECTION: {quote(line)}")
        place = SectionPlace(*match.groups())
        if numbers.setdefault(place, number) != number:
            raise BuildError(f"{name}:{number}: {place} stands in line {numbers[place]} already")
    return list(numbers)


def format_policy(places: Iterable[SectionPlace]) -> str:
    return "".join(f"{place.object}\t{place.section}\n" for place in places)


def linker_script(policy: Sequence[SectionPlace], empty: LinkMap, name: str) -> str:
    """For the bundled kernel's I-MEM window. `empty` is the map of its link without a policy."""
    functions = [each for each in empty.sections if each.place.is_plain_text]
    movable, moved = {each.place for each in functions}, set(policy)
    if unknown := [str(place) for place in policy if place not in movable]:
        more = f", nor {len(unknown) - 1} more" * (len(unknown) > 1)
        raise BuildError(
            f"{name}: this kernel has no section {unknown[0]} that can move{more}; "
            "a policy belongs to one build"
        )
    size = empty.labels["__imem_end"] - empty.labels["__imem_start"]
    size += sum(each.size for each in functions if each.place in moved)
    if size > IMEM_BYTES:
        raise BuildError(f"{name}: it takes {size} bytes or more, and I-MEM has {IMEM_BYTES}")
    # This macro comes just before the pattern that would take all functions in one go.
    hot_text = ["__hot_text_start = .;", "*(.text.hot .text.hot.*)", "__hot_text_end = .;"]
    return "\n".join(
        [
            *(_pattern(place.object, f'"{place.section}"') for place in policy),
            "#undef TEXT_HOT",
            " \\\n".join(["#define TEXT_HOT", *hot_text, *_with_holes(functions, moved)]),
            "",
        ]
    )


def _with_holes(functions: Sequence[InputSection], moved: set[SectionPlace]) -> Iterator[str]:
    for file, found in itertools.groupby(functions, lambda each: each.place.object):
        sections = list(found)
        if moved.isdisjoint(each.place for each in sections):
            yield _pattern(file, _OTHER_FUNCTIONS)
            continue
        for each in sections:
            if each.place in moved:
                yield f". += {each.padding + each.size};"
            else:
                yield _pattern(file, f'"{each.place.section}"')


def _pattern(file: str, sections: str) -> str:
    # A name without a wildcard would make ld read the file again. Quotes keep macros out.
    return f'"[{file[0]}]{file[1:]}"({sections})'

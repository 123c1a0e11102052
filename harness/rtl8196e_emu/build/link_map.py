# SPDX-License-Identifier: MIT
"""The map that GNU ld writes of a link (Linux's vmlinux.map)."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..base.errors import InputError
from ..base.inputs import blaming, read_input
from ..base.text_files import decode_text
from ..base.units import ADDRESS_MASK, KSEG0, MIB

_MAX_BYTES = 256 * MIB
_HEADING = "Linker script and memory map"
_NUMBER = r"0x([0-9a-f]{1,16})"
# A long name has a line to itself.
_LINE = re.compile(
    rf"^(?: ([.\w]\S*)\n? +{_NUMBER} +{_NUMBER} (\S.*)| \*fill\* +{_NUMBER} +{_NUMBER}.*"
    rf"| +{_NUMBER} +([A-Za-z_][\w.]*)( = .*)?|.*)$",
    re.MULTILINE,
)
_ARCHIVE_MEMBER = re.compile(r".*\.a\((.*)\)")
# Linux gathers these apart from the other functions.
_SET_APART = re.compile(r"\.text\.((unlikely|hot|split|unknown|[at]san)(\..*)?|fixup|\..*)")


class SectionPlace(NamedTuple):
    """How a policy names an input section."""

    object: str
    section: str

    def __str__(self) -> str:
        return f"{self.object}:{self.section}"

    @property
    def is_plain_text(self) -> bool:
        """Whether it is one of the functions that lie in the order of the link."""
        is_text = self.section == ".text" or self.section.startswith(".text.")
        return is_text and not _SET_APART.fullmatch(self.section)


class InputSection(NamedTuple):
    """`padding` is what its own alignment has put before it."""

    place: SectionPlace
    start: int
    size: int
    padding: int

    @property
    def end(self) -> int:
        return self.start + self.size


@dataclass(frozen=True)
class LinkMap:
    """It has only the global `symbols`. `labels` are those that the linker script sets."""

    sections: Sequence[InputSection]
    symbols: Mapping[str, int]
    labels: Mapping[str, int]

    @classmethod
    def load(cls, path: Path) -> "LinkMap":
        data = read_input(path, _MAX_BYTES)
        with blaming(path):
            return cls.parse(decode_text(data))

    @classmethod
    def parse(cls, text: str) -> "LinkMap":
        _, heading, body = "\n".join(map(str.rstrip, text.splitlines())).partition(_HEADING)
        if not heading:
            raise InputError(
                "not a link map of GNU ld; CONFIG_VMLINUX_MAP=y makes Linux write vmlinux.map"
            )
        sections, padding = [], 0
        symbols, labels = dict[str, int](), dict[str, int]()
        for line in _LINE.finditer(body):
            name, start, size, file, _, fill, address, symbol, value = line.groups()
            if name and (length := int(size, 16)):
                member = _ARCHIVE_MEMBER.fullmatch(file)
                place = SectionPlace((member[1] if member else file).removeprefix("./"), name)
                sections.append(InputSection(place, _address(start), length, padding))
            elif symbol:
                (labels if value else symbols)[symbol] = _address(address)
            padding = int(fill, 16) if fill else 0
        if "_etext" not in labels:
            raise InputError("it does not reach the end of a kernel's text; is it cut short?")
        # What is not loaded, such as debug information, has addresses from 0.
        first = labels.get("_text", KSEG0)
        loaded = (each for each in sections if each.start >= first)
        return cls(sorted(loaded, key=lambda each: each.start), symbols, labels)


def _address(digits: str) -> int:
    return int(digits, 16) & ADDRESS_MASK

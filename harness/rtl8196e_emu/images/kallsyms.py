# SPDX-License-Identifier: MIT
"""The table of names that a 32-bit big-endian Linux carries for its own stack dumps.

It is a row of arrays, each aligned to a word: the count of symbols; their names, as strings of
tokens; a marker for every 256th name; the 256 tokens; and where each token starts. The addresses
come before all these, or behind them since Linux 6.4. docs/design.md says why no library reads it.
"""

import itertools
import re
import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..base.units import KSEG0, KSEG1, align

_WORD = 4
_TOKENS = _NAMES_PER_MARKER = 256
# A character that any name uses is its own token. The pattern runs to the end of the tokens.
_FROM_THE_DIGITS = re.compile(
    b"".join(b"%d\0" % digit for digit in range(10))
    + rb"(?:[!-~]{0,127}\0){%d}" % (_TOKENS - ord("9") - 1)
)
_TOKEN_STARTS = struct.Struct(f">{_TOKENS}H")
_ENTRY = re.compile(rb"[A-Za-z?][!-~]+")
_MOST_CANDIDATES = 8
_LONGEST_MARKED_RUN = _NAMES_PER_MARKER * 128
_LONG_NAME = 0x80


class Kallsym(NamedTuple):
    """`letter` is the symbol's type, as `nm` gives it."""

    address: int
    letter: str
    name: str


def read_kallsyms(image: bytes) -> list[Kallsym]:
    """None of them, unless an unpacked kernel has a table whose parts all agree."""
    for match in itertools.islice(_FROM_THE_DIGITS.finditer(image), _MOST_CANDIDATES):
        try:
            return _read_table(image, match.start(), align(match.end(), _WORD))
        except (ValueError, IndexError, struct.error):
            continue
    return []


def _read_table(image: bytes, digits: int, token_starts: int) -> list[Kallsym]:
    starts = _TOKEN_STARTS.unpack_from(image, token_starts)
    first = digits - starts[ord("0")]
    tokens = [image[first + each : image.index(0, first + each)] for each in starts]
    markers = _markers_before(image, first)
    names, count = _find_names(image, markers, first - _WORD * len(markers))
    entries = [
        b"".join(map(tokens.__getitem__, image[each.start : each.stop]))
        for each in itertools.islice(_spans(image, names), count)
    ]
    if not all(map(_ENTRY.fullmatch, entries)):
        raise ValueError
    behind, before = token_starts + _TOKEN_STARTS.size, names - _WORD * (count + 2)
    addresses = _addresses(image, behind, count) or _addresses(image, before, count)
    return [
        Kallsym(address, chr(entry[0]), entry[1:].decode())
        for address, entry in zip(addresses, entries, strict=True)
    ]


def _markers_before(image: bytes, end: int) -> list[int]:
    """They rise from 0."""
    markers = [*_words(image, end - _WORD, 1)]
    while markers[-1]:
        markers += _words(image, end - _WORD * (len(markers) + 1), 1)
        if not 0 < markers[-2] - markers[-1] <= _LONGEST_MARKED_RUN:
            raise ValueError
    return markers[::-1]


def _find_names(image: bytes, markers: Sequence[int], end: int) -> tuple[int, int]:
    """Their start and their count. The count before them must fit the markers and their end."""
    latest = align(end - markers[-1], _WORD)
    for start in range(latest, max(0, latest - _LONGEST_MARKED_RUN), -_WORD):
        [count] = _words(image, start - _WORD, 1)
        if 0 < (rest := count - _NAMES_PER_MARKER * (len(markers) - 1)) <= _NAMES_PER_MARKER:
            *_, last = itertools.islice(_spans(image, start + markers[-1]), rest)
            if align(last.stop, _WORD) == end:
                return start, count
    raise ValueError


def _spans(image: bytes, start: int) -> Iterator[range]:
    """Each name's tokens follow their count, which takes a second byte from 128 on."""
    while True:
        length, start = image[start], start + 1
        if length & _LONG_NAME:
            length, start = length - _LONG_NAME + (image[start] << 7), start + 1
        yield range(start, start + length)
        start += length


def _addresses(image: bytes, start: int, count: int) -> list[int]:
    """Up to Linux 6, they are offsets from a base that follows them."""
    if not 0 <= start <= len(image) - _WORD * (count + 1):
        return []
    *words, base = _words(image, start, count + 1)
    addresses = words if words[count // 2] >= KSEG0 else [base + each for each in words]
    in_order = addresses == sorted(addresses) and addresses[0] < addresses[-1]
    return addresses if in_order and KSEG0 <= addresses[count // 2] < KSEG1 else []


def _words(image: bytes, start: int, count: int) -> tuple[int, ...]:
    if start < 0:
        raise ValueError
    return struct.unpack_from(f">{count}I", image, start)

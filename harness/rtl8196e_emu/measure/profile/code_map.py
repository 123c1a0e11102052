# SPDX-License-Identifier: MIT
"""The function and the source line of each address, with or without symbols."""

import bisect
import struct
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ...base.units import KSEG0, PAGE_BYTES
from ...images.kernel_image import KernelImage
from ...images.source_lines import SourceFrame
from ...images.symbols import Symbol, Symbols, source_name
from ...images.user_programs import Loading

USER_PREFIX = "user:"
# The bits of an address from here up tell whose user code it is; see user_code.py.
SPACE_SHIFT = 32

_VECTORS = ("[tlb refill vector]", "[exception vector]")
_VECTOR_BYTES = 0x80
_OPCODE_J, _OPCODE_JAL = 2, 3
_BRANCH_ALWAYS = 0x1000
_JR, _JR_MASK = 8, 0xFC1F_FFFF
# The top 17 bits of `addiu sp, sp, -N`.
_GROWS_STACK = 0x27BD_8000 >> 15
_JUMP_FIELD = (1 << 26) - 1
# Code this far past the nearest known entry is no longer taken for a part of that function.
_LONGEST_FUNCTION = 0x4000


class Function(NamedTuple):
    name: str
    start: int


def is_unnamed(function_name: str) -> bool:
    return function_name.removeprefix(USER_PREFIX).rpartition("/")[2].startswith("0x")


def can_move(function_name: str) -> bool:
    return function_name not in _VECTORS


def virtual(address: int) -> int:
    """As the CPU saw it."""
    return address % (1 << SPACE_SHIFT)


def function_entries(kernel: KernelImage) -> set[int]:
    """Where functions start, even if none is called there: what the image's code shows of it."""
    entries = set()
    for segment in kernel.segments:
        words = struct.unpack_from(f">{len(segment.data) // 4}I", segment.data)
        for index, word in enumerate(words):
            if word >> 26 == _OPCODE_JAL:
                entries.add(KSEG0 | (word & _JUMP_FIELD) << 2)
            elif word >> 15 == _GROWS_STACK and is_jump(words[index - 2]):
                entries.add(KSEG0 + segment.address + 4 * index)
    # Small numbers in the data look like calls of the vectors.
    return {entry for entry in entries if entry >= KSEG0 + len(_VECTORS) * _VECTOR_BYTES}


def is_jump(word: int) -> bool:
    """Whether it is `j`, `b` or `jr`, past whose delay slot nothing runs on."""
    return word >> 26 == _OPCODE_J or word >> 16 == _BRANCH_ALWAYS or word & _JR_MASK == _JR


class CodeMap:
    """Knows `addresses`. Where `symbols` name nothing, a function starts at each of `entries`."""

    def __init__(
        self,
        symbols: Symbols,
        addresses: Collection[int],
        entries: Collection[int],
        spaces: Sequence[Sequence[Loading]] = ((),),
    ) -> None:
        self.symbols = symbols
        self._spaces = spaces
        self._entries = sorted({0, *entries, *(each.start + each.size for each in symbols.all)})
        self.functions = {address: self._find_function(address) for address in addresses}
        self._sources = {address: self._find_sources(address) for address in sorted(addresses)}

    def size_of(self, function: Function) -> int:
        """0 if no symbol gives it."""
        symbol = self._symbol_at(function.start)
        return symbol.size if symbol and symbol.name == function.name else 0

    def sources(self, address: int) -> tuple[SourceFrame, ...]:
        """The line of `address`, then the lines into which it was inlined. Often none."""
        return self._sources.get(address, ())

    def after_label(self, function: str, label: str) -> set[int]:
        """The addresses of a function's lines from that label to the next, or to its last line."""
        lines: dict[int, int] = {}
        for address, sources in self._sources.items():
            for source in sources:
                if source_name(source.function) == function:
                    lines[address] = source.line
        labels = self.symbols.labels(min(lines), function) if lines else {}
        if label not in labels:
            return set()
        # The closing brace has the code that returns, whichever way led there.
        later = (line for line in labels.values() if line > labels[label])
        span = range(labels[label], min(later, default=max(lines.values())))
        return {address for address, line in lines.items() if line in span}

    def _symbol_at(self, address: int) -> Symbol | None:
        """Programs that cannot be told apart must agree on it."""
        if not (space := self._spaces[address >> SPACE_SHIFT]):
            return self.symbols.at(address)
        symbol, *others = (each.function_at(virtual(address)) for each in space)
        if not symbol or any(each != symbol for each in others):
            return None
        start = address - virtual(address) + symbol.start
        return Symbol(self._prefix(address) + symbol.name, start, symbol.size)

    def _prefix(self, address: int) -> str:
        if space := self._spaces[address >> SPACE_SHIFT]:
            return f"{USER_PREFIX}{'|'.join(sorted({each.program.name for each in space}))}/"
        return USER_PREFIX if address < KSEG0 else ""

    def _find_sources(self, address: int) -> tuple[SourceFrame, ...]:
        if not (space := self._spaces[address >> SPACE_SHIFT]):
            return self.symbols.source_at(address) if self.symbols.at(address) else ()
        return space[0].source_at(virtual(address)) if len(space) == 1 else ()

    def _find_function(self, address: int) -> Function:
        symbol = self._symbol_at(address)
        entry = self._entries[bisect.bisect_right(self._entries, address) - 1]
        start = symbol.start if symbol else entry
        vector = (address - KSEG0) // _VECTOR_BYTES
        if 0 <= vector < len(_VECTORS) and start <= KSEG0:
            return Function(_VECTORS[vector], KSEG0 + vector * _VECTOR_BYTES)
        if symbol:
            return Function(symbol.name, start)
        if address - start >= _LONGEST_FUNCTION:
            start = address - address % PAGE_BYTES
        return Function(f"{self._prefix(start)}{virtual(start):#010x}", start)

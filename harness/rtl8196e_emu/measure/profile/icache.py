# SPDX-License-Identifier: MIT
"""The I-cache's misses: by function, by set, and by the code that evicted the line."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...spec.parameters import Value
from ..records.profile import EvictionPair, IcacheFunction, IcacheResult, IcacheSet
from .code_map import CodeMap, Function, virtual
from .raw import INSTRUCTION_BYTES

MAX_PAIRS = 100
_GEOMETRY = ("size", "ways", "line_bytes")
_FUNCTIONS_OF_A_SET = 3
# The evictor of a line that the cache has not held before, or that was invalidated.
NOBODY = 0


class Miss(NamedTuple):
    """The fetch at `pc` missed the physical `line`, which that at `evictor_pc` had evicted."""

    evictor_pc: int
    pc: int
    line: int


@dataclass
class Evictions:
    misses: Counter[Miss] = field(default_factory=Counter)
    cycles: Counter[Miss] = field(default_factory=Counter)

    def add(self, rows: Iterable[Sequence[int]]) -> None:
        for evictor_pc, pc, line, misses, cycles in rows:
            miss = Miss(evictor_pc, pc, line)
            self.misses[miss] += misses
            self.cycles[miss] += cycles

    def addresses(self) -> set[int]:
        return {pc for miss in self.misses for pc in (miss.evictor_pc, miss.pc)} - {NOBODY}


@dataclass
class _Sum:
    """`places` are the lines of a set, or the sets of a pair."""

    misses: Counter[Function] = field(default_factory=Counter)
    cycles: int = 0
    places: set[int] = field(default_factory=set)

    def add(self, function: Function, misses: int, cycles: int, place: int) -> None:
        self.misses[function] += misses
        self.cycles += cycles
        self.places.add(place)


def geometry_of(parameters: Mapping[str, Value]) -> tuple[int, int, int]:
    """The sets, the ways, and the bytes of a line."""
    size, ways, line_bytes = (int(parameters[f"icache.{key}"]) for key in _GEOMETRY)
    return size // ways // line_bytes, ways, line_bytes


def icache_view(
    evictions: Evictions, code: CodeMap, executed: Iterable[int], parameters: Mapping[str, Value]
) -> IcacheResult:
    set_count, _, line_bytes = geometry_of(parameters)
    sets = [_Sum() for _ in range(set_count)]
    functions: defaultdict[Function, _Sum] = defaultdict(_Sum)
    pairs: defaultdict[tuple[Function, ...], _Sum] = defaultdict(_Sum)
    for miss, misses in evictions.misses.items():
        function, cycles = code.functions[miss.pc], evictions.cycles[miss]
        index = miss.line // line_bytes % len(sets)
        functions[function].add(function, misses, cycles, index)
        sets[index].add(function, misses, cycles, miss.line)
        if miss.evictor_pc != NOBODY:
            pair = tuple(sorted((function, code.functions[miss.evictor_pc])))
            pairs[pair].add(function, misses, cycles, index)

    words = {address - address % INSTRUCTION_BYTES: address for address in executed}
    words_run = Counter(code.functions[address] for address in words.values())
    by_function = [
        _function(function, total, INSTRUCTION_BYTES * max(1, words_run[function]), code)
        for function, total in functions.items()
    ]
    worst_pairs = sorted(pairs, key=lambda pair: (-pairs[pair].cycles, pair))[:MAX_PAIRS]
    return IcacheResult(
        misses=evictions.misses.total(),
        stall_cycles=evictions.cycles.total(),
        functions=sorted(by_function, key=lambda each: (-each.stall_cycles_per_byte, each.address)),
        sets=[_set(index, total) for index, total in enumerate(sets)],
        pairs=[_pair(pair, pairs[pair]) for pair in worst_pairs],
    )


def _function(function: Function, total: _Sum, executed: int, code: CodeMap) -> IcacheFunction:
    size = max(executed, code.size_of(function))
    return IcacheFunction(
        name=function.name,
        address=f"{virtual(function.start):#010x}",
        bytes=size,
        executed_bytes=executed,
        misses=total.misses.total(),
        stall_cycles=total.cycles,
        stall_cycles_per_byte=round(total.cycles / size, 3),
    )


def _set(index: int, total: _Sum) -> IcacheSet:
    return IcacheSet(
        index=index,
        lines=len(total.places),
        misses=total.misses.total(),
        stall_cycles=total.cycles,
        functions=[each.name for each, _ in total.misses.most_common(_FUNCTIONS_OF_A_SET)],
    )


def _pair(pair: tuple[Function, ...], total: _Sum) -> EvictionPair:
    """The one that suffers more comes first."""
    first, second = sorted(pair, key=lambda function: -total.misses[function])
    return EvictionPair(
        first=first.name,
        second=second.name,
        first_misses=total.misses[first],
        second_misses=total.misses[second] if second != first else 0,
        stall_cycles=total.cycles,
        sets=len(total.places),
    )

# SPDX-License-Identifier: MIT
"""What moving one function would save of the I-cache's misses.

In a cache that is simply too small, every set is crowded and a move gains nothing. So a move counts
only by how much its sets are worse than the median one, which is where its lines would go.
"""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ...spec.parameters import Value
from .code_map import CodeMap, Function, can_move
from .icache import NOBODY, Evictions, Miss, geometry_of

# A line is a rival of a function if it stalls for at least this share of what the function does.
_RIVAL_SHARE = 0.1
# A function in more of the sets meets its rivals wherever it goes.
_MOST_OF_SETS = 0.25


class Move(NamedTuple):
    function: Function
    rival: Function
    sets: int
    cycles: int


class Conflicts:
    def __init__(
        self, evictions: Evictions, code: CodeMap, parameters: Mapping[str, Value]
    ) -> None:
        sets, self._ways, line_bytes = geometry_of(parameters)
        self._functions = code.functions
        self._misses: list[list[tuple[Miss, int]]] = [[] for _ in range(sets)]
        # Stall cycles by set and line; and by function, set and line.
        self._lines = [defaultdict[int, int](int) for _ in range(sets)]
        self._own: defaultdict[Function, dict[int, dict[int, int]]] = defaultdict(dict)
        for miss, cycles in evictions.cycles.items():
            if miss.evictor_pc != NOBODY:
                index = miss.line // line_bytes % sets
                self._misses[index].append((miss, cycles))
                self._lines[index][miss.line] += cycles
                own = self._own[code.functions[miss.pc]].setdefault(index, {})
                own[miss.line] = own.get(miss.line, 0) + cycles
        self._usual = round(statistics.median(sum(lines.values()) for lines in self._lines))
        self._relieved: set[int] = set()

    def moves(self, least_cycles: float) -> Iterator[Move]:
        """The best first. Each set counts for one move only."""
        savings = {
            function: {index: self._relief(index, own) - self._usual for index, own in sets.items()}
            for function, sets in sorted(self._own.items())
            if can_move(function.name) and len(sets) <= _MOST_OF_SETS * len(self._lines)
        }

        def stake(function: Function) -> int:
            return sum(c for index, c in savings[function].items() if index not in self._relieved)

        while savings and (cycles := stake(best := max(savings, key=stake))) >= least_cycles:
            sets = savings.pop(best)
            crowded = [index for index in sets.keys() - self._relieved if sets[index] > 0]
            if rivalry := self._main_rival(best, crowded):
                self._relieved.update(sets)
                yield Move(best, *rivalry, cycles)

    def spared(self) -> Counter[str]:
        """The stall cycles in the sets of the moves so far, by the function's name."""
        spared = Counter[str]()
        for index in self._relieved:
            for miss, cycles in self._misses[index]:
                spared[self._functions[miss.pc].name] += cycles
        return spared

    def _relief(self, index: int, own: Mapping[int, int]) -> int:
        """The others stop missing too, if the set has a way for each."""
        cycles = sum(own.values())
        least = _RIVAL_SHARE * cycles
        others = [c for line, c in self._lines[index].items() if c >= least and line not in own]
        return cycles + (sum(others) if len(others) <= self._ways else 0)

    def _main_rival(self, function: Function, sets: Iterable[int]) -> tuple[Function, int] | None:
        """And in how many of the sets they meet."""
        stalls = Counter[Function]()
        meetings: defaultdict[Function, set[int]] = defaultdict(set)
        for index in sets:
            for miss, cycles in self._misses[index]:
                pair = {self._functions[miss.pc], self._functions[miss.evictor_pc]}
                for rival in pair - {function} if function in pair else ():
                    stalls[rival] += cycles
                    meetings[rival].add(index)
        if not stalls:
            return None
        rival = max(sorted(stalls), key=stalls.__getitem__)
        return rival, len(meetings[rival])

# SPDX-License-Identifier: MIT
"""Cache operations that changed nothing: they wrote no line back, and dropped none."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .account import CACHE_OPERATION
from .code_map import CodeMap, Function
from .raw import RawProfile, addresses_of_run

# Enough to get from the cache's routines through the DMA API to a driver.
_MOST_CALLERS = 4


@dataclass
class Flush:
    """The cache operations of a function, when called from `sites`, the innermost first."""

    function: Function
    sites: tuple[int, ...]
    cycles: int = 0
    operations: int = 0
    has_effect: bool = False


def idle_flushes(raw: RawProfile, code: CodeMap) -> Iterator[Flush]:
    """One routine serves many callers, so each is told by as few callers as set it apart."""
    by_function: defaultdict[Function, list[Flush]] = defaultdict(list)
    for flush in _by_stack(raw, code):
        by_function[flush.function].append(flush)
    for flushes in by_function.values():
        yield from _idle_among(flushes, 0)


def _idle_among(flushes: Sequence[Flush], depth: int) -> Iterator[Flush]:
    if not any(each.has_effect for each in flushes):
        levels = map(set, zip(*(each.sites for each in flushes), strict=False))
        shared = itertools.takewhile(lambda sites: len(sites) == 1, levels)
        yield Flush(
            flushes[0].function,
            tuple(site for (site,) in shared),
            sum(each.cycles for each in flushes),
            sum(each.operations for each in flushes),
        )
        return
    by_caller: defaultdict[int, list[Flush]] = defaultdict(list)
    for each in flushes:
        if depth < len(each.sites):
            by_caller[each.sites[depth]].append(each)
    for group in by_caller.values():
        yield from _idle_among(group, depth + 1)


def _by_stack(raw: RawProfile, code: CodeMap) -> list[Flush]:
    flushes: dict[tuple[int, Function], Flush] = {}
    operations: defaultdict[int, set[int]] = defaultdict(set)
    for (stack, pc, cause), cycles in raw.waits.items():
        if cause == CACHE_OPERATION:
            function = code.functions[pc]
            flush = flushes.setdefault((stack, function), Flush(function, _sites(raw, stack)))
            flush.cycles += cycles
            flush.has_effect |= (stack, pc) in raw.write_backs
            operations[stack].add(pc)
    for stack, pc in raw.discards:
        if dropping := flushes.get((stack, code.functions[pc])):
            dropping.has_effect = True
    for (stack, pc, instructions), times in raw.runs.items():
        if stack in operations and (
            own := operations[stack].intersection(addresses_of_run(pc, instructions))
        ):
            flush = flushes[stack, code.functions[min(own)]]
            flush.operations += len(own) * times
            # A loop goes with its operations. Straight code around them may have other work.
            is_loop = times > raw.calls[stack]
            flush.cycles += (instructions if is_loop else len(own)) * times
    return list(flushes.values())


def _sites(raw: RawProfile, stack: int) -> tuple[int, ...]:
    sites: list[int] = []
    node = raw.nodes[stack]
    while node.parent is not None and len(sites) < _MOST_CALLERS:
        sites.append(node.site)
        node = raw.nodes[node.parent]
    return tuple(sites)

# SPDX-License-Identifier: MIT
"""From a kernel's recordings to a selection, with what it leaves out and what is in doubt."""

import fnmatch
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...base.errors import InputError
from ...base.units import KSEG0, align
from ...measure.records.imem import ChosenFunction, ImemResult, LeftOut
from ...spec.parameters import way_bytes
from . import search
from .assembly import ASSEMBLY_ALIGNMENT
from .kernel import BootedKernel, Contents
from .layout import Growth, likely_growths
from .recording import Recording
from .replay import Replay
from .sections import Section, SectionGroup, base_name
from .wishes import Wishes

# Code that no list can move is named if it has this much of a workload's stalls.
_NOTABLE_SHARE = 0.002
_LEAST_NAMED_SHARE = 0.8
_LEAST_CALLS_NAMED = 0.5
# Less would print as 0.0%.
_LEAST_LOSS = 0.0005


@dataclass(frozen=True)
class Choice:
    """`result` has no workloads yet."""

    contents: Contents
    result: ImemResult
    warnings: list[str]


class Chooser:
    """The recordings are of the kernel as given."""

    def __init__(
        self, kernel: BootedKernel, recordings: Sequence[Recording], wishes: Wishes
    ) -> None:
        _check_symbols_match(kernel, recordings)
        self._kernel = kernel
        self._wishes = wishes
        self._warnings: list[str] = []
        self._patched = kernel.patched()
        self._replays = [Replay(kernel, each) for each in recordings]
        self._kept = self._matching("--keep", wishes.keep)
        decided = {*self._kept, *self._matching("--exclude", wishes.exclude)}
        self._allowed = [
            group
            for group in kernel.groups
            if group not in decided and self._patched.keys().isdisjoint(group.sections)
        ]

    def choose(self) -> Choice:
        wishes, problem = self._wishes, self._problem()
        if wishes.by == "time":
            chosen = search.by_time(problem)
        else:
            given = [each for each in self._allowed if self._kernel.given.issuperset(each.sections)]
            fits = sum(group.size for group in given) <= problem.capacity
            chosen = search.by_misses(problem, search.Selection(given if fits else ()))
        # With the aligned sections first, no padding falls between the functions.
        listed = sorted([*self._kept, *chosen], key=lambda group: -group.alignment)
        result = ImemResult(
            by=wishes.by,
            budget_bytes=wishes.budget_bytes,
            used_bytes=wishes.budget_bytes - problem.capacity + sum(group.size for group in chosen),
            functions=[_chosen_function(each) for each in listed],
            left_out=self._left_out(),
            workloads=[],
        )
        contents = self._kernel.pinned.union(*(group.sections for group in listed))
        return Choice(contents, result, [*self._warnings, *self._doubts(problem, contents)])

    def _problem(self) -> search.SearchProblem:
        wishes, pinned = self._wishes, self._kernel.pinned
        settled_bytes = align(sum(each.size for each in pinned), ASSEMBLY_ALIGNMENT)
        settled_bytes += sum(group.size for group in self._kept)
        if settled_bytes > wishes.budget_bytes:
            raise InputError(
                f"what --keep and __iram ask for takes {settled_bytes} bytes, "
                f"and the budget is {wishes.budget_bytes}"
            )
        tolerance = 1 + wishes.allow_loss / 100
        goals = [
            search.Goal(
                replay,
                wishes.workloads[replay.recording.result.name],
                tolerance * replay.recording.busy_cycles,
            )
            for replay in self._replays
        ]
        candidates = [group for group in self._allowed if any(map(self._ran, group.sections))]
        settled = pinned.union(*(group.sections for group in self._kept))
        capacity = wishes.budget_bytes - settled_bytes
        return search.SearchProblem(goals, candidates, capacity, settled, self._layouts())

    def _layouts(self) -> list[Growth]:
        way = way_bytes(self._kernel.session.parameters, "icache")
        stalls = {
            section: cycles
            for section in self._kernel.text.sections
            if (cycles := sum(replay.stalls[section] for replay in self._replays))
        }
        return likely_growths(stalls, way, self._wishes.layout_count)

    def _matching(self, option: str, patterns: Sequence[str]) -> list[SectionGroup]:
        found: list[SectionGroup] = []
        for pattern in patterns:
            groups = [g for g in self._kernel.groups if fnmatch.filter(g.symbol_names, pattern)]
            if not groups:
                self._warnings.append(f"{option} {pattern}: no function that a list can move")
            found += groups
        return list(dict.fromkeys(found))

    def _ran(self, section: Section) -> bool:
        return any(replay.time[section] for replay in self._replays)

    def _is_notable(self, section: Section) -> bool:
        stalls = (replay.stalls for replay in self._replays)
        return any(each[section] > _NOTABLE_SHARE * each.total() for each in stalls)

    def _left_out(self) -> list[LeftOut]:
        """Of the code that ran: all that is patched, and what no list can move but matters."""
        ran = list(filter(self._ran, self._kernel.text.sections))
        reasons = {each: each.fixed_by for each in ran if each.fixed_by and self._is_notable(each)}
        # A patched copy keeps its namesakes out too.
        groups = [g for g in self._kernel.groups if any(map(self._ran, g.sections))]
        suspects = {*ran, *(each for group in groups for each in group.sections)}
        suspects -= self._kernel.pinned.union(*(group.sections for group in self._kept))
        reasons |= {each: why for each, why in self._patched.items() if each in suspects}
        named = {(reason, base_name(section.names[0])) for section, reason in reasons.items()}
        return [LeftOut(name=name, reason=reason) for reason, name in sorted(named)]

    def _doubts(self, problem: search.SearchProblem, contents: Contents) -> Iterator[str]:
        for section, reason in self._patched.items():
            if section in contents:
                yield f"{section.names[0]} is in I-MEM as asked, though it is {reason}"
        for goal in problem.goals:
            recording = goal.replay.recording
            cycles = goal.replay.trial(contents).busy_cycles
            if cycles > goal.most_cycles * (1 + _LEAST_LOSS):
                yield (
                    f"{recording.result.name} needs {cycles / recording.busy_cycles - 1:.1%} "
                    "more cycles for the same work than on the kernel as given"
                )
            stalls = recording.stalls_by_address()
            in_kernel = sum(cycles for pc, cycles in stalls.items() if pc >= KSEG0)
            named = stalls.total() - goal.replay.stalls[None]
            if named < _LEAST_NAMED_SHARE * in_kernel:
                yield (
                    f"the symbols cover only {named / in_kernel:.0%} of the kernel's stalls in "
                    f"{recording.result.name}; give the whole System.map with --symbols"
                )


def _chosen_function(group: SectionGroup) -> ChosenFunction:
    place = group.sections[0].place
    return ChosenFunction(
        names=list(group.names), bytes=group.size, **(place._asdict() if place else {})
    )


def _check_symbols_match(kernel: BootedKernel, recordings: Sequence[Recording]) -> None:
    """A map has no code to compare, but with the right one nearly every call goes to a symbol."""
    starts = {each.start for each in kernel.text.symbols}
    starts |= {each.start for each in kernel.text.sections if each.place}
    targets = {pc for each in recordings for pc in each.raw.targets() if kernel.text.section_at(pc)}
    if not targets or len(targets & starts) < _LEAST_CALLS_NAMED * len(targets):
        what = "the link map belongs" if kernel.text.leaves_holes else "the symbols belong"
        raise InputError(
            f"{what} to another kernel: only {len(targets & starts)} of the "
            f"{len(targets)} addresses that were called in their range start a function"
        )

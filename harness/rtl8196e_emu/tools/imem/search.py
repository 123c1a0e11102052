# SPDX-License-Identifier: MIT
"""Finding a good selection. What a function saves depends on the others that are chosen."""

import dataclasses
import statistics
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ...build.imem_policy import IMEM_BYTES
from . import knapsack
from .layout import Growth
from .replay import Replay, Trial
from .sections import Section, SectionGroup

_ROUNDS = 16
# The selections of the last rounds are tried in every layout.
_FINALISTS = 8
# Gains are averaged over the rounds, each with a link layout of its own, which evens out luck.
_LEAST_STEP = 0.15
# After the first round, only the densest candidates stay: enough to fill I-MEM this many times.
_SHORTLIST_FILLS = 3
# The solver counts in millionths of a workload's cycles.
_PARTS = 1_000_000

Selection = frozenset[SectionGroup]


@dataclass(frozen=True)
class Goal:
    """A workload, which is to need no more than `most_cycles`."""

    replay: Replay
    weight: float
    most_cycles: float

    @property
    def scale(self) -> float:
        return _PARTS / self.replay.recording.busy_cycles


@dataclass(frozen=True)
class SearchProblem:
    """`capacity` is what the sections in `settled` leave for the `candidates`.

    A selection is to be good in all `layouts`. The goals' limits hold in the first.
    """

    goals: Sequence[Goal]
    candidates: Sequence[SectionGroup]
    capacity: int
    settled: Collection[Section]
    layouts: Sequence[Growth] = ({},)

    def trials(
        self, selection: Selection, layout: int = 0, *, with_gains: bool = False
    ) -> list[Trial]:
        sections = [*self.settled, *(each for group in selection for each in group.sections)]
        candidates = self.candidates if with_gains else ()
        return [
            goal.replay.trial(sections, candidates, self.layouts[layout]) for goal in self.goals
        ]

    def values(self, gains: Sequence[Mapping[SectionGroup, float]]) -> dict[SectionGroup, float]:
        """The weighted mean of each candidate's shares of the workloads."""
        weights = sum(goal.weight for goal in self.goals)
        return {
            group: sum(
                goal.weight / weights * goal.scale * each.get(group, 0)
                for goal, each in zip(self.goals, gains, strict=True)
            )
            for group in self.candidates
        }

    def demerit(self, selection: Selection) -> tuple[float, float]:
        """Less is better: first the worst excess over a goal's limit, then the weighted cycles."""
        layouts = [
            list(zip(self.goals, self.trials(selection, layout), strict=True))
            for layout in range(len(self.layouts))
        ]
        excess = max(
            (each.busy_cycles - goal.most_cycles) * goal.scale for goal, each in layouts[0]
        )
        cycles = statistics.fmean(
            sum(goal.weight * goal.scale * each.busy_cycles for goal, each in pairs)
            for pairs in layouts
        )
        return max(0, excess), cycles


def by_time(problem: SearchProblem) -> list[SectionGroup]:
    """What a sampling profiler suggests: the most time spent that fits."""
    time = [
        {
            group: sum(goal.replay.time[each] for each in group.sections)
            for group in problem.candidates
        }
        for goal in problem.goals
    ]
    values = problem.values(time)
    useful = [group for group in problem.candidates if values[group] > 0]
    return _ranked(_solve(problem, useful, values, ()), values)


def by_misses(problem: SearchProblem, given: Selection) -> list[SectionGroup]:
    """The best of the selections tried, of which `given` is the first. Most valuable first."""
    selection = given
    gains: list[dict[SectionGroup, float]] = [{} for _ in problem.goals]
    tried: list[Selection] = []
    for number in range(_ROUNDS):
        layout = number % len(problem.layouts)
        trials = problem.trials(selection, layout, with_gains=True)
        # Early rounds are too far from the end to count for long.
        step = max(_LEAST_STEP, 2 / (number + 2))
        for means, trial in zip(gains, trials, strict=True):
            for group, gain in trial.gains.items():
                means[group] = (1 - step) * means.get(group, 0) + step * gain
        if number == 0:
            problem = dataclasses.replace(problem, candidates=_shortlist(problem, gains, given))
        as_built = problem.trials(selection) if layout else trials
        selection = _improve(problem, selection, as_built, gains)
        tried.append(selection)
    finalists = dict.fromkeys([given, *tried[-_FINALISTS:]])
    return _ranked(min(finalists, key=problem.demerit), problem.values(gains))


def _shortlist(
    problem: SearchProblem, gains: Sequence[Mapping[SectionGroup, float]], given: Selection
) -> list[SectionGroup]:
    kept = set(given)
    for each in gains:
        room = _SHORTLIST_FILLS * IMEM_BYTES
        for group in _ranked(problem.candidates, each):
            if (room := room - group.size) < 0:
                break
            kept.add(group)
    return [group for group in problem.candidates if group in kept]


def _improve(
    problem: SearchProblem,
    selection: Selection,
    trials: Sequence[Trial],
    gains: Sequence[Mapping[SectionGroup, float]],
) -> Selection:
    """The best selection if gains simply added up, as they nearly do close to `selection`."""
    useful = [group for group in problem.candidates if any(g.get(group, 0) > 0 for g in gains)]
    floors = []
    for goal, trial, each in zip(problem.goals, trials, gains, strict=True):
        amounts = {group: round(goal.scale * each.get(group, 0)) for group in useful}
        present = sum(amounts.get(group, 0) for group in selection)
        excess = goal.scale * (trial.busy_cycles - goal.most_cycles)
        floors.append(knapsack.Floor(list(amounts.values()), round(present + excess)))
    return _solve(problem, useful, problem.values(gains), floors)


def _solve(
    problem: SearchProblem,
    groups: Sequence[SectionGroup],
    values: Mapping[SectionGroup, float],
    floors: Sequence[knapsack.Floor],
) -> Selection:
    chosen = knapsack.solve(
        [round(values[group]) for group in groups],
        [group.size for group in groups],
        problem.capacity,
        floors,
    )
    return Selection(groups[index] for index in chosen)


def _ranked(
    groups: Iterable[SectionGroup], values: Mapping[SectionGroup, float]
) -> list[SectionGroup]:
    return sorted(groups, key=lambda group: (-values.get(group, 0) / group.size, group.names))

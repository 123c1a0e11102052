# SPDX-License-Identifier: MIT
"""Finding a good selection. What a function saves depends on the others that are chosen."""

import dataclasses
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from . import knapsack
from .replay import Replay, Trial
from .sections import Group, Section
from .wishes import IMEM_BYTES

_ROUNDS = 16
# Gains are averaged over the rounds, each with a link layout of its own, which evens out luck.
_LEAST_STEP = 0.15
# After the first round, only the densest candidates stay: enough to fill I-MEM this many times.
_SHORTLIST_FILLS = 3
# The solver counts in millionths of a workload's cycles.
_PARTS = 1_000_000

Selection = frozenset[Group]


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
class Problem:
    """`capacity` is what the sections in `settled` leave for the `candidates`."""

    goals: Sequence[Goal]
    candidates: Sequence[Group]
    capacity: int
    settled: Collection[Section]

    def trials(self, selection: Selection, *, with_gains: bool = False) -> list[Trial]:
        sections = [*self.settled, *(each for group in selection for each in group.sections)]
        candidates = self.candidates if with_gains else ()
        return [goal.replay.trial(sections, candidates) for goal in self.goals]

    def values(self, gains: Sequence[Mapping[Group, float]]) -> dict[Group, float]:
        """The weighted mean of each candidate's shares of the workloads."""
        weights = sum(goal.weight for goal in self.goals)
        return {
            group: sum(
                goal.weight / weights * goal.scale * each.get(group, 0)
                for goal, each in zip(self.goals, gains, strict=True)
            )
            for group in self.candidates
        }

    def demerit(self, trials: Sequence[Trial]) -> tuple[float, float]:
        """Less is better: first the worst excess over a goal's limit, then the weighted cycles."""
        pairs = list(zip(self.goals, trials, strict=True))
        excess = max((trial.busy_cycles - goal.most_cycles) * goal.scale for goal, trial in pairs)
        cycles = sum(goal.weight * goal.scale * trial.busy_cycles for goal, trial in pairs)
        return max(0, excess), cycles


def by_time(problem: Problem) -> list[Group]:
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


def by_misses(problem: Problem, given: Selection) -> list[Group]:
    """The best of the selections tried, of which `given` is the first. Most valuable first."""
    selection = given
    gains: list[dict[Group, float]] = [{} for _ in problem.goals]
    demerits: dict[Selection, tuple[float, float]] = {}
    for number in range(_ROUNDS):
        trials = problem.trials(selection, with_gains=True)
        demerits[selection] = problem.demerit(trials)
        # Early rounds are too far from the end to count for long.
        step = max(_LEAST_STEP, 2 / (number + 2))
        for means, trial in zip(gains, trials, strict=True):
            for group, gain in trial.gains.items():
                means[group] = (1 - step) * means.get(group, 0) + step * gain
        if number == 0:
            problem = dataclasses.replace(problem, candidates=_shortlist(problem, gains, given))
        selection = _improve(problem, selection, trials, gains)
    demerits[selection] = problem.demerit(problem.trials(selection))
    return _ranked(min(demerits, key=demerits.__getitem__), problem.values(gains))


def _shortlist(
    problem: Problem, gains: Sequence[Mapping[Group, float]], given: Selection
) -> list[Group]:
    kept = set(given)
    for each in gains:
        room = _SHORTLIST_FILLS * IMEM_BYTES
        for group in _ranked(problem.candidates, each):
            if (room := room - group.size) < 0:
                break
            kept.add(group)
    return [group for group in problem.candidates if group in kept]


def _improve(
    problem: Problem,
    selection: Selection,
    trials: Sequence[Trial],
    gains: Sequence[Mapping[Group, float]],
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
    problem: Problem,
    groups: Sequence[Group],
    values: Mapping[Group, float],
    floors: Sequence[knapsack.Floor],
) -> Selection:
    chosen = knapsack.solve(
        [round(values[group]) for group in groups],
        [group.size for group in groups],
        problem.capacity,
        floors,
    )
    return Selection(groups[index] for index in chosen)


def _ranked(groups: Iterable[Group], values: Mapping[Group, float]) -> list[Group]:
    return sorted(groups, key=lambda group: (-values.get(group, 0) / group.size, group.names))

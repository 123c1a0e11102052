# SPDX-License-Identifier: MIT
"""Measured figures, their targets, and the arithmetic between them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

_Key = TypeVar("_Key")
_Sample = TypeVar("_Sample")


class BenchmarkError(Exception):
    """A benchmark did not do the work that it is meant to time."""


@dataclass(frozen=True)
class Target:
    limit: float
    is_ceiling: bool

    def is_met_by(self, value: float) -> bool:
        return value <= self.limit if self.is_ceiling else value >= self.limit

    def __str__(self) -> str:
        return f"{'at most' if self.is_ceiling else 'at least'} {self.limit:.3g}"


def at_most(limit: float) -> Target:
    return Target(limit, is_ceiling=True)


def at_least(limit: float) -> Target:
    return Target(limit, is_ceiling=False)


@dataclass(frozen=True)
class Figure:
    """`samples` holds every repeat, if `value` is the best of them."""

    name: str
    value: float
    unit: str
    target: Target | None = None
    samples: Sequence[float] = ()

    @property
    def spread_percent(self) -> float | None:
        """How far the worst repeat lies from the best."""
        if len(self.samples) < 2:
            return None
        return 100 * max(abs(sample / self.value - 1) for sample in self.samples)


def lowest(name: str, samples: Sequence[float], unit: str, target: Target | None = None) -> Figure:
    return Figure(name, min(samples), unit, target, samples)


def highest(name: str, samples: Sequence[float], unit: str, target: Target | None = None) -> Figure:
    return Figure(name, max(samples), unit, target, samples)


def ratio(first: Figure, second: Figure, target: Target | None = None) -> Figure:
    return Figure(f"{first.name}/{second.name}", first.value / second.value, "times", target)


@dataclass(frozen=True)
class Work:
    """A timed stretch of one machine."""

    instructions: int
    cpu_seconds: float


def cost_per_instruction(name: str, stretches: Sequence[Work]) -> Figure:
    costs = [1e9 * work.cpu_seconds / work.instructions for work in stretches]
    return lowest(name, costs, "ns/instruction")


def interleave(
    contestants: Mapping[_Key, Callable[[], _Sample]], repeats: int, *, warm_up: bool = True
) -> dict[_Key, list[_Sample]]:
    """Give each a turn in every round, so that a slow spell of the host hits all alike."""
    samples: dict[_Key, list[_Sample]] = {key: [] for key in contestants}
    for round_number in range(-warm_up, repeats):
        for key, measure in contestants.items():
            sample = measure()
            if round_number >= 0:
                samples[key].append(sample)
    return samples

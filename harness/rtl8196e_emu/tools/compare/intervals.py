# SPDX-License-Identifier: MIT
"""Confidence intervals over runs that differ only in their seed."""

import functools
import math
import statistics
from collections.abc import Mapping, Sequence
from typing import Any

from ...measure.records.profile import Interval
from ...measure.records.workload import ALL_BUSY_CYCLES, ALL_CYCLES, BUSY_CYCLES

# A workload as its result file holds it.
Workload = Mapping[str, Any]
GROUPS = ("figures", "phases", "causes", "functions")

_FIGURES = (
    *("rx_mbit_s", "tx_mbit_s", "steady_rx_mbit_s", "steady_tx_mbit_s"),
    *("loss_percent", "cycles_per_frame", "busy_percent"),
)
# The chance that luck alone puts a mean outside its interval.
RISK = 0.05
_BISECTIONS = 50


@functools.cache
def student_t(freedom: int, risk: float = RISK) -> float:
    """For a two-sided interval, to three decimals as in the tables."""
    low, high = 0.0, math.pi / 2
    for _ in range(_BISECTIONS):
        angle = (low + high) / 2
        low, high = (angle, high) if _within(angle, freedom) < 1 - risk else (low, angle)
    return round(math.sqrt(freedom) * math.tan(low), 3)


def _within(angle: float, freedom: int) -> float:
    """The chance of |t| < sqrt(freedom) * tan(angle): a finite series for whole degrees."""
    is_odd = freedom % 2
    total, term = 0.0, math.cos(angle) if is_odd else 1.0
    for power in range(is_odd, freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    total *= math.sin(angle)
    return (angle + total) / (math.pi / 2) if is_odd else total


def interval_of(values: Sequence[float]) -> Interval:
    mean = statistics.fmean(values)
    margin = student_t(len(values) - 1) * statistics.stdev(values) / math.sqrt(len(values))
    return Interval(round(mean, 6), round(mean - margin, 6), round(mean + margin, 6), [*values])


def margin_of_difference(
    first: Sequence[float], second: Sequence[float], risk: float = RISK
) -> float | None:
    """How far apart luck alone may put the two means, by Welch's test; None for single runs."""
    repeated = [side for side in (first, second) if len(side) > 1]
    if not repeated:
        return None
    if len(repeated) == 1:
        # The single run is taken to scatter as the others do.
        runs = len(repeated[0])
        return student_t(runs - 1, risk) * statistics.stdev(repeated[0]) * math.sqrt(1 + 1 / runs)
    variances = [statistics.variance(side) / len(side) for side in repeated]
    if not (total := sum(variances)):
        return 0.0
    weights = [
        (variance / total) ** 2 / (len(side) - 1)
        for variance, side in zip(variances, repeated, strict=True)
    ]
    return student_t(max(1, math.floor(1 / sum(weights) + 1e-9)), risk) * math.sqrt(total)


def has_traffic(workload: Workload) -> bool:
    """If not, it is a command or the boot."""
    return workload.get("tool", True) is not None


def values_of(workload: Workload) -> dict[str, dict[str, float]]:
    """One run's numbers by group and name. All but the figures are in cycles a frame.

    Without traffic they are in cycles.
    """
    figures = {name: workload[name] for name in _FIGURES if workload.get(name) is not None}
    groups: dict[str, dict[str, float]] = {group: {} for group in GROUPS}
    groups["figures"] = figures
    profile = workload.get("profile") or {"causes": {}, "functions": []}
    if not has_traffic(workload):
        unit, frames = "cycles", 1
        figures[ALL_CYCLES] = profile["cycles"]
        figures[ALL_BUSY_CYCLES] = profile["cycles"] - profile["causes"]["idle"]
    elif "cycles_per_frame" not in figures:
        return groups
    else:
        unit, frames = "cycles_per_frame", workload.get("frames", 1)
        if "busy_percent" in figures:
            figures[BUSY_CYCLES] = round(figures[unit] * figures["busy_percent"] / 100, 3)
    for group, rows in (("phases", workload.get("phases")), ("functions", profile["functions"])):
        groups[group] = {row["name"]: row[unit] for row in rows or ()}
    groups["causes"] = {
        cause: round(cycles / frames, 3) for cause, cycles in profile["causes"].items()
    }
    return groups


def intervals_over(runs: Sequence[Workload]) -> dict[str, dict[str, Interval]]:
    """A figure that some run lacks has no interval. A function that it lacks cost it nothing."""
    values = [values_of(run) for run in runs]
    intervals: dict[str, dict[str, Interval]] = {}
    for group in GROUPS:
        tables = [run[group] for run in values]
        intervals[group] = {
            name: interval_of([table.get(name, 0.0) for table in tables])
            for name in dict.fromkeys(name for table in tables for name in table)
            if all(name in table or (table and group == "functions") for table in tables)
        }
    return intervals

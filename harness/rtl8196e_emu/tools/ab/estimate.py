# SPDX-License-Identifier: MIT
"""From pairs of runs to a change, its interval and a verdict.

Stopping when an interval happens to be narrow makes it too sure of itself. So each is drawn for
half the risk. In simulations, that keeps the whole risk at every spread.
"""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...measure.records.ab import BUSY_PERCENT, COSTS, FASTER, SAME, SLOWER, UNDECIDED
from ...measure.records.workload import BUSY_CYCLES
from ..compare.intervals import student_t

FIRST_PAIRS = 6
_SHARE_OF_RISK = 0.5
# Now and then TCP stays in a state that is 5% slower. One such run would take 30 pairs to outweigh.
_PAIRS_FOR_EACH_EXTREME = 8
# A pair further from the median than this is not in that state, and may show a real loss.
_MOST_TRIMMED = 0.07

Figures = Mapping[str, float]

_FULLY_BUSY, _REACHED = 98, 0.97
# Two rates that one limit holds down are closer than this.
_SAME_RATE, _SAME_SPACING = 0.005, 0.01


@dataclass(frozen=True)
class Estimate:
    """In percent of A's mean."""

    change: float
    margin: float

    def verdict(self, figure: str, within: float) -> str:
        if abs(self.change) > self.margin:
            return FASTER if (self.change < 0) == (figure in COSTS) else SLOWER
        return SAME if self.margin <= within else UNDECIDED


def usual_pairs(a: Sequence[float], b: Sequence[float]) -> list[int]:
    """The indices of the pairs that count, from the lowest change to the highest."""
    changes = [after - before for before, after in zip(a, b, strict=True)]
    middle = statistics.median(changes)
    is_luck = max(abs(each - middle) for each in changes) <= _MOST_TRIMMED * statistics.median(a)
    extremes = len(a) // _PAIRS_FOR_EACH_EXTREME if is_luck else 0
    return sorted(range(len(a)), key=changes.__getitem__)[extremes : len(a) - extremes]


def estimate(a: Sequence[float], b: Sequence[float], risk: float) -> Estimate:
    """A trimmed mean, with Yuen's standard error. It takes two pairs or more."""
    usual = usual_pairs(a, b)
    scale = 100 / statistics.fmean(a[n] for n in usual)
    changes = [scale * (b[n] - a[n]) for n in usual]
    # Each extreme pair stands in the spread as its nearest usual one.
    clipped = changes + [changes[0], changes[-1]] * ((len(a) - len(usual)) // 2)
    variance = len(a) * statistics.pvariance(clipped) / (len(usual) * (len(usual) - 1))
    margin = student_t(len(usual) - 1, _SHARE_OF_RISK * risk) * math.sqrt(variance)
    return Estimate(statistics.fmean(changes), margin)


def deciding_figures(a: Sequence[Figures], b: Sequence[Figures]) -> list[str]:
    """The rates, unless something other than the CPU holds both sides to the same ones."""
    before, after = (
        {name: statistics.fmean(run[name] for run in side[:FIRST_PAIRS]) for name in side[0]}
        for side in (a, b)
    )
    rates = [name for name in before if name not in COSTS]
    are_same = all(math.isclose(before[name], after[name], rel_tol=_SAME_RATE) for name in rates)
    if not are_same or min(before[BUSY_PERCENT], after[BUSY_PERCENT]) >= _FULLY_BUSY:
        return rates
    # Smaller frames or a slower clock give fewer cycles a frame for more of the CPU's time.
    spacings = (each[BUSY_CYCLES] / each[BUSY_PERCENT] for each in (before, after))
    return [BUSY_CYCLES if math.isclose(*spacings, rel_tol=_SAME_SPACING) else BUSY_PERCENT]


def hides_changes(run: Figures, offered_mbit_s: float) -> bool:
    """Whether it has the rate that was asked for, and still no idle time."""
    reached = (rate >= _REACHED * offered_mbit_s for name, rate in run.items() if name not in COSTS)
    return all(reached) and run[BUSY_PERCENT] >= _FULLY_BUSY

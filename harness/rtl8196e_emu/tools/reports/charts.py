# SPDX-License-Identifier: MIT
"""The geometry of the HTML report's charts over time."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...measure.records.profile import TimelinePoint

WIDTH, HEIGHT = 440, 120
_MOST_TICKS = 5


@dataclass(frozen=True)
class Chart:
    """`paths` are SVG paths by series; a tick is a position and its label."""

    title: str
    paths: Mapping[str, str]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def chart(
    title: str, timeline: Sequence[TimelinePoint], field: str, names: Sequence[str] = ("rx", "tx")
) -> Chart:
    """Draws each NAME_`field` as steps, as each point is a mean over its interval."""
    series = {name: [getattr(point, f"{name}_{field}") for point in timeline] for name in names}
    highest = max([1.0, *(value or 0 for values in series.values() for value in values)])
    y_step = _round_step(highest)
    top = y_step * math.ceil(highest / y_step)
    seconds = timeline[-1].seconds
    edges = [0.0, *(WIDTH * point.seconds / seconds for point in timeline)]

    def height(value: float) -> float:
        return round(HEIGHT * (1 - value / top), 1)

    def path(values: Sequence[float | None]) -> str:
        steps = []
        for index, value in enumerate(values):
            if value is not None:
                move = "L" if index and values[index - 1] is not None else "M"
                steps.append(f"{move}{edges[index]:.1f} {height(value)}H{edges[index + 1]:.1f}")
        return "".join(steps)

    return Chart(
        title,
        {direction: path(values) for direction, values in series.items()},
        [(round(WIDTH * at / seconds, 1), f"{at:g} s") for at in _ticks(seconds)],
        [(height(at), f"{at:g}") for at in _ticks(top, y_step)],
    )


def _round_step(span: float) -> float:
    power = 10.0 ** math.floor(math.log10(span / _MOST_TICKS))
    return next(power * each for each in (1, 2, 5, 10) if power * each * _MOST_TICKS >= span)


def _ticks(span: float, step: float | None = None) -> list[float]:
    step = step or _round_step(span)
    return [step * count for count in range(math.floor(span / step + 1e-9) + 1)]

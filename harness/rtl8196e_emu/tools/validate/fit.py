# SPDX-License-Identifier: MIT
"""Sets the fitted parameters from the `fit` rows.

Times, and the reciprocals of rates, are nearly linear in latencies. So one run for each parameter
gives the slopes, and two steps along them reach the least squares. The first step is taken from
each discrete choice, and the one that comes closest goes on. The start is fixed, so the result
does not depend on the present defaults.
"""

import functools
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ...base.outputs import write_file
from ...base.reporting import Reporter
from ...build import ensure_built, project_root
from ...measure.bench.steady import SHORTEST_SECONDS
from ...spec.parameters import DEFINITION_FILES, Value, catalogue
from .firmware import NO_FIRMWARE, find_repository
from .laboratory import DEFAULT_REPEAT, DEFAULT_SECONDS, Laboratory, Readings
from .readings import NoReading
from .rows import Role, RowKind, SiliconRow, UnavailableError, load_rows

_SWEEPS = 10_000


@dataclass(frozen=True)
class FreeParameter:
    """`stride` is the change that shows its slope: well above a run's luck."""

    name: str
    start: float
    stride: float


# The values are whole numbers: a nanosecond is less than a cycle.
FREE_PARAMETERS = (
    FreeParameter("dcache.line_operation_cycles", 2, 4),
    FreeParameter("bus.fetch_ns", 90, 30),
    FreeParameter("bus.read_ns", 80, 30),
    FreeParameter("bus.write_ns", 5, 20),
    FreeParameter("bus.dma_word_ns", 5, 30),
    FreeParameter("bus.register_ns", 150, 150),
)

Point = dict[str, float]
CHOICES: tuple[Point, ...] = tuple({"dram.banks": banks} for banks in (1, 2, 4))
Measure = Callable[[Sequence[Point]], list[Readings]]


def fit(
    rows: Sequence[SiliconRow],
    free: Sequence[FreeParameter],
    measure_roughly: Measure,
    measure_closely: Measure,
    choices: Sequence[Point] = ({},),
) -> Point:
    """Return the values with the least sum of squared errors, each in units of its tolerance."""
    if any(row.role is not Role.FIT for row in rows):
        raise ValueError("only fit rows may set parameters")
    if len(free) > len(rows):
        raise ValueError(f"{len(rows)} rows cannot set {len(free)} parameters")

    def residuals_of(all_readings: Sequence[Readings]) -> list[list[float]]:
        return [[residual(row, readings) for row in rows] for readings in all_readings]

    starts = [{each.name: each.start for each in free} | choice for choice in choices]
    moved = [starts[0] | {each.name: each.start + each.stride} for each in free]
    measured = residuals_of(measure_roughly([*starts, *moved]))
    slopes = {
        each.name: [(b - a) / each.stride for a, b in zip(measured[0], after, strict=True)]
        for each, after in zip(free, measured[len(starts) :], strict=True)
    }
    for name, slope in slopes.items():
        if not any(slope):
            raise ValueError(f"no row depends on {name}")
    steps = (least_squares(*each, slopes) for each in zip(starts, measured, strict=False))
    point, _ = min(steps, key=lambda step: step[1])
    [residuals] = residuals_of(measure_closely([point]))
    return least_squares(point, residuals, slopes)[0]


def residual(row: SiliconRow, readings: Readings) -> float:
    reading = readings[row.id]
    if isinstance(reading, NoReading):
        raise UnavailableError(f"the fit needs the row {row.id}: {reading.reason}")
    ratio = reading.value / row.silicon
    time_ratio = 1 / ratio if row.kind is RowKind.THROUGHPUT else ratio
    return (time_ratio - 1) * row.silicon / row.tolerance


def least_squares(
    start: Point, at_start: Sequence[float], slopes: Mapping[str, Sequence[float]]
) -> tuple[Point, float]:
    """Return the best point, and the sum of squares that the slopes predict for it.

    Coordinate descent keeps values from going negative. One value after another is rounded, and
    the rest make up for it.
    """
    point, residuals = dict(start), list(at_start)

    def move(name: str, value: float) -> None:
        for number, slope in enumerate(slopes[name]):
            residuals[number] += slope * (value - point[name])
        point[name] = value

    unrounded = list(slopes)
    while unrounded:
        for name in unrounded * _SWEEPS:
            pull = sum(s * r for s, r in zip(slopes[name], residuals, strict=True))
            move(name, max(0, point[name] - pull / sum(s * s for s in slopes[name])))
        name = unrounded.pop(0)
        move(name, round(point[name]))
    return point, sum(each * each for each in residuals)


def with_defaults(definitions: str, values: Mapping[str, Value]) -> str:
    """Return the text of a parameters.toml file with new defaults for those that it defines."""
    for name, value in values.items():
        pattern = rf'^(\["{re.escape(name)}"\]\ndefault = ).*$'
        definitions = re.sub(pattern, rf"\g<1>{value}", definitions, flags=re.MULTILINE)
    return definitions


def store_defaults(values: Mapping[str, Value]) -> None:
    for path in (project_root() / name for name in DEFINITION_FILES):
        old = path.read_text(encoding="utf-8")
        if (new := with_defaults(old, values)) != old:
            write_file(path, new.encode())


def fit_model(reporter: Reporter) -> dict[str, Value]:
    rows = load_rows(Role.FIT)
    firmware = find_repository()
    if firmware is None:
        raise UnavailableError(NO_FIRMWARE)
    artifacts = ensure_built(reporter=reporter)

    def measure(seconds: float, repeat: int, points: Sequence[Point]) -> list[Readings]:
        reporter.tell(f"Measuring {len(rows)} rows; parameter sets: {len(points)}")
        with Laboratory(artifacts, firmware, seconds=seconds, repeat=repeat) as laboratory:
            all_readings = laboratory.measure(rows, [catalogue().resolve(each) for each in points])
        for point, readings in zip(points, all_readings, strict=True):
            errors = (f"{row.id} {residual(row, readings):+.2f}" for row in rows)
            reporter.tell(f"  at {list(point.values())}, in tolerances: {', '.join(errors)}")
        return all_readings

    roughly = functools.partial(measure, SHORTEST_SECONDS, 1)
    closely = functools.partial(measure, DEFAULT_SECONDS, DEFAULT_REPEAT)
    values = fit(rows, FREE_PARAMETERS, roughly, closely, CHOICES)
    return {name: catalogue().check(name, value) for name, value in values.items()}

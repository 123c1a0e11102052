# SPDX-License-Identifier: MIT
"""What the model gave for a row."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Reading:
    """`value` is in the row's unit. `details` are other figures of the same runs."""

    value: float
    details: Mapping[str, float] = field(default_factory=dict)
    # What each seed gave, if `value` is their mean.
    values: Sequence[float] = ()


@dataclass(frozen=True)
class NoReading:
    """The row lacked an input or, if `failed`, its run went wrong."""

    reason: str
    failed: bool = False


def mean_of(readings: Sequence[Reading | NoReading]) -> Reading | NoReading:
    """One run without a figure leaves the row without one."""
    read = [each for each in readings if isinstance(each, Reading)]
    if len(read) < len(readings):
        return next(each for each in readings if isinstance(each, NoReading))
    values = [each.value for each in read]
    details = {
        name: statistics.fmean(each.details[name] for each in read) for name in read[0].details
    }
    return Reading(statistics.fmean(values), details, values)

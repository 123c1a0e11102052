# SPDX-License-Identifier: MIT
"""The part of the result file that `ab` fills (docs/ab.md)."""

from collections.abc import Mapping
from dataclasses import dataclass

from ...spec.parameters import Value
from .workload import BUSY_CYCLES

FASTER, SLOWER, SAME, UNDECIDED = "faster", "slower", "same", "undecided"
BUSY_PERCENT = "busy_percent"
# The figures of which less is faster.
COSTS = (BUSY_CYCLES, BUSY_PERCENT)


@dataclass(frozen=True, kw_only=True)
class AbSide:
    """`values` has the figure of each run, and `as_linked` that of the build's own layout."""

    mean: float
    values: list[float]
    as_linked: float
    busy_cycles_per_frame: float
    # In the functions that the other side lacks, or has in another form.
    changed_code_cycles_per_frame: float
    changed_functions: list[str]


@dataclass(frozen=True, kw_only=True)
class AbResult:
    workload: str
    figure: str
    change_percent: float
    low_percent: float
    high_percent: float
    verdict: str
    a: AbSide
    b: AbSide

    def loss_percent(self, change_percent: float) -> float:
        """A change of the figure, with the sign that makes slower positive."""
        return change_percent if self.figure in COSTS else -change_percent


@dataclass(frozen=True, kw_only=True)
class Baseline:
    """What A was. The rest of the result describes B."""

    images: Mapping[str, str]
    kernel_options: list[str] | None
    timing: str
    parameters: Mapping[str, Value]

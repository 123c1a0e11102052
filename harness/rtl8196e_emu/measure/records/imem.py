# SPDX-License-Identifier: MIT
"""The part of the result file that `imem` fills (docs/imem.md)."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from typing_extensions import Self


@dataclass(frozen=True, kw_only=True)
class Performance:
    rx_mbit_s: float | None
    tx_mbit_s: float | None
    busy_cycles_per_frame: float

    @classmethod
    def median(cls, runs: Sequence[Self]) -> Self:
        rx, tx = ([run.rates[way] for run in runs if way in run.rates] for way in ("RX", "TX"))
        return cls(
            rx_mbit_s=statistics.median(rx) if rx else None,
            tx_mbit_s=statistics.median(tx) if tx else None,
            busy_cycles_per_frame=statistics.median(run.busy_cycles_per_frame for run in runs),
        )

    @property
    def rates(self) -> dict[str, float]:
        rates = {"RX": self.rx_mbit_s, "TX": self.tx_mbit_s}
        return {direction: rate for direction, rate in rates.items() if rate is not None}


@dataclass(frozen=True, kw_only=True)
class ImemWorkload:
    """Runs with I-MEM empty, as given and as chosen, none of them relinked; and that of --check."""

    name: str
    weight: float
    empty: Performance
    given: Performance
    predicted: Performance
    rebuilt: Performance | None = None


@dataclass(frozen=True, kw_only=True)
class ChosenFunction:
    """`names` go into the list: a function and its aliases. `bytes` includes clones and copies.

    In a policy, it is one `section` of one `object`.
    """

    names: list[str]
    bytes: int
    object: str | None = None
    section: str | None = None


@dataclass(frozen=True, kw_only=True)
class LeftOut:
    name: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class ImemResult:
    by: str
    budget_bytes: int
    used_bytes: int
    functions: list[ChosenFunction]
    left_out: list[LeftOut]
    workloads: list[ImemWorkload]

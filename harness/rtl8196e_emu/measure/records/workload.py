# SPDX-License-Identifier: MIT
"""A workload's part of the result file (docs/results.md)."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from .profile import PhaseResult, ProfileResult, Repeats

BUSY_CYCLES = "busy_cycles_per_frame"
# The figures of a command and of the boot.
ALL_CYCLES, ALL_BUSY_CYCLES = "cycles", "busy_cycles"
# The names of what `profile` accounts for besides traffic.
EXEC, BOOT, LOADER = "exec", "boot", "loader"


@dataclass(frozen=True, kw_only=True)
class WorkloadResult:
    name: str
    # None for a command and for the boot, which have no frames.
    tool: str | None
    command: str | None = None
    seconds: float
    streams: int
    rate: str | None
    length: int | None
    rx_mbit_s: float | None
    tx_mbit_s: float | None
    steady_rx_mbit_s: float | None = None
    steady_tx_mbit_s: float | None = None
    loss_percent: float | None
    frames: int
    cycles_per_frame: float | None
    busy_percent: float
    retransmits: int | None
    interface: Mapping[str, int]
    checked_bytes: int = 0
    phases: list[PhaseResult] = field(default_factory=list)
    error: str | None = None
    repeats: Repeats | None = None
    profile: ProfileResult | None = None

    @property
    def rates(self) -> dict[str, float]:
        """The measured rates, by direction."""
        return _measured(RX=self.rx_mbit_s, TX=self.tx_mbit_s)

    @property
    def steady_rates(self) -> dict[str, float]:
        return _measured(RX=self.steady_rx_mbit_s, TX=self.steady_tx_mbit_s)

    @property
    def best_rates(self) -> dict[str, float]:
        """The steady ones, if the run was long enough."""
        return self.steady_rates or self.rates


def _measured(**rates: float | None) -> dict[str, float]:
    return {direction: rate for direction, rate in rates.items() if rate is not None}

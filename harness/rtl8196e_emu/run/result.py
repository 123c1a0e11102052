# SPDX-License-Identifier: MIT
"""The result file (docs/results.md). Fields are written in the order of their declaration."""

import dataclasses
import json
import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..base.errors import Status
from ..base.version import __version__
from ..checks.barriers import Barrier
from ..checks.coherency.findings import Finding
from ..checks.coherency.watches import WatchResult
from ..checks.faults.injector import FaultResult
from ..checks.kernel_log.reports import KernelReport
from ..checks.notices import LoadDelayViolation, UnknownRegister
from ..checks.overruns import Overrun
from ..checks.stalls.evidence import Stall
from ..measure.records.ab import AbResult, Baseline
from ..measure.records.check import FileCoverage, ScenarioResult
from ..measure.records.imem import ImemResult
from ..measure.records.workload import WorkloadResult
from ..spec.boards import DEFAULT_BOARD
from ..spec.parameters import Value
from ..testbed.panel import LedChange

SCHEMA_VERSION = 2


@dataclass(frozen=True)
class Totals:
    cycles: int = 0
    instructions: int = 0
    guest_seconds: float = 0.0
    resets: int = 0


@dataclass(frozen=True)
class Failure:
    """Why the status is not `ok`, with the last console lines of the guest at fault."""

    message: str
    console: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Problem:
    """One reason for a run not to pass."""

    status: Status
    message: str
    console: list[str] = field(default_factory=list)


@dataclass
class CommandResult:
    """`exit` stays None if the command never ended."""

    on: str
    command: str
    exit: int | None = None
    output: str = ""


@dataclass(frozen=True)
class HostUsage:
    wall_seconds: float = 0.0
    cpu_seconds: float = 0.0
    # The command line, without passwords. It is empty for a script.
    command: list[str] = field(default_factory=list)


class HostClock:
    """Counts wall time, and the CPU time of this process and of the children that have ended."""

    def __init__(self) -> None:
        self._started = self._read()

    def usage(self, command: Sequence[str]) -> HostUsage:
        wall, cpu = (round(b - a, 3) for a, b in zip(self._started, self._read(), strict=True))
        return HostUsage(wall, cpu, list(command))

    @staticmethod
    def _read() -> tuple[float, float]:
        return time.monotonic(), sum(os.times()[:4])


@dataclass(kw_only=True)
class Result:
    schema_version: int = SCHEMA_VERSION
    version: str = __version__
    images: Mapping[str, str]
    # The options that built the bundled kernel, as "--name=value". None for any other kernel.
    kernel_options: list[str] | None = None
    status: Status = Status.OK
    error: Failure | None = None
    board: str = DEFAULT_BOARD
    seed: int
    # False if the host had a say in the run.
    repeatable: bool = True
    timing: str
    coherency: str = "off"
    parameters: Mapping[str, Value]
    totals: Totals = Totals()
    commands: list[CommandResult] = field(default_factory=list)
    workloads: list[WorkloadResult] = field(default_factory=list)
    scenarios: list[ScenarioResult] = field(default_factory=list)
    coverage: list[FileCoverage] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    # None as long as the checker has not been read.
    findings_dropped: int | None = None
    kernel_reports: list[KernelReport] = field(default_factory=list)
    faults: list[FaultResult] = field(default_factory=list)
    stalls: list[Stall] = field(default_factory=list)
    uart_overruns: list[Overrun] = field(default_factory=list)
    barriers: list[Barrier] = field(default_factory=list)
    watches: list[WatchResult] = field(default_factory=list)
    load_delay_violations: list[LoadDelayViolation] = field(default_factory=list)
    unknown_registers: list[UnknownRegister] = field(default_factory=list)
    leds: list[LedChange] = field(default_factory=list)
    imem: ImemResult | None = None
    ab: list[AbResult] = field(default_factory=list)
    ab_baseline: Baseline | None = None
    host: HostUsage = field(default_factory=HostUsage)
    # The file leaves out the rest. `mishaps` is what went wrong in the work itself.
    mishaps: list[Problem] = field(default_factory=list)
    # Why the board has no network, if so.
    network_error: str | None = None
    # What to say of a kernel that wants more memory than the board has.
    missing_memory: str | None = None
    # Whether some of the work was never done.
    ended_early: bool = False
    # Whether a fault may go without striking, as when a snapshot takes it over.
    excuses_idle_faults: bool = False
    # Of the runs that it sums up: what a list has to accept for a pass, besides findings.
    complaints: list[tuple[str, str | None]] | None = None

    def to_json(self) -> str:
        document = dataclasses.asdict(self)
        for name in (
            "mishaps",
            "network_error",
            "missing_memory",
            "ended_early",
            "excuses_idle_faults",
            "complaints",
        ):
            del document[name]
        for finding in document["findings"]:
            del finding["cause"]
        return json.dumps(document, indent=2, allow_nan=False) + "\n"

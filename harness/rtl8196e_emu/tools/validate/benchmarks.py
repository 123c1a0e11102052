# SPDX-License-Identifier: MIT
"""The rows that run the community's Linux."""

from collections.abc import Mapping, Sequence

from ...base.errors import CommandError
from ...measure.records.workload import WorkloadResult
from ...run.profiler import Profiler
from ...run.session import Session
from ...spec.workloads import Traffic
from .phase_times import bracketed_phase
from .readings import Reading
from .rows import LinuxMethod, SiliconRow


def run_benchmark(
    session: Session, benchmark: LinuxMethod, rows: Sequence[SiliconRow], seconds: float
) -> Mapping[str, Reading]:
    """Boot, run the workload, and return the readings of the rows that share it."""
    session.boot()
    if benchmark.before:
        session.board_shell.check(benchmark.before, "change its settings")
    traffic = Traffic(
        seconds, streams=benchmark.streams, rate=benchmark.rate, length=benchmark.length
    )
    readings = {}
    if needs_profile(rows):
        profiled = Profiler(session).measure(benchmark.workload, traffic)
        result = _checked(profiled.result)
        for row in rows:
            if row.phase:
                readings[row.id] = bracketed_phase(profiled, row.phase, session.cpu_mhz)
    else:
        result = _checked(session.measure(benchmark.workload, traffic))

    [mbit_s] = result.best_rates.values()
    return {row.id: Reading(mbit_s, _details(result)) for row in rows} | readings


def needs_profile(rows: Sequence[SiliconRow]) -> bool:
    return any(row.phase for row in rows)


def _checked(result: WorkloadResult) -> WorkloadResult:
    if result.error:
        raise CommandError(result.error)
    return result


def _details(result: WorkloadResult) -> dict[str, float]:
    [iperf_mbit_s] = result.rates.values()
    details = {"iperf_mbit_s": iperf_mbit_s, "busy_percent": result.busy_percent}
    if result.loss_percent is not None:
        details["loss_percent"] = result.loss_percent
    return details

# SPDX-License-Identifier: MIT
"""`--repeat`: the same job with the following seeds, summed up in the first run's result."""

import dataclasses
from collections.abc import Callable

from .. import terminal
from ..coherency.findings import merged
from ..errors import Status
from ..profile_result import Repeats
from ..result import Failure, Result
from ..runner import Plan, Run, carry_out
from ..seeds import MAX_SEED
from .intervals import intervals_over


def repeat(plan: Plan, job: Callable[[Run], None], runs: int, first: Result) -> None:
    """Stops at a guest that crashes or hangs. The gravest status of all runs counts."""
    results = [first]
    while len(results) < runs and results[-1].status not in (Status.CRASH, Status.TIMEOUT):
        seed = (plan.seed + len(results)) & MAX_SEED
        terminal.tell(f"Run {len(results) + 1} of {runs}, with seed {seed}")
        carry_out(dataclasses.replace(plan.with_seed(seed), outputs={}), job, results.append)
        _adopt_failure(first, results[-1])
        adopt_findings(first, results[-1])
    for index, workload in enumerate(first.workloads):
        finished = [result for result in results if index < len(result.workloads)]
        if len(finished) > 1:
            measured = [dataclasses.asdict(result.workloads[index]) for result in finished]
            seeds = [result.seed for result in finished]
            repeats = Repeats(seeds=seeds, **intervals_over(measured))
            first.workloads[index] = dataclasses.replace(workload, repeats=repeats)


def _adopt_failure(first: Result, other: Result) -> None:
    if not other.error or other.status.gravity <= first.status.gravity:
        return
    message = f"with --seed {other.seed}: {other.error.message}"
    first.fail(other.status, Failure(message, other.error.console))


def adopt_findings(first: Result, other: Result) -> None:
    first.findings = merged([*first.findings, *other.findings])
    first.ended_early |= other.ended_early
    if other.findings_dropped:
        first.findings_dropped = (first.findings_dropped or 0) + other.findings_dropped

# SPDX-License-Identifier: MIT
"""The one place that decides whether a run has passed (docs/verdicts.md). It prints nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..base.errors import Status
from ..base.text import counted
from ..checks.coherency.kinds import KINDS
from ..checks.coherency.known import KERNEL_REPORT, NO_NETWORK, UART_OVERRUN
from ..checks.coherency.merging import merged
from ..checks.coherency.policy import Policy
from ..checks.coherency.report import headline
from ..checks.kernel_log.reports import KernelReport
from ..checks.overruns import Overrun
from ..checks.stalls.evidence import Stall
from ..checks.stalls.monitor import HANG, TX_TIMEOUT
from .result import Failure, Problem, Result


@dataclass(frozen=True)
class Verdict:
    """The gravest problem comes first and, of equally grave ones, causes before symptoms."""

    problems: Sequence[Problem]
    status: Status
    failure: Failure | None

    def apply_to(self, result: Result) -> None:
        result.status, result.error = self.status, self.failure


def decide(result: Result, policy: Policy, known_mishaps: Sequence[Problem] = ()) -> Verdict:
    """`result` holds what happened, and what `examine` has found."""
    findings = list(_findings(result, policy))
    # Stopped traffic fails a run as any other stall does, and is told as that stall's cause.
    stops = [each for each in findings if each.status is Status.FAILED]
    found = [
        *(Problem(Status.FAILED, lack) for lack in [result.missing_memory] if lack),
        *(each for each in findings if each not in stops),
        *_kernel_reports(result),
        *_load_delays(result, policy),
        *_stalls(result, policy),
        *stops,
        *(Problem(Status.FAILED, each.message) for each in _harmful(result) if not each.known),
        *_missing_network(result, policy),
        *(each for each in result.mishaps if each not in known_mishaps),
        *_idle_faults(result),
    ]
    problems = sorted(found, key=lambda problem: -problem.status.gravity)
    if not problems:
        return Verdict([], Status.OK, None)
    first = problems[0]
    # A failure of the work and a finding of the checks each help to understand the other.
    mishap = next((each for each in problems if each in result.mishaps), None)
    finding = next((each for each in problems if each not in result.mishaps), None)
    other = finding if first is mishap else mishap
    message = f"{first.message}; also: {other.message}" if other else first.message
    # Whatever fails for want of a network says nothing of the register that stopped it.
    message = "; ".join([message, *(barrier.message for barrier in result.barriers)])
    if (lack := result.missing_memory) and lack not in message:
        message = f"{lack}; then {message}"
    failure = Failure(message, mishap.console if mishap else [])
    return Verdict(problems, first.status, failure)


def complaints(result: Result) -> list[tuple[str, str | None]]:
    """The kind and the message of each, besides findings, that a list has to accept for a pass."""
    if result.complaints is not None:
        return result.complaints
    return [
        *((KERNEL_REPORT, report.pattern) for report in unexcused_reports(result)),
        *((stall.kind, stall.summary) for stall in unexcused_stalls(result)),
        *((UART_OVERRUN, overrun.pattern) for overrun in _harmful(result)),
        *([(NO_NETWORK, None)] if _lacks_network(result) else []),
    ]


def adopt(first: Result, other: Result, label: str) -> None:
    """Add another run's verdict, and all that a list of known findings would have to cover.

    The gravest run counts, and of equally grave ones the first.
    """
    if other.error and other.status.gravity > first.status.gravity:
        first.status = other.status
        first.error = Failure(f"{label}: {other.error.message}", other.error.console)
    patterns = {report.pattern for report in first.kernel_reports}
    first.kernel_reports += [each for each in other.kernel_reports if each.pattern not in patterns]
    causes = {(stall.message, stall.explained_by) for stall in first.stalls}
    first.stalls += [
        each for each in other.stalls if (each.message, each.explained_by) not in causes
    ]
    reasons = {each.pattern for each in first.uart_overruns}
    first.uart_overruns += [each for each in other.uart_overruns if each.pattern not in reasons]
    first.findings = merged([*first.findings, *other.findings])
    violations = {each.headline for each in first.load_delay_violations}
    first.load_delay_violations = [
        *first.load_delay_violations,
        *(each for each in other.load_delay_violations if each.headline not in violations),
    ]
    kinds = {barrier.kind for barrier in first.barriers}
    first.barriers += [each for each in other.barriers if each.kind not in kinds]
    first.ended_early |= other.ended_early
    if other.findings_dropped:
        first.findings_dropped = (first.findings_dropped or 0) + other.findings_dropped


def _findings(result: Result, policy: Policy) -> Iterator[Problem]:
    if failing := policy.failing(result.findings):
        first = failing[0].follows or headline(failing[0])
        message = f"{counted(len(failing), 'new coherency finding')}: {first}"
        is_stall = policy.mode != "strict" and all(KINDS[each.kind].is_stall for each in failing)
        status = Status.FAILED if is_stall else Status.COHERENCY
        yield Problem(status, message + ", ..." * (len(failing) > 1))
    elif result.findings_dropped and policy.can_fail:
        events = counted(result.findings_dropped, "coherency event")
        message = f"{events} at further sites went unrecorded, and may be new"
        yield Problem(Status.COHERENCY, f"the checker's table is full: {message}")


def _kernel_reports(result: Result) -> Iterator[Problem]:
    for report in unexcused_reports(result):
        if not report.known:
            yield Problem(Status.FAILED, f"the kernel reported: {report.message}")


def unexcused_reports(result: Result) -> list[KernelReport]:
    """A TX timeout is judged as a stall, and a crash has ended the run with an error."""
    has_stall = any(stall.kind == TX_TIMEOUT for stall in result.stalls)
    has_crashed = any(mishap.status is Status.CRASH for mishap in result.mishaps)
    return [
        report
        for report in result.kernel_reports
        if not (has_stall if report.is_tx_timeout else report.is_crash and has_crashed)
    ]


def _load_delays(result: Result, policy: Policy) -> Iterator[Problem]:
    if result.load_delay_violations and policy.fails_on_load_delay:
        violation = result.load_delay_violations[0].headline
        yield Problem(Status.FAILED, f"{violation}, which fails on the chip (see --load-delay)")


def _stalls(result: Result, policy: Policy) -> Iterator[Problem]:
    stops = (each for each in policy.failing(result.findings) if KINDS[each.kind].is_stall)
    cause = next((f"; the likely cause is {headline(each)}" for each in stops), "")
    for stall in unexcused_stalls(result):
        if not stall.known:
            fault = stall.explained_by
            ending = f", and the board never recovered from the fault {fault}" if fault else ""
            yield Problem(Status.FAILED, stall.message + ending + cause)


def unexcused_stalls(result: Result) -> list[Stall]:
    """A hang has ended the run, or a wait, with an error of its own."""
    stalls = (stall for stall in result.stalls if stall.kind != HANG)
    return [stall for stall in stalls if not (stall.explained_by and stall.recovered)]


def _harmful(result: Result) -> list[Overrun]:
    return [each for each in result.uart_overruns if each.is_harmful]


def _missing_network(result: Result, policy: Policy) -> Iterator[Problem]:
    message = result.network_error or ""
    # A workload has raised it already.
    is_told = any(mishap.message == message for mishap in result.mishaps)
    if _lacks_network(result) and not is_told and not policy.accepts(NO_NETWORK, message):
        yield Problem(Status.FAILED, message)


def _lacks_network(result: Result) -> bool:
    is_unplugged = any(fault.kind == "link-down" and fault.fired for fault in result.faults)
    return bool(result.network_error) and not is_unplugged


def _idle_faults(result: Result) -> Iterator[Problem]:
    for fault in () if result.excuses_idle_faults or result.mishaps else result.faults:
        if not fault.fired:
            yield Problem(Status.FAILED, f"the fault {fault.kind} never struck")

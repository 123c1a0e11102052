# SPDX-License-Identifier: MIT
"""The end of a run: what the checks, the watches and the faults have to say about it."""

from dataclasses import replace

from . import terminal
from .coherency.policy import Policy
from .coherency.report import format_findings, headline
from .coherency.watches import format_watch
from .errors import Status
from .notices import read_notices
from .result import Failure, Result
from .session import Session
from .terminal import counted

_FULL_REPORTS = 3


def diagnose(session: Session, policy: Policy, result: Result) -> None:
    """Complete `result`, and print the reports."""
    result.faults = session.faults.results()
    for fault in result.faults:
        if not fault.fired:
            terminal.tell(f"warning: the fault {fault.kind} never struck")
    result.watches = session.watches()
    for watch in result.watches:
        terminal.show(format_watch(watch))
    _judge_notices(session, policy, result)
    if policy.mode != "off":
        _judge_findings(session, policy, result)


def _judge_notices(session: Session, policy: Policy, result: Result) -> None:
    notices = read_notices(session.testbed.board.machine, session.symbols)
    result.unknown_registers = notices.unknown_registers
    result.load_delay_violations = violations = notices.load_delays
    for register in notices.unknown_registers:
        terminal.tell(f"note: {register}")
    for number, violation in enumerate(violations):
        terminal.tell(str(violation) if number < _FULL_REPORTS else f"Also: {violation.headline}")
    for dropped, what in (
        (notices.unknown_registers_dropped, "further unknown registers"),
        (notices.load_delays_dropped, "further load delay slots"),
    ):
        if dropped:
            terminal.tell(f"warning: {counted(dropped, 'use')} of {what} went unlisted")
    if violations and policy.fails_on_load_delay:
        message = f"{violations[0].headline}, which fails on the chip (see --load-delay)"
        terminal.tell_error(message)
        result.fail(Status.FAILED, Failure(message))


def _judge_findings(session: Session, policy: Policy, result: Result) -> None:
    images = session.images.values()
    findings = session.findings()
    result.findings = [replace(finding, seed=result.seed) for finding in findings.listed]
    result.findings_dropped = findings.dropped
    policy.mark_known(result.findings, *images)
    warnings = policy.doubts(*images, has_symbols=bool(session.symbols))
    unrecorded = f"{counted(findings.dropped, 'coherency event')} at further sites went unrecorded"
    if findings.dropped:
        warnings.append(unrecorded)
    if result.findings:
        terminal.tell(format_findings(result.findings))
    for warning in warnings:
        terminal.tell(f"warning: {warning}")
    if failing := policy.failing(result.findings):
        message = f"{counted(len(failing), 'new coherency finding')}: {headline(failing[0])}"
        message += ", ..." * (len(failing) > 1)
        _fail(result, message)
    elif findings.dropped and policy.can_fail:
        _fail(result, f"the checker's table is full: {unrecorded}, and may be new")


def _fail(result: Result, message: str) -> None:
    terminal.tell_error(message)
    failure = Failure(message)
    if symptom := result.error:
        failure = Failure(f"{message}; also: {symptom.message}", symptom.console)
    result.fail(Status.COHERENCY, failure)

# SPDX-License-Identifier: MIT
"""The end of a run: gathering what the verdict rests on. It prints nothing."""

import contextlib
import copy
from dataclasses import replace

from ..base.errors import RebootedError
from ..base.text import counted
from ..base.units import MILLISECOND, SECOND
from ..checks.barriers import barriers_of
from ..checks.coherency.causes import with_causes
from ..checks.coherency.known import KERNEL_REPORT, UART_OVERRUN
from ..checks.coherency.policy import Policy
from ..checks.kernel_log.memory import missing_memory
from ..checks.kernel_log.reports import KernelReport
from ..checks.notices import read_notices
from ..checks.overruns import read_overruns
from ..checks.stalls.evidence import Observation, Stall
from ..checks.stalls.monitor import TX_TIMEOUT
from .result import Result
from .session import Session

_STEP = 10 * MILLISECOND
# Longer than the stall monitor gives a stuck transmitter.
_PATIENCE = 6 * SECOND
# For a guest that goes on printing after a panic. A silent one is given up sooner.
_RESET_PATIENCE = 60 * SECOND
# For longer than a driver's watchdog takes.
_PING_BOARD = (
    "n=15; until ping -q -c 1 -W 1 board; do [ $((n -= 1)) != 0 ] || break; done; [ $n != 0 ]"
)


def let_settle(session: Session) -> None:
    """Let time pass until what is under way has shown its end. A sound board needs none."""
    testbed = session.testbed
    if testbed.has_dead_guest or not session.is_booted:
        return
    session.bring_up.loader.wait_until_idle()
    if session.bring_up.in_loader:
        return
    began_ns = testbed.now
    while testbed.now < began_ns + _PATIENCE and (
        session.log_monitor.is_printing or session.stall_monitor.awaits_tx(began_ns)
    ):
        testbed.advance(testbed.now + _STEP)
    while testbed.now < began_ns + _RESET_PATIENCE and testbed.board.health.awaits_reset:
        testbed.advance(testbed.now + _STEP)
    with contextlib.suppress(RebootedError):
        _try_link(session)


def _try_link(session: Session) -> None:
    """After a TX timeout, frames that leave again do not show that any come in."""
    monitor, testbed = session.stall_monitor, session.testbed
    monitor.finish()
    if not any(stall.kind == TX_TIMEOUT and stall.explained_by for stall in monitor.stalls):
        return
    is_up = Observation(testbed.now, testbed.board.machine.report()).running_tx_rings
    if is_up and not session.faults.cuts_cable() and not session.peer_shell.is_busy:
        session.peer_shell.begin(_PING_BOARD)
        monitor.note_recovery(not session.peer_shell.finish("ping the board").exit)


def examine(session: Session, policy: Policy, result: Result) -> list[str]:
    """Complete `result`, and return warnings. This only reads."""
    result.faults = copy.deepcopy(session.faults.results())
    result.network_error = str(session.network_error) if session.network_error else None
    result.watches = session.watches()
    result.kernel_reports = [
        replace(each.with_names(session.symbols), known=_is_known(each, session, policy))
        for each in session.log_monitor.reports()
    ]
    result.missing_memory = missing_memory(session.log_monitor.messages(), session.settings)
    result.stalls = _stalls(session, policy, result.kernel_reports)
    result.barriers = barriers_of(
        session.testbed.board.machine.report().switch, int(session.parameters["switch.jack_port"])
    )
    result.uart_overruns = [
        replace(each, known=policy.accepts(UART_OVERRUN, each.message))
        for each in read_overruns(session.testbed.board.machine, session.symbols)
    ]
    notices = read_notices(session.testbed.board.machine, session.symbols)
    result.unknown_registers = notices.unknown_registers
    result.load_delay_violations = notices.load_delays
    warnings = [
        f"{counted(dropped, 'use')} of {what} went unlisted"
        for dropped, what in (
            (notices.unknown_registers_dropped, "further unknown registers"),
            (notices.load_delays_dropped, "further load delay slots"),
        )
        if dropped and not result.missing_memory
    ]
    if policy.mode != "off":
        found = session.findings()
        result.findings = [replace(finding, seed=result.seed) for finding in found.listed]
        result.findings_dropped = found.dropped
        policy.mark_known(result.findings, *session.images.values())
        result.findings = with_causes(result.findings)
        warnings += policy.doubts(*session.images.values(), has_symbols=bool(session.symbols))
        if dropped := result.findings_dropped:
            warnings.append(
                f"{counted(dropped, 'coherency event')} at further sites went unrecorded"
            )
    return warnings


def _is_known(report: KernelReport, session: Session, policy: Policy) -> bool:
    is_allowed = session.settings.allow_panic and report.panics >= report.count
    return is_allowed or policy.accepts(KERNEL_REPORT, report.message)


def _stalls(session: Session, policy: Policy, reports: list[KernelReport]) -> list[Stall]:
    # Whoever accepts the watchdog's message accepts the timeout that it tells of.
    is_accepted = any(each.known and each.is_tx_timeout for each in reports)
    return [
        replace(
            stall,
            known=policy.accepts(stall.kind, stall.summary)
            or (stall.kind == TX_TIMEOUT and is_accepted),
        )
        for stall in session.stall_monitor.results()
    ]

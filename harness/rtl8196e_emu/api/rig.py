# SPDX-License-Identifier: MIT
"""A session that stays open between calls, with its files. The public classes are views of it."""

import contextlib
import dataclasses
import math
import tempfile
from collections.abc import Iterator
from typing import IO

from ..build import ensure_built
from ..coherency.findings import Finding
from ..coherency.report import format_findings, headline
from ..errors import InputError, RunError, Status
from ..notices import read_notices
from ..outputs import Output
from ..profile import with_profiling
from ..runner import Plan, new_result, open_session, prepared
from ..stalls.report import format_stall
from ..terminal import counted, printable
from ..units import SECOND

PCAP = "--pcap"
CONSOLE_LOG = "--console-log"
_COMMAND_LINE_ONLY = ("--json", "--write-known-findings")
_LONGEST_SECONDS = 500_000


class CoherencyError(RunError):
    """The checker has findings that would give a command the exit status 3."""

    status = Status.COHERENCY


def nanoseconds(name: str, seconds: float) -> int:
    if not 0 <= seconds <= _LONGEST_SECONDS:
        raise InputError(f"{name} must be 0 to {_LONGEST_SECONDS} seconds, not {seconds}")
    return math.ceil(round(seconds * SECOND, 3))


class Rig:
    """Starts both machines, paused."""

    def __init__(self, plan: Plan, *, profile: bool = False, capture: bool = True) -> None:
        for option in _COMMAND_LINE_ONLY:
            if option in plan.outputs:
                raise InputError(f"{option} is for the command line only")
        if plan.resume:
            plan = dataclasses.replace(plan, resume=plan.resume.without_unfinished_run())
        if profile:
            plan = dataclasses.replace(plan, board=with_profiling(plan.board))
        self.plan = plan = prepared(plan)
        self.is_profiled = profile
        self.is_open = True
        with contextlib.ExitStack() as stack:
            self._outputs = {
                name: stack.enter_context(Output(path)) for name, path in plan.outputs.items()
            }
            self.files: dict[str, IO[bytes]] = {
                name: output.file for name, output in self._outputs.items()
            }
            for name in (CONSOLE_LOG, *[PCAP] * capture):
                if name not in self.files:
                    self.files[name] = stack.enter_context(tempfile.TemporaryFile())
            self.session = stack.enter_context(open_session(plan, ensure_built(), self.files))
            self._resources = stack.pop_all()
        self.result = new_result(plan, self.session)

    def boot(self) -> None:
        with self.within(None):
            self.session.boot()

    def close(self) -> None:
        """End the machines, and write the outputs that the options name."""
        if not self.is_open:
            return
        self.is_open = False
        with self._resources:
            for attachment in self.session.attachments:
                attachment.conclude(self.session, self.result, self.files)
            for output in self._outputs.values():
                output.publish()

    @property
    def answers(self) -> bool:
        return self.is_open and all(each.machine.is_at_rest for each in self.session.testbed.guests)

    @contextlib.contextmanager
    def within(self, timeout: float | None) -> Iterator[None]:
        """Bounds the guest time of the block, and adds the console's last lines to its errors."""
        if not self.is_open:
            raise InputError("the board has been closed")
        testbed = self.session.testbed
        overall_ns = testbed.timeout_ns
        if timeout is not None:
            own_ns = testbed.now + nanoseconds("timeout", timeout)
            testbed.timeout_ns = min(own_ns, overall_ns or own_ns)
        try:
            yield
        except RunError as error:
            if error.console and not hasattr(error, "__notes__"):
                error.add_note(printable("\n  | ".join(["Last console lines:", *error.console])))
            raise
        finally:
            testbed.timeout_ns = overall_ns

    def findings(self) -> list[Finding]:
        return self._findings()[0]

    def _findings(self) -> tuple[list[Finding], int]:
        policy = self.plan.coherency
        if policy.mode == "off":
            return [], 0
        findings = self.session.findings()
        listed = [dataclasses.replace(each, seed=self.plan.seed) for each in findings.listed]
        policy.mark_known(listed, *self.session.images.values())
        return listed, findings.dropped

    def check_coherency(self) -> None:
        listed, dropped = self._findings()
        if failing := self.plan.coherency.failing(listed):
            raise CoherencyError(
                f"{counted(len(failing), 'new coherency finding')}: {headline(failing[0])}\n"
                + printable(format_findings(failing))
            )
        if dropped and self.plan.coherency.can_fail:
            events = counted(dropped, "coherency event")
            raise CoherencyError(f"the checker's table is full: {events} went unrecorded")

    def check_load_delays(self) -> None:
        if not self.plan.coherency.fails_on_load_delay:
            return
        notices = read_notices(self.session.testbed.board.machine, self.session.symbols)
        if violations := notices.load_delays:
            heading = f"{violations[0].headline}, which fails on the chip (see --load-delay)"
            raise RunError(printable(f"{heading}\n{violations[0]}"))

    def diagnosis(self) -> str:
        """The findings and stalls so far, which may be the cause of an error."""
        if not self.answers:
            return ""
        monitor = self.session.stall_monitor
        monitor.finish()
        reports = [format_findings(self.findings()), *map(format_stall, monitor.stalls)]
        return printable("\n".join(filter(None, reports)))

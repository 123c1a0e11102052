# SPDX-License-Identifier: MIT
"""The life cycle of every run, whichever front end starts it."""

import contextlib
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import IO

from typing_extensions import Self

from ..base.errors import EmulatorError, InputError, RebootedError, RunError, Status
from ..base.outputs import Output, publish_together
from ..base.reporting import SILENT, Reporter
from ..base.units import SECOND
from ..checks.coherency import known
from ..checks.coherency.watches import format_watch
from ..checks.stalls.evidence import Stall
from ..checks.stalls.report import format_stall
from ..spec.boards import DEFAULT_BOARD
from ..testbed.shell import Meanwhile
from ..testbed.testbed import Watcher
from .diagnosis import diagnosis
from .examination import examine, let_settle
from .kernel_follower import KernelFollower
from .plan import Plan, prepared
from .result import CommandResult, HostClock, Problem, Result
from .session import Session
from .snapshot.dialogue import OtherWorkError
from .verdict import Verdict, complaints, decide

_DIAGNOSTIC_LINES = 20
PCAP, CONSOLE_LOG = "--pcap", "--console-log"
_JSON, _WRITE_KNOWN = "--json", "--write-known-findings"


class Run:
    """Starts both machines, paused. Then come `perform`, `conclude` and `publish`, in that order.

    Leaving its context ends the machines, and withdraws every output that was not published.
    """

    def __init__(self, plan: Plan, reporter: Reporter = SILENT, kept: Iterable[str] = ()) -> None:
        """`kept` names outputs that are collected in `files` even if no option asks for them."""
        self.plan = plan = prepared(plan, reporter)
        self.reporter = reporter
        self._clock = HostClock()
        self._narrator = _Narrator(reporter)
        self._is_told = True
        with contextlib.ExitStack() as resources:
            self._outputs = {
                name: resources.enter_context(Output(path, is_private=name in plan.private_outputs))
                for name, path in plan.outputs.items()
            }
            self.files = {name: output.file for name, output in self._outputs.items()}
            for name in set(kept) - self.files.keys():
                self.files[name] = resources.enter_context(tempfile.TemporaryFile())
            self.session = resources.enter_context(self._start_session())
            self._resources = resources.pop_all()
        self.result = Result(
            images=self.session.images,
            kernel_options=self.session.kernel_options,
            board=plan.settings.board,
            seed=plan.seed,
            timing=plan.settings.timing,
            coherency=plan.coherency.mode,
            parameters=plan.settings.parameters,
            excuses_idle_faults=plan.excuses_idle_faults,
        )

    def _start_session(self) -> Session:
        plan = self.plan
        assert plan.artifacts
        is_built_here = plan.has_built_kernel or plan.settings.boots_bundled_kernel
        followers = [KernelFollower()] if plan.settings.startup.has_loader else []
        return Session(
            plan.artifacts,
            plan.settings,
            seed=plan.seed,
            timeout_ns=plan.timeout_ns,
            pcap=self.files.get(PCAP),
            console_log=self.files.get(CONSOLE_LOG),
            instruments=[*followers, *(make() for make in plan.instruments)],
            resume=plan.resume,
            kernel_options=list(plan.kernel_options) if is_built_here else None,
            reporter=self.reporter,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    # For a job

    def step(self, description: str) -> contextlib.AbstractContextManager[None]:
        return self._narrator.step(description)

    def boot(self) -> None:
        snapshot = self.session.snapshot
        name = self.plan.settings.board
        booting = f"Booting the board{f' ({name})' * (name != DEFAULT_BOARD)} and its peer"
        with self.step(f"Resuming {snapshot.name}" if snapshot else booting):
            self.session.boot()

    def fail(self, message: str) -> None:
        """Report a failure that need not end the run."""
        self.result.mishaps.append(Problem(Status.FAILED, message))
        self.reporter.tell_error(message)

    def execute(self, on: str, command: str, meanwhile: Meanwhile | None = None) -> bool:
        """Run, record and report a user's command, and return whether it succeeded."""
        shell = self.session.board_shell if on == "board" else self.session.peer_shell
        record = CommandResult(on, command)
        self.result.commands.append(record)
        try:
            with self.step(f"{on}# {command}"):
                outcome = shell.run(command, meanwhile)
            record.exit, record.output = outcome.exit, outcome.output
        except RunError as error:
            record.output = error.output
            if not isinstance(error, RebootedError):
                raise
            seconds = self.session.testbed.now / SECOND
            self.reporter.tell(f"The board was reset, and is up again at {seconds:.3f} s")
        finally:
            self.reporter.show(record.output)
        if record.exit:
            self.fail(f"status {record.exit} on the {on}, from: {command}")
        return not record.exit

    # The life cycle

    def perform(self, job: Callable[["Run"], None], *, is_told: bool = True) -> None:
        """Let `job` use the machines, and gather into `result` what became of it.

        Unless it `is_told`, reporting what went wrong is left to the caller.
        """
        session, self._is_told = self.session, is_told
        self.result.stalls = session.stall_monitor.stalls
        session.testbed.watch(self._narrator)
        if is_told:
            session.stall_monitor.listeners.append(self._narrator.tell_of_stall)
        try:
            try:
                job(self)
                let_settle(session)
            except EmulatorError:
                # With one emulator dead or stuck, the other cannot answer either.
                raise
            except RunError as error:
                self._record_failure(error)
            session.stall_monitor.finish()
            self._report_examination(examine(session, self.plan.coherency, self.result))
        except EmulatorError as error:
            self._record_failure(error)
        for line in session.testbed.board.machine.diagnostics.splitlines()[:_DIAGNOSTIC_LINES]:
            self.reporter.tell(f"emulator: {line}")

    def _record_failure(self, error: RunError) -> None:
        self.result.mishaps.append(Problem(error.status, str(error), error.console))
        self.result.ended_early = True
        if not self._is_told:
            return
        if error.console:
            self.reporter.tell(error.last_lines)
        self.reporter.tell_error(str(error))

    def _report_examination(self, warnings: Iterable[str]) -> None:
        self._narrator.release()
        for watch in self.result.watches:
            self.reporter.show(format_watch(watch))
        if self._is_told and (text := diagnosis(self.result)):
            self.reporter.tell(text)
        for warning in warnings:
            self.reporter.warn(warning)

    def conclude(self) -> Verdict:
        """Let the instruments write their files, end the machines, and decide."""
        result = self.result
        result.totals = self.session.totals
        with self.session:
            # A debugger shows the verdict, and a snapshot that cannot be saved changes it.
            decide(result, self.plan.coherency).apply_to(result)
            for instrument in self.session.instruments:
                instrument.conclude(self.session, result, self.files)
        verdict = decide(result, self.plan.coherency)
        verdict.apply_to(result)
        return verdict

    def publish(self, more: Callable[[Result], Mapping[Path, str]] = lambda _: {}) -> None:
        """Let all outputs appear together, with the files whose text `more` gives."""
        result = self.result
        result.host = self._clock.usage(self.plan.command)
        if _JSON in self.files:
            self.files[_JSON].write(result.to_json().encode())
        if _WRITE_KNOWN in self.files:
            self._write_known(self.files[_WRITE_KNOWN], self.plan.outputs[_WRITE_KNOWN])
        publish_together(self._outputs.values(), more(result))

    def _write_known(self, file: IO[bytes], path: Path) -> None:
        result = self.result
        if result.findings_dropped is None:
            self.reporter.warn(f"{path} is not written: the findings were lost with the emulator")
            file.close()
            return
        if result.ended_early or result.findings_dropped:
            cause = "a run ended early" if result.ended_early else "the checker's table was full"
            self.reporter.warn(f"the list in {path} is partial: {cause}")
        listed, image = self.plan.coherency.known, result.images["kernel"]
        entries = known.extended(listed, result.findings, image, complaints(result))
        file.write(known.format_known(entries).encode())


class _Narrator(Watcher):
    """Reports guest time and stalls in a step. Outside one, a user may own the console."""

    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter
        self._is_in_step = False
        self._held: list[Stall] = []

    @contextlib.contextmanager
    def step(self, description: str) -> Iterator[None]:
        self._is_in_step = True
        try:
            with self._reporter.step(description):
                yield
        finally:
            self._is_in_step = False

    def observe(self, now_ns: int) -> None:
        self._reporter.status(f"  ... guest time {now_ns / SECOND:.1f} s")

    def tell_of_stall(self, stall: Stall) -> None:
        self._held.append(stall)
        if self._is_in_step:
            self.release()

    def release(self) -> None:
        while self._held:
            self._reporter.tell(format_stall(self._held.pop(0)))


def carry_out(
    plan: Plan,
    job: Callable[[Run], None],
    reporter: Reporter,
    finish: Callable[[Run], None] = lambda _: None,
    more_outputs: Callable[[Result], Mapping[Path, str]] = lambda _: {},
) -> Result:
    """A whole run. `finish` may add to its result once the machines are gone."""
    run = None
    try:
        with Run(plan, reporter) as run:
            run.perform(job)
            told = list(run.result.mishaps)
            for problem in run.conclude().problems:
                if problem not in told:
                    reporter.tell_error(problem.message)
            finish(run)
            run.publish(more_outputs)
            return run.result
    except OtherWorkError:
        assert plan.resume
        name = plan.resume.snapshot.name
    if run and run.result.workloads:
        raise InputError(
            f"--resume {name}: its run began as this command does, but then went on to other work"
        )
    reporter.warn(
        f"{name} was taken in the middle of other work; "
        "this command starts from its beginning, once the guests have finished that"
    )
    again = replace(plan.without_unfinished_run(), warnings=())
    return carry_out(again, job, reporter, finish, more_outputs)

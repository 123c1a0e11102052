# SPDX-License-Identifier: MIT
"""What every command that boots has in common: outputs, the boot, the result and its status."""

import contextlib
import os
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from . import terminal
from .board import Board
from .build import ensure_built
from .errors import RunError, Status
from .outputs import Output, check_outputs, is_standard_output
from .result import CommandResult, Failure, HostUsage, Result, Totals
from .session import Session
from .shell import UnfinishedCommandError
from .units import SECOND

_DIAGNOSTIC_LINES = 20


@dataclass(frozen=True)
class Plan:
    """A checked request. `outputs` is keyed by option; `inputs` must not be overwritten."""

    board: Board
    seed: int = 0
    timeout_ns: int | None = None
    outputs: Mapping[str, Path] = field(default_factory=dict)
    inputs: tuple[Path, ...] = ()


class Run:
    """A session with its result so far, as a command's job sees them."""

    def __init__(self, session: Session, result: Result) -> None:
        self.session = session
        self.result = result
        self.progress = terminal.Progress()
        session.testbed.observers.append(self.progress.update)

    def boot(self) -> None:
        with self.progress.step("Booting the board and its peer"):
            self.session.boot()

    def warn_of_missing_network(self) -> None:
        if self.session.network_error:
            terminal.tell(f"warning: {terminal.one_line(str(self.session.network_error))}")

    def fail(self, message: str) -> None:
        """Report a failure that need not end the run."""
        self.result.fail(Status.FAILED, Failure(message))
        terminal.tell_error(message)

    def execute(self, on: str, command: str) -> bool:
        """Run, record and show a user's command, and return whether it succeeded."""
        shell = self.session.board if on == "board" else self.session.peer
        record = CommandResult(on, command)
        self.result.commands.append(record)
        try:
            with self.progress.step(f"{on}# {command}"):
                outcome = shell.run(command)
            record.exit, record.output = outcome.exit, outcome.output
        except UnfinishedCommandError as error:
            record.output = error.output
            raise
        finally:
            terminal.show(record.output)
        if record.exit:
            self.fail(f"status {record.exit} on the {on}, from: {command}")
        return not record.exit


def carry_out(plan: Plan, job: Callable[[Run], None]) -> int:
    """Start the machines, let `job` use them, write the outputs and return the exit status."""
    # Checked twice: a mistake should show before the build, and its products are inputs too.
    check_outputs(plan.outputs, plan.inputs)
    artifacts = ensure_built()
    check_outputs(plan.outputs, (artifacts.qemu, artifacts.kernel, artifacts.rootfs))

    started = _host_clocks()
    with contextlib.ExitStack() as stack:
        outputs = {name: stack.enter_context(Output(path)) for name, path in plan.outputs.items()}
        files = {name: output.file for name, output in outputs.items()}
        if any(map(is_standard_output, plan.outputs.values())):
            stack.enter_context(contextlib.redirect_stdout(sys.stderr))
        with Session(
            artifacts,
            plan.board,
            seed=plan.seed,
            timeout_ns=plan.timeout_ns,
            pcap=files.get("--pcap"),
            console_log=files.get("--console-log"),
        ) as session:
            result = _run_job(plan, session, job)
        ended = _host_clocks()
        result.host = HostUsage(*(round(b - a, 3) for a, b in zip(started, ended, strict=True)))
        if "--json" in files:
            files["--json"].write(result.to_json().encode())
        for output in outputs.values():
            output.publish()
    return result.status.exit_status


def _run_job(plan: Plan, session: Session, job: Callable[[Run], None]) -> Result:
    result = Result(
        images=session.images,
        seed=plan.seed,
        timing=plan.board.timing,
        parameters=plan.board.parameters,
    )
    board = session.testbed.board.machine
    try:
        job(Run(session, result))
    except RunError as error:
        result.fail(error.status, Failure(str(error), error.console))
        if error.console:
            terminal.tell("\n  | ".join(["Last console lines:", *error.console]))
        terminal.tell_error(str(error))
    for line in board.diagnostics.splitlines()[:_DIAGNOSTIC_LINES]:
        terminal.tell(f"emulator: {line}")
    result.totals = Totals(board.pause.cycles, board.pause.instructions, board.pause.ns / SECOND)
    return result


def _host_clocks() -> tuple[float, float]:
    """Wall time, and the CPU time of this process and of the children that have ended."""
    return time.monotonic(), sum(os.times()[:4])

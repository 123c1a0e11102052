# SPDX-License-Identifier: MIT
"""The board, as a test or a script sees it."""

import contextlib
import copy
import dataclasses
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from typing_extensions import Self

from ..base.compatibility import add_note
from ..base.declarations import assigned
from ..base.errors import CommandError, InputError, RebootedError, RunError, Status
from ..base.outputs import Output, publish_together
from ..base.units import SECOND
from ..checks.coherency.findings import Finding
from ..checks.faults.injector import FaultResult
from ..checks.kernel_log.reports import KernelReport
from ..checks.stalls.evidence import Stall
from ..measure.profile.phases import Phases
from ..measure.records.workload import WorkloadResult
from ..run.profiler import Profiler
from ..run.result import Problem, Totals
from ..run.run import PCAP
from ..run.saving import take_snapshot
from ..run.verdict import decide
from ..spec.faults import POWER_CUT, RESETS, Fault
from ..spec.parameters import Value
from ..spec.workloads import Traffic
from ..testbed.panel import LedChange, Panel
from ..tools.reports.folder import check_folder, folder_contents, making
from .capture import CaptureReader, Frame
from .host import Host
from .scripted_run import ScriptedRun, nanoseconds, script_plan, script_settings
from .uart import Uart

StrPath = str | os.PathLike[str]

_FRAME_BYTES = range(14, 4097)
_SHORTEST_FRAME = 60
_FAULT_TIMES = ("at", "after", "duration", "delay")


def boot(
    *arguments: StrPath, profile: bool = False, capture: bool = True, **options: object
) -> "Board":
    """Boot the board and its peer, with the options of the command line as words or keywords.

    `profile` makes `Board.profile` possible, and `capture` makes `Board.take_frames` possible.
    """
    plan = script_plan(script_settings(arguments, options), profile=profile)
    run = ScriptedRun(plan, capture=capture)
    with contextlib.ExitStack() as on_failure:
        on_failure.callback(run.close)
        try:
            run.boot()
        except RunError as error:
            if diagnosis := run.diagnosis():
                add_note(error, diagnosis)
            raise
        on_failure.pop_all()
    return Board(run)


class Board(Host):
    """A booted board, from `boot` or the `board` fixture. Time passes only inside its methods."""

    def __init__(
        self, run: ScriptedRun, check_on_close: Callable[[ScriptedRun], None] = ScriptedRun.check
    ) -> None:
        super().__init__(run, run.session.board_shell)
        self.peer = Host(run, run.session.peer_shell)
        self.uart1 = Uart(run)
        self._check_on_close = check_on_close
        self._session = run.session
        self._testbed = run.session.testbed
        self._panel = Panel(self._testbed)
        self._capture = CaptureReader(run.files[PCAP]) if PCAP in run.files else None
        if self._capture:
            self._capture.take()
            if PCAP not in run.plan.outputs:
                self._testbed.watch(self._capture)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if error is None:
            self.close()
            return
        with contextlib.closing(self._run):
            diagnosis = self._run.diagnosis() if isinstance(error, Exception) else ""
            if diagnosis not in str(error):
                add_note(error, diagnosis)

    def close(self) -> None:
        """End the run, and raise for what would fail a command."""
        with contextlib.closing(self._run):
            self._check_on_close(self._run)
        self._run.check_outputs()

    @property
    def parameters(self) -> Mapping[str, Value]:
        return dict(self._session.parameters)

    @property
    def images(self) -> Mapping[str, str]:
        return dict(self._session.images)

    @property
    def totals(self) -> Totals:
        """Cycles, instructions, guest seconds and resets since power-on."""
        return self._session.totals

    @property
    def guest_seconds(self) -> float:
        return self._testbed.now / SECOND

    def sleep(self, seconds: float) -> None:
        """Let guest time pass. A reboot that begins in it is waited for."""
        testbed = self._testbed
        end_ns = testbed.now + nanoseconds("seconds", seconds)
        with self._run.within(None):
            while testbed.now < end_ns:
                with contextlib.suppress(RebootedError):
                    testbed.sleep(end_ns - testbed.now, testbed.board, "sleep")

    def save_snapshot(self, path: StrPath) -> None:
        """Write a file for `boot(resume=path)` or --resume."""
        self._run.plan.check_outputs({"save_snapshot": Path(path)})
        with self._run.within(None), Output(Path(path), is_private=True) as output:
            take_snapshot(self._session).write(output.file)
            output.publish()

    # Traffic

    def iperf(
        self,
        workload: str,
        *,
        seconds: float = 3,
        tool: str = "iperf2",
        streams: int = 1,
        rate: str | None = None,
        length: int | None = None,
    ) -> WorkloadResult:
        """One workload of `bench`. Raises `CommandError` if it fails."""
        given = {"seconds": seconds, "tool": tool, "streams": streams, "rate": rate}
        traffic = assigned(Traffic, [*given.items(), ("length", length)])
        with self._run.within(None):
            return _succeeded(self._session.measure(workload, traffic))

    def profile(
        self,
        workload: str,
        *,
        out: StrPath | None = None,
        phases: StrPath | Iterable[StrPath] = (),
        **iperf_options: Any,
    ) -> WorkloadResult:
        """As `iperf`, with `phases` and `profile` in the result. `out` gets the reports."""
        if not self._run.plan.settings.is_profiled:
            raise InputError("profile() needs a board that was started with profile=True")
        named = [phases] if isinstance(phases, str | os.PathLike) else phases
        phase_files = tuple(map(Path, named))
        if out:
            check_folder(Path(out), [workload], (*self._run.plan.inputs, *phase_files), {})
        profiler = Profiler(
            self._session, Phases(phase_files), with_excerpt=bool(out), inputs=self._run.plan.inputs
        )
        with self._run.within(None):
            profiled = profiler.measure(workload, assigned(Traffic, iperf_options.items()))
        if out:
            result = dataclasses.replace(self._run.examined(), workloads=[profiled.result])
            if error := profiled.result.error:
                result.mishaps = [Problem(Status.FAILED, f"{workload}: {error}")]
            decide(result, self._run.plan.coherency).apply_to(result)
            warnings = list(profiler.warnings())
            with making(Path(out)):
                texts = folder_contents(Path(out), result, {workload: profiled}, warnings)
                publish_together((), texts)
        return _succeeded(profiled.result)

    def send_frame(self, frame: bytes) -> None:
        """Put a frame without FCS on the cable, towards the board. A short one is padded."""
        data = bytes(iter(frame))  # bytes() alone would take a number for a length
        if len(data) not in _FRAME_BYTES:
            limits = f"{_FRAME_BYTES[0]} to {_FRAME_BYTES[-1]}"
            raise InputError(f"a frame must have {limits} bytes, not {len(data)}")
        with self._run.within(None):
            self._testbed.board.machine.receive(data.ljust(_SHORTEST_FRAME, b"\0"))

    def take_frames(self) -> list[Frame]:
        """The frames that have passed the board's jack since the boot or the last call."""
        if not self._capture:
            raise InputError("take_frames() needs a board that was started with capture=True")
        with self._run.within(None):
            return self._capture.take()

    # Faults and resets

    def inject(self, kind: str, **settings: str | float) -> None:
        """Add a fault of docs/faults.md, which counts from now. A number is a time in seconds."""
        for key, value in settings.items():
            if key in _FAULT_TIMES and not isinstance(value, str):
                settings[key] = f"{nanoseconds(key, value)}ns"
        fault = Fault.of({"kind": kind, **settings})
        with self._run.within(None):
            if fault.kind in (POWER_CUT, *RESETS):
                self._session.allow_reboot()
            self._session.faults.add(fault)

    def faults(self) -> list[FaultResult]:
        with self._run.within(None):
            return copy.deepcopy(self._session.faults.results())

    def reset(self) -> None:
        """Reset the board as its watchdog would, and wait until it is up again."""
        self._strike("warm-reset")

    def cut_power(self) -> None:
        """Cut the power, restore it, and wait until the board is up again."""
        self._strike("power-cut")

    def wait_for_reboot(self, *, timeout: float | None = None) -> None:
        """Run until the board has been reset and is up again."""
        with self._run.within(timeout), self._expecting_reboot():
            self._testbed.wait_for_reboot(self._testbed.board.reboots, "reboot")

    def _strike(self, kind: str) -> None:
        with self._run.within(None), self._expecting_reboot():
            self._session.faults.add(Fault.of({"kind": kind}))
            self.wait_for_reboot()

    def _expecting_reboot(self) -> contextlib.AbstractContextManager[None]:
        return self._testbed.expecting_reset(self._session.bring_up.reboot)

    # Diagnosis

    def findings(self) -> list[Finding]:
        """The coherency checker's findings since power-on, known ones too."""
        with self._run.within(None):
            return self._run.so_far().findings

    def check_coherency(self) -> None:
        """Raise `CoherencyError` if a command would now end with status 3."""
        with self._run.within(None):
            self._run.check_coherency()

    def stalls(self) -> list[Stall]:
        """Also after `close`."""
        return list((self._run.so_far() if self._run.answers else self._run.result).stalls)

    def kernel_reports(self) -> list[KernelReport]:
        """The kernel's complaints since power-on, known ones too."""
        with self._run.within(None):
            return self._run.so_far().kernel_reports

    # The button and the other pins

    def press_button(self, seconds: float | None = None) -> None:
        """Hold it for that long, or else until `release_button`."""
        with self._run.within(None):
            if seconds is None:
                self._panel.press()
            else:
                self._panel.hold(nanoseconds("seconds", seconds) / SECOND)

    def release_button(self) -> None:
        with self._run.within(None):
            self._panel.release()

    def leds(self) -> dict[str, bool]:
        """Whether each LED is lit, by name."""
        with self._run.within(None):
            return self._panel.leds

    def led_changes(self) -> list[LedChange]:
        with self._run.within(None):
            return self._panel.changes()

    def radio_changes(self) -> list[LedChange]:
        """Those of the radio's pins "reset" and "boot", which are on while they are pulled low."""
        with self._run.within(None):
            return self._panel.radio_changes()

    def wait_for_led(self, name: str, on: bool = True, *, timeout: float | None = None) -> None:
        with self._run.within(timeout):
            self._panel.wait_for_led(name, on)


def _succeeded(result: WorkloadResult) -> WorkloadResult:
    if result.error:
        raise CommandError(f"{result.name}: {result.error}")
    return result

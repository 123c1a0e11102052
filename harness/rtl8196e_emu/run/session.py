# SPDX-License-Identifier: MIT
"""One run: the board and its peer, from power-on to a shell on each and beyond."""

import contextlib
import copy
import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import IO

from typing_extensions import Self

from ..base.errors import CommandError, EmulatorError, InputError
from ..base.outputs import anonymous_file
from ..base.reporting import SILENT, Reporter
from ..base.units import SECOND
from ..build import Artifacts
from ..checks.coherency.findings import Findings, read_findings
from ..checks.coherency.watches import WatchResult, read_watches, start_watches
from ..checks.contract.probes import set_probes, why_allocations_cannot_fail
from ..checks.faults import power
from ..checks.faults.injector import Injector
from ..checks.kernel_log.monitor import LogMonitor
from ..checks.kernel_log.probing import why_no_interface
from ..checks.stalls.monitor import StallMonitor
from ..emulator.machine import Machine, Pause, Setup, run_together
from ..images.symbols import Symbols
from ..measure.bench.measure import measure
from ..measure.bench.window import WindowObserver
from ..measure.records.workload import WorkloadResult
from ..spec.workloads import WORKLOADS, Traffic
from ..testbed.bring_up import BringUp
from ..testbed.settings import BoardSettings
from ..testbed.shell import Shell
from ..testbed.testbed import Guest, Testbed
from .result import Result, Totals
from .resuming import Resume
from .snapshot.dialogue import Dialogue, OtherWorkError
from .snapshot.file import DIALOGUE_PART, Snapshot
from .snapshot.manifest import HarnessState, UnfinishedRun
from .snapshot.shells import has_unseen_reset, regain_shells
from .start import cold_start, resumed_start


class Instrument:
    """Joins a session for its whole life, as gdb does. The methods are called in this order."""

    def prepare(
        self, board: Setup, peer: Setup, resources: contextlib.ExitStack
    ) -> tuple[Setup, Setup]:
        """Change what the machines are made of. `resources` lasts as long as they do."""
        return board, peer

    def attach(self, session: "Session") -> None:
        """Both machines are paused, at power-on or at the instant of a snapshot."""

    def conclude(self, session: "Session", result: Result, files: Mapping[str, IO[bytes]]) -> None:
        """The work is over, well or not. `files` are the plan's outputs, by option.

        One that is closed here is not published.
        """


class Session:
    """Starts both emulators, paused. Use it as a context manager, and `boot` first."""

    def __init__(
        self,
        artifacts: Artifacts,
        board: BoardSettings | None = None,
        *,
        seed: int = 0,
        timeout_ns: int | None = None,
        pcap: IO[bytes] | None = None,
        console_log: IO[bytes] | None = None,
        instruments: Sequence[Instrument] = (),
        resume: Resume | None = None,
        kernel_options: list[str] | None = None,
        reporter: Reporter = SILENT,
    ) -> None:
        """To `resume`, `board` must be the one that its snapshot describes, with any additions."""
        snapshot = resume.snapshot if resume else None
        self._is_own_boot = bool(resume and resume.is_own_boot)
        self._given = board = board or (snapshot.settings if snapshot else BoardSettings())
        self.settings = snapshot.with_saved_files(board) if snapshot else board
        start = resumed_start(snapshot) if snapshot else cold_start(board, artifacts, seed)
        self.artifacts = artifacts
        self.kernel = start.media.kernel
        # As it was when the session began.
        self.flash = start.media.flash
        self.symbols = board.symbols or Symbols.for_kernel(self.kernel)
        self.images = dict(start.media.digests)
        self.instruments = instruments
        self.reporter = reporter
        self.parameters = board.parameters
        self.cpu_mhz = int(board.parameters["cpu.mhz"])
        self.snapshot = snapshot
        self.kernel_options = (
            snapshot.manifest.settings.kernel_options if snapshot else kernel_options
        )
        self.is_booted = False
        # When a boot loader ran, as far as a `KernelFollower` has seen.
        saved_cycles = snapshot.manifest.settings.loader_cycles if snapshot else []
        self.loader_cycles = [range(*each) for each in saved_cycles]
        self._unfinished = snapshot.manifest.unfinished if snapshot else None
        # Where the timeout counts from.
        self.began_ns = snapshot.ns if snapshot and not self._is_own_boot else 0
        if self._unfinished:
            self.began_ns = self._unfinished.began_ns
        if timeout_ns:
            timeout_ns += self.began_ns
        elif self._unfinished:
            timeout_ns = self._unfinished.timeout_ns

        with contextlib.ExitStack() as resources, anonymous_file() as cable:
            board_setup, peer_setup = start.setups(board, cable, pcap)
            for instrument in instruments:
                board_setup, peer_setup = instrument.prepare(board_setup, peer_setup, resources)
            self.testbed = Testbed(
                Guest(resources.enter_context(Machine(artifacts.qemu, board_setup)), console_log),
                Guest(resources.enter_context(Machine(artifacts.qemu, peer_setup, "peer"))),
                timeout_ns,
            )
            self._equip(start.seed, artifacts)
            if snapshot:
                self._resume(snapshot)
            else:
                self._power_on(start.peer_pause)
            for instrument in instruments:
                instrument.attach(self)
            if snapshot and self._unfinished:
                self._replay(snapshot, self._unfinished)
            self._mark_origin()
            self._resources = resources.pop_all()

    def _equip(self, seed: int, artifacts: Artifacts) -> None:
        testbed = self.testbed
        self.dialogue = Dialogue(lambda: testbed.now)
        for guest in testbed.guests:
            guest.machine.intercept = self.dialogue.exchange
        self.faults = Injector(testbed, self.settings.faults, self.why_allocations_cannot_fail)
        self.stall_monitor = StallMonitor(testbed, self.symbols, self.faults)
        self.log_monitor = LogMonitor(testbed, self.stall_monitor.note_watchdog)
        # The log comes first: a TX timeout is described as it was before the driver's recovery.
        for watcher in (self.faults, self.log_monitor, self.stall_monitor):
            testbed.watch(watcher)
        self.board_shell = Shell(testbed, testbed.board)
        self.peer_shell = Shell(testbed, testbed.peer)
        self.bring_up = BringUp(
            testbed,
            self.board_shell,
            self.peer_shell,
            self.settings,
            seed,
            artifacts.rootfs_tree,
            lambda: why_no_interface(self.log_monitor.messages()),
        )
        # Any other kernel has to see to its own reset, as it would on a board.
        is_bundled_kernel = self.kernel_options is not None
        self.bring_up.sets_panic_timeout = self.settings.allow_panic and is_bundled_kernel

    def why_allocations_cannot_fail(self) -> str | None:
        if not self.settings.is_checked:
            return "needs the checker, which --coherency off and --timing ideal leave out"
        return why_allocations_cannot_fail(self.kernel, self.symbols)

    def follow_kernel(self) -> None:
        """Tell the checker of the present `kernel` and its `symbols`."""
        if self.testbed.board.machine.setup.extras["coherency"]:
            set_probes(self.testbed.board.machine, self.kernel, self.symbols)

    def _power_on(self, peer_pause: Pause) -> None:
        self.testbed.peer.machine.pause = peer_pause
        self.testbed.peer.console.feed(peer_pause.console)
        self.testbed.board.machine.keep_at_reset()
        self.follow_kernel()
        self.faults.power_on()
        start_watches(self.testbed.board.machine, self.settings.watches)

    def _resume(self, snapshot: Snapshot) -> None:
        saved = snapshot.manifest.harness
        if self._unfinished and saved.is_booted and not snapshot.has_files_of(self._given):
            # Copying them needs the shells, which the saved work has.
            raise OtherWorkError
        try:
            pauses = run_together({guest.machine: () for guest in self.testbed.guests}, 0)
        except (InputError, EmulatorError) as error:
            raise snapshot.damaged(error) from error
        if [each.ns for each in pauses] != [saved.board.pause.ns, saved.peer.pause.ns]:
            raise snapshot.damaged("its parts are of different instants")
        self.testbed.board.machine.keep_at_reset()
        self.follow_kernel()
        self._restore(snapshot, saved)
        self.log_monitor.watch_ring()
        new_watches = self.settings.watches[len(snapshot.settings.watches) :]
        start_watches(self.testbed.board.machine, new_watches)
        if not self._unfinished and not saved.is_booted:
            self._add_new_faults(snapshot)

    def _replay(self, snapshot: Snapshot, unfinished: UnfinishedRun) -> None:
        """The machines stay where they are, while the harness finds its way back to them."""
        self._restore(snapshot, unfinished.origin)
        recording = snapshot.parts.get(DIALOGUE_PART, b"")
        self.dialogue.replay(
            snapshot.name,
            recording,
            unfinished.snapshots_ns,
            lambda: self._add_new_faults(snapshot),
        )
        self.testbed.watch(self.dialogue, first=True)

    def _add_new_faults(self, snapshot: Snapshot) -> None:
        self.faults.add_again(self.settings.faults[len(snapshot.settings.faults) :])

    def _add_files(self) -> None:
        courier = self.bring_up.courier
        courier.put_tree(self.peer_shell, self._given.peer_files)
        if not self.bring_up.in_loader:
            courier.put_tree(
                self.board_shell, self._given.flash.memory_files, not self.network_error
            )

    def state(self) -> HarnessState:
        return HarnessState(
            is_booted=self.is_booted,
            skipped_ns=self.testbed.skipped_ns,
            network_error=str(self.network_error) if self.network_error else None,
            board=self.testbed.board.save(),
            peer=self.testbed.peer.save(),
            faults=self.faults.save(),
            stalls=self.stall_monitor.save(),
            log=copy.deepcopy(self.log_monitor.state),
            board_shell=copy.copy(self.board_shell.state),
            peer_shell=copy.copy(self.peer_shell.state),
            serves_dhcp=self.bring_up.serves_dhcp,
        )

    def _restore(self, snapshot: Snapshot, state: HarnessState) -> None:
        self.is_booted = state.is_booted
        self.testbed.skipped_ns = state.skipped_ns
        self.testbed.board.restore(state.board)
        self.testbed.peer.restore(state.peer)
        self.stall_monitor.restore(state.stalls)
        self.log_monitor.state = copy.deepcopy(state.log)
        self.board_shell.state, self.peer_shell.state = map(
            copy.copy, (state.board_shell, state.peer_shell)
        )
        self.bring_up.serves_dhcp = state.serves_dhcp
        self.bring_up.network_error = None
        if state.network_error:
            lines = self.testbed.board.console.last_lines()
            self.bring_up.network_error = CommandError(state.network_error, lines)
        self.bring_up.loader.forget_resets()
        try:
            self.faults.restore(state.faults)
        except IndexError as error:
            raise snapshot.damaged("it names a fault that it lacks") from error

    def _mark_origin(self) -> None:
        """No work is under way, so a recorded dialogue can start from here."""
        self.origin = self.state()
        if self.dialogue.is_recording:
            self.dialogue.record()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def boot(self, show_board: Callable[[bytes], None] | None = None) -> None:
        """Run until both ends have a shell, an address and a link."""
        if not self.is_booted:
            if self.settings.may_reboot and has_unseen_reset(self.testbed):
                power.follow_cut(self.testbed, power.last_cut(self.testbed.board.machine), {})
            self.bring_up.boot(show_board)
            self.is_booted = True
            self.faults.arm()
            self._mark_origin()
        if self.settings.may_reboot:
            self.testbed.allow_resets(self.bring_up.reboot)
        if self.settings.allow_panic:
            self.testbed.allow_panics(self.bring_up.reboot)
        if self.snapshot and not self._unfinished and self.snapshot.manifest.harness.is_booted:
            regain_shells(self.testbed, self.board_shell, self.peer_shell, self.snapshot.manifest)
            self.bring_up.loader.forget_resets()
            if not self._is_own_boot:
                self.bring_up.catch_up(had_panic_timeout=self.snapshot.settings.allow_panic)
                self._add_files()
            # As after a boot, so that the harness's own traffic uses up no fault.
            self._add_new_faults(self.snapshot)
            self._mark_origin()

    def allow_reboot(self) -> None:
        self.settings = dataclasses.replace(self.settings, allow_reboot=True)
        self.testbed.allow_resets(self.bring_up.reboot)

    @property
    def totals(self) -> Totals:
        pause = self.testbed.board.machine.pause
        return Totals(pause.cycles, pause.instructions, pause.ns / SECOND, pause.resets)

    @property
    def network_error(self) -> CommandError | None:
        return self.bring_up.network_error

    def findings(self) -> Findings:
        """The checker's findings since power-on."""
        return read_findings(self.testbed.board.machine, self.symbols)

    def watches(self) -> list[WatchResult]:
        if not self.settings.watches:
            return []
        return read_watches(self.testbed.board.machine, self.symbols)

    def measure(
        self, workload: str, traffic: Traffic, observer: WindowObserver | None = None
    ) -> WorkloadResult:
        if workload not in WORKLOADS:
            raise InputError(f"there is no workload {workload!a}; there are {', '.join(WORKLOADS)}")
        if self.network_error:
            raise self.network_error
        return measure(
            self.testbed,
            self.board_shell,
            self.peer_shell,
            self.bring_up.courier,
            self.faults,
            WORKLOADS[workload],
            traffic,
            observer,
        )

# SPDX-License-Identifier: MIT
"""One run: the board and its peer, from power-on to a shell on each and beyond."""

import contextlib
from collections.abc import Callable
from typing import IO, Any, Self

from . import network, peer, seeds
from .bench.measure import measure
from .bench.window import WindowObserver
from .bench.workloads import WORKLOADS, BenchOptions
from .board import Board
from .build import Artifacts
from .coherency.findings import Findings, read_findings
from .coherency.watches import WatchResult, read_watches, start_watches
from .errors import CommandError
from .faults.injector import Injector
from .flash import FLASH_SIZE, assemble_flash
from .inputs import read_input
from .kernel_image import KernelImage, digest_of, load_kernel
from .machine import Link, Machine, Setup, anonymous_file
from .result import WorkloadResult
from .shell import Shell
from .stalls.monitor import StallMonitor
from .symbols import Symbols
from .testbed import Guest, Testbed

_BRING_UP = f"bring up {network.INTERFACE}"


def own_symbols(kernel: KernelImage) -> Symbols:
    return Symbols.for_kernel(kernel.path, kernel.digest) if kernel.path else Symbols()


class Session:
    """Starts both emulators, paused. Use it as a context manager, and `boot` first."""

    def __init__(
        self,
        artifacts: Artifacts,
        board: Board | None = None,
        *,
        seed: int = 0,
        timeout_ns: int | None = None,
        pcap: IO[bytes] | None = None,
        console_log: IO[bytes] | None = None,
    ) -> None:
        board = board or Board()
        bundled_kernel = load_kernel(artifacts.kernel)
        self.kernel = kernel = board.kernel or bundled_kernel
        self.symbols = board.symbols or own_symbols(kernel)
        rootfs = read_input(artifacts.rootfs, FLASH_SIZE)
        flash = assemble_flash(rootfs)
        self.images = {"kernel": kernel.digest, "rootfs": digest_of(rootfs)}
        # Why the board has no network, if so. That need not keep a user from its shell.
        self.network_error: CommandError | None = None
        self.cpu_mhz = int(board.parameters["cpu.mhz"])
        self._seed = seed
        self._settings = board

        with contextlib.ExitStack() as resources, anonymous_file() as cable:
            checker = dict.fromkeys(("coherency", "call_stacks"), board.is_checked)
            board_setup = Setup(
                board.parameters,
                kernel,
                board.timing,
                seed,
                flash,
                Link(cable, 0, peer.LINK_DELAY_NS),
                pcap,
                {"reload": True, **checker, **board.extras},
            )
            peer_setup = Setup(
                peer.parameters(),
                bundled_kernel,
                peer.TIMING,
                seeds.peer_seed(seed),
                flash,
                Link(cable, 1, peer.LINK_DELAY_NS),
            )
            self.testbed = Testbed(
                Guest(resources.enter_context(Machine(artifacts.qemu, board_setup)), console_log),
                Guest(resources.enter_context(Machine(artifacts.qemu, peer_setup, "peer"))),
                timeout_ns,
            )
            self.faults = Injector(self.testbed, board.faults)
            self.faults.power_on()
            start_watches(self.testbed.board.machine, board.watches)
            self._resources = resources.pop_all()
        self.stall_monitor = StallMonitor(self.testbed, self.symbols)
        self.testbed.observers.append(self.stall_monitor.observe)
        self.testbed.alarms += [self.faults, self.stall_monitor]
        self.testbed.on_hang = self.stall_monitor.explain_hang
        self.board = Shell(self.testbed, self.testbed.board)
        self.peer = Shell(self.testbed, self.testbed.peer)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def boot(self, show_board: Callable[[bytes], None] | None = None) -> None:
        """Run until both ends have a shell, an address and a link."""
        self.testbed.board.console.mirror = show_board
        self.board.wait_for_boot()
        self.testbed.board.console.mirror = None
        self.peer.wait_for_boot()
        for shell in (self.peer, self.board):
            self._begin_network(shell)
        self._finish_boards_network()
        self.peer.finish_checked(_BRING_UP)
        if self._settings.may_reboot:
            self.testbed.reboot = self._reboot
        self.faults.arm()

    def _reboot(self) -> None:
        self.board.wait_for_boot()
        self.testbed.board.console.mirror = None
        self._begin_network(self.board)
        self._finish_boards_network()

    def _begin_network(self, shell: Shell) -> None:
        shell.take_over()
        line = network.configure_line(shell.name, self._seed)
        if shell is self.peer:
            line += f" && {peer.TUNE_LINE}"
        shell.begin(f"{line} && {{ {network.WAIT_FOR_LINK}; }}")

    def _finish_boards_network(self) -> None:
        self.network_error = None
        try:
            self.board.finish_checked(_BRING_UP)
        except CommandError as error:
            self.network_error = error

    def findings(self) -> Findings:
        """The checker's findings since power-on."""
        return read_findings(self.testbed.board.machine, self.symbols)

    def watches(self) -> list[WatchResult]:
        if not self._settings.watches:
            return []
        return read_watches(self.testbed.board.machine, self.symbols)

    def measure(
        self, workload: str, *, observer: WindowObserver | None = None, **options: Any
    ) -> WorkloadResult:
        """Run one workload, with the fields of `BenchOptions` as `options`."""
        if self.network_error:
            raise self.network_error
        return measure(
            self.testbed,
            self.board,
            self.peer,
            WORKLOADS[workload],
            BenchOptions(**options),
            observer,
        )

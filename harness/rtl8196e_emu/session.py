# SPDX-License-Identifier: MIT
"""One run: the board and its peer, from power-on to a shell on each and beyond."""

import contextlib
from collections.abc import Callable, Sequence
from typing import IO, Any, Self

from . import peer, seeds
from .attachment import Attachment
from .bench.measure import measure
from .bench.window import WindowObserver
from .bench.workloads import WORKLOADS, BenchOptions
from .board import Board
from .bring_up import BringUp
from .build import Artifacts
from .coherency.findings import Findings, read_findings
from .coherency.watches import WatchResult, read_watches, start_watches
from .errors import CommandError
from .faults.injector import Injector
from .kernel_image import KernelImage
from .machine import Link, Machine, Setup, anonymous_file
from .media import board_media, bundled_media
from .result import WorkloadResult
from .shell import Shell
from .stalls.monitor import StallMonitor
from .symbols import Symbols
from .testbed import Guest, Testbed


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
        attachments: Sequence[Attachment] = (),
    ) -> None:
        board = board or Board()
        bundled = bundled_media(artifacts)
        media = board_media(board, artifacts, bundled)
        self.kernel = media.kernel
        self.symbols = board.symbols or own_symbols(media.kernel)
        self.images = media.digests
        self.attachments = attachments
        self.parameters = board.parameters
        self.cpu_mhz = int(board.parameters["cpu.mhz"])
        self._settings = board

        with contextlib.ExitStack() as resources, anonymous_file() as cable:
            checker = dict.fromkeys(("coherency", "call_stacks"), board.is_checked)
            board_setup = Setup(
                board.parameters,
                media.kernel if media.starts_kernel else None,
                board.timing,
                seed,
                media.flash,
                Link(cable, 0, peer.LINK_DELAY_NS),
                pcap,
                {"reload": True, **checker, **board.extras},
            )
            peer_setup = Setup(
                peer.parameters(),
                bundled.kernel,
                peer.TIMING,
                seeds.peer_seed(seed),
                bundled.flash,
                Link(cable, 1, peer.LINK_DELAY_NS),
            )
            for attachment in attachments:
                board_setup, peer_setup = attachment.prepare(board_setup, peer_setup, resources)
            self.testbed = Testbed(
                Guest(resources.enter_context(Machine(artifacts.qemu, board_setup)), console_log),
                Guest(resources.enter_context(Machine(artifacts.qemu, peer_setup, "peer"))),
                timeout_ns,
            )
            self.faults = Injector(self.testbed, board.faults)
            self.faults.power_on()
            start_watches(self.testbed.board.machine, board.watches)
            self.stall_monitor = StallMonitor(self.testbed, self.symbols)
            self.testbed.observers.append(self.stall_monitor.observe)
            self.testbed.alarms += [self.faults, self.stall_monitor]
            self.testbed.on_hang = self.stall_monitor.explain_hang
            self.board = Shell(self.testbed, self.testbed.board)
            self.peer = Shell(self.testbed, self.testbed.peer)
            self.bring_up = BringUp(self.testbed, self.board, self.peer, board, seed)
            for attachment in attachments:
                attachment.attach(self)
            self._resources = resources.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def boot(self, show_board: Callable[[bytes], None] | None = None) -> None:
        """Run until both ends have a shell, an address and a link."""
        self.bring_up.boot(show_board)
        if self._settings.may_reboot:
            self.testbed.reboot = self.bring_up.reboot
        self.faults.arm()
        for attachment in self.attachments:
            attachment.booted(self)

    @property
    def network_error(self) -> CommandError | None:
        return self.bring_up.network_error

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

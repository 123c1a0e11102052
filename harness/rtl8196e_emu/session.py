# SPDX-License-Identifier: MIT
"""One run: the board and its peer, from power-on to a shell on each and beyond."""

import contextlib
from collections.abc import Callable
from typing import IO, Any, Self

from . import network, peer, seeds
from .bench.measure import measure
from .bench.workloads import WORKLOADS, BenchOptions
from .board import Board
from .build import Artifacts
from .errors import CommandError
from .flash import FLASH_SIZE, assemble_flash
from .inputs import read_input
from .kernel_image import digest_of, load_kernel
from .machine import Link, Machine, Setup, anonymous_file
from .result import WorkloadResult
from .shell import Shell
from .testbed import Guest, Testbed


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
        kernel = board.kernel or bundled_kernel
        rootfs = read_input(artifacts.rootfs, FLASH_SIZE)
        flash = assemble_flash(rootfs)
        self.images = {"kernel": kernel.digest, "rootfs": digest_of(rootfs)}
        # Why the board has no network, if so. That need not keep a user from its shell.
        self.network_error: CommandError | None = None
        self._seed = seed

        with contextlib.ExitStack() as resources, anonymous_file() as cable:
            board_setup = Setup(
                board.parameters,
                kernel,
                board.timing,
                seed,
                flash,
                Link(cable, 0, peer.LINK_DELAY_NS),
                pcap,
                board.extras,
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
            self._resources = resources.pop_all()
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
            shell.take_over()
            line = network.configure_line(shell.name, self._seed)
            if shell is self.peer:
                line += f" && {peer.TUNE_LINE}"
            shell.begin(f"{line} && {{ {network.WAIT_FOR_LINK}; }}")
        purpose = f"bring up {network.INTERFACE}"
        try:
            self.board.finish_checked(purpose)
        except CommandError as error:
            self.network_error = error
        self.peer.finish_checked(purpose)

    def measure(self, workload: str, **options: Any) -> WorkloadResult:
        """Run one workload, with the fields of `BenchOptions` as `options`."""
        if self.network_error:
            raise self.network_error
        return measure(
            self.testbed, self.board, self.peer, WORKLOADS[workload], BenchOptions(**options)
        )

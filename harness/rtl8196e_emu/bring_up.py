# SPDX-License-Identifier: MIT
"""Takes each end from power-on to a shell, an address and a link."""

from collections.abc import Callable

from . import network, peer
from .board import Board
from .errors import CommandError
from .shell import Shell
from .testbed import Testbed

_PURPOSE = f"bring up {network.INTERFACE}"


class BringUp:
    def __init__(
        self, testbed: Testbed, board: Shell, peer: Shell, settings: Board, seed: int
    ) -> None:
        self._testbed = testbed
        self._board = board
        self._peer = peer
        self._settings = settings
        self._seed = seed
        # Why the board has no network, if so. That need not keep a user from its shell.
        self.network_error: CommandError | None = None

    def boot(self, show_board: Callable[[bytes], None] | None = None) -> None:
        console = self._testbed.board.console
        console.mirror = show_board
        self._board.wait_for_boot()
        console.mirror = None
        self._peer.wait_for_boot()
        for shell in (self._peer, self._board):
            self._begin_network(shell)
        self._finish_boards_network()
        self._peer.finish_checked(_PURPOSE)

    def reboot(self) -> None:
        self._board.wait_for_boot()
        self._testbed.board.console.mirror = None
        self._begin_network(self._board)
        self._finish_boards_network()

    def _begin_network(self, shell: Shell) -> None:
        shell.take_over()
        line = network.configure_line(shell.name, self._seed)
        if shell is self._peer:
            line += f" && {peer.TUNE_LINE}"
        shell.begin(f"{line} && {{ {network.WAIT_FOR_LINK}; }}")

    def _finish_boards_network(self) -> None:
        self.network_error = None
        try:
            self._board.finish_checked(_PURPOSE)
        except CommandError as error:
            self.network_error = error

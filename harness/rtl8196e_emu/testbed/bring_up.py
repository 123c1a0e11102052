# SPDX-License-Identifier: MIT
"""Takes each end from power-on to a shell, an address and a link."""

import contextlib
from collections.abc import Callable
from pathlib import Path

from ..base.errors import CommandError, GuestTimeoutError, RebootedError
from . import dhcp, network, peer
from .loader import Loader
from .login import Login
from .settings import BoardSettings
from .shell import Shell
from .testbed import Testbed
from .transfer import Courier

_PURPOSE = f"bring up {network.INTERFACE}"
# This does something only where /etc/fstab leaves it to be mounted on request.
_MOUNT_USERDATA = "mount /userdata 2>/dev/null; "
# Longer than the watchdog of the community's firmware takes, which a patch may imitate.
_SET_PANIC_TIMEOUT = (
    "read n </proc/sys/kernel/panic; [ $n != 0 ] || echo 2 >/proc/sys/kernel/panic; "
)


class BringUp:
    """The board may end at its loader's prompt instead. A power cut makes its boot start again."""

    def __init__(
        self,
        testbed: Testbed,
        board: Shell,
        peer: Shell,
        settings: BoardSettings,
        seed: int,
        bundled_root: Path,
        why_no_interface: Callable[[], str],
    ) -> None:
        self._testbed = testbed
        self._board = board
        self._peer = peer
        self._settings = settings
        self._seed = seed
        self._why_no_interface = why_no_interface
        self.sets_panic_timeout = False
        self.serves_dhcp = False
        self.startup = settings.startup
        self.courier = Courier(board, peer, bundled_root)
        self.loader = Loader(testbed, self.startup, self.take_over_board)
        board.is_bundled = not self.startup.own_root
        # Why the board has no network, if so. That need not keep a user from its shell.
        self.network_error: CommandError | None = None

    @property
    def in_loader(self) -> bool:
        return self._testbed.board.health.in_loader

    def boot(self, show_board: Callable[[bytes], None] | None = None) -> None:
        board = self._testbed.board
        board.console.mirror = show_board
        # A firmware may wait for its lease before it gives a prompt, but ESC cannot wait.
        is_peer_first = self.startup.own_root and not self.startup.enter_loader
        if is_peer_first:
            self._begin_peer()
            self._finish_peer()
        self._wait_for_prompt(self.startup.enter_loader)
        if self.in_loader and not self.startup.may_stop_in_loader:
            raise GuestTimeoutError(
                "the board stopped at its boot loader's prompt; --enter-loader expects that",
                board.console.last_lines(),
            )
        reboots = board.reboots
        if not is_peer_first:
            self._begin_peer()
        with contextlib.suppress(RebootedError):
            if board.reboots == reboots:
                self._connect_board()
        if not is_peer_first:
            self._finish_peer()
        self.courier.put_tree(self._peer, self._settings.peer_files)
        with contextlib.suppress(RebootedError):
            if board.reboots == reboots:
                self._furnish_board()
        if board.reboots != reboots:
            self.reboot()
        self.loader.forget_resets()

    def _begin_peer(self) -> None:
        self._peer.wait_for_boot()
        self._begin_network(self._peer)

    def _finish_peer(self) -> None:
        self._peer.finish_checked(_PURPOSE)
        self._serve_dhcp()

    def _serve_dhcp(self) -> None:
        """The bundled root file system has no client."""
        if self.startup.own_root and not self.serves_dhcp:
            dhcp.serve_dhcp(self._peer, self.courier)
            self.serves_dhcp = True

    def catch_up(self, *, had_panic_timeout: bool) -> None:
        """Do what this run's boot would have done, and a snapshot's has not."""
        self._serve_dhcp()
        if self.sets_panic_timeout and not had_panic_timeout and not self.in_loader:
            self._board.check(_SET_PANIC_TIMEOUT, "set its panic timeout")

    def reboot(self) -> None:
        while True:
            self._wait_for_prompt()
            with contextlib.suppress(RebootedError):
                self.take_over_board()
                return

    def take_over_board(self) -> None:
        """The board has come to a prompt."""
        self._connect_board()
        self._furnish_board()

    def _wait_for_prompt(self, hold_escape: bool = False) -> None:
        while True:
            with contextlib.suppress(RebootedError):
                if self.startup.own_root or self.startup.has_loader:
                    Login(self._testbed, self.startup).wait("boot", hold_escape=hold_escape)
                else:
                    self._board.wait_for_boot()
                break
        self._testbed.board.console.mirror = None

    def _begin_network(self, shell: Shell) -> None:
        shell.take_over()
        line = network.configure_line(shell.name, self._seed, shell.is_bundled)
        if shell is self._peer:
            line += f" && {peer.TUNE_LINE}"
        else:
            first_steps = (
                _SET_PANIC_TIMEOUT * self.sets_panic_timeout,
                _MOUNT_USERDATA * self.startup.has_userdata,
                dhcp.WAIT_FOR_LEASE * self.startup.own_root,
            )
            line = "".join(first_steps) + line
        shell.begin(f"{line} && {{ {network.WAIT_FOR_LINK}; }}")

    def _connect_board(self) -> None:
        self.network_error = None
        if self.in_loader:
            return
        self._begin_network(self._board)
        try:
            self._board.finish_checked(_PURPOSE)
        except CommandError as error:
            self.network_error = error
            if self._board.run(f"[ -e {network.SYSFS} ]").exit:
                message = f"the board failed to {_PURPOSE}: {self._why_no_interface()}"
                self.network_error = CommandError(message, error.console)

    def _furnish_board(self) -> None:
        if self.in_loader:
            return
        # A reset may come in the middle of one of the peer's commands.
        has_network = not self.network_error and not self._peer.is_in_command
        self.courier.put_tree(self._board, self._settings.flash.memory_files, has_network)

# SPDX-License-Identifier: MIT
"""Getting both shells ready for new work, whatever they were doing when they were saved."""

from collections.abc import Sequence

from .. import __version__
from ..shell import Shell
from ..testbed import Testbed
from ..units import MILLISECOND
from .manifest import Manifest

_INTERRUPT = b"\x03"
_INTERRUPT_TIME = 200 * MILLISECOND
# The variable is that of the workloads.
_STOP_IPERF_SERVER = "{ kill -9 $server; wait $server; } 2>/dev/null; true"


def regain_shells(testbed: Testbed, shells: Sequence[Shell], manifest: Manifest) -> None:
    """With idle shells, no time passes."""
    saved = manifest.harness
    if saved.board.health.in_loader:
        shells = [shell for shell in shells if shell.guest is not testbed.board]
    for shell in shells:
        if shell.guest is testbed.board and saved.board.was_interactive:
            shell.guest.machine.type(_INTERRUPT)
            testbed.sleep(_INTERRUPT_TIME, shell.guest, "leave the user's command")
            shell.take_over()
    if any(shell.is_busy for shell in shells):
        for shell in shells:
            shell.wait("finish the command that was under way")
        for shell in shells:
            shell.check(_STOP_IPERF_SERVER, "stop its iperf server")
    if manifest.version != __version__:
        # The guests hold the shell functions of the version that booted them.
        for shell in shells:
            shell.take_over()

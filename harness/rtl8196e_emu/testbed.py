# SPDX-License-Identifier: MIT
"""The board and its peer on one cable, advanced together in guest time."""

from collections.abc import Callable, Mapping, Sequence
from typing import IO

from .console import Console
from .errors import GuestTimeoutError
from .health import HealthMonitor
from .machine import Machine, run_together
from .units import MILLISECOND, SECOND

DEFAULT_STEP_TIMEOUT = 120 * SECOND
_SLICE = 50 * MILLISECOND


class Guest:
    """A machine that runs Linux, with what is known of its console and its health."""

    def __init__(self, machine: Machine, console_log: IO[bytes] | None = None) -> None:
        self.name = machine.name
        self.machine = machine
        self.console = Console(console_log)
        self.health = HealthMonitor(machine.type)


class Testbed:
    """Owns the clock. `timeout_ns` bounds the whole run; without it, each wait has a bound."""

    def __init__(self, board: Guest, peer: Guest, timeout_ns: int | None = None) -> None:
        self.board = board
        self.peer = peer
        self.guests = (board, peer)
        self.timeout_ns = timeout_ns
        self.has_dead_guest = False
        self.observers: list[Callable[[int], None]] = []
        board.health.limit_boot_silence = timeout_ns is None

    @property
    def now(self) -> int:
        return self.board.machine.pause.ns

    def advance(self, until_ns: int, watch: Mapping[Guest, Sequence[bytes]] | None = None) -> None:
        """Run for one slice at most, and raise if a guest has died."""
        self._run_slice(until_ns, watch or {})
        while any(guest.health.dying for guest in self.guests):
            self._run_slice(self.now + _SLICE, {})

    def _run_slice(self, until_ns: int, watch: Mapping[Guest, Sequence[bytes]]) -> None:
        watches = {guest.machine: watch.get(guest, ()) for guest in self.guests}
        pauses = run_together(watches, min(until_ns, self.now + _SLICE))
        for guest, pause in zip(self.guests, pauses, strict=True):
            guest.console.feed(pause.console)
        for observer in self.observers:
            observer(self.now)
        for guest, pause in zip(self.guests, pauses, strict=True):
            if verdict := guest.health.examine(pause):
                self.has_dead_guest = True
                message = f"at {self.now / SECOND:.3f} s the {guest.name} {verdict.reason}"
                raise verdict.error(message, guest.console.last_lines())

    def sleep(self, duration_ns: int, guest: Guest, purpose: str) -> None:
        """Let time pass, as part of waiting for `guest` to fulfil `purpose`."""
        end = self.now + duration_ns
        while self.now < end:
            if self.timeout_ns and self.now >= self.timeout_ns:
                raise self.timeout(guest, purpose)
            self.advance(min(end, self.timeout_ns or end))

    def deadline(self, expected_ns: int = 0) -> int:
        """The time at which to give up a step that starts now and should take `expected_ns`."""
        return self.timeout_ns or self.now + expected_ns + DEFAULT_STEP_TIMEOUT

    def wait_until(
        self,
        condition: Callable[[], bool],
        guest: Guest,
        purpose: str,
        watch: Mapping[Guest, Sequence[bytes]],
        expected_ns: int = 0,
    ) -> None:
        """Run until `condition` holds. It is tested after each slice and each watched string."""
        deadline = self.deadline(expected_ns)
        while not condition():
            if self.now >= deadline:
                raise self.timeout(guest, purpose)
            self.advance(deadline, watch)

    def wait_for(self, guest: Guest, text: bytes, purpose: str) -> None:
        """Run until the guest's unread output holds `text`."""
        self.wait_until(lambda: text in guest.console.unread, guest, purpose, {guest: [text]})

    def timeout(self, guest: Guest, purpose: str) -> GuestTimeoutError:
        return GuestTimeoutError(
            f"timed out at {self.now / SECOND:.3f} s of guest time (see --timeout), "
            f"waiting for the {guest.name} to {purpose}",
            guest.console.last_lines(),
        )

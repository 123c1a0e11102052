# SPDX-License-Identifier: MIT
"""The board and its peer on one cable, advanced together in guest time."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import IO

from ..base.errors import GuestTimeoutError, RebootedError
from ..base.units import MILLISECOND, SECOND
from ..emulator.machine import Machine, Pause, run_together
from .console import Console
from .health import HealthMonitor, HealthState

DEFAULT_STEP_TIMEOUT = 120 * SECOND
_SLICE = 50 * MILLISECOND
# A wait's last slices are all looked at, as evidence for its timeout.
_LAST_SLICES = 6
_MOST_QUIET_SLICES = 100


class Watcher:
    """Follows a testbed's time. Override what is needed; nothing here reaches a guest."""

    @property
    def due_ns(self) -> int | None:
        """When it wants a pause inside a slice. No wait and no `observe` sees such a pause."""
        return None

    def ring(self) -> None:
        """`due_ns` has come."""

    def observe(self, now_ns: int) -> None:
        """A slice has ended."""

    def is_at_ease(self) -> bool:
        """Whether it needs no slice in which the board only ticks and its switch rests."""
        return True

    def explain_hang(self, reason: str) -> None:
        """The board hangs, or a wait has run out."""

    def confirms_oops(self) -> bool:
        """Whether an oops on the board's console is the kernel's own."""
        return False


@dataclass(frozen=True, kw_only=True)
class GuestState:
    """What a snapshot keeps of a guest, besides its machine."""

    pause: Pause
    unread: bytes
    recent: bytes
    # Whether a user had the console, and has left it in an unknown state.
    was_interactive: bool
    health: HealthState
    reboots: int


class Guest:
    """A machine that runs Linux, with what is known of its console and its health."""

    def __init__(self, machine: Machine, console_log: IO[bytes] | None = None) -> None:
        self.name = machine.name
        self.machine = machine
        self.console = Console(console_log)
        self.health = HealthMonitor(machine.type)
        self.reboots = 0
        # The output of a slice under way, which the console gets at its end.
        self.slice_output = b""

    def save(self) -> GuestState:
        return GuestState(
            pause=self.machine.pause,
            unread=bytes(self.console.unread) + self.slice_output,
            recent=self.console.recent + self.slice_output,
            was_interactive=self.health.booted and self.console.mirror is not None,
            health=self.health.save(),
            reboots=self.reboots,
        )

    def restore(self, state: GuestState) -> None:
        self.machine.pause = state.pause
        self.console.unread[:] = state.unread
        self.console.recent = state.recent
        self.health.restore(state.health)
        self.reboots = state.reboots


class Testbed:
    """Owns the clock. `timeout_ns` bounds the whole run; without it, each wait has a bound."""

    def __init__(self, board: Guest, peer: Guest, timeout_ns: int | None = None) -> None:
        self.board = board
        self.peer = peer
        self.guests = (board, peer)
        self.timeout_ns = timeout_ns
        self.has_dead_guest = False
        self.watchers: list[Watcher] = []
        # The end of the last quiet slice that they were spared.
        self.skipped_ns = 0
        # Brings the board up after a reset. Without it, a reset is a crash.
        self._bring_up: Callable[[], None] | None = None
        # Likewise, for the reset that follows a panic.
        self._bring_up_after_panic: Callable[[], None] | None = None
        board.health.limit_boot_silence = timeout_ns is None

    def watch(self, watcher: Watcher, *, first: bool = False) -> None:
        self.watchers.insert(0 if first else len(self.watchers), watcher)

    @contextlib.contextmanager
    def watched_by(self, watcher: Watcher) -> Iterator[None]:
        self.watch(watcher)
        try:
            yield
        finally:
            self.watchers.remove(watcher)

    def allow_resets(self, bring_up: Callable[[], None]) -> None:
        self._bring_up = bring_up

    def allow_panics(self, bring_up: Callable[[], None]) -> None:
        self._bring_up_after_panic = bring_up
        self.board.health.allows_panic = True

    @contextlib.contextmanager
    def expecting_reset(self, bring_up: Callable[[], None]) -> Iterator[None]:
        usual, self._bring_up = self._bring_up, bring_up
        try:
            yield
        finally:
            self._bring_up = usual

    @property
    def survives_reset(self) -> bool:
        return self._bring_up is not None

    @property
    def now(self) -> int:
        return self.board.machine.pause.ns

    def advance(self, until_ns: int, watch: Mapping[Guest, Sequence[bytes]] | None = None) -> None:
        """Run for one slice at most, not counting quiet ones, and raise if a guest has died."""
        self._run_slice(until_ns, watch or {})
        while any(guest.health.dying for guest in self.guests):
            self._run_slice(self.now + _SLICE, {})

    def _run_slice(self, until_ns: int, watch: Mapping[Guest, Sequence[bytes]]) -> None:
        start_ns = self.now
        self._run(min(until_ns, start_ns + _SLICE), watch, self._quiet_slices(until_ns))
        if self.now > start_ns + _SLICE:
            self.skipped_ns = self.now - 1 - (self.now - 1 - start_ns) % _SLICE
        for watcher in self.watchers:
            watcher.observe(self.now)
        ailments = [guest.health.examine(guest.machine.pause) for guest in self.guests]
        for guest in self.guests:
            # The peer's oops would end in a panic.
            confirming = self.watchers if guest is self.board else ()
            if guest.health.dying and not any(each.confirms_oops() for each in confirming):
                guest.health.dismiss_oops()
        health = self.board.health
        bring_up = None if health.has_crashed else self._bring_up
        if health.awaits_reset:
            bring_up = self._bring_up_after_panic
        if bring_up and health.was_reset(self.board.machine.pause):
            self._reboot(bring_up)
            return
        for guest, ailment in zip(self.guests, ailments, strict=True):
            if ailment:
                self.has_dead_guest = True
                message = f"at {self.now / SECOND:.3f} s the {guest.name} {ailment.reason}"
                error = ailment.error(message, guest.console.last_lines())
                if guest is self.board and isinstance(error, GuestTimeoutError):
                    self._explain_hang(f"the board {ailment.reason}")
                raise error

    def _quiet_slices(self, until_ns: int) -> int:
        """How many slices may pass unseen, before one at whose end something is due."""
        limit_ns = min(
            until_ns - _LAST_SLICES * _SLICE,
            self.now + _MOST_QUIET_SLICES * _SLICE,
            *(guest.health.calm_until_ns for guest in self.guests),
            *self._dues(),
        )
        count = int(limit_ns - self.now) // _SLICE - 1
        return count if count > 0 and all(each.is_at_ease() for each in self.watchers) else 0

    def _dues(self) -> list[int]:
        return [due_ns for each in self.watchers if (due_ns := each.due_ns) is not None]

    def _explain_hang(self, reason: str) -> None:
        for watcher in self.watchers:
            watcher.explain_hang(reason)

    def _run(
        self, end_ns: int, watch: Mapping[Guest, Sequence[bytes]], quiet_slices: int = 0
    ) -> None:
        """Run to the pause that would come without watchers, and leave all its output in it."""
        watches = {guest.machine: watch.get(guest, ()) for guest in self.guests}
        while True:
            pauses = run_together(watches, min([end_ns, *self._dues()]), quiet_slices, _SLICE)
            for guest in self.guests:
                guest.slice_output += guest.machine.pause.console
            end_ns = min([end_ns, *(each.stop_ns for each in pauses if each.stop_ns is not None)])
            for watcher in self.watchers:
                if watcher.due_ns is not None and watcher.due_ns <= self.now:
                    watcher.ring()
            if self.now >= end_ns:
                break
        for guest in self.guests:
            text, guest.slice_output = guest.slice_output, b""
            if text != guest.machine.pause.console:
                guest.machine.pause = dataclasses.replace(guest.machine.pause, console=text)
            guest.console.feed(text)

    def run_on(self, duration_ns: int) -> None:
        """Let time pass in a run that is over, judging nothing."""
        self._run(self.now + duration_ns, {})

    def follow_new_boot(self) -> None:
        board = self.board
        board.health = HealthMonitor(board.machine.type, board.machine.pause)
        board.health.limit_boot_silence = self.timeout_ns is None
        board.console.take()

    def _reboot(self, bring_up: Callable[[], None]) -> None:
        self.follow_new_boot()
        # A reset or a panic during this boot is a crash, or a boot loop would never end.
        usual, self._bring_up = self._bring_up, None
        bring_up()
        self._bring_up = usual
        self.board.health.allows_panic = self._bring_up_after_panic is not None
        self.board.reboots += 1

    def _advance_for(
        self, guest: Guest, purpose: str, until_ns: int, watch: Mapping[Guest, Sequence[bytes]]
    ) -> None:
        reboots = guest.reboots
        self.advance(until_ns, watch)
        if guest.reboots != reboots:
            raise RebootedError(f"the {guest.name} was reset before it could {purpose}")

    def sleep(self, duration_ns: int, guest: Guest, purpose: str) -> None:
        """Let time pass, as part of waiting for `guest` to fulfil `purpose`."""
        end = self.now + duration_ns
        while self.now < end:
            self.check_deadline(self.timeout_ns, guest, purpose)
            self._advance_for(guest, purpose, min(end, self.timeout_ns or end), {})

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
            self.check_deadline(deadline, guest, purpose)
            self._advance_for(guest, purpose, deadline, watch)

    def wait_for(self, guest: Guest, text: bytes, purpose: str) -> None:
        """Run until the guest's unread output holds `text`."""
        self.wait_until(lambda: text in guest.console.unread, guest, purpose, {guest: [text]})

    def wait_for_reboot(self, known_reboots: int, purpose: str) -> None:
        deadline = self.deadline()
        while self.board.reboots == known_reboots:
            self.check_deadline(deadline, self.board, purpose)
            self.advance(deadline)

    def check_deadline(self, deadline_ns: int | None, guest: Guest, purpose: str) -> None:
        if deadline_ns is None or self.now < deadline_ns:
            return
        error = GuestTimeoutError(
            f"timed out at {self.now / SECOND:.3f} s of guest time (see --timeout), "
            f"waiting for the {guest.name} to {purpose}",
            guest.console.last_lines(),
        )
        self._explain_hang(f"the {guest.name} did not {purpose} in time")
        raise error

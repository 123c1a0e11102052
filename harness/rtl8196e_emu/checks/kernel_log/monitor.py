# SPDX-License-Identifier: MIT
"""Follows the board's kernel log through boots and resets. It takes no guest time."""

import copy
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from ...base.units import MIB, MILLISECOND
from ...testbed.testbed import Testbed, Watcher
from .reports import LONGEST_GAP, WATCHDOG, Collector, KernelReport
from .ring import LARGER_RING, Message, RingReader

# During a boot the ring is looked for this often, where kernels are linked.
_SEARCH_GAP = 500 * MILLISECOND
_KERNEL_BYTES = 8 * MIB
_CONSOLE_TIME = re.compile(r"^\[ *\d+\.\d+\] ")
_LONGEST_LINE = 1024


@dataclass
class LogState:
    """What a snapshot keeps."""

    collector: Collector = field(default_factory=Collector)
    resets: int | None = None
    ring: int | None = None
    next: int = 0
    # Whether this boot's ring, or that it has none, is known for good.
    is_settled: bool = False
    may_move: bool = False
    search_ns: int = 0
    # The last boot's ring stays in memory until the next kernel is loaded over it.
    old_ring: tuple[int, bytes] | None = None
    console_line: bytes = b""
    last_report_ns: int | None = None


class LogMonitor(Watcher):
    """Where it finds no ring, it reads the console."""

    def __init__(self, testbed: Testbed, on_tx_timeout: Callable[[], None]) -> None:
        self.state = LogState()
        self.on_tx_timeout = on_tx_timeout
        self._testbed = testbed
        self._board = testbed.board
        self._reader = RingReader(testbed.board.machine)

    def watch_ring(self) -> None:
        if self.state.ring is not None:
            self._reader.pause_before_it_fills(self.state.ring)

    @property
    def is_printing(self) -> bool:
        """Whether a report may not be whole yet."""
        last_ns = self.state.last_report_ns
        is_recent = last_ns is not None and self._testbed.now - last_ns < LONGEST_GAP
        return is_recent and self.state.collector.headline is not None

    def observe(self, now_ns: int) -> None:
        state, health = self.state, self._board.health
        self._follow_resets()
        # While an oops is not fatal, the console may be quoting the log.
        if state.is_settled and state.ring is None and health.oops_is_fatal:
            self._read_console(self._board.machine.pause.console)
        if health.booted or (state.ring is None and now_ns >= state.search_ns):
            ring, state.search_ns = state.ring, now_ns + _SEARCH_GAP
            self._search(for_good=health.booted)
            if state.ring != ring:
                self.watch_ring()
        self._read()

    def reports(self) -> list[KernelReport]:
        """All so far, oldest first. Asking changes nothing."""
        state, self.state = self.state, copy.deepcopy(self.state)
        on_tx_timeout, self.on_tx_timeout = self.on_tx_timeout, lambda: None
        try:
            self._follow_resets()
            self._search(for_good=True)
            self._read(to_the_end=True)
            return self.state.collector.reports
        finally:
            self.state, self.on_tx_timeout = state, on_tx_timeout

    def messages(self) -> list[Message]:
        """Those of this boot that are still there. Asking changes nothing."""
        ring = self.state.ring
        if ring is None and not self.state.is_settled and not self._board.health.in_loader:
            ring = self._reader.find(_KERNEL_BYTES)
        if ring is None:
            lines = self._board.console.last_lines()
            return [Message(self._testbed.now, _CONSOLE_TIME.sub("", line)) for line in lines]
        return self._reader.read(ring, 0, to_the_end=True).messages

    def confirms_oops(self) -> bool:
        """Whether what the console shows may be an oops, and is no mere quotation."""
        return self.state.ring is None or any(report.is_crash for report in self.reports())

    def _follow_resets(self) -> None:
        state, resets = self.state, self._board.machine.pause.resets
        if state.resets not in (None, resets):
            self._read(to_the_end=True, before_reset=True)
            state.collector.note_reset()
            if state.ring is not None:
                state.old_ring = state.ring, self._reader.header(state.ring)
            state.is_settled, state.ring, state.next, state.search_ns = False, None, 0, 0
        state.resets = resets

    def _search(self, *, for_good: bool) -> None:
        state, board = self.state, self._board
        if (
            state.is_settled
            or board.health.in_loader
            or board.health.was_reset(board.machine.pause)
        ):
            return
        state.is_settled = for_good
        if state.ring is not None and not state.may_move:
            return
        found = self._reader.find(None if for_good else _KERNEL_BYTES)
        if found is not None and state.old_ring == (found, self._reader.header(found)):
            found = None
        state.ring, state.may_move = found, False
        if for_good and found is None:
            self._read_console(board.console.recent)

    def _read(self, *, to_the_end: bool = False, before_reset: bool = False) -> None:
        state = self.state
        if state.ring is None:
            return
        reading = self._reader.read(
            state.ring, state.next, to_the_end=to_the_end, before_reset=before_reset
        )
        state.next = reading.next
        if reading.lost:
            state.collector.note_loss()
        state.may_move |= any(LARGER_RING in message.text for message in reading.messages)
        self._take(reading.messages)

    def _read_console(self, output: bytes) -> None:
        *lines, rest = (self.state.console_line + output).split(b"\n")
        self.state.console_line = rest[:_LONGEST_LINE]
        texts = (line.decode(errors="replace").strip("\r") for line in lines)
        self._take(Message(self._testbed.now, _CONSOLE_TIME.sub("", text)) for text in texts)

    def _take(self, messages: Iterable[Message]) -> None:
        collector = self.state.collector
        for message in messages:
            collector.add(message)
            if collector.headline and collector.writing is not None:
                self.state.last_report_ns = self._testbed.now
            if WATCHDOG.search(message.text):
                self.on_tx_timeout()

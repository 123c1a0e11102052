# SPDX-License-Identifier: MIT
"""Notices stalls from outside the guest. Its pauses change nothing in a run that goes on."""

import dataclasses
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from ..machine import Pause
from ..symbols import Symbols
from ..testbed import Testbed
from ..units import MILLISECOND, SECOND
from . import evidence
from .evidence import Observation, Stall

HANG = "hang"
INTERRUPT_STORM = "interrupt-storm"
TX_TIMEOUT = "tx-timeout"

_OBSERVATION_GAP = 50 * MILLISECOND
_WINDOW_OBSERVATIONS = 5
_SAMPLES = 200
# A prime, so that samples keep step with no timer.
_SAMPLE_GAP_NS = 100_003

# A storm leaves the CPU no sleep for a whole window, and its source is either never cleared or
# taken far more often than full frames can arrive.
_STORM_RAISED_PERCENT = 90
_STORM_PER_SECOND = 30_000

_WATCHDOG_MESSAGE = b"NETDEV WATCHDOG"
# For a kernel that says nothing.
_TX_PATIENCE = 5 * SECOND


@dataclass(frozen=True, kw_only=True)
class MonitorState:
    """What a snapshot keeps of a monitor."""

    stalls: list[Stall]
    due_ns: int | None
    window: list[Observation]
    samples: list[Pause]
    unfinished: list[Stall]
    console_tail: bytes
    tx_stuck_since_ns: int | None
    tx_suspicion: Stall | None


class StallMonitor:
    """An observer and an alarm of the testbed. It reports the first stall of each kind."""

    def __init__(self, testbed: Testbed, symbols: Symbols) -> None:
        self.stalls: list[Stall] = []
        self.listeners: list[Callable[[Stall], None]] = []
        self.due_ns: int | None = None

        self._testbed = testbed
        self._board = testbed.board
        self.symbols = symbols
        self._window: deque[Observation] = deque(maxlen=_WINDOW_OBSERVATIONS)
        self._samples: list[Pause] = []
        # Stalls that wait for their samples.
        self._unfinished: list[Stall] = []
        self._console_tail = b""
        self._tx_stuck_since_ns: int | None = None
        # A driver answers a timeout by resetting its rings, so the evidence is taken before.
        self._tx_suspicion: Stall | None = None

    def save(self) -> MonitorState:
        return MonitorState(
            stalls=list(self.stalls),
            due_ns=self.due_ns,
            window=list(self._window),
            samples=list(self._samples),
            unfinished=list(self._unfinished),
            console_tail=self._console_tail,
            tx_stuck_since_ns=self._tx_stuck_since_ns,
            tx_suspicion=self._tx_suspicion,
        )

    def restore(self, state: MonitorState) -> None:
        self.stalls[:] = state.stalls
        self.due_ns = state.due_ns
        self._window = deque(state.window, maxlen=_WINDOW_OBSERVATIONS)
        self._samples = list(state.samples)
        self._unfinished = list(state.unfinished)
        self._console_tail = state.console_tail
        self._tx_stuck_since_ns = state.tx_stuck_since_ns
        self._tx_suspicion = state.tx_suspicion

    def observe(self, now: int) -> None:
        if report := self._board.machine.skipped_report:
            self._window.append(Observation(self._testbed.skipped_ns, report))
        text = self._console_tail + self._board.machine.pause.console
        self._console_tail = text[1 - len(_WATCHDOG_MESSAGE) :]
        # While an oops is not fatal, the console may be quoting the kernel's log.
        if _WATCHDOG_MESSAGE in text and self._board.health.oops_is_fatal:
            self._note_tx_timeout("the kernel's watchdog found the TX queue stopped")
        # A skipped slice counts as observed: no stall can have begun before its end.
        observed_ns = max(self._window[-1].ns, self._testbed.skipped_ns) if self._window else None
        if observed_ns is not None and now - observed_ns < _OBSERVATION_GAP:
            return
        self._take_observation()
        if len(self._window) == _WINDOW_OBSERVATIONS:
            self._look_for_storm()
            self._look_for_stuck_tx()

    def is_at_ease(self) -> bool:
        """Whether it has just seen that no frame waits to be sent."""
        last = self._window[-1] if self._window else None
        return last is not None and last.ns == self._testbed.now and not last.has_frames_to_send

    def ring(self) -> None:
        self._samples.append(self._board.machine.pause)
        self.due_ns = self._testbed.now + _SAMPLE_GAP_NS
        if len(self._samples) >= _SAMPLES:
            self.finish()

    def explain_hang(self, reason: str) -> None:
        """The run is over, so the board may run on for its samples."""
        if self._is_new(HANG):
            self._take_observation()
            self._begin(HANG, reason)
            self._testbed.run_on(_SAMPLES * _SAMPLE_GAP_NS)
            self.finish()

    def finish(self) -> None:
        """Complete the stalls under way with the samples so far."""
        samples = self._samples or [self._board.machine.pause]
        unfinished, self._unfinished, self._samples, self.due_ns = self._unfinished, [], [], None
        for stall in unfinished:
            machine = self._board.machine
            symbols = self.symbols.at_cycle(machine.pause.cycles - 1)
            places, stack = evidence.profile_of(samples, machine, symbols)
            sampled = dataclasses.replace(stall, samples=len(samples), places=places, stack=stack)
            if stall.summary:
                self._publish(sampled)
            elif self._tx_stuck_since_ns is not None:
                self._tx_suspicion = sampled

    def _take_observation(self) -> None:
        self._window.append(Observation(self._testbed.now, self._board.machine.report()))

    def _look_for_storm(self) -> None:
        first, last = self._window[0], self._window[-1]
        if first.idle_cycles != last.idle_cycles or not self._is_new(INTERRUPT_STORM):
            return
        for rate in evidence.interrupt_rates(first, last):
            is_stuck = rate.per_second and rate.raised_percent >= _STORM_RAISED_PERCENT
            if is_stuck or rate.per_second >= _STORM_PER_SECOND:
                how = "is never cleared" if is_stuck else "leaves the CPU no rest"
                self._begin(INTERRUPT_STORM, f"the interrupt of {rate.device} {how}")
                return

    def _look_for_stuck_tx(self) -> None:
        first, last = self._window[0], self._window[-1]
        is_waiting = all(each.has_frames_to_send for each in self._window)
        if not is_waiting or first.tx_frames != last.tx_frames:
            self._tx_stuck_since_ns = self._tx_suspicion = None
        elif self._tx_stuck_since_ns is None:
            self._tx_stuck_since_ns = first.ns
            if self._is_new(TX_TIMEOUT):
                self._begin(TX_TIMEOUT, "")
        elif last.ns - self._tx_stuck_since_ns >= _TX_PATIENCE:
            self._note_tx_timeout(f"the switch has sent no frame for {_TX_PATIENCE // SECOND} s")

    def _note_tx_timeout(self, summary: str) -> None:
        if not self._is_new(TX_TIMEOUT) or not self._window:
            return
        if suspicion := self._tx_suspicion:
            latest = self._describe(TX_TIMEOUT, summary)
            self._publish(
                dataclasses.replace(
                    latest,
                    samples=suspicion.samples,
                    places=suspicion.places,
                    stack=suspicion.stack,
                )
            )
        else:
            self._begin(TX_TIMEOUT, summary)

    def _is_new(self, kind: str) -> bool:
        stalls = (*self.stalls, *self._unfinished)
        return not any(stall.kind == kind and stall.summary for stall in stalls)

    def _begin(self, kind: str, summary: str) -> None:
        """Without a summary, it is only a suspicion."""
        self._unfinished.append(self._describe(kind, summary))
        self._samples = []
        self.due_ns = self._testbed.now + _SAMPLE_GAP_NS

    def _describe(self, kind: str, summary: str) -> Stall:
        first, last = self._window[0], self._window[-1]
        return Stall(
            kind=kind,
            summary=summary,
            guest_seconds=last.ns / SECOND,
            window_seconds=(last.ns - first.ns) / SECOND,
            busy_percent=evidence.busy_percent(first, last),
            interrupts=evidence.interrupt_rates(first, last),
            samples=0,
            places=[],
            stack=[],
            rings=evidence.rings_of(last),
            registers=evidence.registers_of(last),
        )

    def _publish(self, stall: Stall) -> None:
        self.stalls.append(stall)
        for listener in self.listeners:
            listener(stall)

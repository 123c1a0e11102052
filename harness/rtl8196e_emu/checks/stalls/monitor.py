# SPDX-License-Identifier: MIT
"""Notices stalls from outside the guest. Its pauses change nothing in a run that goes on."""

import dataclasses
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from ...base.units import MILLISECOND, SECOND
from ...emulator.machine import Pause
from ...images.symbols import Symbols
from ...spec.faults import NO_MEMORY, UART_STUCK
from ...testbed.testbed import Testbed, Watcher
from ..faults.injector import Injector
from . import evidence
from .evidence import Observation, Stall
from .storms import SWITCH, Storm, find_storm

HANG = "hang"
INTERRUPT_STORM = "interrupt-storm"
TX_TIMEOUT = "tx-timeout"

_OBSERVATION_GAP = 50 * MILLISECOND
_WINDOW_OBSERVATIONS = 5
_SAMPLES = 200
# A prime, so that samples keep step with no timer.
_SAMPLE_GAP_NS = 100_003

# For a kernel that says nothing.
_TX_PATIENCE = 5 * SECOND
_TX_FAULTS = ("tx-stall", "link-down")
_SWITCH_STORM_FAULTS = ("mbuf-ahead", "rx-length", NO_MEMORY)


@dataclass(frozen=True, kw_only=True)
class MonitorState:
    """What a snapshot keeps of a monitor."""

    stalls: list[Stall]
    due_ns: int | None
    window: list[Observation]
    samples: list[Pause]
    unfinished: list[Stall]
    tx_stuck_since_ns: int | None
    tx_suspicion: Stall | None
    ongoing: list[str] = field(default_factory=list)
    tx_moved_ns: int = 0
    tx_timeout_ns: int = 0


class StallMonitor(Watcher):
    """It reports each kind and cause once."""

    due_ns: int | None = None

    def __init__(self, testbed: Testbed, symbols: Symbols, faults: Injector) -> None:
        self.stalls: list[Stall] = []
        self.listeners: list[Callable[[Stall], None]] = []
        self._testbed = testbed
        self._board = testbed.board
        self._faults = faults
        self.symbols = symbols
        self._window: deque[Observation] = deque(maxlen=_WINDOW_OBSERVATIONS)
        self._samples: list[Pause] = []
        # Stalls that wait for their samples.
        self._unfinished: list[Stall] = []
        # The kinds from which the board has yet to recover.
        self._ongoing: set[str] = set()
        # When the switch was last seen to send, and when a TX timeout was last noted.
        self._tx_moved_ns = self._tx_timeout_ns = 0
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
            tx_stuck_since_ns=self._tx_stuck_since_ns,
            tx_suspicion=self._tx_suspicion,
            ongoing=sorted(self._ongoing),
            tx_moved_ns=self._tx_moved_ns,
            tx_timeout_ns=self._tx_timeout_ns,
        )

    def restore(self, state: MonitorState) -> None:
        self.stalls[:] = state.stalls
        self.due_ns = state.due_ns
        self._window = deque(state.window, maxlen=_WINDOW_OBSERVATIONS)
        self._samples = list(state.samples)
        self._unfinished = list(state.unfinished)
        self._ongoing = set(state.ongoing)
        self._tx_moved_ns, self._tx_timeout_ns = state.tx_moved_ns, state.tx_timeout_ns
        self._tx_stuck_since_ns = state.tx_stuck_since_ns
        self._tx_suspicion = state.tx_suspicion

    def observe(self, now_ns: int) -> None:
        if report := self._board.machine.skipped_report:
            self._window.append(Observation(self._testbed.skipped_ns, report))
        # A skipped slice counts as observed: no stall can have begun before its end.
        observed_ns = max(self._window[-1].ns, self._testbed.skipped_ns) if self._window else None
        if observed_ns is not None and now_ns - observed_ns < _OBSERVATION_GAP:
            return
        self._take_observation()
        if len(self._window) == _WINDOW_OBSERVATIONS:
            self._look_for_storm()
            self._look_for_stuck_tx()

    def note_watchdog(self) -> None:
        self._note_tx_timeout("the kernel's watchdog found the TX queue stopped")

    def note_recovery(self, answers: bool) -> None:
        """Whether the board answers its peer after a TX timeout."""
        (self._ongoing.discard if answers else self._ongoing.add)(TX_TIMEOUT)

    def results(self) -> list[Stall]:
        return [
            dataclasses.replace(stall, recovered=stall.kind not in (HANG, *self._ongoing))
            for stall in self.stalls
        ]

    def awaits_tx(self, since_ns: int) -> bool:
        """Whether frames wait to be sent, none has gone since then, and no one knows why."""
        return (
            self._tx_moved_ns <= since_ns
            and TX_TIMEOUT not in self._ongoing
            and Observation(self._testbed.now, self._board.machine.report()).has_frames_to_send
            and not self._tx_fault()
        )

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
        if self._is_new(HANG, reason, None):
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
        latest = Observation(self._testbed.now, self._board.machine.report())
        if self._window and self._window[-1].tx_frames != latest.tx_frames:
            self._tx_moved_ns = latest.ns
            self._ongoing.discard(TX_TIMEOUT)
        self._window.append(latest)

    def _look_for_storm(self) -> None:
        storm = find_storm(self._window[0], self._window[-1])
        if not storm:
            self._ongoing.discard(INTERRUPT_STORM)
        elif INTERRUPT_STORM not in self._ongoing:
            self._ongoing.add(INTERRUPT_STORM)
            fault = self._storm_fault(storm)
            if self._is_new(INTERRUPT_STORM, str(storm), fault):
                self._begin(INTERRUPT_STORM, str(storm), fault)

    def _storm_fault(self, storm: Storm) -> str | None:
        if storm.device == SWITCH:
            return self._faults.explanation(_SWITCH_STORM_FAULTS, self._window[0].ns)
        is_stuck = any(storm.device == f"UART{number}" for number in self._faults.stuck_uarts())
        return UART_STUCK if is_stuck else None

    def _tx_fault(self) -> str | None:
        since_ns = self._tx_stuck_since_ns or self._tx_moved_ns
        return self._faults.explanation(
            _TX_FAULTS, since_ns - _WINDOW_OBSERVATIONS * _OBSERVATION_GAP, self._tx_timeout_ns
        )

    def _look_for_stuck_tx(self) -> None:
        first, last = self._window[0], self._window[-1]
        is_waiting = all(each.has_frames_to_send for each in self._window)
        if not is_waiting or first.tx_frames != last.tx_frames:
            self._tx_stuck_since_ns = self._tx_suspicion = None
        elif self._tx_stuck_since_ns is None:
            self._tx_stuck_since_ns = first.ns
            if TX_TIMEOUT not in self._ongoing:
                self._begin(TX_TIMEOUT, "")
        elif last.ns - self._tx_stuck_since_ns >= _TX_PATIENCE:
            self._note_tx_timeout(f"the switch has sent no frame for {_TX_PATIENCE // SECOND} s")

    def _note_tx_timeout(self, summary: str) -> None:
        if TX_TIMEOUT in self._ongoing:
            return
        if not self._window:
            self._take_observation()
        fault = self._tx_fault()
        self._ongoing.add(TX_TIMEOUT)
        self._tx_timeout_ns = self._testbed.now
        if not self._is_new(TX_TIMEOUT, summary, fault):
            return
        if suspicion := self._tx_suspicion:
            latest = self._describe(TX_TIMEOUT, summary, fault)
            self._publish(
                dataclasses.replace(
                    latest,
                    samples=suspicion.samples,
                    places=suspicion.places,
                    stack=suspicion.stack,
                )
            )
        else:
            self._begin(TX_TIMEOUT, summary, fault)

    def _is_new(self, kind: str, summary: str, fault: str | None) -> bool:
        """Storms differ by their source, and other stalls of one kind by their cause alone."""
        return not any(
            (stall.kind, stall.explained_by) == (kind, fault)
            and (stall.summary == summary if kind == INTERRUPT_STORM else stall.summary)
            for stall in (*self.stalls, *self._unfinished)
        )

    def _begin(self, kind: str, summary: str, fault: str | None = None) -> None:
        """Without a summary, it is only a suspicion."""
        self._unfinished.append(self._describe(kind, summary, fault))
        self._samples = []
        self.due_ns = self._testbed.now + _SAMPLE_GAP_NS

    def _describe(self, kind: str, summary: str, fault: str | None) -> Stall:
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
            explained_by=fault,
        )

    def _publish(self, stall: Stall) -> None:
        self.stalls.append(stall)
        for listener in self.listeners:
            listener(stall)

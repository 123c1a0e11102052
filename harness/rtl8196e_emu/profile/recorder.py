# SPDX-License-Identifier: MIT
"""Collecting a workload's raw profile and counters. It only adds pauses, which no guest sees."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..testbed import Testbed
from ..units import MILLISECOND
from .raw import RawProfile

_TIMELINE_POINTS = 100
# Shorter steps would show the driver's batches, and not its rate.
_SHORTEST_STEP = 10 * MILLISECOND
# Long enough for a deferred poll and the frames around it.
EXCERPT_NS = 2 * MILLISECOND
EXCERPT_STEP_NS = 4000


@dataclass(frozen=True)
class Snapshot:
    """The board's totals at an instant; `memory` and `switch` are as it reports them."""

    ns: int
    cycles: int
    idle_cycles: int
    memory: Mapping[str, Any]
    switch: Mapping[str, Any]


class StackSample(NamedTuple):
    ns: int
    stack: int
    pc: int


class Recorder:
    """A `WindowObserver`. After `close`, its attributes cover the window and nothing else."""

    def __init__(self, testbed: Testbed, duration_ns: int, *, with_excerpt: bool) -> None:
        self.raw = RawProfile()
        self.timeline: list[Snapshot] = []
        # The stacks of a short stretch in the middle of the workload.
        self.excerpt: list[StackSample] = []
        self._testbed = testbed
        self._machine = testbed.board.machine
        self._step_ns = max(_SHORTEST_STEP, duration_ns // _TIMELINE_POINTS)
        self._excerpt_delay_ns = duration_ns // 2 if with_excerpt else None
        self._excerpt_times = range(0)
        self._latest: Mapping[str, Any] | None = None
        self._previous_end = self._latest_end = self._snapshot()

    def open(self) -> None:
        self._machine.request({"op": "profile"})
        self._previous_end = self._latest_end = self._snapshot()
        self.timeline = [self._latest_end]

    def sleep(self, delay_ns: int, purpose: str) -> None:
        self._keep_latest()
        end = self._testbed.now + delay_ns
        while (now := self._testbed.now) < end:
            next_point = self.timeline[-1].ns + self._step_ns
            waiting = self._excerpt_times[len(self.excerpt) :]
            stop = min(end, next_point, *waiting[:1])
            self._testbed.sleep(stop - now, self._testbed.board, purpose)
            pause = self._machine.pause
            if waiting and pause.ns >= waiting[0]:
                self.excerpt.append(StackSample(pause.ns, pause.stack, pause.pc))
            if pause.ns >= next_point:
                self.timeline.append(self._snapshot())
        self._latest = self._machine.request({"op": "profile"})
        self._previous_end, self._latest_end = self._latest_end, self._snapshot()

    def forget_all_but_last_sleep(self) -> None:
        start = self._previous_end
        self.raw = RawProfile()
        self.timeline = [start, *(each for each in self.timeline if each.ns > start.ns)]
        if self._excerpt_delay_ns is not None:
            first = start.ns + self._excerpt_delay_ns
            self._excerpt_times = range(first, first + EXCERPT_NS, EXCERPT_STEP_NS)

    def forget_last_sleep(self) -> None:
        self._latest, self._latest_end = None, self._previous_end

    def close(self) -> None:
        self._keep_latest()
        end = self._latest_end
        # The last step takes the remainder, which alone would be too short for a mean.
        inner = [each for each in self.timeline[1:] if each.ns + self._step_ns // 2 < end.ns]
        self.timeline = [self.timeline[0], *inner, end]
        self.excerpt = [sample for sample in self.excerpt if sample.ns <= end.ns]

    def _keep_latest(self) -> None:
        if self._latest:
            self.raw.add(self._latest)
        self._latest = None

    def _snapshot(self) -> Snapshot:
        pause, report = self._machine.pause, self._machine.report()
        return Snapshot(
            pause.ns, pause.cycles, pause.idle_cycles, report["memory"], report["switch"]
        )

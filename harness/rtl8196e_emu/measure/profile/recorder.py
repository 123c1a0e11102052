# SPDX-License-Identifier: MIT
"""Collecting a workload's raw profile and counters. It only adds pauses, which no guest sees."""

from dataclasses import dataclass
from typing import NamedTuple

from ...base.units import MILLISECOND
from ...emulator import protocol
from ...emulator.replies import DramCounters, SwitchReport
from ...testbed.testbed import Testbed
from ..bench.window import WindowObserver
from .icache import Evictions
from .raw import RawProfile

TIMELINE_POINTS = 100
# Shorter steps would show the driver's batches, and not its rate.
_SHORTEST_STEP = 10 * MILLISECOND
# Each sample takes a pause, so a short workload gets a short excerpt.
EXCERPT_STEP_NS = 2000
_EXCERPT_FRACTION = 1000
_LONGEST_EXCERPT = 3 * MILLISECOND


@dataclass(frozen=True)
class Instant:
    """The board's totals at an instant."""

    ns: int
    cycles: int
    idle_cycles: int
    dram: DramCounters
    switch: SwitchReport


class StackSample(NamedTuple):
    ns: int
    stack: int
    pc: int


class Recorder(WindowObserver):
    """In the end its attributes cover the window and nothing else."""

    def __init__(self, testbed: Testbed, duration_ns: int, *, with_excerpt: bool) -> None:
        self.raw = RawProfile()
        self.evictions = Evictions()
        self.timeline: list[Instant] = []
        # The stacks of a short stretch in the middle of the workload.
        self.excerpt: list[StackSample] = []
        self.machine = testbed.board.machine
        self._step_ns = max(_SHORTEST_STEP, duration_ns // TIMELINE_POINTS)
        self._excerpt_delay_ns = duration_ns // 2
        self._excerpt_ns = (
            min(duration_ns // _EXCERPT_FRACTION, _LONGEST_EXCERPT) if with_excerpt else 0
        )
        self._excerpt_times = range(0)
        self._marked = self._instant()

    def mark(self) -> None:
        # What the emulator has counted so far lies on one side of the edge.
        counted = self.machine.request(protocol.TakeProfile())
        evictions = self.machine.request(protocol.TakeEvictions()).evictions
        if self.timeline:
            self.raw.add(counted)
            self.evictions.add(evictions)
        self._marked = self._instant()

    def start_at_mark(self) -> None:
        start = self._marked
        self.raw, self.evictions = RawProfile(), Evictions()
        self.timeline = [start, *(each for each in self.timeline if each.ns > start.ns)]
        self.excerpt = []
        first = start.ns + self._excerpt_delay_ns
        self._excerpt_times = range(first, first + self._excerpt_ns, EXCERPT_STEP_NS)

    def end_at_mark(self) -> None:
        end = self._marked
        # The last step takes the remainder, which alone would be too short for a mean.
        inner = [each for each in self.timeline[1:] if each.ns + self._step_ns // 2 < end.ns]
        self.timeline = [self.timeline[0], *inner, end]
        self.excerpt = [sample for sample in self.excerpt if sample.ns <= end.ns]

    def sleep(self, testbed: Testbed, delay_ns: int, purpose: str) -> None:
        end = testbed.now + delay_ns
        while (now := testbed.now) < end:
            next_point = self.timeline[-1].ns + self._step_ns
            waiting = self._excerpt_times[len(self.excerpt) :]
            stop = min(end, next_point, *waiting[:1])
            testbed.sleep(stop - now, testbed.board, purpose)
            pause = self.machine.pause
            if waiting and pause.ns >= waiting[0]:
                self.excerpt.append(StackSample(pause.ns, pause.stack, pause.pc))
            if pause.ns >= next_point:
                self.timeline.append(self._instant())

    def _instant(self) -> Instant:
        pause, report = self.machine.pause, self.machine.report()
        return Instant(pause.ns, pause.cycles, pause.idle_cycles, report.memory.dram, report.switch)

# SPDX-License-Identifier: MIT
"""When a workload's frames reached their receiver, seen from outside the guests."""

import bisect
import statistics
from array import array
from collections.abc import Mapping

from ...base.units import MILLISECOND, SECOND
from ...spec.workloads import Direction, Traffic, Workload
from ...testbed.shell import Shell
from ...testbed.testbed import Testbed, Watcher
from .steady import END_MARGIN_SECONDS, WARM_UP_SECONDS
from .window import START_BYTES, data_at_port

_SAMPLES = 100
# The share of the steady part over which each of its ends is averaged, as TCP sends in bursts.
_EDGE, _EDGE_POINTS = 0.1, 16
_SHORTEST_GAP, _LONGEST_GAP = MILLISECOND, 100 * MILLISECOND
# The preamble, the FCS and the gap, at 100 Mbit/s.
_FRAME_OVERHEAD_BYTES, _NS_PER_BYTE = 24, 80
# TCP keeps trying while nothing gets through, so this many frames of a stream are no progress.
_TRICKLE = 4
# More streams would mistake a starved direction for a dead one.
_TRICKLING_STREAMS = 2
# iperf3 may wait a second for entropy.
_START_UP_NS = {"iperf2": 500 * MILLISECOND, "iperf3": 1500 * MILLISECOND}
# For each stream, on a board that is already busy.
_CONNECTING_NS = 50 * MILLISECOND
# Both hold at the chip's own clock. Starting is work for the CPU, so a slower one takes longer.
_USUAL_NS_PER_CYCLE = 2.5
# A silence is long if it takes half the workload, but none is under the first or over the second.
_SHORTEST_LONG, _ALWAYS_LONG = 0.5, 1.0


class Arrivals:
    """How many frames and bytes have come in one direction, at each of some instants."""

    def __init__(self) -> None:
        self.ns, self.frames, self.octets = array("q"), array("q"), array("q")

    def add(self, ns: int, frames: int, octets: int) -> None:
        self.ns.append(ns)
        self.frames.append(frames)
        self.octets.append(octets)

    def share_within(self, duration_ns: int) -> float:
        """The share of all bytes that came in the busiest stretch of that length."""
        total = self.octets[-1] - self.octets[0]
        starts = (start for ns in self.ns for start in (ns, ns - duration_ns))
        most = max(self._octets_at(ns + duration_ns) - self._octets_at(ns) for ns in starts)
        return most / total if total else 1

    def _octets_at(self, ns: int) -> float:
        after = bisect.bisect_right(self.ns, ns)
        if after in (0, len(self.ns)):
            return self.octets[max(after - 1, 0)]
        share = (ns - self.ns[after - 1]) / (self.ns[after] - self.ns[after - 1])
        return self.octets[after - 1] + share * (self.octets[after] - self.octets[after - 1])

    @property
    def wire_ns(self) -> int:
        """How long the wire took to carry them."""
        frames, octets = self.frames[-1] - self.frames[0], self.octets[-1] - self.octets[0]
        return (octets + _FRAME_OVERHEAD_BYTES * frames) * _NS_PER_BYTE

    @property
    def _first_with_data(self) -> int:
        return max(
            bisect.bisect_left(self.octets, self.octets[0] + START_BYTES),
            bisect.bisect_right(self.frames, self.frames[0]),
        )

    def steady_share(self, duration_ns: int) -> float:
        """The share of all bytes that came in each second, from the warm-up to the time's end."""
        if (first := self._first_with_data) == len(self.ns):
            return 0
        start_ns = self.ns[first - 1] + round(WARM_UP_SECONDS * SECOND)
        end_ns = self.ns[first - 1] + duration_ns - round(END_MARGIN_SECONDS * SECOND)
        step_ns = round(_EDGE * (end_ns - start_ns)) // _EDGE_POINTS
        span_ns = end_ns - start_ns - (_EDGE_POINTS - 1) * step_ns
        starts = range(start_ns, start_ns + _EDGE_POINTS * step_ns, step_ns)
        octets = statistics.fmean(
            self._octets_at(ns + span_ns) - self._octets_at(ns) for ns in starts
        )
        return octets * SECOND / span_ns / (self.octets[-1] - self.octets[0])

    def longest_silence_ns(self, duration_ns: int, trickle: int, start_up_ns: int) -> int:
        """In the time that was asked for, or before it, beyond what a client needs to start."""
        first = self._first_with_data
        if first == len(self.ns):
            return duration_ns
        end = bisect.bisect_right(self.ns, self.ns[first] + duration_ns)
        silences = (
            self.ns[bisect.bisect_right(self.frames, self.frames[n] + trickle, hi=end) - 1]
            - self.ns[n]
            for n in range(first, end)
        )
        before_ns = self.ns[first] - self.ns[0] - start_up_ns
        return max(*silences, before_ns, duration_ns - (self.ns[-1] - self.ns[first]))


class Flow(Watcher):
    """Watches from the launch of the clients to their end."""

    due_ns: int | None = None

    def __init__(
        self,
        testbed: Testbed,
        shells: Mapping[str, Shell],
        workload: Workload,
        options: Traffic,
    ) -> None:
        self._testbed = testbed
        self._shells = shells
        self._workload = workload
        self._options = options
        self._duration_ns = round(options.seconds * SECOND)
        self._arrivals = {direction: Arrivals() for direction in workload.directions}
        self.launch_ns = self.due_ns = testbed.now
        self._launch_cycle = testbed.board.machine.pause.cycles
        # When each end's client ended, from the launch.
        self.client_seconds: dict[str, float] = {}
        self.ring()

    def observe(self, now_ns: int) -> None:
        for name, shell in self._shells.items():
            if name not in self.client_seconds and shell.is_in_command and not shell.is_busy:
                self.client_seconds[name] = (now_ns - self.launch_ns) / SECOND

    def ring(self) -> None:
        now = self._testbed.now
        for direction, arrivals in self._arrivals.items():
            machine = self._shells[direction.receiver].guest.machine
            arrivals.add(now, *data_at_port(machine, self._workload, [Direction.RX]))
        gap_ns = max(self._duration_ns, now - self.launch_ns) // _SAMPLES
        self.due_ns = now + min(max(gap_ns, _SHORTEST_GAP), _LONGEST_GAP)

    def seconds_for_all(self, direction: Direction) -> float:
        """The time asked for, stretched by the share of the data that came outside it.

        A sender's buffers still drain after that time, and streams may start apart.
        """
        arrivals = self._arrivals[direction]
        stretched_ns = self._duration_ns / arrivals.share_within(self._duration_ns)
        return max(stretched_ns, arrivals.wire_ns) / SECOND

    def steady_factor(self, direction: Direction) -> float:
        """How much faster than on the whole the data came in the steady part."""
        share = self._arrivals[direction].steady_share(self._duration_ns)
        return share * self.seconds_for_all(direction)

    def frames(self, direction: Direction) -> int:
        frames = self._arrivals[direction].frames
        return frames[-1] - frames[0]

    @property
    def tolerated_silence(self) -> float:
        """In seconds. A slow sender rests between its writes."""
        usual = min(max(self._options.seconds / 2, _SHORTEST_LONG), _ALWAYS_LONG)
        writes = _TRICKLE + START_BYTES / (self._options.length or START_BYTES)
        return usual + writes * self._options.seconds_between_writes(self._workload)

    def longest_silence(self, direction: Direction) -> float:
        trickle = _TRICKLE * min(self._options.streams, _TRICKLING_STREAMS)
        start_up_ns = _START_UP_NS[self._options.tool] + _CONNECTING_NS * self._options.streams
        cycles = self._testbed.board.machine.pause.cycles - self._launch_cycle
        ns_per_cycle = (self._testbed.now - self.launch_ns) / max(cycles, 1)
        start_up_ns = round(start_up_ns * max(ns_per_cycle / _USUAL_NS_PER_CYCLE, 1))
        arrivals = self._arrivals[direction]
        return arrivals.longest_silence_ns(self._duration_ns, trickle, start_up_ns) / SECOND

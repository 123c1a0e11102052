# SPDX-License-Identifier: MIT
"""The stretch of a workload in which data flows, seen from outside the guest.

Starting and ending iperf is not part of it, or a short run would cost more cycles a frame than a
long one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...base.units import MILLISECOND, SECOND
from ...emulator.machine import ANY_FRAME, Machine
from ...spec.workloads import Direction, Workload
from ...testbed.testbed import Testbed

_START_TICK = MILLISECOND // 2
# More than ARP, the handshakes and iperf3's negotiation send.
START_BYTES = 2048
# iperf3's first read of /dev/urandom may make Linux gather entropy, for 256 timer ticks.
_USUAL_START = 3 * SECOND
_LATE_START_TICK, _START_PATIENCE = 10 * MILLISECOND, 30 * SECOND
# Longer than a driver's deferred interrupt keeps frames waiting.
_END_TICK = 3 * MILLISECOND
_END_PATIENCE = SECOND


@dataclass(frozen=True)
class Counts:
    """The board's totals at an instant, or over the time between two."""

    cycles: int
    idle_cycles: int
    frames: int
    octets: int

    def __sub__(self, earlier: "Counts") -> "Counts":
        return Counts(
            self.cycles - earlier.cycles,
            self.idle_cycles - earlier.idle_cycles,
            self.frames - earlier.frames,
            self.octets - earlier.octets,
        )


class WindowObserver:
    """Follows the window, whose edges are known only one sleep after they have passed."""

    def mark(self) -> None:
        """The window may start or end now."""

    def sleep(self, testbed: Testbed, delay_ns: int, purpose: str) -> None:
        """Let exactly that much time pass."""
        testbed.sleep(delay_ns, testbed.board, purpose)

    def start_at_mark(self) -> None:
        """A later call moves the start."""

    def end_at_mark(self) -> None:
        """The window is over."""


def observe_window(
    testbed: Testbed,
    workload: Workload,
    duration_ns: int,
    is_running: Callable[[], bool],
    observer: WindowObserver | None = None,
) -> Counts:
    """Run from the launch of the clients until their data has stopped."""
    observer = observer or WindowObserver()

    def sample_after(delay_ns: int) -> Counts:
        observer.sleep(testbed, delay_ns, f"finish {workload.name}")
        return counts_of(testbed, workload)

    start, latest = await_data(testbed, workload, is_running, observer)
    nominal_end = testbed.now + duration_ns
    while testbed.now < nominal_end and is_running():
        latest = sample_after(min(nominal_end - testbed.now, 100 * MILLISECOND))

    # The sender's buffers have yet to drain.
    observer.mark()
    while testbed.now < nominal_end + _END_PATIENCE and is_running():
        following = sample_after(_END_TICK)
        if following.frames == latest.frames:
            break
        latest = following
        observer.mark()
    observer.end_at_mark()
    return latest - start


def await_data(
    testbed: Testbed,
    workload: Workload,
    is_running: Callable[[], bool],
    observer: WindowObserver | None = None,
) -> tuple[Counts, Counts]:
    """Run until data flows. Return the totals at its start, or at the launch, and the latest."""
    observer = observer or WindowObserver()
    launch = counts_of(testbed, workload)
    observer.mark()
    observer.start_at_mark()
    launch_ns = testbed.now
    _await_frame(testbed, workload, is_running)
    start = latest = counts_of(testbed, workload)
    observer.mark()
    while not _has_data(latest - launch) and is_running():
        if (waited_ns := testbed.now - launch_ns) >= _START_PATIENCE:
            break
        observer.mark()
        tick_ns = _START_TICK if waited_ns < _USUAL_START else _LATE_START_TICK
        observer.sleep(testbed, tick_ns, f"finish {workload.name}")
        start, latest = latest, counts_of(testbed, workload)
    if not _has_data(latest - launch):
        return launch, latest
    observer.start_at_mark()
    return start, latest


def _await_frame(testbed: Testbed, workload: Workload, is_running: Callable[[], bool]) -> None:
    """A client takes half a second to start, which would be a thousand ticks."""

    def sent() -> list[tuple[int, int]]:
        return [data_at_port(each.machine, workload, [Direction.TX]) for each in testbed.guests]

    at_launch, end_ns = sent(), testbed.now + _START_PATIENCE
    testbed.wait_until(
        lambda: sent() != at_launch or not is_running() or testbed.now >= end_ns,
        testbed.board,
        f"finish {workload.name}",
        dict.fromkeys(testbed.guests, (ANY_FRAME,)),
    )


def _has_data(sample: Counts) -> bool:
    return sample.octets >= START_BYTES and sample.frames > 0


def counts_of(testbed: Testbed, workload: Workload) -> Counts:
    machine = testbed.board.machine
    pause = machine.pause
    return Counts(
        pause.cycles, pause.idle_cycles, *data_at_port(machine, workload, workload.directions)
    )


def data_at_port(
    machine: Machine, workload: Workload, directions: Sequence[Direction]
) -> tuple[int, int]:
    """The data frames and the bytes that a machine's DMA has moved."""
    port = machine.report().switch.cpu_port
    # Only in duplex TCP do acknowledgements travel with the data.
    has_acknowledgements = workload.is_duplex and not workload.is_udp
    short_frames = sum(map(port.short_frames, directions)) if has_acknowledgements else 0
    return sum(map(port.frames, directions)) - short_frames, sum(map(port.octets, directions))

# SPDX-License-Identifier: MIT
"""The stretch of a workload in which data flows, seen from outside the guest.

Starting and ending iperf is not part of it, or a short run would cost more cycles a frame than a
long one.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from ..testbed import Testbed
from ..units import MILLISECOND, SECOND
from .workloads import Workload

_START_TICK = MILLISECOND // 2
# More than ARP, the handshakes and iperf3's negotiation send.
_START_BYTES = 2048
_START_PATIENCE = SECOND
# Longer than a driver's deferred interrupt keeps frames waiting.
_END_TICK = 3 * MILLISECOND
_END_PATIENCE = SECOND


@dataclass(frozen=True)
class Sample:
    """The board's totals at an instant, or over the time between two."""

    cycles: int
    idle_cycles: int
    frames: int
    octets: int

    def __sub__(self, earlier: "Sample") -> "Sample":
        return Sample(
            self.cycles - earlier.cycles,
            self.idle_cycles - earlier.idle_cycles,
            self.frames - earlier.frames,
            self.octets - earlier.octets,
        )


class WindowObserver(Protocol):
    """Follows the window, whose edges are known only one sleep after they have passed."""

    def open(self) -> None: ...

    def sleep(self, delay_ns: int, purpose: str) -> None:
        """Let exactly that much time pass."""

    def forget_all_but_last_sleep(self) -> None: ...

    def forget_last_sleep(self) -> None: ...

    def close(self) -> None: ...


def observe_window(
    testbed: Testbed,
    workload: Workload,
    duration_ns: int,
    is_running: Callable[[], bool],
    observer: WindowObserver | None = None,
) -> Sample:
    """Run from the launch of the clients until their data has stopped."""

    def sample_after(delay_ns: int) -> Sample:
        purpose = f"finish {workload.name}"
        if observer:
            observer.sleep(delay_ns, purpose)
        else:
            testbed.sleep(delay_ns, testbed.board, purpose)
        return _sample(testbed, workload)

    launch = start = latest = _sample(testbed, workload)
    if observer:
        observer.open()
    give_up = testbed.now + _START_PATIENCE
    while (latest - launch).octets < _START_BYTES and testbed.now < give_up and is_running():
        start, latest = latest, sample_after(_START_TICK)
    if (latest - launch).octets < _START_BYTES:
        start = launch
    elif observer:
        observer.forget_all_but_last_sleep()

    nominal_end = testbed.now + duration_ns
    while testbed.now < nominal_end and is_running():
        latest = sample_after(min(nominal_end - testbed.now, 100 * MILLISECOND))

    # The sender's buffers have yet to drain.
    while testbed.now < nominal_end + _END_PATIENCE and is_running():
        following = sample_after(_END_TICK)
        if following.frames == latest.frames:
            if observer:
                observer.forget_last_sleep()
            break
        latest = following
    if observer:
        observer.close()
    return latest - start


def _sample(testbed: Testbed, workload: Workload) -> Sample:
    machine = testbed.board.machine
    port = machine.report()["switch"]["cpu_port"]

    def total(counter: str) -> int:
        return sum(port[f"{direction}_{counter}"] for direction in workload.directions)

    # Only in duplex TCP do acknowledgements travel with the data.
    acknowledgements = total("short_frames") if workload.is_duplex and not workload.is_udp else 0
    return Sample(
        machine.pause.cycles,
        machine.pause.idle_cycles,
        total("frames") - acknowledgements,
        total("bytes"),
    )

# SPDX-License-Identifier: MIT
"""Scenarios that drive a driver into its error paths."""

from ...base.errors import CommandError
from ...checks.coherency.findings import Finding
from ...checks.coherency.kinds import CORRUPTION, TRUSTED_CHECKSUM
from ...measure.bench.integrity import Sizes
from ...testbed.network import INTERFACE
from .changes import DOWN, RESIZE
from .rig import CannotError, Rig
from .traffic import FULL, SHORT, SHORT_FLOOD, warm_up

_INWARDS = Sizes(tcp_rx=100_000, udp_rx=16_000)
_LONGEST_TX_TIMEOUT_MS = 20_000
_PAST_COPYBREAK = 400
_SECOND_MS = 1000
_THREE_FRAGMENTS = 4000
_IMPOSSIBLE_LENGTH = 60_000
# Longer than the checker lets a receiver go without buffers.
_REFILL_MS = 1400


def _fill_tx_queue(rig: Rig) -> None:
    rig.board.flood(SHORT, SHORT_FLOOD, 100)


def tx_stall(rig: Rig) -> None:
    """The TX engine stands still for a moment, while the queue fills."""
    warm_up(rig)
    rig.inject("tx-stall,frame=10,duration=200ms")
    _fill_tx_queue(rig)
    rig.sleep(300)


def _time_out(rig: Rig) -> int:
    """Returns the milliseconds from the stall to the kernel's timeout."""
    began_ms, timeouts = rig.now_ms, rig.tx_timeouts
    rig.inject("tx-stall")
    _fill_tx_queue(rig)
    if not rig.wait_until(lambda: rig.tx_timeouts > timeouts, _LONGEST_TX_TIMEOUT_MS):
        rig.board.do(DOWN)
        rig.bring_up()
        raise CannotError("the driver has no TX timeout")
    return rig.now_ms - began_ms


def tx_timeout(rig: Rig) -> None:
    """The TX engine stands still until the driver's timeout restarts it."""
    warm_up(rig)
    _time_out(rig)
    rig.sleep(300)
    warm_up(rig)


def tx_timeout_in_flood(rig: Rig) -> None:
    """A TX timeout while a flood comes in.

    A flood is slow to emulate, so a first timeout shows when it is needed. The kernel's watchdog
    keeps step with whole seconds.
    """
    warm_up(rig)
    began_ms = rig.now_ms
    delay_ms = _time_out(rig)
    rig.peer.flood(SHORT, 2, 300)
    rig.sleep(_SECOND_MS - (rig.now_ms - began_ms) % _SECOND_MS)
    due_ms, timeouts = rig.now_ms + delay_ms, rig.tx_timeouts
    rig.inject("tx-stall")
    _fill_tx_queue(rig)
    rig.sleep(max(0, due_ms - 250 - rig.now_ms))
    rig.peer.start_flood(SHORT, SHORT_FLOOD, 1500)
    rig.wait_until(lambda: rig.tx_timeouts > timeouts, _LONGEST_TX_TIMEOUT_MS)


def silent_peer(rig: Rig) -> None:
    """The TX queue fills and drains while nothing comes in."""
    warm_up(rig)
    began_ms = rig.now_ms
    rig.inject("peer-silent,duration=2s", "tx-stall,duration=400ms")
    _fill_tx_queue(rig)
    rig.sleep(max(0, began_ms + _SECOND_MS - rig.now_ms))
    sent = rig.frames_sent
    rig.board.flood(SHORT, 1, 10)
    if not rig.wait_until(lambda: rig.frames_sent > sent, 500):
        raise CommandError("the board stopped sending: its TX queue waits for incoming traffic")
    rig.sleep(max(0, began_ms + 2 * _SECOND_MS - rig.now_ms))


def link_down(rig: Rig) -> None:
    """The cable is pulled under traffic, for a moment and for longer."""
    for duration_ms in (20, 1500):
        warm_up(rig)
        rig.inject(f"link-down,frame=50,duration={duration_ms}ms")
        rig.peer.start_flood(FULL, 2, 100)
        rig.board.flood(FULL, 2, 50)
        rig.sleep(duration_ms + 2 * _SECOND_MS)
        rig.await_answer()


def mbuf_ahead(rig: Rig) -> None:
    """The mbuf ring runs ahead of the pkthdr ring."""
    rig.inject("mbuf-ahead,frame=20")
    warm_up(rig)
    rig.inject("mbuf-ahead,probability=0.02,count=5,slots=3")
    rig.peer.flood(SHORT, SHORT_FLOOD, 30)
    rig.peer.ping(range(200))


def bad_lengths(rig: Rig) -> None:
    """Received frames whose descriptors give lengths too short or too long."""
    warm_up(rig)
    for length in (0, 13, 59, 2047, _IMPOSSIBLE_LENGTH):
        received = rig.counter("rx_bytes")
        rig.inject(f"rx-length,count=3,length={length}")
        rig.peer.flood(SHORT, 1, 10)
        rig.sleep(10)
        if rig.counter("rx_bytes") - received >= _IMPOSSIBLE_LENGTH:
            raise CommandError(
                f"the driver passed up a frame of {length} bytes, far more than its buffer holds"
            )


def bad_checksums(rig: Rig) -> None:
    """Damaged frames, whose IP, TCP or UDP checksum is wrong, and a damaged fragment."""
    rig.transfer(_INWARDS)
    rig.inject(
        "bad-ip-checksum,frame=10",
        "bad-tcp-checksum,frame=20,count=2",
        "bad-udp-checksum,frame=2,count=2",
    )
    outcome = rig.exchange(_INWARDS)
    if not outcome.problem:
        # The switch cannot verify a fragment, and flags it as good.
        rig.inject("bad-udp-checksum")
        outcome = rig.exchange(Sizes(udp_rx=_INWARDS.udp_rx), longest=_THREE_FRAGMENTS)
    if outcome.is_wrong:
        finding = Finding(kind=TRUSTED_CHECKSUM, severity=CORRUPTION, note=outcome.problem)
        rig.findings.append(finding)
        # The transfer has ended before the rest could strike.
        rig.peer.flood(SHORT, 1, 20)
    elif outcome.problem:
        raise CommandError(outcome.problem)


def bad_cable(rig: Rig) -> None:
    """Frames are lost, late and out of order."""
    rig.inject(
        "loss,frame=30,probability=0.03,count=4",
        "delay,frame=50,probability=0.03,count=4,delay=5ms",
        "reorder,frame=70,probability=0.03,count=4",
    )
    rig.transfer()
    rig.peer.flood(SHORT, 10, 100)


def _require_failing_allocations(rig: Rig) -> None:
    if reason := rig.session.why_allocations_cannot_fail():
        raise CannotError(f"it {reason}")


def no_memory(rig: Rig) -> None:
    """Allocations and DMA mappings fail under traffic: each once, at random, and all."""
    _require_failing_allocations(rig)
    warm_up(rig)
    for setting in ("nth=2", "probability=0.2", "probability=1"):
        rig.inject(f"no-memory,duration=200ms,{setting}")
        rig.peer.start_flood(FULL, 2, 120)
        rig.board.flood(SHORT // 2, 2, 60)
        rig.sleep(200)
    rig.sleep(_REFILL_MS)
    rig.await_answer()
    # The paths that a driver takes only when asked to.
    rig.board.attempt(
        f"ethtool -K {INTERFACE} sg on; ethtool --set-tunable {INTERFACE} rx-copybreak 256"
    )
    for pieces in (2, 6):
        rig.inject("no-memory,duration=3s,probability=0.05,count=12")
        rig.peer.flood(SHORT, 2, 30)
        rig.inject("no-memory,duration=3s,nth=2")
        rig.board.attempt(rig.board.ping_line(range(100, 110), pieces=pieces))
        rig.sleep(3 * _SECOND_MS)


def no_memory_at_start(rig: Rig) -> None:
    """Each allocation of going up and of resizing fails in turn."""
    _require_failing_allocations(rig)
    for nth in (1, 3):
        rig.board.do(DOWN)
        began_ms = rig.now_ms
        rig.inject(f"no-memory,duration=3s,nth={nth}")
        for line in (f"ifconfig {INTERFACE} up", f"{RESIZE} rx {64 + nth}"):
            rig.board.attempt(f"n=20; until {line} || [ $((n -= 1)) = 0 ]; do :; done 2>/dev/null")
        rig.peer.flood(SHORT, 1, 20)
        rig.sleep(max(0, began_ms + 3 * _SECOND_MS - rig.now_ms))
        rig.bring_up()
        rig.await_answer()


def dropped_frames(rig: Rig) -> None:
    """Many frames are dropped between restarts, which shows a buffer that a drop loses."""
    can_fail = not rig.session.why_allocations_cannot_fail()
    drops = [
        "rx-length,count=80,length=20",
        "bad-udp-checksum,frame=80,count=80",
        *["no-memory,frame=160,direction=rx,duration=150ms,probability=0.2"] * can_fail,
    ]
    for _ in range(5):
        rig.await_answer()
        rig.inject(*drops)
        rig.peer.flood(_PAST_COPYBREAK, 8, 160)
        rig.sleep(50)
        rig.board.do(DOWN)
        rig.bring_up()

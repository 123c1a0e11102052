# SPDX-License-Identifier: MIT
"""Scenarios of ordinary traffic. The first line of each docstring is what `--list` shows."""

from ...testbed.network import INTERFACE
from .rig import Rig

# The bytes of a ping or a datagram that fill a frame.
FULL = 1472
SHORT = 18
# Frames each millisecond: more short ones than the board can take, and the wire full of long ones.
SHORT_FLOOD, FULL_FLOOD = 40, 8
_FRAGMENT = 1480
# Longer than the checker lets a frame wait.
_LONE_GAP_MS = 250


def warm_up(rig: Rig) -> None:
    """Resolves both addresses, and leaves the rings away from slot 0."""
    rig.peer.ping(range(0, FULL, 30))


def lengths(rig: Rig) -> None:
    """Every frame length in both directions, one frame at a time."""
    rig.peer.ping(range(FULL + 1))
    rig.board.ping(range(100))


def frame_pairs(rig: Rig) -> None:
    """Two frames at ever other distances, so that the second meets each moment of a poll."""
    for _ in rig.each_deferral():
        rig.peer.ping(range(FULL + 1, FULL + _FRAGMENT, 5))


def lone_frames(rig: Rig) -> None:
    """Single frames with silence between them."""
    for _ in rig.each_deferral():
        for end in (rig.peer, rig.board):
            end.ping(range(0, FULL + 1, FULL // 2), gap_ms=_LONE_GAP_MS)


def bursts(rig: Rig) -> None:
    """Bursts from either end, from two frames to more than a ring holds."""
    for _ in rig.each_deferral():
        rig.peer.bursts(SHORT, 200)
        rig.board.bursts(SHORT, 200)
        rig.peer.bursts(FULL, 40)


def floods(rig: Rig) -> None:
    """Floods of short and of full frames, in each direction and in both."""
    for _ in rig.each_deferral():
        rig.peer.flood(SHORT, SHORT_FLOOD, 50)
        rig.board.flood(SHORT, SHORT_FLOOD, 50)
        rig.peer.start_flood(FULL, FULL_FLOOD, 150)
        rig.board.flood(FULL, FULL_FLOOD, 100)
        rig.await_answer()


def copy_threshold(rig: Rig) -> None:
    """Received frames on both sides of `rx-copybreak`, for several laps of the ring."""
    set_copybreak = f"ethtool --set-tunable {INTERFACE} rx-copybreak"
    rig.board.require(f"{set_copybreak} 256", "the driver has no rx-copybreak")
    rig.peer.ping(range(300))
    rig.peer.bursts(SHORT, 200)
    # A buffer that comes round again soon is still in the cache.
    rig.board.attempt(f"{set_copybreak} {FULL}; ethtool -G {INTERFACE} rx 4")
    rig.await_answer()
    rig.peer.ping(range(0, FULL, 11))


def scatter_gather(rig: Rig) -> None:
    """Frames that lie in several pieces."""
    rig.board.require(f"ethtool -K {INTERFACE} sg on", "the driver has no scatter-gather")
    for pieces in (2, 3, 6):
        rig.board.ping(range(12, FULL, 23), pieces=pieces)

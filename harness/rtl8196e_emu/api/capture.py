# SPDX-License-Identifier: MIT
"""Reads back the emulator's own capture, whose blocks all have the same layout."""

import os
import struct
from dataclasses import dataclass
from typing import IO

from ..units import SECOND

_BLOCK = struct.Struct("<II")
# Type, length, interface, the two halves of the time, and two lengths.
_PACKET = struct.Struct("<7I")
_PACKET_BLOCK = 6
_FLAGS_FROM_END = 12
_OUTBOUND = 2


@dataclass(frozen=True)
class Frame:
    """An Ethernet frame without FCS, and when its last bit passed the board's jack.

    `direction` is "rx" into the board and "tx" out of it.
    """

    guest_seconds: float
    direction: str
    data: bytes


class CaptureReader:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._offset = 0

    def take(self) -> list[Frame]:
        """The frames since the last call."""
        descriptor = self._file.fileno()
        end = os.fstat(descriptor).st_size
        frames = []
        while self._offset < end:
            kind, length = _BLOCK.unpack(os.pread(descriptor, _BLOCK.size, self._offset))
            if kind == _PACKET_BLOCK:
                frames.append(_frame(os.pread(descriptor, length, self._offset)))
            self._offset += length
        return frames


def _frame(block: bytes) -> Frame:
    *_, high, low, length, _ = _PACKET.unpack_from(block)
    direction = "tx" if block[-_FLAGS_FROM_END] == _OUTBOUND else "rx"
    data = block[_PACKET.size : _PACKET.size + length]
    return Frame((high << 32 | low) / SECOND, direction, data)

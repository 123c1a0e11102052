# SPDX-License-Identifier: MIT
"""Fixtures for tests of the whole system. `emulator`, the command itself, is one level up."""

import contextlib
import struct
from dataclasses import dataclass

import pytest

from rtl8196e_emu.board import Board
from rtl8196e_emu.session import Session

_INTERFACE_BLOCK, _PACKET_BLOCK = 1, 6
_RESOLUTION_OPTION = 9
_IPV4 = b"\x08\x00"
_PROTOCOLS = {1: "icmp", 6: "tcp", 17: "udp"}
_ENDS = {bytes([192, 168, 1, 88]): "board", bytes([192, 168, 1, 200]): "peer"}


@pytest.fixture(scope="session")
def boot(artifacts):
    """`with boot(board, seed=1) as session`, with the arguments of `Session`."""

    @contextlib.contextmanager
    def boot(board=None, **options):
        with Session(artifacts, board, **options) as session:
            session.boot()
            yield session

    return boot


@pytest.fixture(scope="module")
def session(boot):
    """The bundled guest, booted once for the tests of a file. Leave it as you found it."""
    with boot() as booted:
        yield booted


@pytest.fixture(scope="module")
def community_session(boot, firmware):
    """Like `session`, with the kernel of the community's v3.1.1."""
    with boot(Board.load(firmware.kernel())) as booted:
        yield booted


@dataclass(frozen=True)
class Frame:
    """A captured frame. `ns` is when its last bit passed the board's jack."""

    ns: int
    data: bytes

    @property
    def protocol(self):
        return _PROTOCOLS.get(self.data[23]) if self.data[12:14] == _IPV4 else None

    @property
    def sender(self):
        return _ENDS.get(self.data[26:30]) if self.protocol else None

    @property
    def segment(self):
        """What follows the IP header, without padding."""
        packet = self.data[14:]
        return packet[4 * (packet[0] & 15) : int.from_bytes(packet[2:4])]

    @property
    def tcp_payload(self):
        return self.segment[4 * (self.segment[12] >> 4) :]

    @property
    def tcp_sequence(self):
        return int.from_bytes(self.segment[4:8])

    @property
    def tcp_acknowledgement(self):
        return int.from_bytes(self.segment[8:12])


def _nanoseconds_per_tick(options, order):
    while options:
        code, length = struct.unpack_from(order + "HH", options)
        if code == _RESOLUTION_OPTION:
            return 10 ** (9 - options[4])
        options = options[4 + (length + 3 & ~3) :]
    return 1000


def _read_capture(path):
    data = path.read_bytes()
    assert data[:4] == b"\x0a\x0d\x0d\x0a", "not a pcapng file"
    order = "<" if data[8:12] == b"\x4d\x3c\x2b\x1a" else ">"
    frames, offset = [], 0
    while offset < len(data):
        kind, length = struct.unpack_from(order + "II", data, offset)
        assert struct.unpack_from(order + "I", data, offset + length - 4) == (length,)
        body = data[offset + 8 : offset + length - 4]
        if kind == _INTERFACE_BLOCK:
            tick = _nanoseconds_per_tick(body[8:], order)
        elif kind == _PACKET_BLOCK:
            _, high, low, size = struct.unpack_from(order + "IIII", body)
            frames.append(Frame((high << 32 | low) * tick, body[20 : 20 + size]))
        offset += length
    return frames


@pytest.fixture(scope="session")
def read_capture():
    """A function from the path of a pcapng file to its frames."""
    return _read_capture

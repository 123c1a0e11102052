# SPDX-License-Identifier: MIT
"""Linux's log ring, read from outside the guest. Its form has been the same since Linux 5.10."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass

from ...base.units import KSEG0, MIB
from ...emulator import protocol
from ...emulator.machine import Machine

# `struct printk_ringbuffer`. Linux 5.18 has added a word to its first half.
_POINTER = rb"[\x80-\x8f]..."
_RING = re.compile(
    rb"\0\0\0(?P<count_bits>[\x07-\x14])(?P<descriptors>%b)(?P<infos>%b)(?P<head>....)"
    rb"(?P<tail>....)(?:....)??\0\0\0(?P<size_bits>[\x0c-\x19])(?P<text>%b)(?P<end>....)"
    % (_POINTER, _POINTER, _POINTER),
    re.DOTALL,
)
_RING_BYTES = 36
LARGER_RING = "log_buf_len="
_PAUSES_PER_LAP = 8
_AVERAGE_TEXT_BITS = 5
# `struct prb_desc`, and the start of `struct printk_info`.
_DESCRIPTOR = struct.Struct(">III")
_INFO = struct.Struct(">QQHxB68x")
_LEVEL_MASK = 0b111
_LEVEL_DEBUG = 7
_ID_BITS = 30
_ID_MASK = (1 << _ID_BITS) - 1
_RESERVED, _COMMITTED, _FINALIZED, _REUSABLE = range(4)
_ID_BYTES = 4
_WORD = 1 << 32


@dataclass(frozen=True)
class Message:
    """`ns` is by the kernel's own clock."""

    ns: int
    text: str
    level: int = _LEVEL_DEBUG


@dataclass(frozen=True)
class LogExcerpt:
    messages: list[Message]
    # The number of the next message to read, and how many were overwritten unread.
    next: int
    lost: int = 0


@dataclass(frozen=True)
class LogRing:
    """Addresses are physical. It holds the messages numbered from `first` up to `end`."""

    count: int
    size: int
    descriptors: int
    infos: int
    text: int
    first: int
    end: int

    @classmethod
    def parse(cls, header: bytes, dram_bytes: int) -> "LogRing | None":
        match = _RING.match(header)
        if not match:
            return None
        word = {name: int.from_bytes(value, "big") for name, value in match.groupdict().items()}
        count, size = 1 << word["count_bits"], 1 << word["size_bits"]
        ring = cls(
            count=count,
            size=size,
            **{name: word[name] - KSEG0 for name in ("descriptors", "infos", "text")},
            first=max(0, (word["tail"] + count + 1 & _ID_MASK) - 1),
            end=word["head"] + count + 1 & _ID_MASK,
        )
        fits = all(address + length <= dram_bytes for address, length in ring.arrays)
        is_ring = size == count << _AVERAGE_TEXT_BITS and 0 <= ring.end - ring.first <= count
        return ring if fits and is_ring else None

    @property
    def arrays(self) -> list[tuple[int, int]]:
        return [
            (self.descriptors, self.count * _DESCRIPTOR.size),
            (self.infos, self.count * _INFO.size),
            (self.text, self.size),
        ]


class RingReader:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._dram_bytes = int(machine.setup.parameters["dram.mib"]) * MIB

    def find(self, limit: int | None = None) -> int | None:
        """The address of the ring in use, if it is below `limit`. No symbol is needed."""
        found = None
        for address in self._candidates(min(limit or self._dram_bytes, self._dram_bytes)):
            if messages := self.read(address, 0, to_the_end=True).messages:
                # The first ring is left behind if the command line asks for a larger one.
                if found or not any(LARGER_RING in each.text for each in messages):
                    return address
                found = address
        return found

    def header(self, address: int) -> bytes:
        return self._machine.peek(address, _RING_BYTES)

    def pause_before_it_fills(self, address: int) -> None:
        if match := _RING.match(self.header(address)):
            step = (1 << match["size_bits"][0]) // _PAUSES_PER_LAP
            end = address + match.start("end")
            self._machine.request(protocol.WatchCounter(end, step))

    def _candidates(self, limit: int) -> Iterator[int]:
        for start in range(0, limit, MIB):
            memory = self._machine.peek(start, min(MIB + _RING_BYTES, self._dram_bytes - start))
            for match in _RING.finditer(memory):
                if match.start() < MIB and LogRing.parse(match[0], self._dram_bytes):
                    yield start + match.start()

    def read(
        self, address: int, number: int, *, to_the_end: bool = False, before_reset: bool = False
    ) -> LogExcerpt:
        """The messages from that number on. Only `to_the_end` takes one that may yet grow."""

        def peek(start: int, length: int) -> bytes:
            return self._machine.peek(start, length, before_reset=before_reset)

        ring = LogRing.parse(peek(address, _RING_BYTES), self._dram_bytes)
        if not ring or number >= ring.end:
            return LogExcerpt([], number)
        lost, number = max(0, ring.first - number), max(number, ring.first)
        descriptor = peek(ring.descriptors + number % ring.count * _DESCRIPTOR.size, _ID_BYTES)
        if not to_the_end and _state(ring, number, int.from_bytes(descriptor, "big")) < _FINALIZED:
            return LogExcerpt([], number, lost)
        descriptors, infos, text = (peek(*array) for array in ring.arrays)
        messages = []
        while number < ring.end:
            index = number % ring.count
            word, begin, end = _DESCRIPTOR.unpack_from(descriptors, index * _DESCRIPTOR.size)
            sequence, ns, length, flags = _INFO.unpack_from(infos, index * _INFO.size)
            state = _state(ring, number, word)
            if state < _FINALIZED and not to_the_end:
                break
            # An odd position marks a message without text. One that would wrap starts at 0.
            if state in (_COMMITTED, _FINALIZED) and sequence == number and not begin % 2:
                wraps = (end - begin) % _WORD > ring.size - begin % ring.size
                start = (0 if wraps else begin % ring.size) + _ID_BYTES
                words = text[start : start + length].decode(errors="replace")
                messages.append(Message(ns, words, flags & _LEVEL_MASK))
            lost += state == _REUSABLE
            number += 1
        return LogExcerpt(messages, number, lost)


def _state(ring: LogRing, number: int, word: int) -> int:
    is_this_message = word & _ID_MASK == number - ring.count & _ID_MASK
    return word >> _ID_BITS if is_this_message else _RESERVED

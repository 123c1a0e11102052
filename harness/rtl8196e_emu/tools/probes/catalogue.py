# SPDX-License-Identifier: MIT
"""Every probe that the image prints, in its order, and what it means."""

import enum
from dataclasses import dataclass


class Unit(enum.Enum):
    NANOSECONDS = enum.auto()
    COUNT = enum.auto()
    YES_OR_NO = enum.auto()
    BITS = enum.auto()
    REGISTER = enum.auto()


@dataclass(frozen=True)
class BoardProbe:
    meaning: str
    unit: Unit = Unit.NANOSECONDS


PROBES = {
    "instruction": BoardProbe("a nop: the CPU's clock"),
    "multiply": BoardProbe("mult, mflo and two nops"),
    "divide": BoardProbe("div, mflo and two nops"),
    "exception": BoardProbe("syscall, and a handler of five instructions"),
    "chip-id": BoardProbe("the chip and its revision", Unit.REGISTER),
    "strap": BoardProbe("the pins that choose the clocks", Unit.REGISTER),
    "dram-configuration": BoardProbe("the DRAM's size and CAS latency", Unit.REGISTER),
    "dram-timing": BoardProbe("the DRAM's other delays", Unit.REGISTER),
    "dram-clock": BoardProbe("the DRAM's clock, as the SPI controller shows it"),
    "switch-read": BoardProbe("a read of a register of the switch"),
    "switch-write": BoardProbe("a write to it"),
    "timer-read": BoardProbe("a read of a register of the timer"),
    "timer-write": BoardProbe("a write to it"),
    "interrupt-read": BoardProbe("a read of the interrupt status"),
    "flash-read": BoardProbe("a read through the flash window"),
    "uncached-read": BoardProbe("an uncached load from the open row"),
    "uncached-read-other-row": BoardProbe("the same from another row"),
    "row-bits": BoardProbe("address bits that close the open row", Unit.BITS),
    "bank-bits": BoardProbe("address bits that keep two rows open", Unit.BITS),
    "uncached-write": BoardProbe("each of many uncached stores"),
    "write-buffer-entries": BoardProbe("stores in a row before one stalls", Unit.COUNT),
    "load-hit": BoardProbe("a load that hits"),
    "store-hit": BoardProbe("a store that hits"),
    "byte-store-hit": BoardProbe("the same for one byte"),
    "load-after-store": BoardProbe("loads and stores that hit in turn"),
    "miss": BoardProbe("a load that misses, line after line"),
    "miss-last-word": BoardProbe("the same for a line's last word"),
    "miss-and-work": BoardProbe("a miss and 16 nops, which an early restart overlaps"),
    "miss-dirty-victim": BoardProbe("a miss that evicts a dirty line, and a store"),
    "miss-other-row": BoardProbe("a miss 1 MiB from the last"),
    "miss-other-bank": BoardProbe("a miss 1 MiB and 2 KiB from the last"),
    "store-miss": BoardProbe("a store that misses, word after word"),
    "flush-absent": BoardProbe("cache 0x15 on an absent line"),
    "miss-and-flush": BoardProbe("a miss, and cache 0x15 on its line"),
    "miss-and-dirty-flush": BoardProbe("the same with a store between"),
    "flush-all": BoardProbe("a flush of the whole, empty D-cache"),
    "write-allocate": BoardProbe("a store that misses fills a line", Unit.YES_OR_NO),
    "write-through": BoardProbe("a store that hits goes to DRAM", Unit.YES_OR_NO),
    "uncached-read-evicts": BoardProbe("an uncached load evicts its line", Unit.YES_OR_NO),
    "uncached-read-sees-dirty": BoardProbe("it gets a dirty word's new value", Unit.YES_OR_NO),
    "load-sees-uncached-store": BoardProbe("an uncached store reaches its line", Unit.YES_OR_NO),
    "fetch": BoardProbe("a line of code that misses, line after line"),
    "fetch-uncached": BoardProbe("the same four instructions, uncached"),
    "imem-fill": BoardProbe("a line of filling I-MEM"),
    "fetch-imem": BoardProbe("a line of code from I-MEM"),
    "fetch-mid-line": BoardProbe("a miss on a jump into the middle of a line"),
    "fetch-other-row": BoardProbe("a miss on a jump of 1 MiB"),
    "copy": BoardProbe("a line of a copy"),
    "dma-word": BoardProbe("what the copy loses for each word of DMA"),
    "frames-sent": BoardProbe("frames that the switch took, of 32", Unit.COUNT),
    "frames-received": BoardProbe("frames that looped back", Unit.COUNT),
    "rx-pkthdr-bytes": BoardProbe("bytes of an RX pkthdr that the switch writes", Unit.BITS),
    "rx-mbuf-bytes": BoardProbe("those of an RX mbuf", Unit.BITS),
    "tx-pkthdr-bytes": BoardProbe("those of a TX pkthdr", Unit.BITS),
    "tx-mbuf-bytes": BoardProbe("those of a TX mbuf", Unit.BITS),
}

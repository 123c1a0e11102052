# SPDX-License-Identifier: MIT
"""What a machine answers (docs/control-protocol.md). Fields that nothing reads are left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct


class Hex(bytes):
    """Bytes, which travel as hexadecimal digits."""


class Nothing(Struct):
    pass


class Data(Struct):
    data: Hex


class CpuCounters(Struct):
    cycles: int
    idle_cycles: int
    status: int
    cause: int


class InterruptCounters(Struct):
    source: int
    line: int
    taken: int
    raised_ns: int


class PortCounters(Struct):
    """A direction is "rx" or "tx", as the board sees it."""

    rx_frames: int
    tx_frames: int
    rx_bytes: int
    tx_bytes: int
    rx_short_frames: int
    tx_short_frames: int
    interrupts: int = 0

    def frames(self, direction: str) -> int:
        return self.rx_frames if direction == "rx" else self.tx_frames

    def octets(self, direction: str) -> int:
        return self.rx_bytes if direction == "rx" else self.tx_bytes

    def short_frames(self, direction: str) -> int:
        return self.rx_short_frames if direction == "rx" else self.tx_short_frames


class RingState(Struct):
    ring: str
    queue: int
    base: int
    running: bool
    position: int
    owners: str


class Occupancy(Struct):
    samples: int
    sum: int


class FaultState(Struct):
    kind: str
    fired: int
    active: bool
    started_ns: int | None


class BarrierState(Struct):
    kind: str
    direction: str
    frames: int


class SwitchReport(Struct):
    wire: PortCounters
    cpu_port: PortCounters
    rings: list[RingState]
    registers: dict[str, int]
    drops: dict[str, int]
    occupancy: dict[str, Occupancy]
    faults: list[FaultState]
    barriers: list[BarrierState] = []


class DramCounters(Struct):
    cpu_bytes_read: int
    cpu_bytes_written: int
    dma_bytes_read: int
    dma_bytes_written: int


class ImemWindow(Struct):
    base: int
    bytes: int


class MemoryReport(Struct):
    dram: DramCounters
    imem: ImemWindow


class Report(Struct):
    cpu: CpuCounters
    interrupts: list[InterruptCounters]
    memory: MemoryReport
    switch: SwitchReport
    radio_characters: int = 0


class Paused(Struct):
    ns: int
    console: Hex
    resets: int
    cycles: int
    instructions: int
    idle_cycles: int
    pc: int
    stack: int = 0
    stop_ns: int | None = None
    skipped_report: Report | None = None
    capture_failure: str | None = None


class Extent(Struct):
    offset: int
    length: int


class SavedParts(Struct):
    parts: dict[str, Extent]


class PanelState(Struct):
    pressed: bool
    outputs: dict[str, bool]
    counts: dict[str, int]


class LedLog(Struct):
    changes: list[tuple[str, bool, int]]


class RadioQueue(Struct):
    unsent: int


class RadioOutput(Struct):
    data: Hex
    lost: int


class LostCharacters(Struct):
    cause: str
    ns: int
    times: int
    characters: int
    off_cycles: int
    off_pc: int
    off_ra: int
    off_stack: int
    printed: int
    pc: int
    stack: int


class LostCharacterList(Struct):
    listed: list[LostCharacters]


class Finished(Struct):
    failure: str | None = None


class PowerCuts(Struct):
    count: int
    ns: int
    kind: int
    address: int
    length: int


class Notice(Struct):
    space: str
    number: int
    pc: int
    stack: int
    cycle: int
    reads: int
    writes: int


class NoticeList(Struct):
    listed: list[Notice]
    dropped: int


class NoticeLists(Struct):
    load_delays: NoticeList
    unknown_registers: NoticeList


@dataclass(frozen=True)
class RingLocation:
    """Where bytes lie in what a driver shares with the switch."""

    ring: str
    queue: int
    slot: int
    part: str
    offset: int
    field: str

    def __str__(self) -> str:
        ring = self.ring.upper() + (f" {self.queue}" if self.queue else "")
        return f"{ring} slot {self.slot}, {self.part} byte {self.offset} ({self.field})"


class Party(Struct):
    role: str
    cycle: int | None
    pc: int | None
    stack: int | None
    address: int | None = None
    location: RingLocation | None = None


class RawFinding(Struct):
    kind: str
    severity: str
    count: int
    last_cycle: int
    address: int
    length: int
    got: str | None
    expected: str | None
    location: RingLocation | None
    parties: list[Party] = []
    details: dict[str, int] = {}
    variants: "list[RawFinding]" = []


class FindingLog(Struct):
    findings: list[RawFinding]
    dropped: int


class StrikeCounts(Struct):
    counts: list[int]


class Reached(Struct):
    reached: list[int]


class RawWrite(Party, kw_only=True):
    address: int
    data: str


class RawReset(Struct):
    cycle: int
    total: int
    data: str | None
    writes: list[RawWrite]


class RawWatch(Struct):
    address: int
    length: int
    total: int
    writes: list[RawWrite]
    resets: list[RawReset]


class WriterLog(Struct):
    watches: list[RawWatch]


class StackNodes(Struct):
    nodes: list[tuple[int | None, int | None, int | None, str]]


class CodePage(Struct):
    address: int
    frame: int
    data: Hex
    runs: list[int]
    waits: list[int]


class ProfileCounts(Struct):
    nodes: list[tuple[int, int | None, int | None, int | None, str, int]]
    runs: list[tuple[int, int, int, int]]
    waits: list[tuple[int, int, str, int, int]]
    pages: Sequence[CodePage] = ()


class EvictionCounts(Struct):
    evictions: list[tuple[int, int, int, int, int]]


class FetchLog(Struct):
    log: int


class Replayed(Struct):
    misses: list[int]
    gains: list[int]


class DebugEvent(Struct):
    event: Literal["breakpoint", "watchpoint", "cycle"]
    findings: list[int]
    address: int = 0
    accesses: int = 0


class Poked(Struct):
    written: int


class CachedLine(Struct):
    data: Hex
    dirty: int


class LineCopies(Struct):
    """`address` is None outside RAM. `dirty` has a bit for each byte, the first lowest."""

    address: int | None = None
    dram: Hex | None = None
    dcache: CachedLine | None = None
    icache: Hex | None = None
    imem: Hex | None = None
    dmem: Hex | None = None

# SPDX-License-Identifier: MIT
"""The parts of a workload's result that `profile` and `--repeat` fill (docs/profiling.md)."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class PhaseResult:
    """Includes its children. `causes` holds cycles, and leaves out the causes without any."""

    name: str
    parent: str | None
    # False if none of its code was found, so that having no cycles says nothing.
    named: bool
    cycles_per_frame: float | None
    ns_per_frame: float | None
    cycles: int
    calls: int | None
    causes: Mapping[str, int]


@dataclass(frozen=True, kw_only=True)
class FunctionResult:
    """Excludes the functions that it calls."""

    name: str
    address: str
    cycles_per_frame: float | None
    cycles: int
    calls: int
    causes: Mapping[str, int]


@dataclass(frozen=True, kw_only=True)
class LineResult:
    file: str
    line: int
    function: str
    cycles_per_frame: float | None
    cycles: int
    causes: Mapping[str, int]


@dataclass(frozen=True, kw_only=True)
class Statistics:
    dirty_lines_per_flush: float | None
    cpu_dram_bytes_per_frame: float | None
    dma_dram_bytes_per_frame: float | None
    frames_per_poll: float | None
    interrupts_per_frame: float | None
    ethernet_interrupts_per_frame: float | None
    rx_ring_slots: int
    rx_ring_occupancy: float | None
    tx_ring_slots: int
    tx_ring_occupancy: float | None
    drops: Mapping[str, int]


@dataclass(frozen=True, kw_only=True)
class TimelinePoint:
    """Means over the time since the point before. `seconds` counts from the window's start."""

    seconds: float
    rx_mbit_s: float
    tx_mbit_s: float
    busy_percent: float
    rx_ring_occupancy: float | None
    tx_ring_occupancy: float | None


@dataclass(frozen=True, kw_only=True)
class IcacheFunction:
    """`bytes` is its size, or, if no symbol gives that, the same as `executed_bytes`."""

    name: str
    address: str
    bytes: int
    executed_bytes: int
    misses: int
    stall_cycles: int
    stall_cycles_per_byte: float


@dataclass(frozen=True, kw_only=True)
class IcacheSet:
    """`lines` counts the different lines that missed; `functions` has those that missed most."""

    index: int
    lines: int
    misses: int
    stall_cycles: int
    functions: list[str]


@dataclass(frozen=True, kw_only=True)
class EvictionPair:
    """`first_misses` are those of `first` on lines that `second` had evicted, and so on."""

    first: str
    second: str
    first_misses: int
    second_misses: int
    stall_cycles: int
    sets: int


@dataclass(frozen=True, kw_only=True)
class IcacheResult:
    misses: int
    stall_cycles: int
    functions: list[IcacheFunction]
    sets: list[IcacheSet]
    pairs: list[EvictionPair]


@dataclass(frozen=True, kw_only=True)
class Advice:
    """`cycles` are those at stake. The first of `functions` is where they are spent."""

    kind: str
    cycles: int
    cycles_per_frame: float | None
    functions: list[str]
    message: str


@dataclass(frozen=True, kw_only=True)
class ProfileResult:
    cycles: int
    causes: Mapping[str, int]
    contexts: Mapping[str, int]
    cpu_percent: Mapping[str, float | None]
    statistics: Statistics
    functions: list[FunctionResult]
    lines: list[LineResult]
    timeline: list[TimelinePoint]
    icache: IcacheResult | None = None
    advice: list[Advice] = field(default_factory=list)


@dataclass(frozen=True)
class Interval:
    """One figure in each run, and the 95% confidence interval of their mean."""

    mean: float
    low: float
    high: float
    values: list[float]


@dataclass(frozen=True, kw_only=True)
class Repeats:
    """Phases, causes and functions are in cycles a frame; without traffic, in cycles."""

    seeds: list[int]
    figures: Mapping[str, Interval]
    phases: Mapping[str, Interval]
    causes: Mapping[str, Interval]
    functions: Mapping[str, Interval]

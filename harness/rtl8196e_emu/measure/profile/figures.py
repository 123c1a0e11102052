# SPDX-License-Identifier: MIT
"""An account and its counters, as the figures of the result file."""

import dataclasses
import itertools
import operator
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TypeVar

import msgspec

from ...base.units import SECOND
from ..records.profile import (
    Advice,
    FunctionResult,
    IcacheResult,
    LineResult,
    PhaseResult,
    ProfileResult,
    Statistics,
    TimelinePoint,
)
from ..records.workload import WorkloadResult
from .account import CAUSES, Account, Cost
from .classifier import SOFTIRQ
from .code_map import virtual
from .recorder import Instant
from .rounding import apportion

MAX_LINES = 100

_Counters = TypeVar("_Counters", bound=msgspec.Struct)
_THOUSANDTHS = 1000


def with_figures(
    measured: WorkloadResult,
    account: Account,
    timeline: Sequence[Instant],
    cpu_mhz: float,
    icache: IcacheResult,
    advice: list[Advice],
) -> WorkloadResult:
    total, frames = account.total.total(), measured.frames
    cpu_percent = {share: _ratio(100 * cycles, total) for share, cycles in account.by_share.items()}
    if not account.by_share[SOFTIRQ] and not account.code.symbols:
        cpu_percent[SOFTIRQ] = None
    profile = ProfileResult(
        cycles=total,
        causes={cause: account.total[cause] for cause in CAUSES},
        contexts=account.by_context,
        cpu_percent=cpu_percent,
        statistics=_statistics(account, timeline[0], timeline[-1], frames),
        functions=_functions(account, frames),
        lines=_lines(account, frames),
        timeline=[
            _point(earlier, later, timeline[0].ns)
            for earlier, later in itertools.pairwise(timeline)
            if later.ns > earlier.ns
        ],
        icache=icache,
        advice=advice,
    )
    thousandths = round(_THOUSANDTHS * (measured.cycles_per_frame or 0))
    phases = list(_phases(account, None, total, thousandths if frames else None, cpu_mhz))
    return dataclasses.replace(measured, phases=phases, profile=profile)


def _phases(
    account: Account, parent: str | None, cycles: int, thousandths: int | None, cpu_mhz: float
) -> Iterator[PhaseResult]:
    """The children of `parent` share its cycles a frame, so that rounding spoils no sum."""
    names = account.phases.children(parent)
    weights = [account.by_phase[name].total() for name in names]
    parts = apportion(thousandths or 0, [*weights, cycles - sum(weights)])
    for name, weight, part in zip(names, weights, parts, strict=False):
        has_frames = thousandths is not None
        yield PhaseResult(
            name=name,
            parent=parent,
            # An inlined function is found only where it runs, and none does in an empty parent.
            named=bool(weight) or _has_code(account, name if cycles or not parent else parent),
            cycles_per_frame=part / _THOUSANDTHS if has_frames else None,
            ns_per_frame=round(part / cpu_mhz, 6) if has_frames else None,
            cycles=weight,
            calls=account.phase_calls[name] or (None if weight else 0),
            causes=_present(account.by_phase[name]),
        )
        yield from _phases(account, name, weight, part if has_frames else None, cpu_mhz)


def _has_code(account: Account, phase: str) -> bool:
    rules = [rule for rule in account.phases.rules if rule.phase == phase]
    if not rules or any(rule.addresses for rule in rules):
        return True
    functions = {symbol.name for symbol in account.code.symbols.all if symbol.is_code}
    return any(rule.matches(function) for rule in rules for function in functions)


def _functions(account: Account, frames: int) -> list[FunctionResult]:
    """Static functions that share a name count as one, at the lowest address."""
    costs: defaultdict[str, Cost] = defaultdict(Cost)
    starts: dict[str, int] = {}
    calls = Counter[str]()
    for frame in account.root.walk():
        name, start = frame.function
        costs[name].update(frame.own)
        calls[name] += frame.calls
        starts[name] = min(start, starts.get(name, start))
    return [
        FunctionResult(
            name=name,
            address=f"{virtual(starts[name]):#010x}",
            cycles_per_frame=_ratio(cost.total(), frames),
            cycles=cost.total(),
            calls=calls[name],
            causes=_present(cost),
        )
        for name, cost in sorted(costs.items(), key=lambda item: (-item[1].total(), item[0]))
        if cost.total()
    ]


def _lines(account: Account, frames: int) -> list[LineResult]:
    costs: defaultdict[tuple[str, int, str], Cost] = defaultdict(Cost)
    for address, cost in account.by_address.items():
        for source in account.code.sources(address)[:1]:
            costs[source.file, source.line, account.code.functions[address].name].update(cost)
    ranked = sorted(costs.items(), key=lambda item: (-item[1].total(), item[0]))
    return [
        LineResult(
            file=file,
            line=line,
            function=function,
            cycles_per_frame=_ratio(cost.total(), frames),
            cycles=cost.total(),
            causes=_present(cost),
        )
        for (file, line, function), cost in ranked[:MAX_LINES]
    ]


def _statistics(account: Account, start: Instant, end: Instant, frames: int) -> Statistics:
    dram = _increase(start.dram, end.dram)
    port = _increase(start.switch.cpu_port, end.switch.cpu_port)
    drops = Counter(end.switch.drops) - Counter(start.switch.drops)
    flush = "tx_cache_flush"
    return Statistics(
        dirty_lines_per_flush=_ratio(account.flushed_lines[flush], account.phase_calls[flush]),
        cpu_dram_bytes_per_frame=_ratio(dram.cpu_bytes_read + dram.cpu_bytes_written, frames),
        dma_dram_bytes_per_frame=_ratio(dram.dma_bytes_read + dram.dma_bytes_written, frames),
        frames_per_poll=_ratio(port.rx_frames, account.phase_calls["napi_poll"]),
        interrupts_per_frame=_ratio(account.interrupts, frames),
        ethernet_interrupts_per_frame=_ratio(port.interrupts, frames),
        rx_ring_slots=_slots(end, "rx"),
        rx_ring_occupancy=_occupancy(start, end, "rx"),
        tx_ring_slots=_slots(end, "tx"),
        tx_ring_occupancy=_occupancy(start, end, "tx"),
        drops=dict(drops),
    )


def _point(earlier: Instant, later: Instant, origin_ns: int) -> TimelinePoint:
    port = _increase(earlier.switch.cpu_port, later.switch.cpu_port)
    # TX DMA fills the packet buffer in bursts, faster than the wire.
    wire = _increase(earlier.switch.wire, later.switch.wire)
    ns = later.ns - earlier.ns
    idle = (later.idle_cycles - earlier.idle_cycles) / (later.cycles - earlier.cycles or 1)
    return TimelinePoint(
        seconds=(later.ns - origin_ns) / SECOND,
        rx_mbit_s=round(8000 * port.rx_bytes / ns, 3),
        tx_mbit_s=round(8000 * wire.tx_bytes / ns, 3),
        busy_percent=round(100 * (1 - idle), 2),
        rx_ring_occupancy=_occupancy(earlier, later, "rx"),
        tx_ring_occupancy=_occupancy(earlier, later, "tx"),
    )


def _slots(instant: Instant, direction: str) -> int:
    rings = [ring for ring in instant.switch.rings if ring.ring.startswith(direction)]
    return len(rings[0].owners) if rings else 0


def _occupancy(earlier: Instant, later: Instant, direction: str) -> float | None:
    """The slots that hold a frame: in RX those of the CPU, and in TX those of the switch."""
    owned = _increase(earlier.switch.occupancy[direction], later.switch.occupancy[direction])
    if not owned.samples:
        return None
    mean = owned.sum / owned.samples
    return round(max(0.0, _slots(later, "rx") - mean) if direction == "rx" else mean, 3)


def _increase(earlier: _Counters, later: _Counters) -> _Counters:
    counts = map(msgspec.structs.astuple, (later, earlier))
    # A reset of the board may have cleared them.
    return type(later)(*(max(0, each) for each in map(operator.sub, *counts)))


def _present(cost: Cost) -> dict[str, int]:
    return {cause: cost[cause] for cause in CAUSES if cost[cause]}


def _ratio(amount: int, count: int) -> float | None:
    return round(amount / count, 3) if count else None

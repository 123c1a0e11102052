# SPDX-License-Identifier: MIT
"""The tables of one profiled workload, which the terminal, Markdown and HTML share."""

from collections.abc import Mapping

from ...base.tables import Table, TableRow, number
from ...measure.records.profile import Interval, ProfileResult
from ...measure.records.workload import WorkloadResult
from .icache_tables import IcacheTables

CAUSE_LABELS = {
    "execute": "execute",
    "icache_miss": "I-miss",
    "dcache_miss": "D-miss",
    "write_buffer": "write buffer",
    "cache_operation": "cache operation",
    "uncached": "uncached",
    "mmio": "MMIO",
    "multiply_divide": "multiply, divide",
    "tlb_refill": "TLB refill",
    "idle": "idle",
}
FIGURE_LABELS = {
    "rx_mbit_s": "RX Mbit/s",
    "tx_mbit_s": "TX Mbit/s",
    "steady_rx_mbit_s": "steady RX Mbit/s",
    "steady_tx_mbit_s": "steady TX Mbit/s",
    "loss_percent": "loss %",
    "cycles_per_frame": "cycles/frame",
    "busy_percent": "CPU busy %",
    "busy_cycles_per_frame": "busy cycles/frame",
    "cycles": "cycles",
    "busy_cycles": "busy cycles",
}
NO_ADVICE = "No eviction pair, alignment trap, I-MEM candidate or clean flush is worth acting on."
_MAIN_CAUSES = ("execute", "icache_miss", "dcache_miss")
_CAUSE_HEADINGS = ("execute", "I-miss", "D-miss", "other")


def depth_of(name: str, parents: Mapping[str, str | None]) -> int:
    ancestors: list[str] = []
    while (parent := parents.get(name)) and parent not in ancestors:
        ancestors.append(name := parent)
    return len(ancestors)


def decimals_of(figure: str) -> int:
    return 0 if "cycles" in figure else 2


def margin(interval: Interval, decimals: int = 0) -> str:
    return f"{interval.mean:.{decimals}f} +/- {interval.high - interval.mean:.{decimals}f}"


def repeats_table(workload: WorkloadResult) -> Table | None:
    if not (repeats := workload.repeats):
        return None
    rows = []
    for name, interval in repeats.figures.items():
        decimals = decimals_of(name)
        extremes = (number(pick(interval.values), decimals) for pick in (min, max))
        rows.append(TableRow([FIGURE_LABELS[name], margin(interval, decimals), *extremes]))
    title = f"{workload.name}, {len(repeats.seeds)} seeds"
    return Table([title, "mean, 95% interval", "lowest", "highest"], rows)


class ProfileTables:
    def __init__(self, workload: WorkloadResult) -> None:
        assert workload.profile
        self.workload = workload
        self.profile: ProfileResult = workload.profile
        # Without frames the cycles stand as they are.
        self._unit = "cycles/frame" if workload.frames else "cycles"
        # With ideal timing there is nothing to show.
        icache = self.profile.icache
        self.icache = IcacheTables(icache, workload.frames) if icache and icache.misses else None

    def advice(self) -> Table:
        """The shares are of the busy cycles."""
        busy = self.profile.cycles - self.profile.causes["idle"]
        rows = [
            TableRow(
                [each.kind, self._per_frame(each.cycles), f"{each.cycles / busy:.1%}", each.message]
            )
            for each in self.profile.advice
        ]
        return Table(["Worth doing", f"{self._unit} at stake", "of busy", ""], rows, [3])

    def phases(self) -> Table:
        """A row for each phase, in order, then the total."""
        phases, repeats = self.workload.phases, self.workload.repeats
        parents = {phase.name: phase.parent for phase in phases}
        costs = [(each.name, each.cycles, each.causes) for each in phases]
        costs.append(("total", self.profile.cycles, self.profile.causes))
        if self.workload.tool:
            time, total = "ns/frame", "cycles_per_frame"
            total_ns = sum(each.ns_per_frame or 0 for each in phases if each.parent is None)
            times = [*(number(each.ns_per_frame) for each in phases), number(total_ns or None)]
        else:
            time, total = "ms", "cycles"
            ms = 1000 * self.workload.seconds / (self.profile.cycles or 1)
            times = [number(cycles * ms, 2) for _, cycles, _ in costs]
        headings = ["Phase", self._unit, time, "share", *_CAUSE_HEADINGS]
        rows = [
            [name, *self._cost(cycles, causes, shown)]
            for (name, cycles, causes), shown in zip(costs, times, strict=True)
        ]
        if repeats and repeats.phases:
            headings.append(f"mean of {len(repeats.seeds)} seeds")
            intervals = [*repeats.phases.values(), repeats.figures[total]]
            for row, interval in zip(rows, intervals, strict=True):
                row.append(margin(interval))
        return Table(headings, [TableRow(row, depth_of(row[0], parents)) for row in rows])

    def causes(self) -> Table:
        rows = [
            TableRow([CAUSE_LABELS[cause], self._per_frame(cycles), self._share(cycles)])
            for cause, cycles in self.profile.causes.items()
        ]
        return Table(["Cause", self._unit, "share"], rows)

    def contexts(self) -> Table:
        rows = [
            TableRow([context, self._per_frame(cycles), self._share(cycles)])
            for context, cycles in self.profile.contexts.items()
        ]
        return Table(["Context", self._unit, "share"], rows)

    def functions(self, count: int) -> Table:
        places = 2 if self.workload.frames else 0
        rows = [
            TableRow(
                [
                    each.name,
                    *self._cost(each.cycles, each.causes, self._per_frame(each.calls, places)),
                ]
            )
            for each in self.profile.functions[:count]
        ]
        calls = self._unit.replace("cycles", "calls")
        return Table(["Function", self._unit, calls, "share", *_CAUSE_HEADINGS], rows)

    def lines(self, count: int) -> Table:
        rows = [
            TableRow(
                [f"{each.file}:{each.line}", each.function, *self._cost(each.cycles, each.causes)]
            )
            for each in self.profile.lines[:count]
        ]
        return Table(["Line", "in", self._unit, "share", *_CAUSE_HEADINGS], rows, [1])

    def statistics(self) -> Table:
        stats = self.profile.statistics
        figures = {
            "dirty lines per TX flush": number(stats.dirty_lines_per_flush, 1),
            "DRAM bytes per frame, CPU": number(stats.cpu_dram_bytes_per_frame),
            "DRAM bytes per frame, DMA": number(stats.dma_dram_bytes_per_frame),
            "frames received per poll": number(stats.frames_per_poll, 1),
            "interrupts per frame": number(stats.interrupts_per_frame, 3),
            "of them Ethernet's": number(stats.ethernet_interrupts_per_frame, 3),
            f"RX ring slots in use, of {stats.rx_ring_slots}": number(stats.rx_ring_occupancy, 1),
            f"TX ring slots in use, of {stats.tx_ring_slots}": number(stats.tx_ring_occupancy, 1),
            "frames dropped by the switch": str(sum(stats.drops.values())),
        }
        if not self.workload.tool:
            figures = {name: text for name, text in figures.items() if text != number(None)}
        rows = [TableRow(pair, int(pair[0].startswith("of "))) for pair in figures.items()]
        rows += [TableRow([reason, str(count)], 1) for reason, count in stats.drops.items()]
        rows += [
            TableRow([f"the kernel's {name}", str(count)])
            for name, count in self.workload.interface.items()
            if count
        ]
        return Table(["Statistic", "value"], rows)

    def cpu_shares(self) -> str:
        shares = self.profile.cpu_percent.items()
        return ", ".join(f"{share:.1f}% {name}" for name, share in shares if share is not None)

    def _cost(self, cycles: int, causes: Mapping[str, int], *between: str) -> list[str]:
        main = [causes.get(cause, 0) for cause in _MAIN_CAUSES]
        split = map(self._per_frame, (*main, cycles - sum(main)))
        return [self._per_frame(cycles), *between, self._share(cycles), *split]

    def _per_frame(self, amount: int, decimals: int = 0) -> str:
        return number(amount / (self.workload.frames or 1), decimals)

    def _share(self, cycles: int) -> str:
        return f"{100 * cycles / (self.profile.cycles or 1):.1f}%"

# SPDX-License-Identifier: MIT
"""The tables of the I-cache view, which the terminal, Markdown and HTML share."""

from ...base.tables import Table, TableRow, number
from ...measure.records.profile import IcacheResult


class IcacheTables:
    def __init__(self, icache: IcacheResult, frames: int) -> None:
        self.icache = icache
        self._frames = frames

    def summary(self) -> str:
        icache = self.icache
        lines = [each.lines for each in icache.sets]
        unit = " a frame" if self._frames else ""
        return (
            f"I-cache: {self._per_frame(icache.misses)} misses and "
            f"{self._per_frame(icache.stall_cycles)} stall cycles{unit}; "
            f"{min(lines)} to {max(lines)} lines compete for each of {len(lines)} sets."
        )

    def all(self, count: int) -> tuple[Table, ...]:
        return self.functions(count), self.pairs(count), self.sets(count)

    def functions(self, count: int) -> Table:
        """What costs most for its size, and so is worth most in I-MEM."""
        rows = [
            [
                *(each.name, self._per_frame(each.stall_cycles / each.bytes, 2)),
                *(self._per_frame(each.stall_cycles), self._per_frame(each.misses, 1)),
                *(str(each.bytes), str(each.executed_bytes)),
            ]
            for each in self.icache.functions[:count]
        ]
        headings = ["Function", self._unit("stalls/byte"), self._unit("stalls")]
        return Table(
            [*headings, self._unit("misses"), "bytes", "bytes run"], list(map(TableRow, rows))
        )

    def sets(self, count: int) -> Table:
        rows = [
            [
                *(str(each.index), self._per_frame(each.stall_cycles)),
                *(self._per_frame(each.misses, 1), str(each.lines), ", ".join(each.functions)),
            ]
            for each in sorted(self.icache.sets, key=lambda each: -each.stall_cycles)[:count]
        ]
        headings = ["Set", self._unit("stalls"), self._unit("misses"), "lines", "missing most"]
        return Table(headings, list(map(TableRow, rows)), [4])

    def pairs(self, count: int) -> Table:
        rows = [
            [
                *(each.first, each.second, self._per_frame(each.stall_cycles)),
                *(self._per_frame(each.first_misses, 1), self._per_frame(each.second_misses, 1)),
                str(each.sets),
            ]
            for each in self.icache.pairs[:count]
        ]
        headings = ["Evict each other: A", "B", self._unit("stalls"), "A's misses", "B's misses"]
        return Table([*headings, "sets"], list(map(TableRow, rows)), [1])

    def _unit(self, name: str) -> str:
        return f"{name}/frame" if self._frames else name

    def _per_frame(self, amount: float, decimals: int = 0) -> str:
        is_count = not self._frames and isinstance(amount, int)
        return number(amount / (self._frames or 1), 0 if is_count else decimals)

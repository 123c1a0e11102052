# SPDX-License-Identifier: MIT
"""Which lines of the driver have run. The emulator knows which instructions have."""

import itertools
from collections.abc import Collection, Mapping, Sequence

from ...base.text import one_line
from ...base.units import PHYSICAL_MASK
from ...emulator import protocol
from ...emulator.machine import Machine
from ...images.line_tables import statement_addresses
from ...images.symbols import Symbols
from ...measure.records.check import FileCoverage

_DRIVERS = "drivers/net/ethernet/"


class DriverLines:
    """It is empty for a kernel without line tables, and if the checker is off."""

    def __init__(self, symbols: Symbols) -> None:
        self._addresses: Mapping[tuple[str, int], Collection[int]] = (
            statement_addresses(symbols.data, _DRIVERS) if symbols.is_elf else {}
        )
        self._all = {each & PHYSICAL_MASK for group in self._addresses.values() for each in group}

    def __bool__(self) -> bool:
        return bool(self._all)

    def reached_in(self, machine: Machine) -> set[int]:
        if not self._all or not machine.is_at_rest:
            return set()
        first, last = min(self._all), max(self._all)
        with machine.off_the_record():
            reply = machine.request(protocol.GetReached(first, last + 4 - first))
        return self._all.intersection(reply.reached)

    def coverage(self, reached: Collection[int]) -> list[FileCoverage]:
        files: dict[str, FileCoverage] = {}
        for (file, line), addresses in sorted(self._addresses.items()):
            lines = files.setdefault(file, FileCoverage(file, [], []))
            has_run = any(address & PHYSICAL_MASK in reached for address in addresses)
            (lines.reached if has_run else lines.unreached).append(line)
        return list(files.values())


def format_coverage(files: Sequence[FileCoverage]) -> str:
    reached = sum(len(each.reached) for each in files)
    total = reached + sum(len(each.unreached) for each in files)
    lines = [f"Reached {reached} of the driver's {total} lines ({100 * reached // total}%)."]
    lines += [
        f"  not reached in {one_line(each.file)}: {_runs(each)}" for each in files if each.unreached
    ]
    return "\n".join(lines)


def _runs(file: FileCoverage) -> str:
    unreached = set(file.unreached)
    groups = itertools.groupby(sorted((*file.reached, *unreached)), unreached.__contains__)
    runs = (list(run) for is_unreached, run in groups if is_unreached)
    return ", ".join(f"{run[0]}" + f"-{run[-1]}" * (len(run) > 1) for run in runs)


def format_lcov(files: Sequence[FileCoverage]) -> str:
    """A count is 1 or 0: the emulator knows whether a line has run, not how often."""
    lines = []
    for each in files:
        counts = dict.fromkeys(each.reached, 1) | dict.fromkeys(each.unreached, 0)
        lines += ["TN:", f"SF:{one_line(each.file)}"]
        lines += [f"DA:{line},{count}" for line, count in sorted(counts.items())]
        lines += [f"LF:{len(counts)}", f"LH:{len(each.reached)}", "end_of_record"]
    return "".join(f"{line}\n" for line in lines)

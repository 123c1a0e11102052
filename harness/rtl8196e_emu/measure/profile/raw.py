# SPDX-License-Identifier: MIT
"""The emulator's counts by call stack and address (docs/control-protocol.md), added up."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ...emulator.replies import ProfileCounts

INSTRUCTION_BYTES = 4
IDLE, WRITE_BACK, DISCARD = "idle", "write_back", "discard"


class StackNode(NamedTuple):
    """The call at `site` went to `target`. A root has only a context.

    A TLB refill and an alignment trap have no target, and their `site` is what caused them.
    """

    parent: int | None
    site: int
    target: int | None
    context: str

    @property
    def is_alignment_trap(self) -> bool:
        return self.context == "exception" and self.parent is not None and self.target is None


class UserPage(NamedTuple):
    """A page of user code. `frame` is its physical address, and `data` empty if not known."""

    address: int
    frame: int
    data: bytes


@dataclass
class RawProfile:
    nodes: dict[int, StackNode] = field(default_factory=dict)
    # By stack.
    calls: Counter[int] = field(default_factory=Counter)
    # Times, by stack, first address and number of instructions.
    runs: Counter[tuple[int, int, int]] = field(default_factory=Counter)
    # Cycles, by stack, address and cause.
    waits: Counter[tuple[int, int, str]] = field(default_factory=Counter)
    # Dirty lines, by stack and address.
    write_backs: Counter[tuple[int, int]] = field(default_factory=Counter)
    # Times that a cache operation dropped something, by stack and address.
    discards: Counter[tuple[int, int]] = field(default_factory=Counter)
    # Each page's part of `runs` and `waits`.
    pages: dict[UserPage, "RawProfile"] = field(default_factory=dict)

    def add(self, reply: ProfileCounts) -> None:
        for stack, parent, site, target, context, calls in reply.nodes:
            self.nodes[stack] = StackNode(parent, site or 0, target, context)
            self.calls[stack] += calls
        self._add_rows(reply.runs, reply.waits)
        for page in reply.pages:
            part = self.pages.setdefault(
                UserPage(page.address, page.frame, page.data), RawProfile()
            )
            part._add_rows(
                [reply.runs[row] for row in page.runs], [reply.waits[row] for row in page.waits]
            )

    def _add_rows(
        self,
        new_runs: Iterable[tuple[int, int, int, int]],
        new_waits: Iterable[tuple[int, int, str, int, int]],
    ) -> None:
        runs = self.runs
        for stack, pc, instructions, times in new_runs:
            key = stack, pc, instructions
            runs[key] = runs.get(key, 0) + times
        for stack, pc, cause, cycles, events in new_waits:
            if cause == WRITE_BACK:
                self.write_backs[stack, pc] += events
            elif cause == DISCARD:
                self.discards[stack, pc] += events
            else:
                self.waits[stack, pc, cause] += cycles

    def addresses(self) -> set[int]:
        """Every address that ran, waited, called or was called."""
        found = {pc for _, pc, _ in self.waits} | {pc for _, pc in self.write_backs + self.discards}
        for pc, instructions in {run[1:] for run in self.runs}:
            found.update(addresses_of_run(pc, instructions))
        found.update(node.site for node in self.nodes.values() if node.parent is not None)
        return found | self.targets()

    def time_by_address(self) -> Counter[int]:
        """Busy cycles, as a sampling profiler would find them."""
        runs, time = Counter[tuple[int, int]](), Counter[int]()
        for (_, pc, instructions), times in self.runs.items():
            runs[pc, instructions] += times
        for run, times in runs.items():
            for address in addresses_of_run(*run):
                time[address] += times
        for (_, pc, cause), cycles in self.waits.items():
            if cause != IDLE:
                time[pc] += cycles
        return time

    def targets(self) -> set[int]:
        return {node.target for node in self.nodes.values() if node.target is not None}


def addresses_of_run(pc: int, instructions: int) -> range:
    # MIPS16 code has odd addresses, and its runs count halfwords.
    step = INSTRUCTION_BYTES // 2 if pc & 1 else INSTRUCTION_BYTES
    return range(pc, pc + step * instructions, step)

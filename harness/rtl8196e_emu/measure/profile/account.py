# SPDX-License-Identifier: MIT
"""Every cycle of a raw profile, by phase, address, call stack and cause."""

import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from .classifier import Classifier, Place
from .code_map import CodeMap, Function
from .phases import Phases
from .raw import IDLE, RawProfile, addresses_of_run

EXECUTE, CACHE_OPERATION, TLB_REFILL = "execute", "cache_operation", "tlb_refill"
CAUSES = (
    *(EXECUTE, "icache_miss", "dcache_miss", "write_buffer", CACHE_OPERATION),
    *("uncached", "mmio", "multiply_divide", TLB_REFILL, IDLE),
)
ALIGNMENT_TRAP = "[alignment trap]"
CONTEXTS = ("thread", "syscall", "interrupt", "exception", "tlb-refill")
SHARES = ("user", "system", "softirq", "hardirq", "idle")

# Cycles by cause.
Cost = Counter[str]


@dataclass(eq=False)
class Call:
    """A function as one chain of calls reached it. `site` is None after a tail call."""

    function: Function
    site: int | None = None
    parent: "Call | None" = None
    calls: int = 0
    own: Cost = field(default_factory=Cost)
    children: dict[tuple[Function, int | None], "Call"] = field(default_factory=dict)

    def child(self, function: Function, site: int | None) -> "Call":
        if (function, site) not in self.children:
            self.children[function, site] = Call(function, site, self)
        return self.children[function, site]

    def walk(self) -> Iterator["Call"]:
        """This frame and all below it, each before its children."""
        pending = [self]
        while pending:
            frame = pending.pop()
            yield frame
            pending += frame.children.values()

    @property
    def path(self) -> list[str]:
        """The names from its context down to it."""
        names, frame = [], self
        while frame.parent:
            names.append(frame.function.name)
            frame = frame.parent
        return names[::-1]


class Account:
    """A phase's figures include its children. Below `root` are the contexts, then the calls."""

    def __init__(self, raw: RawProfile, code: CodeMap, phases: Phases) -> None:
        self.code = code
        self.phases = phases
        self.root = Call(Function("all", 0))
        self.total = Cost()
        self.by_phase: dict[str, Cost] = {name: Cost() for name in phases.parents}
        self.by_address: defaultdict[int, Cost] = defaultdict(Cost)
        self.by_context = dict.fromkeys(CONTEXTS, 0)
        self.by_share = dict.fromkeys(SHARES, 0)
        self.phase_calls = Counter[str]()
        self.flushed_lines = Counter[str]()
        self.interrupts = 0

        self._raw = raw
        self._classifier = Classifier(phases, code, raw.nodes)
        self._entry_frame = functools.cache(self._find_entry_frame)
        for (stack, place, cause), cycles in self._cells().items():
            self._charge(stack, place, cause, cycles)
        self._count_calls()
        self._count_tail_calls()
        self._count_flushed_lines()

    def frame_at(self, stack: int, address: int) -> Call:
        return self._frame(stack, self.code.functions[address])

    def phase_at(self, stack: int, address: int) -> str:
        return self._classifier.state(stack, self._classifier.place(address)).phase

    def _cells(self) -> Counter[tuple[int, Place, str]]:
        """Fill `by_address`, and return the cycles by stack, place and cause."""
        place_of = self._classifier.place
        refills = {stack for stack, node in self._raw.nodes.items() if node.context == "tlb-refill"}

        @functools.cache
        def stretches(pc: int, instructions: int) -> list[tuple[Place, int]]:
            places = map(place_of, addresses_of_run(pc, instructions))
            return [(place, len(list(group))) for place, group in itertools.groupby(places)]

        cells = Counter[tuple[int, Place, str]]()
        runs = Counter[tuple[int, int, str]]()
        for (stack, pc, instructions), times in self._raw.runs.items():
            cause = TLB_REFILL if stack in refills else EXECUTE
            runs[pc, instructions, cause] += times
            for place, count in stretches(pc, instructions):
                cells[stack, place, cause] += count * times
        for (pc, instructions, cause), times in runs.items():
            for address in addresses_of_run(pc, instructions):
                self.by_address[address][cause] += times
        for (stack, pc, waited_for), cycles in self._raw.waits.items():
            cause = TLB_REFILL if stack in refills else waited_for
            cells[stack, place_of(pc), cause] += cycles
            self.by_address[pc][cause] += cycles
        return cells

    def _charge(self, stack: int, place: Place, cause: str, cycles: int) -> None:
        phase, share = self._classifier.state(stack, place)
        if cause == IDLE:
            phase = IDLE
        lineage = self._classifier.lineages[phase]
        for name in lineage:
            self.by_phase[name][cause] += cycles
        self.total[cause] += cycles
        self.by_share[IDLE if IDLE in lineage else share] += cycles
        self.by_context[self._raw.nodes[stack].context] += cycles
        self._frame(stack, place.function).own[cause] += cycles

    def _frame(self, stack: int, function: Function) -> Call:
        entry = self._entry_frame(stack)
        return entry if entry.function == function else entry.child(function, None)

    def _find_entry_frame(self, stack: int) -> Call:
        node = self._raw.nodes[stack]
        if node.parent is None:
            return self.root.child(Function(f"[{node.context}]", 0), None)
        caller = self.frame_at(node.parent, node.site)
        if node.target is None:
            name = ALIGNMENT_TRAP if node.is_alignment_trap else f"[{node.context}]"
            return caller.child(Function(name, 0), node.site)
        return caller.child(self.code.functions[node.target], node.site)

    def _count_calls(self) -> None:
        for stack, calls in self._raw.calls.items():
            if not calls:
                continue
            node = self._raw.nodes[stack]
            self._entry_frame(stack).calls += calls
            for phase in self._classifier.phases_entered(stack):
                self.phase_calls[phase] += calls
            if node.parent is None and node.context == "interrupt":
                self.interrupts += calls

    def _count_tail_calls(self) -> None:
        """They make no stack, but a function's first instruction gives them away."""
        entries = Counter[tuple[int, int]]()
        for (stack, pc, _), times in self._raw.runs.items():
            if self.code.functions[pc].start == pc and self._raw.nodes[stack].target not in (
                None,
                pc,
            ):
                entries[stack, pc] += times
        for (stack, pc), times in entries.items():
            # A loop may start there too.
            calls = max(0, min(times, self._raw.calls[stack]))
            self.frame_at(stack, pc).calls += calls
            for phase in self._classifier.phases_entered_by_tail_call(stack, pc):
                self.phase_calls[phase] += calls

    def _count_flushed_lines(self) -> None:
        for (stack, pc), lines in self._raw.write_backs.items():
            # A load that misses may evict a dirty line too, but that is no flush.
            if (stack, pc, CACHE_OPERATION) in self._raw.waits:
                for phase in self._classifier.lineages[self.phase_at(stack, pc)]:
                    self.flushed_lines[phase] += lines

# SPDX-License-Identifier: MIT
"""The few things most worth doing, each with the cycles that it would save (docs/profiling.md)."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from ...base.units import KSEG0, KSEG1
from ...spec.parameters import Value
from ..records.profile import Advice, IcacheResult
from .account import ALIGNMENT_TRAP, Account
from .code_map import Function, can_move
from .conflicts import Conflicts
from .flushes import idle_flushes
from .icache import Evictions
from .raw import IDLE, RawProfile

MOST_ADVICE = 5
# Less is lost in what link layout alone moves; and a CPU that hardly works has nothing to gain.
_LEAST_OF_BUSY, _LEAST_OF_ALL = 0.005, 0.0025
_LEAST_CYCLES = 10_000
# A quarter of I-MEM. A longer function is a choice for `imem`.
_LONGEST_CANDIDATE = 4096


class Adviser:
    def __init__(self, account: Account, frames: int) -> None:
        self._account = account
        self._code = account.code
        self._frames = frames
        total = account.total.total()
        busy = total - account.total[IDLE]
        self._least = max(_LEAST_CYCLES, _LEAST_OF_BUSY * busy, _LEAST_OF_ALL * total)

    def advice(
        self,
        raw: RawProfile,
        evictions: Evictions,
        icache: IcacheResult,
        parameters: Mapping[str, Value],
    ) -> list[Advice]:
        conflicts = Conflicts(evictions, self._code, parameters)
        found = [*self._pairs(conflicts), *self._traps(), *self._flushes(raw)]
        found += self._candidate(icache, conflicts.spared())
        return sorted(found, key=lambda each: (-each.cycles, each.message))[:MOST_ADVICE]

    def _pairs(self, conflicts: Conflicts) -> Iterator[Advice]:
        for function, rival, sets, cycles in itertools.islice(
            conflicts.moves(self._least), MOST_ADVICE
        ):
            message = (
                f"{function.name} and {rival.name} evict each other in {sets} of the I-cache's "
                f"sets. Move {function.name} in the link order, or pad before it."
            )
            yield self._advice("eviction-pair", cycles, [function.name, rival.name], message)

    def _traps(self) -> Iterator[Advice]:
        cycles = Counter[Function]()
        sites: defaultdict[Function, Counter[int]] = defaultdict(Counter)
        for trap in self._account.root.walk():
            if trap.function.name == ALIGNMENT_TRAP and trap.site is not None:
                function = self._code.functions[trap.site]
                cycles[function] += sum(each.own.total() - each.own[IDLE] for each in trap.walk())
                sites[function][trap.site] += trap.calls
        for function, stake in cycles.items():
            if stake >= self._least:
                worst = min(sites[function], key=lambda site: (-sites[function][site], site))
                traps = self._count(sites[function].total(), "alignment traps")
                message = (
                    f"{function.name} takes {traps}, most at {self._where(worst)}. "
                    "Align the data, or declare it packed."
                )
                yield self._advice("alignment-traps", stake, [function.name], message)

    def _candidate(self, icache: IcacheResult, spared: Counter[str]) -> Iterator[Advice]:
        """The one that saves most for its size, unless a mere move has `spared` it that."""
        for each in icache.functions:
            is_kernels = KSEG0 <= int(each.address, 16) < KSEG1 and can_move(each.name)
            is_worth = each.stall_cycles - spared[each.name] >= self._least
            if is_kernels and is_worth and each.bytes <= _LONGEST_CANDIDATE:
                message = (
                    f"{each.name} has {self._count(each.misses, 'I-cache misses')} in {each.bytes} "
                    "bytes. Put it in I-MEM; if that is full, `imem` finds what should leave."
                )
                yield self._advice("imem-candidate", each.stall_cycles, [each.name], message)
                return

    def _flushes(self, raw: RawProfile) -> Iterator[Advice]:
        for flush in idle_flushes(raw, self._code):
            if flush.cycles >= self._least:
                callers = "".join(f", from {self._where(site)}" for site in flush.sites)
                message = (
                    f"{self._count(flush.operations, 'cache operations')} in {flush.function.name}"
                    f"{callers}, found no line dirty and dropped none. "
                    "Remove that flush, unless other traffic or timing can put data there."
                )
                functions = (flush.function, *(self._code.functions[site] for site in flush.sites))
                names = [each.name for each in functions]
                yield self._advice("clean-flush", flush.cycles, names, message)

    def _advice(self, kind: str, cycles: int, functions: list[str], message: str) -> Advice:
        per_frame = round(cycles / self._frames, 3) if self._frames else None
        return Advice(
            kind=kind,
            cycles=cycles,
            cycles_per_frame=per_frame,
            functions=functions,
            message=message,
        )

    def _count(self, count: int, things: str) -> str:
        if not self._frames:
            return f"{count} {things}"
        each = count / self._frames
        return f"{each:.{0 if each >= 10 else 2}f} {things} a frame"

    def _where(self, address: int) -> str:
        function = self._code.functions[address]
        lines = (f" ({each.file}:{each.line})" for each in self._code.sources(address)[-1:])
        return f"{function.name}+{address - function.start:#x}{''.join(lines)}"

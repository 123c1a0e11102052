# SPDX-License-Identifier: MIT
"""What a recorded workload would cost with other contents of I-MEM."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from ...emulator import protocol
from .kernel import BootedKernel, Contents
from .layout import Growth, relink
from .recording import Recording
from .sections import Section, SectionGroup, Text

# The emulator takes whole numbers.
_COST_UNITS = 256
# A section's own cost of a miss counts for as much as the mean once it has this many.
_TRUSTED_MISSES = 50
_NO_GROUP = -1


@dataclass(frozen=True)
class Trial:
    """`gains` has the cycles that each candidate saves by being in I-MEM, all else being equal."""

    busy_cycles: float
    gains: Mapping[SectionGroup, float]


def by_section(text: Text, by_address: Mapping[int, int]) -> Counter[Section | None]:
    sums = Counter[Section | None]()
    for address, amount in by_address.items():
        sums[text.section_at(address)] += amount
    return sums


class Replay:
    """Of a recording of the kernel as given.

    Its log is a sample, so each section's misses in it are scaled to its measured stalls.
    """

    def __init__(self, kernel: BootedKernel, recording: Recording) -> None:
        text, parameters = kernel.text, kernel.session.parameters
        self.recording = recording
        self.time = by_section(text, recording.raw.time_by_address())
        self.stalls = by_section(text, recording.stalls_by_address())
        self._machine = kernel.machine
        self._text = text
        self._icache = {key: parameters[f"icache.{key}"] for key in ("size", "ways", "line_bytes")}
        self._sections = [each for each in text.sections if self.time[each]]

        self._costs = [1] * (len(self._sections) + 1)
        misses, _ = self._replay(kernel.given, (), None)
        mean = self.stalls.total() / (sum(misses) or 1)
        self._costs = [
            round(
                _COST_UNITS
                * (self.stalls[section] + _TRUSTED_MISSES * mean)
                / (count + _TRUSTED_MISSES)
            )
            for section, count in zip((*self._sections, None), misses, strict=True)
        ]
        self._other_cycles = recording.busy_cycles - self._cycles(misses)

    def trial(
        self,
        in_imem: Collection[Section],
        candidates: Sequence[SectionGroup] = (),
        growth: Growth | None = None,
    ) -> Trial:
        ran = [group for group in candidates if any(self.time[each] for each in group.sections)]
        misses, gains = self._replay(Contents(in_imem), ran, growth)
        return Trial(
            self._other_cycles + self._cycles(misses),
            {group: gain / _COST_UNITS for group, gain in zip(ran, gains, strict=True)},
        )

    def _replay(
        self, in_imem: Contents, groups: Sequence[SectionGroup], growth: Growth | None
    ) -> tuple[list[int], list[int]]:
        addresses = relink(self._text, in_imem, growth)
        numbers = {each: number for number, group in enumerate(groups) for each in group.sections}
        pieces = [
            (
                *(each.start, each.size, addresses[each.start]),
                *(each in in_imem, numbers.get(each, _NO_GROUP), cost),
            )
            for each, cost in zip(self._sections, self._costs, strict=False)
        ]
        request = protocol.ReplayFetchLog(self.recording.log, self._icache, pieces, self._costs[-1])
        reply = self._machine.request(request)
        return reply.misses, reply.gains

    def _cycles(self, misses: Sequence[int]) -> float:
        return sum(n * cost for n, cost in zip(misses, self._costs, strict=True)) / _COST_UNITS

# SPDX-License-Identifier: MIT
"""What a profile had names for. Cycles move between rows when the names do, and that is no news."""

import enum
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ...measure.profile.classifier import SOFTIRQ
from ...measure.profile.code_map import USER_PREFIX, is_unnamed
from .intervals import Workload, has_traffic

_DRIVER_PHASES = ("start_xmit", "napi_poll")


class Coverage(enum.Enum):
    """How much of the kernel's code that ran had a symbol."""

    NONE = enum.auto()
    PART = enum.auto()
    ALL = enum.auto()


@dataclass(frozen=True)
class Names:
    """Those of one workload. `Names()` stands for one without a profile."""

    kernel: object = None
    coverage: Coverage = Coverage.ALL
    parents: Mapping[str, str | None] = field(default_factory=dict)
    # The phases without cycles: those whose code was not found, and those of which an old file
    # does not tell.
    unnamed: frozenset[str] = frozenset()
    doubtful: frozenset[str] = frozenset()

    @classmethod
    def of(cls, workload: Workload, kernel: object) -> "Names":
        phases, coverage = workload.get("phases") or (), _coverage(workload)
        unit = "cycles_per_frame" if has_traffic(workload) else "cycles"
        empty = [each for each in phases if not each[unit]]
        return cls(
            kernel,
            coverage,
            {str(each["name"]): each["parent"] and str(each["parent"]) for each in phases},
            frozenset(
                each["name"] for each in empty if not each.get("named", coverage != Coverage.NONE)
            ),
            frozenset(
                each["name"]
                for each in empty
                if "named" not in each and (each["parent"] or each["name"] in _DRIVER_PHASES)
            ),
        )

    def match(self, other: "Names") -> bool:
        """Whether the same code has the same name in both."""
        return (self.kernel, self.coverage) == (other.kernel, other.coverage)

    def one_lacks_symbols(self, other: "Names") -> bool:
        return (self.coverage is Coverage.NONE) != (other.coverage is Coverage.NONE)

    def missing(self, other: "Names") -> list[str]:
        """The phases of `other` whose cycles, if it has such, went to other phases here."""
        return [
            name
            for name in other.parents
            if self._lacks(name, other) and not other._lacks(name, self)
        ]

    def shared_phases(self, other: "Names") -> list[str]:
        """The phases that hold the same work in both."""
        if self.one_lacks_symbols(other):
            return []
        # What a missing phase would hold may be in any of its siblings.
        spoilt = {other.parents[name] for name in self.missing(other)}
        spoilt |= {self.parents[name] for name in other.missing(self)}

        def below(parent: str | None) -> Iterator[str]:
            for name, above in self.parents.items() if parent not in spoilt else ():
                if above == parent == other.parents.get(name) and not self._lacks(name, other):
                    yield name
                    yield from below(name)

        return list(below(None))

    def _lacks(self, phase: str, other: "Names") -> bool:
        if phase not in self.parents:
            return True
        if self.match(other):
            # An inlined function is found only where it ran.
            return phase in self.unnamed and phase in other.unnamed
        return phase in self.unnamed or phase in self.doubtful


def is_unnamed_kernel_code(function: str) -> bool:
    return is_unnamed(function) and not function.startswith(USER_PREFIX)


def _coverage(workload: Workload) -> Coverage:
    if not (profile := workload.get("profile")):
        return Coverage.ALL
    if profile["cpu_percent"][SOFTIRQ] is None and profile["cycles"]:
        return Coverage.NONE
    has_gaps = any(is_unnamed_kernel_code(each["name"]) for each in profile["functions"])
    return Coverage.PART if has_gaps else Coverage.ALL

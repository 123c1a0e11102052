# SPDX-License-Identifier: MIT
"""What changed between two result files, and how much of that their data can vouch for."""

import enum
import math
import statistics
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from ...base.text import as_text
from ...measure.profile.code_map import USER_PREFIX, is_unnamed
from .intervals import GROUPS, RISK, margin_of_difference
from .names import Coverage, Names, is_unnamed_kernel_code
from .stored import KERNEL_OPTIONS, RESULT_NAME, StoredResult, StoredWorkload, unique_labels

__all__ = [
    "RESULT_NAME",
    "Change",
    "Comparison",
    "Doubt",
    "WorkloadChanges",
    "differences",
    "unique_labels",
]

_SHOWN_DIGEST = len("sha256:") + 12

# The values of every run, by name.
_Runs = Mapping[str, list[float]]
# The runs of A and of B, by name. A side that lacks the name has none.
_Pairs = dict[str, tuple[list[float], list[float]]]


class Doubt(enum.Enum):
    """What, besides luck, may explain a change, and is in no interval."""

    FAILURE = enum.auto()
    VERSIONS = enum.auto()
    LAYOUT = enum.auto()


@dataclass(frozen=True)
class Change:
    """Means of the runs. `margin` is how far apart luck may put them, where repeats tell."""

    name: str
    before: float | None
    after: float | None
    margin: float | None = None

    @property
    def difference(self) -> float:
        return (self.after or 0) - (self.before or 0)

    @property
    def percent(self) -> float | None:
        if self.before is None or self.after is None:
            return None
        if not self.before:
            return math.inf if self.after else 0.0
        return 100 * self.difference / self.before

    @property
    def is_inside_interval(self) -> bool:
        return self.margin is not None and abs(self.difference) <= self.margin


@dataclass(frozen=True)
class WorkloadChanges:
    """`omissions` tell which phases and functions are not comparable, and why."""

    label: str
    groups: dict[str, list[Change]]
    parents: Mapping[str, str | None]
    omissions: list[str]
    has_traffic: bool = True


class Comparison:
    """`notes` tell how the two runs were set up differently."""

    def __init__(self, before: StoredResult, after: StoredResult) -> None:
        self.before, self.after = before, after
        self.sides = {"A": before, "B": after}
        pairs = {
            label: self._pairs(label) for label in before.workloads if label in after.workloads
        }
        # Among hundreds of rows some would stand out by luck, so they share the risk (Bonferroni).
        tables = [rows for groups in pairs.values() for rows in groups.values()]
        risk = RISK / max(1, sum(any(map(_scatters, rows.values())) for rows in tables))
        self.workloads = [self._changes(label, groups, risk) for label, groups in pairs.items()]
        self.notes = list(self._notes())
        self.doubts = list(self._doubts())

    def _notes(self) -> Iterator[str]:
        settings = [dict(side.settings) for side in self.sides.values()]
        if not self._differs("kernel") and not all(KERNEL_OPTIONS in each for each in settings):
            # An old file does not tell what built the very same kernel.
            for each in settings:
                each.pop(KERNEL_OPTIONS, None)
        yield from differences(*settings)
        common = [workload.label for workload in self.workloads]
        for label in common:
            options = (side.workloads[label].options for side in self.sides.values())
            yield from (f"{label}: {note}" for note in differences(*options))
        for name, side in self.sides.items():
            yield from (
                f"{each} is only in {name}" for each in side.workloads if each not in common
            )

    def _doubts(self) -> Iterator[Doubt]:
        if not all(side.origin.passed for side in self.sides.values()):
            yield Doubt.FAILURE
        if self.before.schema_version != self.after.schema_version:
            yield Doubt.VERSIONS
        if self._differs("kernel"):
            yield Doubt.LAYOUT

    def _differs(self, image: str) -> bool:
        return self.before.origin.images.get(image) != self.after.origin.images.get(image)

    def _changes(self, label: str, pairs: Mapping[str, _Pairs], risk: float) -> WorkloadChanges:
        groups = {}
        for group, rows in pairs.items():
            share = risk / max(1, sum(map(_scatters, rows.values())))
            groups[group] = [_change(name, *runs, share) for name, runs in rows.items()]
        groups["functions"].sort(key=lambda change: (-abs(change.difference), change.name))
        old, new = self.before.workloads[label], self.after.workloads[label]
        omissions = list(_omissions(old.names, new.names)) if _are_profiled(old, new) else []
        return WorkloadChanges(label, groups, old.names.parents, omissions, old.has_traffic)

    def _pairs(self, label: str) -> dict[str, _Pairs]:
        old, new = self.before.workloads[label], self.after.workloads[label]
        pairs: dict[str, _Pairs] = {group: {} for group in GROUPS}
        pairs["figures"] = _paired(old.samples["figures"], new.samples["figures"])
        if _are_profiled(old, new):
            pairs["causes"] = _paired(old.samples["causes"], new.samples["causes"])
            phases = _paired(old.samples["phases"], new.samples["phases"])
            shared = old.names.shared_phases(new.names)
            pairs["phases"] = {name: runs for name, runs in phases.items() if name in shared}
            if not old.names.one_lacks_symbols(new.names):
                pairs["functions"] = self._function_pairs(old, new)
        return pairs

    def _function_pairs(self, old: StoredWorkload, new: StoredWorkload) -> _Pairs:
        first, second = (self._by_lasting_name(*sides) for sides in ((old, new), (new, old)))
        pairs = _paired(first, second)
        # Where symbols have gaps, a function that one side does not list may still have run.
        is_sure = old.names.match(new.names) or all(
            side.names.coverage is Coverage.ALL for side in (old, new)
        )
        for name, runs in pairs.items():
            for values, side in zip(runs, (old, new), strict=True):
                if not values and (is_sure or name.startswith(USER_PREFIX)):
                    values += [0.0] * max(map(len, side.samples["functions"].values()), default=1)
        return {name: runs for name, runs in pairs.items() if all(runs)}

    def _by_lasting_name(self, side: StoredWorkload, other: StoredWorkload) -> _Runs:
        """An address means nothing in another image, so such functions count as one."""
        merged: dict[str, list[float]] = {}
        # Release 0.1 knew neither programs nor their names.
        is_named_alike = _knows_programs(side) == _knows_programs(other)
        for name, values in side.samples["functions"].items():
            if is_unnamed_kernel_code(name) and not side.names.match(other.names):
                if side.names.coverage is not Coverage.NONE:
                    # How much is left without a name depends on the map.
                    continue
                name = "[unnamed code of the kernel]"
            elif name.startswith(USER_PREFIX) and not is_named_alike:
                name = f"{USER_PREFIX}[all]"
            elif name.startswith(USER_PREFIX) and is_unnamed(name) and self._differs("rootfs"):
                name = "[unnamed code of the rootfs]"
            earlier = merged.get(name, [0.0] * len(values))
            merged[name] = [sum(pair) for pair in zip(earlier, values, strict=False)]
        return merged


def differences(before: Mapping[str, object], after: Mapping[str, object]) -> Iterator[str]:
    def shown(value: object) -> str:
        text = "unset" if value is None else as_text(value)
        return text[:_SHOWN_DIGEST] if text.startswith("sha256:") else text

    for name in {**before, **after}:
        if before.get(name) != after.get(name):
            yield f"{name}: {shown(before.get(name))} -> {shown(after.get(name))}"


def _knows_programs(workload: StoredWorkload) -> bool:
    return any(
        name.startswith(USER_PREFIX) and "/" in name for name in workload.samples["functions"]
    )


def _are_profiled(*workloads: StoredWorkload) -> bool:
    return all(each.samples["phases"] for each in workloads)


def _omissions(old: Names, new: Names) -> Iterator[str]:
    if old.one_lacks_symbols(new):
        side = "A" if old.coverage is Coverage.NONE else "B"
        yield f"Phases and functions are not comparable: the kernel of {side} has no symbols."
        return
    for side, own, other in (("A", old, new), ("B", new, old)):
        if missing := own.missing(other):
            tops = ", ".join(name for name in missing if other.parents[name] not in missing)
            which = "Some phases are" if old.shared_phases(new) else "Phases are"
            yield f"{which} not comparable: {side} has no names for {tops}."
        if own.coverage is Coverage.PART and not own.match(other):
            yield f"The symbols of {side} have gaps, so only functions that both list are compared."


def _paired(first: _Runs, second: _Runs) -> _Pairs:
    names: Iterable[str] = {**second, **first}
    return {name: ([*first.get(name, ())], [*second.get(name, ())]) for name in names}


def _scatters(runs: tuple[list[float], list[float]]) -> bool:
    return all(runs) and any(len(set(side)) > 1 for side in runs)


def _change(name: str, first: list[float], second: list[float], risk: float) -> Change:
    means = [statistics.fmean(side) if side else None for side in (first, second)]
    margin = margin_of_difference(first, second, risk) if first and second else None
    return Change(name, means[0], means[1], margin)

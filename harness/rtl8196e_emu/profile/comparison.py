# SPDX-License-Identifier: MIT
"""What changed between two result files."""

import json
import math
import shlex
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..inputs import read_input
from ..parameters import format_value
from ..result import SCHEMA_VERSION
from ..text_files import decode_text
from ..units import MIB
from .code_map import USER_PREFIX, is_unnamed
from .intervals import BUSY_CYCLES, GROUPS, Workload, margin_of_difference, values_of

RESULT_NAME = "result.json"
RATES = ("rx_mbit_s", "tx_mbit_s")

_MAX_FILE_SIZE = 256 * MIB
_LARGEST_VALUE = 1e18
_OPTIONS = ("tool", "seconds", "streams", "rate", "length")
_SHOWN_DIGEST = len("sha256:") + 12

# The values of every run, by group and name.
Samples = dict[str, dict[str, list[float]]]


@dataclass(frozen=True)
class StoredWorkload:
    samples: Samples
    parents: dict[str, str | None]
    options: dict[str, object]


@dataclass(frozen=True)
class StoredResult:
    """`settings` is whatever decides a result, apart from the workloads' own options."""

    path: Path
    status: str
    settings: dict[str, object]
    workloads: dict[str, StoredWorkload]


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
    label: str
    groups: dict[str, list[Change]]
    parents: dict[str, str | None]


def unique_labels(names: Iterable[str]) -> Iterator[str]:
    """The second `tcp-tx` of a run is `tcp-tx-2`."""
    seen = Counter[str]()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name}-{seen[name]}"


def load_result(path: Path) -> StoredResult:
    """Read a result file, or the one in a folder of `profile --out`."""
    if path.is_dir():
        path /= RESULT_NAME
    data = read_input(path, _MAX_FILE_SIZE)
    try:
        return _parse(path, json.loads(decode_text(data)))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from error
    except KeyError as error:
        raise InputError(f"{path}: a damaged result file: {error} is missing") from error
    except (TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise InputError(f"{path}: a damaged result file: {error}") from error


def _parse(path: Path, document: Any) -> StoredResult:
    if not isinstance(document, dict) or not {"schema_version", "workloads"} <= document.keys():
        raise InputError("not a result file of `bench` or `profile`")
    if (version := document["schema_version"]) != SCHEMA_VERSION:
        raise InputError(f"schema_version is {version!a}; this release reads {SCHEMA_VERSION}")
    settings = {name: document[name] for name in ("version", "seed", "timing") if name in document}
    settings |= {**document.get("images", {}), **document.get("parameters", {})}
    settings["faults"] = " ".join(map(_fault_text, document.get("faults", ()))) or None
    commands = [str(each["command"]) for each in document.get("commands", ())]
    settings["--before"] = shlex.join(commands) or None
    labels = unique_labels(str(workload["name"]) for workload in document["workloads"])
    workloads = dict(zip(labels, map(_parse_workload, document["workloads"]), strict=True))
    return StoredResult(path, str(document["status"]), settings, workloads)


def _fault_text(fault: Mapping[str, Any]) -> str:
    settings = (f"{key}={format_value(value)}" for key, value in sorted(fault["settings"].items()))
    return ",".join([fault["kind"], *settings])


def _parse_workload(workload: Workload) -> StoredWorkload:
    repeats = workload.get("repeats") or {}
    samples: Samples = {}
    for group, values in values_of(workload).items():
        given = {name: [value] for name, value in values.items()}
        given |= {name: each["values"] for name, each in repeats.get(group, {}).items()}
        samples[group] = {str(name): _numbers(name, runs) for name, runs in given.items()}
    parents = {
        str(phase["name"]): phase["parent"] and str(phase["parent"])
        for phase in workload.get("phases") or ()
    }
    options = {name: workload[name] for name in _OPTIONS if name in workload}
    return StoredWorkload(samples, parents, options)


def _numbers(name: str, values: Sequence[object]) -> list[float]:
    numbers = [
        float(each)
        for each in values
        if isinstance(each, int | float) and abs(each) < _LARGEST_VALUE
    ]
    if not values or len(numbers) < len(values):
        raise ValueError(f"{name} is not a number")
    return numbers


class Comparison:
    """`notes` tell how the two runs were set up differently."""

    def __init__(self, before: StoredResult, after: StoredResult) -> None:
        self.before, self.after = before, after
        common = [label for label in before.workloads if label in after.workloads]
        self.workloads = [self._compare(label) for label in common]
        self.notes = list(_differences(before.settings, after.settings))
        for label in common:
            options = before.workloads[label].options, after.workloads[label].options
            self.notes += [f"{label}: {note}" for note in _differences(*options)]
        for side, result in (("A", before), ("B", after)):
            self.notes += [
                f"{label} is only in {side}" for label in result.workloads if label not in common
            ]
            if result.status != "ok":
                self.notes.append(f"{side} ended with status {result.status}")

    def losses(self, phases: Sequence[str]) -> Iterator[str]:
        """What B lacks, so that no threshold can pass it."""
        if self.after.status != "ok":
            yield f"{self.after.path} has status {self.after.status}"
        for label in self.before.workloads:
            if label not in self.after.workloads:
                yield f"{self.after.path} has no {label}"
        for workload in self.workloads:
            for change in workload.groups["figures"]:
                if change.name in RATES and change.after is None:
                    yield f"{self.after.path} has no {change.name} for {workload.label}"
            old, new = (
                side.workloads[workload.label].samples["phases"]
                for side in (self.before, self.after)
            )
            for name in phases:
                if any(old.get(name, ())) and not any(new.get(name, ())):
                    yield (
                        f"{workload.label}: {name} has cycles in {self.before.path} and none in "
                        f"{self.after.path}; its functions may be renamed or lack symbols"
                    )

    def regressions(self, percent: float, phases: Sequence[str]) -> Iterator[tuple[str, Change]]:
        """The rates that fell, and the costs that rose, by more than `percent`."""
        for workload in self.workloads:
            watched = [each for each in workload.groups["phases"] if each.name in phases]
            watched += [c for c in workload.groups["figures"] if c.name in (*RATES, BUSY_CYCLES)]
            for change in watched:
                worse = (change.percent or 0) * (-1 if change.name in RATES else 1)
                if round(worse, 9) > percent:
                    yield workload.label, change

    def _compare(self, label: str) -> WorkloadChanges:
        old, new = self.before.workloads[label], self.after.workloads[label]
        groups: dict[str, list[Change]] = {}
        for group in GROUPS:
            first, second = old.samples[group], new.samples[group]
            if group != "figures" and not (first and second):
                first = second = {}
            if group == "functions":
                first, second = self._by_lasting_name(first), self._by_lasting_name(second)
                first, second = _with_zeros(first, second), _with_zeros(second, first)
            groups[group] = [
                _change(name, first.get(name), second.get(name)) for name in second | first
            ]
        groups["functions"].sort(key=lambda change: (-abs(change.difference), change.name))
        return WorkloadChanges(label, groups, old.parents | new.parents)

    def _by_lasting_name(self, functions: Mapping[str, list[float]]) -> dict[str, list[float]]:
        """An address means nothing in another image, so such functions count as one."""
        merged: dict[str, list[float]] = {}
        for name, values in functions.items():
            image = "rootfs" if name.startswith(USER_PREFIX) else "kernel"
            if is_unnamed(name) and self.before.settings.get(image) != self.after.settings.get(
                image
            ):
                name = f"[unnamed code of the {image}]"
            earlier = merged.get(name, [0.0] * len(values))
            merged[name] = [sum(pair) for pair in zip(earlier, values, strict=False)]
        return merged


def _with_zeros(
    functions: Mapping[str, list[float]], others: Iterable[str]
) -> dict[str, list[float]]:
    runs = max(map(len, functions.values()), default=1)
    return {name: [0.0] * runs for name in others} | dict(functions)


def _change(name: str, first: list[float] | None, second: list[float] | None) -> Change:
    means = [statistics.fmean(side) if side else None for side in (first, second)]
    margin = margin_of_difference(first, second) if first and second else None
    return Change(name, means[0], means[1], margin)


def _differences(before: Mapping[str, object], after: Mapping[str, object]) -> Iterator[str]:
    def shown(value: object) -> str:
        text = "unset" if value is None else format_value(value)
        return text[:_SHOWN_DIGEST] if text.startswith("sha256:") else text

    for name in {**before, **after}:
        if before.get(name) != after.get(name):
            yield f"{name}: {shown(before.get(name))} -> {shown(after.get(name))}"

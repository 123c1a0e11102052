# SPDX-License-Identifier: MIT
"""A result file of this release or an earlier one, as `compare` reads it."""

import json
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...base.errors import InputError
from ...base.inputs import blaming, read_input
from ...base.text import as_text
from ...base.text_files import decode_text
from ...base.units import MIB
from .intervals import Workload, has_traffic, values_of
from .names import Names
from .origin import Origin

RESULT_NAME = "result.json"
READABLE_VERSIONS = (1, 2)
KERNEL_OPTIONS = "kernel_options"

_MAX_FILE_SIZE = 256 * MIB
_LARGEST_VALUE = 1e18
_SETTINGS = ("version", "seed", "timing", "coherency", "repeatable")
_OPTIONS = ("tool", "seconds", "streams", "rate", "length")

# The values of every run, by group and name.
Samples = dict[str, dict[str, list[float]]]


@dataclass(frozen=True)
class StoredWorkload:
    samples: Samples
    names: Names
    options: dict[str, object]
    error: str | None
    has_traffic: bool = True


@dataclass(frozen=True)
class StoredResult:
    """`settings` is whatever decides a result, apart from the workloads' own options."""

    path: Path
    schema_version: int
    origin: Origin
    settings: dict[str, object]
    workloads: dict[str, StoredWorkload]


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
        with blaming(path):
            return _parse(path, json.loads(decode_text(data)))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from error
    except KeyError as error:
        raise InputError(f"{path}: a damaged result file: {error} is missing") from error
    except (TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise InputError(f"{path}: a damaged result file: {error}") from error


def _parse(path: Path, document: Any) -> StoredResult:
    if not isinstance(document, dict) or not {"schema_version", "workloads"} <= document.keys():
        raise InputError("not a result file of `bench` or `profile`")
    if (version := document["schema_version"]) not in READABLE_VERSIONS:
        readable = " and ".join(map(str, READABLE_VERSIONS))
        raise InputError(f"schema_version is {version!a}; this release reads {readable}")
    origin = Origin.of_document(document)
    settings = {name: document[name] for name in _SETTINGS if name in document}
    settings |= origin.images
    if origin.kernel_options is not None:
        settings[KERNEL_OPTIONS] = shlex.join(origin.kernel_options) or "none"
    settings |= origin.parameters
    settings["faults"] = " ".join(map(_fault_text, document.get("faults", ()))) or None
    commands = [str(each["command"]) for each in document.get("commands", ())]
    if profiled := sum(bool(each.get("command")) for each in document["workloads"]):
        del commands[-profiled:]
    settings["--before"] = shlex.join(commands) or None
    labels = unique_labels(str(workload["name"]) for workload in document["workloads"])
    workloads = [
        _parse_workload(each, origin.images.get("kernel")) for each in document["workloads"]
    ]
    return StoredResult(path, version, origin, settings, dict(zip(labels, workloads, strict=True)))


def _fault_text(fault: Mapping[str, Any]) -> str:
    settings = (f"{key}={as_text(value)}" for key, value in sorted(fault["settings"].items()))
    return ",".join([fault["kind"], *settings])


def _parse_workload(workload: Workload, kernel: str | None) -> StoredWorkload:
    repeats = workload.get("repeats")
    samples: Samples = {}
    for group, values in values_of(workload).items():
        # A figure that some of the repeats lack is missing: the first run cannot stand for them.
        given = (
            {name: each["values"] for name, each in repeats[group].items()}
            if repeats
            else {name: [value] for name, value in values.items()}
        )
        samples[group] = {str(name): _numbers(name, runs) for name, runs in given.items()}
    given_options = _OPTIONS if has_traffic(workload) else ("command",)
    options = {name: workload[name] for name in given_options if name in workload}
    error = workload.get("error")
    names = Names.of(workload, kernel)
    return StoredWorkload(samples, names, options, error and str(error), has_traffic(workload))


def _numbers(name: str, values: Sequence[object]) -> list[float]:
    numbers = [
        float(each)
        for each in values
        if isinstance(each, int | float) and abs(each) < _LARGEST_VALUE
    ]
    if not values or len(numbers) < len(values):
        raise ValueError(f"{name} is not a number")
    return numbers

# SPDX-License-Identifier: MIT
"""The numbers that a sweep takes from a workload's result, by name."""

import dataclasses
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from ...base.errors import InputError
from ...base.text import did_you_mean
from ...measure.bench.counters import INTERFACE_COUNTERS
from ...measure.profile.account import CAUSES
from ...measure.profile.phases import Phases
from ...measure.records.profile import Statistics
from ...measure.records.workload import BUSY_CYCLES
from ..compare.intervals import values_of

BENCH_FIGURES = (
    *("rx_mbit_s", "tx_mbit_s", "mbit_s", "loss_percent", "retransmits"),
    *("frames", "cycles_per_frame", "busy_percent", BUSY_CYCLES, "busy_ns_per_frame"),
    *INTERFACE_COUNTERS,
    *("steady_rx_mbit_s", "steady_tx_mbit_s"),
)
_STATISTICS = tuple(each.name for each in dataclasses.fields(Statistics) if each.name != "drops")
_SWITCH_DROPS = "switch_drops"
_FUNCTION, _FUNCTION_CALLS = "function.", "calls."


def needs_profile(name: str) -> bool:
    return name not in BENCH_FIGURES


def check_figure(name: str, phase_files: Iterable[Path]) -> None:
    if name.startswith((_FUNCTION, _FUNCTION_CALLS)):
        return
    phases = [Phases(), *(Phases([file]) for file in phase_files)]
    known = [
        *(*BENCH_FIGURES, *_STATISTICS, _SWITCH_DROPS),
        *(f"phase.{phase}" for each in phases for phase in each.parents),
        *(f"cause.{cause}" for cause in CAUSES),
    ]
    if name not in known:
        hint = did_you_mean(name, known) or "; docs/sweeps.md lists them"
        raise InputError(f"unknown figure {name!a}{hint}")


def figures_of(
    workload: Mapping[str, Any], cpu_mhz: int, wanted: Collection[str]
) -> dict[str, float]:
    """All that were measured. There are thousands of functions, so those have to be `wanted`."""
    values = values_of(workload)
    figures = {**workload, **workload["interface"], **values["figures"]}
    if rates := [figures[name] for name in ("rx_mbit_s", "tx_mbit_s") if name in values["figures"]]:
        figures["mbit_s"] = round(sum(rates), 6)
    if BUSY_CYCLES in figures:
        figures["busy_ns_per_frame"] = round(1000 * figures[BUSY_CYCLES] / cpu_mhz, 3)
    figures = {name: figures.get(name) for name in BENCH_FIGURES}
    if profile := workload.get("profile"):
        statistics = profile["statistics"]
        figures |= {name: statistics.get(name) for name in _STATISTICS}
        figures[_SWITCH_DROPS] = sum(statistics["drops"].values())
        figures |= {f"phase.{name}": cycles for name, cycles in values["phases"].items()}
        if frames := workload["frames"]:
            figures |= {f"cause.{name}": values["causes"].get(name, 0.0) for name in CAUSES}
            figures |= _functions(profile["functions"], frames, wanted)
    return {name: value for name, value in figures.items() if value is not None}


def _functions(
    functions: Collection[Mapping[str, Any]], frames: int, wanted: Collection[str]
) -> dict[str, float]:
    figures = {}
    for figure in wanted:
        for prefix, field in ((_FUNCTION, "cycles"), (_FUNCTION_CALLS, "calls")):
            if figure.startswith(prefix):
                name = figure.removeprefix(prefix)
                total = sum(each[field] for each in functions if each["name"] == name)
                figures[figure] = round(total / frames, 3)
    return figures

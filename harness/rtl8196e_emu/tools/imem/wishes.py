# SPDX-License-Identifier: MIT
"""What the user asks of a selection."""

import functools
from dataclasses import dataclass
from pathlib import Path

from ...base.declarations import File, Flag, Number, OneOf, OutputFile, option
from ...base.errors import InputError
from ...base.inputs import blaming
from ...build.imem_policy import IMEM_BYTES
from ...spec.workloads import DEFAULT_WORKLOADS, WORKLOADS

# That of the community's build.
_POLICY_BUDGET = 15_872
_LIST_LAYOUTS = 16
_MAX_WEIGHT = 1_000_000


@dataclass(frozen=True)
class Wishes:
    """The options of `imem`."""

    out: Path | None = option("Write the list of functions, for --imem.", OutputFile())
    fragment: Path | None = option(
        "Write the linker-script fragment.  [default: the name of --out, plus .lds]", OutputFile()
    )
    policy: Path | None = option(
        "In place of --out: choose for a link that leaves holes, and write its policy.",
        OutputFile(),
    )
    link_map: Path | None = option("For --policy, the vmlinux.map of --kernel.", File())
    workload: tuple[str, ...] = option(
        f"One of {', '.join(WORKLOADS)}.", default=DEFAULT_WORKLOADS, metavar="NAME[=WEIGHT]"
    )
    check: bool = option("Rebuild the bundled kernel with it, and measure.", Flag())
    budget: int | None = option(
        f"How much of I-MEM to fill.  [default: {IMEM_BYTES}; for --policy, {_POLICY_BUDGET}]",
        Number(1, IMEM_BYTES),
        metavar="BYTES",
    )
    allow_loss: float = option(
        "Let a workload, or its opposite direction, need this many more cycles than it does now.",
        Number(0.0),
        default=0,
        metavar="PERCENT",
    )
    runs: int = option("Give each figure as the median of N runs.", Number(1, 100), default=3)
    layouts: int | None = option(
        "Suit N link layouts: this build's, and those that edits might give."
        f"  [default: {_LIST_LAYOUTS}; for --policy, 1]",
        Number(1, 64),
    )
    keep: tuple[str, ...] = option("Always choose it; * is a wildcard.", default=(), metavar="NAME")
    exclude: tuple[str, ...] = option(
        "Never choose it; * is a wildcard.", default=(), metavar="NAME"
    )
    by: str = option(
        "Choose by the misses saved or, for comparison, by the time spent.",
        OneOf(("misses", "time")),
        default="misses",
    )

    @property
    def budget_bytes(self) -> int:
        return self.budget or (_POLICY_BUDGET if self.policy else IMEM_BYTES)

    @property
    def layout_count(self) -> int:
        """A policy is for one build, whose addresses it keeps."""
        return self.layouts or (1 if self.policy else _LIST_LAYOUTS)

    @functools.cached_property
    def weights(self) -> dict[str, float]:
        weights: dict[str, float] = {}
        for text in self.workload:
            name, has_weight, number = text.partition("=")
            if name not in WORKLOADS:
                raise InputError(f"--workload {text}: expected one of {', '.join(WORKLOADS)}")
            if name in weights:
                raise InputError(f"--workload {name} is given twice; weigh it with {name}=2")
            with blaming(f"--workload {text}: expected a weight"):
                weights[name] = Number(0.0, _MAX_WEIGHT).convert(number if has_weight else 1)
        if not any(weights.values()):
            raise InputError("--workload: at least one needs a weight above 0")
        return weights

    @property
    def workloads(self) -> dict[str, float]:
        """With a weight of 0 for each opposite direction, which is only to get no slower."""
        opposites = {
            other.name: 0.0
            for name in self.weights
            for other in WORKLOADS.values()
            if other.is_udp == WORKLOADS[name].is_udp
            and not (other.is_duplex or WORKLOADS[name].is_duplex or other.name in self.weights)
        }
        return {**self.weights, **opposites}

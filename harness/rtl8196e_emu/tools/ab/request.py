# SPDX-License-Identifier: MIT
"""What the options of `ab` ask for: a plan for each side."""

import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from ...base.declarations import (
    Number,
    OutputFile,
    Scope,
    assigned,
    declared,
    option,
    refuse_conflicts,
    values_of_option,
)
from ...base.errors import InputError
from ...base.inputs import blaming
from ...base.outputs import same_file
from ...options.bench import MAX_RUNS, BenchOptions
from ...options.declaration import Options
from ...options.planning import plan_of
from ...options.words import settings_of_words
from ...run.plan import Plan
from ...spec.workloads import WORKLOADS, seconds_option

_USUAL_WITHIN = 0.5
# The runs are paired, so these cannot differ.
_FOR_BOTH = ("workload", "seconds", "seed", "repeat", "jobs", "json")
REFUSED = {
    **dict.fromkeys(("driver", "kernel"), ": A and B name the drivers or kernels"),
    **{
        name: " belongs to a single run, and `ab` makes many; use `bench`"
        for name, described in declared(Options).items()
        if name in ("resume", "leds", "watch")
        or (described.scope < Scope.SWEEPS and name != "json")
    },
}


@dataclass(frozen=True)
class AbBench(BenchOptions):
    seconds: float = seconds_option(6)
    repeat: int = option(
        "Stop after N runs a side, however wide the interval.",
        Number(2, MAX_RUNS),
        default=40,
        scope=Scope.COMMAND_LINE,
    )


@dataclass(frozen=True)
class AbOptions:
    a_args: str | None = option("Options for A alone, as one quoted text.", metavar="WORDS")
    b_args: str | None = option("Options for B alone.", metavar="WORDS")
    within: float = option(
        "Go on until the interval reaches no further than this from its middle.",
        Number(0.01, 100),
        default=_USUAL_WITHIN,
        metavar="PERCENT",
    )
    threshold: float | None = option(
        "Fail if B is slower by more than this.", Number(0.0), metavar="PERCENT"
    )
    markdown: Path | None = option("Write it as Markdown; - is standard output.", OutputFile())


@dataclass(frozen=True)
class _SideOptions(Options, AbBench):
    pass


@dataclass(frozen=True)
class Side:
    name: str
    plan: Plan
    bench: BenchOptions


class AbRequest:
    def __init__(
        self, paths: tuple[Path, Path], boot: Options, bench: AbBench, options: AbOptions
    ) -> None:
        self.options = options
        self.bench = bench
        self.within = options.within
        if options.threshold is not None:
            # A wider interval would let a loss pass that is far beyond the threshold.
            self.within = min(self.within, max(options.threshold, _USUAL_WITHIN))
        common = _SideOptions(**vars(replace(boot, json=None)), **vars(bench))
        if boot.symbols and not same_file(*paths):
            raise InputError("--symbols belongs to one kernel; give it in --a-args and --b-args")
        self.sides = (
            _side("A", paths[0], common, options.a_args),
            _side("B", paths[1], common, options.b_args),
        )
        outputs = {"--json": boot.json, "--markdown": options.markdown}
        self.outputs = {name: path for name, path in outputs.items() if path}
        for side in self.sides:
            side.plan.check_outputs(self.outputs)


def _side(name: str, path: Path, common: _SideOptions, words: str | None) -> Side:
    with blaming(f"--{name.lower()}-args"):
        options = _with_words(common, words or "")
    _refuse_unsuitable(options)
    if not path.exists():
        raise InputError(f"{path}: there is no such driver folder or kernel file")
    options = replace(options, driver=path) if path.is_dir() else replace(options, kernel=path)
    for workload in options.workload:
        options.check(WORKLOADS[workload])
    with blaming(f"side {name}, {path}"):
        plan = plan_of(options)
    if any(fault.kind == "no-memory" for fault in plan.settings.faults):
        raise InputError("the fault no-memory needs the checker, which most runs of `ab` lack")
    return Side(name, plan, replace(options, repeat=1))


def _with_words(common: _SideOptions, words: str) -> _SideOptions:
    """They override the options for both sides, or add to those that may be repeated."""
    try:
        settings = [*settings_of_words(shlex.split(words), _SideOptions)]
    except ValueError as error:
        raise InputError(str(error).lower()) from error
    refuse_conflicts(_SideOptions, settings)
    own, changes = assigned(_SideOptions, settings), {}
    for name, _ in settings:
        if name in _FOR_BOTH:
            raise InputError(f"--{name} is for both sides")
        value = getattr(own, field := name.replace("-", "_"))
        changes[field] = getattr(common, field) + value if isinstance(value, tuple) else value
    return replace(common, **changes)


def _refuse_unsuitable(options: _SideOptions) -> None:
    for name, why in REFUSED.items():
        if any(each is not False for each in values_of_option(options, name)):
            raise InputError(f"--{name}{why}")

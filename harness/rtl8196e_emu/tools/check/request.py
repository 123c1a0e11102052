# SPDX-License-Identifier: MIT
"""What the options of `check` ask for: the boot, and each run with its command."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ...base.declarations import (
    Flag,
    OneOf,
    OutputFile,
    declared,
    option,
    values_of_option,
)
from ...base.errors import InputError
from ...base.secrecy import without_secrets
from ...base.text import as_text
from ...options.bench import jobs_option
from ...options.declaration import Options
from ...options.instruments import with_instruments
from ...options.planning import plan_of
from ...run.plan import Plan
from ...run.resuming import Resume
from ...run.run import CONSOLE_LOG, PCAP
from ...run.snapshot.file import Snapshot
from ...spec.adversary import adversarial_parameters
from ...spec.config import combined
from .catalogue import SCENARIOS
from .scenario import Scenario
from .trial import PATIENCE, ScenarioTrial

# Each of these watches or saves one run, and is left out of the boot.
_OF_ONE_RUN = (
    "vcd",
    "leds",
    "watch",
    "save-flash",
    "forward",
    "tap",
    "uart1",
    "gdb",
    "stop-at",
    "stop-on-finding",
    "save-snapshot",
    "snapshot-at",
)


@dataclass(frozen=True)
class CheckOptions:
    scenario: tuple[str, ...] = option(
        "Play only this scenario; --list names them.", OneOf(SCENARIOS), default=(), metavar="NAME"
    )
    list: bool = option("List the scenarios, and do nothing else.", Flag())
    jobs: int | None = jobs_option()
    junit: Path | None = option("Write the scenarios as JUnit XML.", OutputFile())
    lcov: Path | None = option("Write which of the driver's lines ran, for lcov.", OutputFile())


class CheckRequest:
    def __init__(self, boot: Options, options: CheckOptions, command: tuple[str, ...]) -> None:
        self.options = options
        self.scenarios = [
            each for each in SCENARIOS.values() if each.name in (options.scenario or SCENARIOS)
        ]
        self._given = boot
        given = [name for name in _OF_ONE_RUN if _differs(boot, name)]
        self.is_one_run = bool(given)
        if given and (len(self.scenarios) > 1 or self.scenarios[0].name == "boot"):
            raise InputError(f"--{given[0]} follows a single run; give one --scenario after boot")
        if boot.enter_loader:
            raise InputError("--enter-loader keeps the board from starting the driver to check")
        is_strict = boot.coherency is None and boot.timing != "ideal"
        calm = replace(boot, adversarial=False, coherency="strict" if is_strict else boot.coherency)
        self._options_of_trials = calm
        self.plan = replace(plan_of(calm), command=command)
        reports = {"--junit": options.junit, "--lcov": options.lcov}
        self.plan.check_outputs({name: path for name, path in reports.items() if path})

    @property
    def boot_plan(self) -> Plan:
        """It owns the outputs. The user's faults are for the scenarios."""
        usual = {name.replace("-", "_"): declared(Options)[name].default for name in _OF_ONE_RUN}
        plan = with_instruments(self.plan, replace(self._options_of_trials, **usual))  # type: ignore[arg-type]
        return replace(plan, watches=()).with_settings(faults=())

    @property
    def outputs_of_trials(self) -> list[str]:
        wanted = (PCAP, CONSOLE_LOG, *(f"--{name}" for name in _OF_ONE_RUN))
        return [name for name in self.plan.outputs if name in wanted]

    @functools.cached_property
    def _chosen_parameters(self) -> set[str]:
        return set(combined(self._given.config, self._given.set).parameters)

    def trials(self, scenario: Scenario, booted: Plan, snapshot: Snapshot) -> list[ScenarioTrial]:
        """With good luck and with bad. --adversarial leaves out the first."""
        has_caches = booted.settings.timing != "ideal"
        lucks = (True,) if self._given.adversarial else (False, True)[: 1 + has_caches]
        return [
            ScenarioTrial(scenario, is_bad, self._plan_of_trial(is_bad, booted, snapshot))
            for is_bad in lucks[: 1 if self.is_one_run else None]
        ]

    def _plan_of_trial(self, has_bad_luck: bool, booted: Plan, snapshot: Snapshot) -> Plan:
        wanted = adversarial_parameters(booted.seed) if has_bad_luck else {}
        changed = {name: wanted[name] for name in wanted.keys() - self._chosen_parameters}
        plan = replace(
            booted.without_outputs(),
            resume=Resume(snapshot, is_own_boot=True),
            instruments=self.plan.instruments,
            watches=self.plan.watches,
            excuses_idle_faults=True,
            timeout_ns=booted.timeout_ns or snapshot.ns + PATIENCE,
        )
        # The snapshot's symbols have no addr2line yet, which forked processes could not share.
        return plan.with_settings(
            parameters={**booted.settings.parameters, **changed},
            faults=self.plan.settings.faults,
            symbols=None,
        )

    def arguments(self, scenario: Scenario, has_bad_luck: bool = False) -> list[str]:
        """The shortest command that repeats a run. It writes no file."""
        options = replace(self._given, adversarial=has_bad_luck)
        return without_secrets(["check", "--scenario", scenario.name, *_words(options)])


def _differs(options: Options, name: str) -> bool:
    return bool(getattr(options, name.replace("-", "_")) != declared(Options)[name].default)


def _words(options: Options) -> Iterator[str]:
    for name, described in declared(Options).items():
        if (
            name in _OF_ONE_RUN
            or isinstance(described.type, OutputFile)
            or not _differs(options, name)
        ):
            continue
        for value in values_of_option(options, name):
            yield from (f"--{name}",) if described.is_flag else (f"--{name}", as_text(value))

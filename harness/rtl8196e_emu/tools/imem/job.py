# SPDX-License-Identifier: MIT
"""The runs of `imem`: one to record and choose, and one to check the rebuilt kernel."""

import dataclasses
import functools
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ...base.errors import InputError, RunError
from ...base.reporting import Reporter
from ...base.text import one_line
from ...build import KernelVariant, project_root
from ...build.components import LINK_MAP
from ...build.link_map import LinkMap
from ...build.variant import KERNEL_FOLDER
from ...build.variant_files import read_imem_choice
from ...measure.bench.summary import summary_line
from ...measure.records.imem import ImemResult, ImemWorkload, Performance
from ...measure.records.workload import WorkloadResult
from ...options.bench import SteadyOptions
from ...run.plan import Plan
from ...run.result import Result
from ...run.run import Run, carry_out
from ...run.verdict import adopt
from .choice import Chooser
from .files import function_list, policy
from .kernel import BootedKernel
from .recording import Recording, record
from .report import terminal_report
from .wishes import Wishes

_EXPECTED_ERROR = 0.03


@dataclass(frozen=True)
class ImemJob:
    """`files` has what writes each file. They are written only once there is a selection."""

    plan: Plan
    wishes: Wishes
    options: SteadyOptions
    files: Mapping[Path, Callable[[ImemResult], str]]
    reporter: Reporter

    def carry_out(self) -> Result:
        plan, given_list = self.plan, None
        link_map = LinkMap.load(self.wishes.link_map) if self.wishes.link_map else None
        if plan.settings.boots_bundled_kernel and not link_map:
            # Only with I-MEM empty do the symbols show every function's place in the link order.
            plan, given_list = _with_list(plan, "none"), _given_list(plan.variant)
        plan = plan.with_settings(is_profiled=True)
        job = functools.partial(self._choose, given_list=given_list, link_map=link_map)
        result = carry_out(plan, job, self.reporter, self._finish, self._contents)
        if result.imem:
            self.reporter.tell(one_line(f"Wrote {' and '.join(map(str, self.files))}"))
        return result

    def _contents(self, result: Result) -> dict[Path, str]:
        return {path: write(result.imem) for path, write in self.files.items() if result.imem}

    def _choose(self, run: Run, given_list: Sequence[str] | None, link_map: LinkMap | None) -> None:
        if self.wishes.policy and not link_map:
            assert run.session.kernel.path
            link_map = LinkMap.load(run.session.kernel.path.with_name(LINK_MAP))
        if not run.session.symbols and not link_map:
            raise InputError("the kernel has no symbols; give its System.map with --symbols")
        self._start(run)
        kernel, recordings = BootedKernel(run.session, given_list, link_map), list[Recording]()

        def recorded(workload: str) -> WorkloadResult:
            recordings.append(record(run.session, workload, self.options))
            run.result.workloads.append(recordings[-1].result)
            return recordings[-1].result

        with kernel.with_imem(kernel.given):
            runs = {kernel.given: self._measure(run, "as given", recorded)}
        with run.step("Trying selections on the recorded fetches"):
            choice = Chooser(kernel, recordings, self.wishes).choose()
        for warning in choice.warnings:
            self.reporter.warn(warning)
        if not choice.result.functions:
            raise RunError("found no function that is worth moving and fits")

        # A replay cannot predict rates: a faster CPU polls and batches differently.
        for contents, label in ((choice.contents, "as chosen"), (kernel.pinned, "empty")):
            if contents not in runs:
                with kernel.with_imem(contents):
                    runs[contents] = self._measure(run, label)
        workloads = [
            ImemWorkload(
                name=name,
                weight=weight,
                empty=runs[kernel.pinned][name],
                given=runs[kernel.given][name],
                predicted=runs[choice.contents][name],
            )
            for name, weight in self.wishes.workloads.items()
        ]
        run.result.imem = dataclasses.replace(choice.result, workloads=workloads)

    def _start(self, run: Run) -> None:
        run.boot()
        if not all(run.execute("board", command) for command in self.options.before):
            raise RunError("a --before command failed, so nothing was chosen")

    def _measure(
        self, run: Run, label: str, first: Callable[[str], WorkloadResult] | None = None
    ) -> dict[str, Performance]:
        """Each workload's medians. `first` takes the place of its first run."""
        samples: dict[str, list[Performance]] = {name: [] for name in self.wishes.workloads}
        for number in range(self.wishes.runs):
            measure = None if number else first
            for name, performances in samples.items():
                step = f"Running {name} for {self.options.seconds:g} s, I-MEM {label}"
                with run.step(f"{step} ({number + 1} of {self.wishes.runs})"):
                    result = measure(name) if measure else run.session.measure(name, self.options)
                self.reporter.tell(summary_line(result))
                performances.append(_performance(result))
        return {name: Performance.median(each) for name, each in samples.items()}

    def _finish(self, run: Run) -> None:
        result = run.result
        if not result.imem:
            return
        if self.wishes.check:
            self._check(result, result.imem)
        self.reporter.show(terminal_report(result.imem))

    def _check(self, result: Result, choice: ImemResult) -> None:
        rebuilt: dict[str, Performance] = {}

        def job(run: Run) -> None:
            self._start(run)
            rebuilt.update(self._measure(run, "as rebuilt"))

        with tempfile.TemporaryDirectory(prefix="rtl8196e-imem-") as folder:
            # The user's file may be a pipe.
            listed = Path(folder, "imem.txt")
            listed.write_text((policy if self.wishes.policy else function_list)(choice))
            plan = _with_list(self.plan, listed).without_outputs()
            adopt(result, carry_out(plan, job, self.reporter), "on the rebuilt kernel")

        workloads = [dataclasses.replace(w, rebuilt=rebuilt.get(w.name)) for w in choice.workloads]
        result.imem = dataclasses.replace(choice, workloads=workloads)
        for each in workloads:
            for direction, rate in each.rebuilt.rates.items() if each.rebuilt else ():
                if abs(each.predicted.rates[direction] - rate) > _EXPECTED_ERROR * rate:
                    self.reporter.warn(
                        f"{each.name}: the prediction is more than {_EXPECTED_ERROR:.0%} off; "
                        "more --runs or --seconds leave less to luck"
                    )


def _performance(result: WorkloadResult) -> Performance:
    if result.error or not result.cycles_per_frame:
        raise RunError(f"{result.name}: {result.error or 'no frame was moved'}")
    return Performance(
        rx_mbit_s=result.best_rates.get("RX"),
        tx_mbit_s=result.best_rates.get("TX"),
        busy_cycles_per_frame=round(result.cycles_per_frame * result.busy_percent / 100, 1),
    )


def _given_list(variant: KernelVariant | None) -> list[str]:
    given = variant.imem if variant else None
    if given == "none":
        return []
    names, places = read_imem_choice(given or project_root() / KERNEL_FOLDER / "imem.txt")
    return [*names, *map(str, places)]


def _with_list(plan: Plan, imem: Path | Literal["none"]) -> Plan:
    variant = dataclasses.replace(plan.variant or KernelVariant(), imem=imem)
    others = (each for each in plan.kernel_options if not each.startswith("--imem="))
    return dataclasses.replace(plan, variant=variant, kernel_options=(*others, f"--imem={imem}"))

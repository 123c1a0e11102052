# SPDX-License-Identifier: MIT
"""The work of `bench`, `profile` and each run of a sweep."""

import contextlib
import dataclasses
import functools
from collections.abc import Callable, Generator, Mapping, Sequence
from pathlib import Path

from ..base.errors import InputError, Status
from ..base.reporting import Reporter, Transcript
from ..base.seeds import consecutive
from ..measure.bench.summary import summary_line
from ..measure.profile.phases import Phases
from ..measure.profile.recorder import Recorder
from ..measure.records.profile import Repeats
from ..measure.records.workload import EXEC, WorkloadResult
from ..options.bench import BenchOptions
from ..run.plan import Plan
from ..run.profiler import Profiled, Profiler
from ..run.result import Result
from ..run.run import Run, carry_out
from ..run.verdict import adopt
from ..spec.workloads import WORKLOADS
from .commands_and_boot import names_of_boot, profile_boot, profile_command
from .compare.intervals import intervals_over
from .compare.stored import unique_labels
from .reports.profile_tables import repeats_table
from .reports.text import terminal_report
from .workers import in_processes


class Benchmark:
    """With `phases`, it accounts for every cycle. Only `with_reports` keeps what those need.

    `with_boot` and `commands` are profiled before the workloads, and need `phases`.
    """

    def __init__(
        self,
        plan: Plan,
        options: BenchOptions,
        phases: Phases | None = None,
        *,
        with_reports: bool = False,
        with_boot: bool = False,
        commands: Sequence[str] = (),
    ) -> None:
        for name in options.workload:
            options.check(WORKLOADS[name])
        if plan.resume and options.repeat > 1:
            raise InputError("--repeat needs other seeds, so it cannot go with --resume")
        if plan.resume and with_boot:
            raise InputError("--boot starts at power-on, so it cannot go with --resume")
        self.plan = plan.with_settings(is_profiled=phases is not None)
        names = [*names_of_boot(plan) * with_boot, *[EXEC] * len(commands), *options.workload]
        self.labels = list(unique_labels(names))
        # The reports show the first run; of the others, only the figures are kept.
        self.profiled: dict[str, Profiled] = {}
        self.warnings: list[str] = []
        self._options = options
        self._phases = phases
        self._with_reports = with_reports
        self._with_boot = with_boot
        self._commands = commands

    def carry_out(
        self,
        reporter: Reporter,
        more_outputs: Callable[[Result], Mapping[Path, str]] = lambda _: {},
    ) -> Result:
        job = functools.partial(self._job, is_reported=self._with_reports)
        return carry_out(self.plan, job, reporter, self._finish, more_outputs)

    def _job(self, run: Run, is_reported: bool = False) -> None:
        options = self._options
        profiler = None
        if self._phases:
            inputs = run.plan.inputs
            profiler = Profiler(run.session, self._phases, with_excerpt=is_reported, inputs=inputs)

        def keep(measured: WorkloadResult, profiled: Profiled | None) -> None:
            run.result.workloads.append(measured)
            if profiler and profiled and is_reported:
                *_, label = unique_labels(each.name for each in run.result.workloads)
                self.profiled[label], self.warnings = profiled, list(profiler.warnings())
            run.reporter.show(summary_line(measured))

        def keep_stretch(measured: WorkloadResult, recorder: Recorder) -> None:
            assert profiler
            profiled = profiler.account_for(measured, recorder)
            keep(profiled.result, profiled)

        if self._with_boot:
            profile_boot(run, keep_stretch)
        else:
            run.boot()
        if not all(run.execute("board", command) for command in options.before) or not all(
            profile_command(run, command, keep_stretch) for command in self._commands
        ):
            run.result.ended_early = True
            return
        for name in options.workload:
            with run.step(f"Running {name} for {options.seconds:g} s with {options.tool}"):
                profiled = profiler.measure(name, options) if profiler else None
                measured = profiled.result if profiled else run.session.measure(name, options)
            keep(measured, profiled)
            for complaint in complaints_of(measured, options.min_mbit):
                run.fail(f"{name}: {complaint}")

    def _finish(self, first: Run) -> None:
        workloads, reporter = first.result.workloads, first.reporter
        self._repeat(first)
        for table in filter(None, map(repeats_table, workloads)):
            reporter.show("\n" + table.as_text())
        for label, measured in zip(self.profiled, workloads, strict=False):
            self.profiled[label] = dataclasses.replace(self.profiled[label], result=measured)
            reporter.show(terminal_report(label, measured))
        for warning in self.warnings:
            reporter.warn(warning)

    def _results_of(
        self, plans: Sequence[Plan], reporter: Reporter
    ) -> Generator[Result, None, None]:
        # Such runs hold ports of the host's, and the user has to hear of them at once.
        if self.plan.has_clients or self.plan.has_debugger:
            yield from (carry_out(plan, self._job, reporter) for plan in plans)
            return
        jobs = [functools.partial(self._transcribed, plan) for plan in plans]
        with contextlib.closing(in_processes(jobs, self._options.jobs)) as outcomes:
            for result, transcript in outcomes:
                transcript.pass_to(reporter)
                yield result

    def _transcribed(self, plan: Plan) -> tuple[Result, Transcript]:
        transcript = Transcript()
        return carry_out(plan, self._job, transcript), transcript

    def _repeat(self, first: Run) -> None:
        """With the following seeds, up to a guest that crashes or hangs."""
        results, runs = [first.result], self._options.repeat
        seeds = consecutive(first.plan.seed, runs)[1:]
        plans = [first.plan.with_seed(seed).without_outputs() for seed in seeds]
        with contextlib.closing(self._results_of(plans, first.reporter)) as others:
            for seed in seeds:
                if results[-1].status in (Status.CRASH, Status.TIMEOUT):
                    break
                first.reporter.tell(f"Run {len(results) + 1} of {runs}, with seed {seed}")
                results.append(next(others))
                adopt(first.result, results[-1], f"with --seed {seed}")
        for index, workload in enumerate(first.result.workloads):
            finished = [result for result in results if index < len(result.workloads)]
            if len(finished) > 1:
                measured = [dataclasses.asdict(result.workloads[index]) for result in finished]
                repeats = Repeats(
                    seeds=[each.seed for each in finished], **intervals_over(measured)
                )
                first.result.workloads[index] = dataclasses.replace(workload, repeats=repeats)


def complaints_of(measured: WorkloadResult, min_mbit: float | None) -> list[str]:
    found = [measured.error] if measured.error else []
    for direction, rate in measured.rates.items():
        if min_mbit is not None and rate < min_mbit:
            found.append(f"{direction} {rate:g} Mbit/s is below --min-mbit {min_mbit:g}")
    return found

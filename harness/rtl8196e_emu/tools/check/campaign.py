# SPDX-License-Identifier: MIT
"""Boots once, plays the scenarios from that boot, and gathers what they show."""

import contextlib
import functools
import os
from collections.abc import Generator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ...base.errors import InputError, Status
from ...base.reporting import Reporter
from ...base.text import counted, one_line
from ...base.units import SECOND
from ...checks.coherency.merging import merged
from ...checks.contract.probes import missing_checks
from ...checks.faults.injector import FaultResult
from ...images.symbols import Symbols
from ...measure.bench.integrity import provide_program
from ...measure.records.check import FAILED, PASSED, SKIPPED, ScenarioResult
from ...run.result import Failure, Result
from ...run.run import Run
from ...run.saving import take_snapshot
from ...run.snapshot.file import Snapshot
from ...run.verdict import adopt
from ..workers import in_processes
from .catalogue import BOOT
from .coverage import DriverLines, format_coverage, format_lcov
from .judging import Played, cause_of_failure, format_reports, verdict_on
from .junit import format_junit
from .request import CheckRequest
from .trial import ScenarioTrial, TrialOutcome


class Check:
    def __init__(self, request: CheckRequest, reporter: Reporter) -> None:
        self._request = request
        self._reporter = reporter
        self._policy = request.plan.coherency
        self._snapshot: Snapshot | None = None
        self._lines = DriverLines(Symbols())
        self._reached: set[int] = set()
        self._played: list[Played] = []
        faults = request.plan.settings.faults
        self._users_faults = [FaultResult(each.kind, each.settings) for each in faults]

    def carry_out(self) -> Result:
        with Run(self._request.boot_plan, self._reporter) as run:
            run.perform(self._boot, is_told=False)
            self._reached = self._lines.reached_in(run.session.testbed.board.machine)
            run.conclude()
            boot = replace(run.result, stalls=list(run.result.stalls))
            boot.kernel_reports = list(boot.kernel_reports)
            played = Played(
                BOOT.name, self._request.arguments(BOOT), boot, boot.totals.guest_seconds
            )
            played.judge(self._policy)
            run.result.status, run.result.error = boot.status, boot.error
            self._played.append(played)
            if boot.error or BOOT in self._request.scenarios:
                self._note(run.result, verdict_on([played], self._policy))
            self._play_all(run, boot)
            self._report(run.result, missing_checks(run.session.kernel, run.session.symbols))
            run.publish(self._more_outputs)
            return run.result

    def _boot(self, run: Run) -> None:
        session, artifacts = run.session, run.plan.artifacts
        assert artifacts
        if session.settings.is_checked:
            self._lines = DriverLines(session.symbols)
        if self._request.options.lcov and not self._lines:
            raise InputError("--lcov needs the checker, and a kernel with the driver's line tables")
        run.boot()
        if session.network_error:
            raise session.network_error
        with run.step("Giving both ends the scenarios' program"):
            for shell in (session.peer_shell, session.board_shell):
                # The network is what is to be tested.
                session.bring_up.courier.bring_own_program(shell, artifacts.stress, is_typed=True)
            if not session.board_shell.is_bundled:
                provide_program([session.board_shell], session.bring_up.courier)
        self._snapshot = take_snapshot(session)

    def _play_all(self, run: Run, boot: Result) -> None:
        scenarios = [each for each in self._request.scenarios if each is not BOOT]
        if not self._snapshot:
            for each in scenarios:
                arguments = self._request.arguments(each)
                self._note(
                    run.result, ScenarioResult(each.name, SKIPPED, "the boot failed", arguments)
                )
            return
        trials = [self._request.trials(each, run.plan, self._snapshot) for each in scenarios]
        with contextlib.closing(
            self._outcomes([each for some in trials for each in some], run, boot)
        ) as outcomes:
            for some in trials:
                runs = [self._take(run, trial, next(outcomes)) for trial in some]
                self._note(run.result, verdict_on(runs, self._policy))

    def _outcomes(
        self, trials: Sequence[ScenarioTrial], run: Run, boot: Result
    ) -> Generator[TrialOutcome, None, None]:
        outputs = self._request.outputs_of_trials
        jobs = [functools.partial(each.carry_out, boot, outputs, self._lines) for each in trials]
        if self._request.is_one_run:
            # A debugger or a client talks to the user.
            yield from (job(self._reporter) for job in jobs)
        else:
            yield from in_processes(jobs, self._request.options.jobs)

    def _take(self, run: Run, trial: ScenarioTrial, outcome: TrialOutcome) -> Played:
        assert self._snapshot
        result = outcome.result
        seconds = result.totals.guest_seconds - self._snapshot.ns / SECOND
        arguments = self._request.arguments(trial.scenario, trial.has_bad_luck)
        played = Played(trial.scenario.name, arguments, result, seconds, outcome.skipped)
        played.judge(self._policy)
        self._played.append(played)
        self._reached.update(outcome.reached)
        adopt(run.result, result, trial.scenario.name)
        run.result.repeatable &= result.repeatable
        if self._request.is_one_run:
            run.result.leds, run.result.watches = result.leds, result.watches
        for total in self._users_faults:
            same = (
                each
                for each in result.faults
                if (each.kind, each.settings) == (total.kind, total.settings)
            )
            total.fired += next((each.fired for each in same), 0)
        for name in self._request.outputs_of_trials:
            if name in outcome.files:
                run.files[name].seek(0, os.SEEK_END)
                run.files[name].write(outcome.files[name])
            else:
                run.files[name].close()
        return played

    def _note(self, result: Result, scenario: ScenarioResult) -> None:
        result.scenarios.append(scenario)
        status = scenario.status.upper() if scenario.status == FAILED else scenario.status
        line = f"{scenario.name:20} {status:8} {one_line(scenario.message or '')}"
        self._reporter.show(line.rstrip())

    def _report(self, result: Result, missing: Sequence[str]) -> None:
        reporter = self._reporter
        result.complaints = [each for run in self._played for each in run.complaints()]
        if text := format_reports(self._played, result.findings, self._policy):
            reporter.tell(text)
        if self._lines:
            result.coverage = self._lines.coverage(self._reached)
            reporter.show(format_coverage(result.coverage))
        if self._policy.mode == "off":
            reporter.warn(
                "the checker was off (--coherency off or --timing ideal), so only the scenarios' "
                "own results count"
            )
        elif missing:
            reporter.warn(f"not checked, for lack of symbols (see --symbols): {'; '.join(missing)}")
        statuses = [each.status for each in result.scenarios]
        counts = ", ".join(f"{statuses.count(each)} {each}" for each in (PASSED, FAILED, SKIPPED))
        reporter.show(f"{counted(len(statuses), 'scenario')}: {counts}")
        result.faults = self._users_faults
        idle = [f"the fault {each.kind} never struck" for each in result.faults if not each.fired]
        lacks = idle if PASSED in statuses else ["every scenario was skipped"]
        if result.status is Status.OK and lacks:
            result.status, result.error = Status.FAILED, Failure(lacks[0])
        if result.error:
            result.error = replace(result.error, message=cause_of_failure(result, self._policy))
            reporter.tell_error(result.error.message)

    def _more_outputs(self, result: Result) -> Mapping[Path, str]:
        options, texts = self._request.options, {}
        if options.junit:
            reports = {}
            for each in result.scenarios:
                runs = [run for run in self._played if run.name == each.name]
                findings = merged(finding for run in runs for finding in run.result.findings)
                reports[each.name] = format_reports(runs, findings, self._policy)
            texts[options.junit] = format_junit(result.scenarios, reports)
        if options.lcov:
            texts[options.lcov] = format_lcov(result.coverage)
        return texts

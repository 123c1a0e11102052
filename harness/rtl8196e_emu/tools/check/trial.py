# SPDX-License-Identifier: MIT
"""One scenario with one luck, from the snapshot of the boot."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from ...base.reporting import SILENT, Reporter
from ...base.units import SECOND
from ...checks.coherency.causes import with_causes
from ...checks.coherency.merging import newer_than
from ...run.plan import Plan
from ...run.result import Result
from ...run.run import Run
from .coverage import DriverLines
from .rig import CannotError, Rig
from .scenario import Scenario

# Of guest time, unless the user gives --timeout.
PATIENCE = 90 * SECOND


@dataclass(frozen=True)
class TrialOutcome:
    """`result` leaves out what the boot had shown already."""

    result: Result
    skipped: str | None = None
    reached: Collection[int] = ()
    # The contents of the outputs that were asked for, by option.
    files: Mapping[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class ScenarioTrial:
    scenario: Scenario
    has_bad_luck: bool
    plan: Plan

    def carry_out(
        self,
        boot: Result,
        outputs: Collection[str],
        lines: DriverLines,
        reporter: Reporter = SILENT,
    ) -> TrialOutcome:
        skipped = None
        with Run(self.plan, reporter, kept=outputs) as run:
            rig = Rig(run.session)

            def job(_: Run) -> None:
                nonlocal skipped
                run.boot()
                try:
                    self.scenario.play(rig)
                    rig.verify_link()
                    rig.require_strikes()
                except CannotError as lack:
                    skipped = str(lack)

            run.perform(job, is_told=False)
            reached = lines.reached_in(run.session.testbed.board.machine)
            result = run.result
            own = [replace(each, seed=result.seed) for each in rig.findings]
            self.plan.coherency.mark_known(own, *result.images.values())
            result.findings = newer_than(with_causes([*result.findings, *own]), boot.findings)
            _drop_what_was_reported(result, boot)
            run.conclude()
            files = {}
            for name, file in run.files.items():
                if not file.closed:
                    file.seek(0)
                    files[name] = file.read()
            return TrialOutcome(result, skipped, reached, files)


def _drop_what_was_reported(result: Result, boot: Result) -> None:
    counts = {each.pattern: each.count for each in boot.kernel_reports}
    result.kernel_reports = [
        replace(each, count=count)
        for each in result.kernel_reports
        if (count := each.count - counts.get(each.pattern, 0))
    ]
    seen = {(each.kind, each.guest_seconds) for each in boot.stalls}
    result.stalls = [each for each in result.stalls if (each.kind, each.guest_seconds) not in seen]
    violations = {each.headline for each in boot.load_delay_violations}
    result.load_delay_violations = [
        each for each in result.load_delay_violations if each.headline not in violations
    ]

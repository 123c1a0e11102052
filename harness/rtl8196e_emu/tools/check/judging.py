# SPDX-License-Identifier: MIT
"""From the runs of the scenarios to a verdict on each, and to their reports."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...base.errors import Status
from ...base.text import RULE
from ...checks.coherency.findings import Finding, site_key
from ...checks.coherency.kinds import CORRUPTION
from ...checks.coherency.known import SCENARIO
from ...checks.coherency.policy import Policy
from ...checks.coherency.report import format_findings, headline
from ...checks.stalls.report import format_stall
from ...measure.records.check import FAILED, PASSED, SKIPPED, ScenarioResult
from ...run.result import Problem, Result
from ...run.verdict import complaints, decide, unexcused_reports, unexcused_stalls

_CAUSES_IN_A_LINE = 3
_NUMBER = re.compile(r"\b(0x[0-9a-f]+|\d+(\.\d+)?)\b")


@dataclass(frozen=True)
class Played:
    """One run of a scenario. `arguments` repeat it alone."""

    name: str
    arguments: Sequence[str]
    result: Result
    guest_seconds: float
    skipped: str | None = None

    @property
    def repeat(self) -> str:
        return f"Repeat it: rtl8196e-emu {shlex.join(self.arguments)}"

    def failures(self, policy: Policy) -> list[Problem]:
        """What went wrong in the scenario's own work, unless that is known."""
        mishaps = self.result.mishaps
        return [each for each in mishaps if not policy.accepts(SCENARIO, self._named(each))]

    def complaints(self) -> list[tuple[str, str | None]]:
        """What a list has to accept for a pass, besides findings."""
        own = (_NUMBER.sub("*", self._named(each)) for each in self.result.mishaps)
        return [*complaints(self.result), *((SCENARIO, message) for message in own)]

    def _named(self, mishap: Problem) -> str:
        return f"{self.name}: {mishap.message}"

    def judge(self, policy: Policy) -> None:
        known = [each for each in self.result.mishaps if each not in self.failures(policy)]
        decide(self.result, policy, known).apply_to(self.result)


def verdict_on(runs: Sequence[Played], policy: Policy) -> ScenarioResult:
    """Of one scenario's runs the gravest counts, and of equally grave ones the first."""
    worst = max(runs, key=lambda each: each.result.status.gravity)
    status, message = PASSED, None
    if worst.result.error:
        status, message = FAILED, cause_of_failure(worst.result, policy)
    elif worst.skipped:
        status, message = SKIPPED, worst.skipped
    elif mishaps := [mishap for run in runs for mishap in run.result.mishaps]:
        message = f"cut short by a known failure: {mishaps[0].message}"
    seconds = round(sum(each.guest_seconds for each in runs), 3)
    return ScenarioResult(worst.name, status, message, list(worst.arguments), seconds)


def cause_of_failure(result: Result, policy: Policy) -> str:
    assert result.error
    if result.status is not Status.COHERENCY or not policy.failing(result.findings):
        return result.error.message
    causes = (each.follows or headline(each) for each in policy.failing(result.findings))
    endings = [each.message for each in result.kernel_reports if each.is_crash]
    if not _has_corruption(result, policy):
        endings += [each.message for each in result.mishaps]
    named = list(dict.fromkeys(causes))[:_CAUSES_IN_A_LINE]
    return "; ".join([*named, *(f"then {each}" for each in endings[:1])])


def _has_corruption(result: Result, policy: Policy) -> bool:
    return any(each.severity == CORRUPTION for each in policy.failing(result.findings))


def format_reports(runs: Sequence[Played], findings: Sequence[Finding], policy: Policy) -> str:
    """Each thing once, with the shortest command that shows it, and of those the quickest."""
    runs = sorted(runs, key=lambda each: (len(each.arguments), each.guest_seconds))
    shortest: dict[object, Played] = {}
    for run in runs:
        for finding in run.result.findings:
            shortest.setdefault((site_key(finding), finding.severity), run)

    def closing(finding: Finding) -> list[str]:
        return [shortest[site_key(finding), finding.severity].repeat]

    reports: dict[object, str] = {}
    for run in runs:
        for key, text in _other_reports(run, policy):
            reports.setdefault(key, f"{text.removesuffix(RULE)}{run.repeat}\n{RULE}")
    return "\n".join(filter(None, [format_findings(findings, closing), *reports.values()]))


def _other_reports(run: Played, policy: Policy) -> Iterator[tuple[object, str]]:
    result = run.result
    for report in result.kernel_reports:
        if not report.known and (report.is_crash or report in unexcused_reports(result)):
            yield report.pattern, str(report)
    for violation in result.load_delay_violations:
        yield violation.headline, f"{RULE}\n{str(violation).strip(RULE).strip()}\n{RULE}"
    # After corruption the rest is symptoms, but a hazard has done no harm.
    if _has_corruption(result, policy):
        return
    for stall in result.stalls:
        if not stall.known and (stall in unexcused_stalls(result) or run.failures(policy)):
            yield (stall.kind, stall.explained_by), format_stall(stall)
    for failure in run.failures(policy):
        console = ["Last console lines:", *failure.console] if failure.status.gravity > 1 else []
        lines = [RULE, f"FAILED: {run.name}: {failure.message}", *console, RULE]
        yield _NUMBER.sub("*", failure.message), "\n".join(lines)

# SPDX-License-Identifier: MIT
"""The command `compare`."""

from pathlib import Path

import click

from .. import terminal
from ..errors import InputError, Status
from ..outputs import STANDARD_OUTPUT, Output, check_outputs, is_standard_output
from ..parameters import did_you_mean
from ..profile.comparison import Comparison, load_result
from ..profile.reports.changes import describe, markdown_comparison, terminal_comparison
from .option_types import Number


@click.command()
@click.argument("before", metavar="A.json", type=Path)
@click.argument("after", metavar="B.json", type=Path)
@click.option(
    "--threshold",
    type=Number(min=0),
    metavar="PERCENT",
    help="Fail if a rate falls, or the busy cycles a frame rise, by more than this.",
)
@click.option(
    "--phase",
    "phases",
    metavar="NAME",
    multiple=True,
    help="Hold this phase to the threshold too. May be given several times.",
)
@click.option(
    "--functions",
    type=click.IntRange(min=0),
    metavar="N",
    default=15,
    show_default=True,
    help="Show the N functions that moved most.",
)
@click.option(
    "--markdown", type=Path, metavar="FILE", help="Write it as Markdown; - is standard output."
)
def compare(
    before: Path,
    after: Path,
    threshold: float | None,
    phases: tuple[str, ...],
    functions: int,
    markdown: Path | None,
) -> int:
    """Show what changed from result A to result B."""
    if phases and threshold is None:
        raise InputError("--phase needs --threshold")
    comparison = Comparison(load_result(before), load_result(after))
    if markdown == Path("-"):
        markdown = STANDARD_OUTPUT
    if markdown:
        check_outputs({"--markdown": markdown}, (comparison.before.path, comparison.after.path))
    _check_comparable(comparison, phases, has_threshold=threshold is not None)

    failures: list[str] = []
    warnings: list[str] = []
    if threshold is not None:
        failures += comparison.losses(phases)
        for label, change in comparison.regressions(threshold, phases):
            text = f"{describe(label, change)}, past --threshold {threshold:g}"
            if change.is_inside_interval:
                warnings.append(f"{text} but inside the interval; more repeats would tell")
            else:
                failures.append(text)

    if not (markdown and is_standard_output(markdown)):
        terminal.show(terminal_comparison(comparison, functions))
    if markdown:
        verdicts = [f"Failed: {each}" for each in failures] + [f"Note: {each}" for each in warnings]
        with Output(markdown) as output:
            output.file.write(markdown_comparison(comparison, functions, verdicts).encode())
            output.publish()
    for warning in warnings:
        terminal.tell(f"warning: {terminal.one_line(warning)}")
    for failure in failures:
        terminal.tell_error(failure)
    return (Status.FAILED if failures else Status.OK).exit_status


def _check_comparable(comparison: Comparison, phases: tuple[str, ...], has_threshold: bool) -> None:
    before, after = comparison.before, comparison.after
    # A B that crashed before its first workload is a regression, and no mistake in usage.
    if has_threshold and before.workloads and after.status != Status.OK:
        return
    if not comparison.workloads:
        raise InputError(f"{before.path} and {after.path} have no workload in common")
    shared = {
        change.name
        for workload in comparison.workloads
        for change in workload.groups["phases"]
        if change.percent is not None
    }
    for name in phases:
        if name not in shared:
            hint = did_you_mean(name, sorted(shared)) if shared else "; only `profile` gives phases"
            raise InputError(f"--phase {name}: not a phase of both results{hint}")

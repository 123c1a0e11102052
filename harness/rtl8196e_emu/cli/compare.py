# SPDX-License-Identifier: MIT
"""The command `compare`."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path

import click

from ..base.declarations import Number, OutputFile, option
from ..base.errors import InputError, Status
from ..base.outputs import check_outputs, is_standard_output, write_file
from ..base.text import did_you_mean
from ..terminal import Terminal
from ..tools.compare.comparison import Comparison
from ..tools.compare.stored import load_result
from ..tools.compare.threshold import obstacles, regressions
from ..tools.reports.changes import describe, markdown_comparison, terminal_comparison
from .flags import takes


@dataclass(frozen=True)
class _Options:
    threshold: float | None = option(
        "Fail if a mean rate falls, or the busy cycles a frame or a command's cycles rise, by more "
        "than this.",
        Number(0.0),
        metavar="PERCENT",
    )
    phase: tuple[str, ...] = option(
        "Hold this phase to the threshold too.", default=(), metavar="NAME"
    )
    functions: int = option("Show the N functions that moved most.", Number(0), default=15)
    markdown: Path | None = option("Write it as Markdown; - is standard output.", OutputFile())


@click.command()
@click.argument("before", metavar="A.json", type=click.Path(readable=False, path_type=Path))
@click.argument("after", metavar="B.json", type=click.Path(readable=False, path_type=Path))
@takes("options", _Options)
def compare(before: Path, after: Path, options: _Options) -> int:
    """Show what changed from result A to result B."""
    threshold, phases, functions, markdown = dataclasses.astuple(options)
    if phases and threshold is None:
        raise InputError("--phase needs --threshold")
    comparison = Comparison(load_result(before), load_result(after))
    if markdown:
        check_outputs({"--markdown": markdown}, (comparison.before.path, comparison.after.path))
    _check_comparable(comparison, phases, has_threshold=threshold is not None)

    terminal = Terminal()
    failures: list[str] = []
    if threshold is not None:
        failures += obstacles(comparison, phases)
        failures += [
            f"{describe(workload, change)}, past --threshold {threshold:g}"
            for workload, change in regressions(comparison, threshold, phases)
        ]

    if not (markdown and is_standard_output(markdown)):
        terminal.show(terminal_comparison(comparison, functions))
    if markdown:
        verdicts = [f"Failed: {each}" for each in failures]
        if threshold is not None and not failures:
            verdicts = [f"Passed: no mean is worse by more than {threshold:g}%"]
        write_file(markdown, markdown_comparison(comparison, functions, verdicts).encode())
    for failure in failures:
        terminal.tell_error(failure)
    return (Status.FAILED if failures else Status.OK).exit_status


def _check_comparable(comparison: Comparison, phases: tuple[str, ...], has_threshold: bool) -> None:
    before, after = comparison.before, comparison.after
    # A run that crashed before its first workload is a failure, and no mistake in usage.
    if has_threshold and not (before.origin.passed and after.origin.passed):
        return
    if not comparison.workloads:
        raise InputError(f"{before.path} and {after.path} have no workload in common")
    first, second = (
        {name for each in side.workloads.values() for name in each.names.parents}
        for side in (before, after)
    )
    shared = sorted(first & second)
    for name in phases:
        if name not in shared:
            hint = did_you_mean(name, shared) if shared else "; only `profile` gives phases"
            raise InputError(f"--phase {name}: not a phase of both results{hint}")

# SPDX-License-Identifier: MIT
"""The commands `bench` and `profile`."""

from dataclasses import dataclass, replace
from pathlib import Path

import click

from ..base.declarations import File, option
from ..base.text import one_line
from ..images.user_programs import UserProgram
from ..measure.profile.phases import Phases
from ..options.bench import BenchOptions, ProfileAnythingOptions
from ..run.plan import Plan
from ..terminal import Terminal
from ..tools.benchmark import Benchmark
from ..tools.reports.folder import HTML_NAME, check_folder, folder_contents, making
from .flags import boot_options, takes


@dataclass(frozen=True)
class _Reported(ProfileAnythingOptions):
    out: Path = option(
        "The folder for the result and reports.", File(), metavar="DIR", is_required=True
    )


@click.command()
@takes("options", BenchOptions)
@boot_options
def bench(plan: Plan, options: BenchOptions) -> int:
    """Run iperf across the link."""
    return Benchmark(plan, options).carry_out(Terminal(*plan.outputs.values())).status.exit_status


@click.command()
@takes("options", _Reported)
@boot_options
def profile(plan: Plan, options: _Reported) -> int:
    """Account for every cycle of `bench`, a command or the boot."""
    folder, options = options.out, options.settled()
    for path in options.user_symbols:
        UserProgram.check_file(path)
    plan = replace(plan, inputs=(*plan.inputs, *options.phases, *options.user_symbols))
    benchmark = Benchmark(
        plan,
        options,
        Phases(options.phases),
        with_reports=True,
        with_boot=options.boot,
        commands=options.exec,
    )
    check_folder(folder, benchmark.labels, plan.inputs, plan.outputs)
    terminal = Terminal(*plan.outputs.values())
    with making(folder):
        result = benchmark.carry_out(
            terminal,
            lambda result: folder_contents(folder, result, benchmark.profiled, benchmark.warnings),
        )
    terminal.tell(f"Report: {one_line(str(folder / HTML_NAME))}")
    return result.status.exit_status

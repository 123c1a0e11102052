# SPDX-License-Identifier: MIT
"""The command `imem`."""

from pathlib import Path

import click

from ..base.declarations import declared
from ..base.errors import InputError
from ..base.outputs import is_standard_output
from ..options.bench import SteadyOptions
from ..run.plan import Plan
from ..spec.workloads import WORKLOADS, Traffic
from ..terminal import Terminal
from ..tools.imem.files import function_list, linker_fragment
from ..tools.imem.job import ImemJob
from ..tools.imem.wishes import Wishes
from .flags import boot_options, takes


@click.command()
@takes("wishes", Wishes)
@takes("options", SteadyOptions, [*declared(Traffic), "before"])
@boot_options
def imem(plan: Plan, wishes: Wishes, options: SteadyOptions) -> int:
    """Choose the functions for I-MEM, and predict the gain."""
    for name in wishes.workloads:
        options.check(WORKLOADS[name])
    if plan.settings.timing != "cycle":
        raise InputError(f"--timing {plan.settings.timing} has no I-cache, so I-MEM saves nothing")
    if wishes.check and not plan.settings.boots_bundled_kernel:
        raise InputError("--check rebuilds the bundled kernel; build yours, and run `bench` on it")

    out, fragment = wishes.out, wishes.fragment
    paths, files = {"--out": out}, {out: function_list}
    # A device or a pipe has no neighbour.
    if fragment or (not is_standard_output(out) and (out.is_file() or not out.exists())):
        paths["--fragment"] = fragment or Path(f"{out}.lds")
        files[paths["--fragment"]] = linker_fragment
    plan.check_outputs(paths)
    terminal = Terminal(*plan.outputs.values(), *files)
    job = ImemJob(plan, wishes, options, files, terminal)
    return job.carry_out().status.exit_status

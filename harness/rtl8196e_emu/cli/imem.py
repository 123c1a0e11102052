# SPDX-License-Identifier: MIT
"""The command `imem`."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import click

from ..base.declarations import declared
from ..base.errors import InputError
from ..base.outputs import is_standard_output
from ..measure.records.imem import ImemResult
from ..options.bench import SteadyOptions
from ..run.plan import Plan
from ..spec.workloads import WORKLOADS, Traffic
from ..terminal import Terminal
from ..tools.imem.files import function_list, linker_fragment, policy
from ..tools.imem.job import ImemJob
from ..tools.imem.wishes import Wishes
from .flags import boot_options, takes

_WRITERS: dict[str, Callable[[ImemResult], str]] = {
    "--out": function_list,
    "--fragment": linker_fragment,
    "--policy": policy,
}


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

    _check_kind_of_link(plan, wishes)

    paths = _outputs(wishes)
    files = {path: _WRITERS[name] for name, path in paths.items()}
    plan = replace(plan, inputs=(*plan.inputs, *filter(None, [wishes.link_map])))
    plan.check_outputs(paths)
    terminal = Terminal(*plan.outputs.values(), *files)
    job = ImemJob(plan, wishes, options, files, terminal)
    return job.carry_out().status.exit_status


def _check_kind_of_link(plan: Plan, wishes: Wishes) -> None:
    if not wishes.policy:
        if wishes.link_map:
            raise InputError("--link-map is for --policy")
        return
    if wishes.out or wishes.fragment:
        raise InputError("--policy is for another kind of link than --out and --fragment")
    is_built_here = plan.settings.boots_bundled_kernel and not plan.resume
    if is_built_here and wishes.link_map:
        raise InputError("--link-map needs the image that it describes; give --kernel")
    if not is_built_here and not wishes.link_map:
        raise InputError("--policy needs the kernel's vmlinux.map; give --link-map")
    if wishes.check and not is_built_here:
        raise InputError("--check rebuilds the bundled kernel, so it cannot go with --resume")


def _outputs(wishes: Wishes) -> dict[str, Path]:
    if wishes.policy:
        return {"--policy": wishes.policy}
    if not (out := wishes.out):
        raise InputError("give --out FILE for a list of functions, or --policy FILE")
    # A device or a pipe has no neighbour.
    if wishes.fragment or (not is_standard_output(out) and (out.is_file() or not out.exists())):
        return {"--out": out, "--fragment": wishes.fragment or Path(f"{out}.lds")}
    return {"--out": out}

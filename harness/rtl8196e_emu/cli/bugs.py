# SPDX-License-Identifier: MIT
"""The command `bugs`."""

import dataclasses
import json
import shlex
from pathlib import Path

import click

from ..base.declarations import OutputFile, option
from ..base.outputs import check_outputs, is_standard_output, write_file
from ..spec.planted import Bug, planted_bug, planted_bugs
from ..terminal import Terminal
from .flags import takes


@dataclasses.dataclass(frozen=True)
class _Listing:
    json: Path | None = option("Write the list; - is standard output.", OutputFile())


@click.command()
@click.argument("name", required=False)
@takes("options", _Listing)
def bugs(name: str | None, options: _Listing) -> int:
    """List the bugs that --bug plants, or describe one."""
    chosen = [planted_bug(name)] if name else list(planted_bugs().values())
    if path := options.json:
        check_outputs({"--json": path}, ())
        listed = [dataclasses.asdict(bug) for bug in chosen]
        write_file(path, json.dumps(listed, indent=2).encode() + b"\n")
        if is_standard_output(path):
            return 0
    Terminal().show("\n".join(map(_describe if name else _summarize, chosen)))
    return 0


def _summarize(bug: Bug) -> str:
    return f"{bug.name:26} {bug.kind:19} {bug.summary}"


def _describe(bug: Bug) -> str:
    place = f"the {bug.role} in {bug.function}; the mistake may lie elsewhere"
    return (
        f"{bug.name}: {bug.summary}\n"
        f"  finding  {bug.kind} ({bug.severity})\n"
        f"  seen at  {place if bug.role else 'the program that gets the bytes'}\n"
        f"  symptom  {bug.symptom or 'none'}\n"
        f"  patch    {bug.patch}\n"
        f"  show it  rtl8196e-emu {shlex.join(bug.arguments)}"
    )

# SPDX-License-Identifier: MIT
"""Options that rebuild the bundled kernel."""

from dataclasses import dataclass, replace
from pathlib import Path

import click

from ...build import KernelVariant
from ...coherency.planted import planted_bug
from ...errors import InputError
from ...runner import Plan
from ..option_types import File
from .group import OptionGroup


@dataclass(frozen=True)
class KernelBuildOptions(OptionGroup):
    OPTIONS = (
        click.option(
            "--driver",
            type=File(),
            metavar="DIR",
            help="Rebuild the bundled kernel with the Ethernet driver in this folder.",
        ),
        click.option(
            "--bug",
            "bugs",
            metavar="NAME",
            multiple=True,
            help="Rebuild the bundled kernel with a planted bug; `bugs` lists them.",
        ),
    )

    driver: Path | None
    bugs: tuple[str, ...]

    def apply(self, plan: Plan) -> Plan:
        if not self.driver and not self.bugs:
            return plan
        if self.driver and not self.driver.is_dir():
            raise InputError(f"--driver {self.driver}: not a folder")
        patches = tuple(planted_bug(name).patch for name in dict.fromkeys(self.bugs))
        plan = replace(plan, variant=KernelVariant(self.driver, patches))
        return replace(plan, source_folders=tuple(filter(None, [self.driver])))

# SPDX-License-Identifier: MIT
"""Paths that are checked where they are used, for better messages than click's."""

from pathlib import Path
from typing import Any

import click

from ..outputs import STANDARD_OUTPUT


class File(click.ParamType):  # type: ignore[type-arg]
    name = "file"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        if not value:
            self.fail("the name is empty.", param, ctx)
        return Path(value)


class OutputFile(File):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        return STANDARD_OUTPUT if value == "-" else super().convert(value, param, ctx)

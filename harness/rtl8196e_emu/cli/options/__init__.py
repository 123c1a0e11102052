# SPDX-License-Identifier: MIT
"""The options of every command that boots. The command receives them as one checked `Plan`."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

from ...board import Board
from ...runner import Plan
from .checker import CheckerOptions
from .clients import ClientOptions
from .debugger import DebuggerOptions
from .group import OptionGroup
from .images import ImageOptions
from .kernel_build import KernelBuildOptions
from .model import ModelOptions
from .outputs import OutputOptions
from .snapshots import SnapshotOptions

# Each sees the plan that those before it have made.
GROUPS: tuple[type[OptionGroup], ...] = (
    ModelOptions,
    OutputOptions,
    CheckerOptions,
    KernelBuildOptions,
    ImageOptions,
    ClientOptions,
    DebuggerOptions,
    SnapshotOptions,
)


def boot_options(command: Callable[..., int]) -> Callable[..., int]:
    # click keeps a function's options in its attributes, which `wraps` carries over.
    @functools.wraps(command)
    def with_plan(**options: Any) -> int:
        plan = Plan(Board())
        for group in GROUPS:
            given = {each.name: options.pop(each.name) for each in dataclasses.fields(group)}
            plan = group(**given).apply(plan)
        return command(plan, **options)

    declared = [option for group in GROUPS for option in group.OPTIONS]
    return functools.reduce(lambda inner, option: option(inner), reversed(declared), with_plan)

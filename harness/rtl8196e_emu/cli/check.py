# SPDX-License-Identifier: MIT
"""The command `check`."""

import click

from ..options.declaration import Options
from ..terminal import Terminal
from ..tools.check.campaign import Check
from ..tools.check.catalogue import SCENARIOS
from ..tools.check.request import CheckOptions, CheckRequest
from .flags import COMMAND_LINE, takes


@click.command()
@takes("options", CheckOptions)
@takes("boot", Options)
def check(boot: Options, options: CheckOptions) -> int:
    """Put the board's driver through every scenario, and report its bugs.

    Here --coherency is `strict` unless given, and --adversarial leaves out the runs with good luck.
    """
    if options.list:
        Terminal().show("\n".join(f"{name:20} {each.summary}" for name, each in SCENARIOS.items()))
        return 0
    request = CheckRequest(boot, options, click.get_current_context().meta[COMMAND_LINE])
    terminal = Terminal(*request.plan.outputs.values(), options.junit, options.lcov)
    return Check(request, terminal).carry_out().status.exit_status

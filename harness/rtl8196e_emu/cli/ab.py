# SPDX-License-Identifier: MIT
"""The command `ab`."""

from pathlib import Path

import click

from ..base.declarations import File
from ..base.outputs import publish_together
from ..options.declaration import Options
from ..run.result import HostClock
from ..terminal import Terminal
from ..tools.ab.campaign import AbCampaign
from ..tools.ab.report import markdown_report, terminal_report
from ..tools.ab.request import REFUSED, AbBench, AbOptions, AbRequest
from .flags import COMMAND_LINE, Checked, takes


@click.command()
@click.argument("first", metavar="A", type=Checked(File()))
@click.argument("second", metavar="B", type=Checked(File()))
@takes("options", AbOptions)
@takes("bench", AbBench)
@takes("boot", Options, hidden=REFUSED)
def ab(first: Path, second: Path, boot: Options, bench: AbBench, options: AbOptions) -> int:
    """Say whether B is faster than A. Each is a driver folder or a kernel file.

    The options of `bench` go to both sides.
    """
    clock = HostClock()
    request = AbRequest((first, second), boot, bench, options)
    terminal = Terminal(*request.outputs.values())
    result = AbCampaign(request, terminal).carry_out()
    result.host = clock.usage(click.get_current_context().meta[COMMAND_LINE])
    terminal.show(terminal_report(result))
    if result.error:
        terminal.tell_error(result.error.message)
    texts = {"--json": result.to_json(), "--markdown": markdown_report(result)}
    publish_together((), {path: texts[name] for name, path in request.outputs.items()})
    return result.status.exit_status

# SPDX-License-Identifier: MIT
"""The commands `run` and `shell`."""

from collections.abc import Callable

import click

from .. import terminal
from ..interactive import ESCAPE_NAME, interact
from ..runner import Plan, Run, carry_out
from .options import boot_options

Steps = list[tuple[str, str]]


class _KeepingOrder(click.Command):
    """Merges --exec and --peer-exec into `steps`. click alone would group them by option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        rest = super().parse_args(ctx, args)
        commands = {on: iter(ctx.params.pop(on)) for on in ("board", "peer")}
        ctx.params["steps"] = [
            (option.name, next(commands[option.name]))
            for option in given
            if option.name in commands
        ]
        return rest


def _step_options(command: Callable[..., int]) -> Callable[..., int]:
    for flag, on in (("--peer-exec", "peer"), ("--exec", "board")):
        text = f"Run this on the {on}. May be given several times."
        command = click.option(flag, on, metavar="CMD", multiple=True, help=text)(command)
    return command


def _execute(booted: Run, steps: Steps) -> None:
    booted.warn_of_missing_network()
    for on, command in steps:
        booted.execute(on, command)


@click.command(cls=_KeepingOrder)
@_step_options
@boot_options
def run(plan: Plan, steps: Steps) -> int:
    """Boot, then run commands in the order given."""

    def job(this: Run) -> None:
        this.boot()
        _execute(this, steps)

    return carry_out(plan, job)


@click.command(cls=_KeepingOrder)
@_step_options
@boot_options
def shell(plan: Plan, steps: Steps) -> int:
    """Boot, then give you the board's console."""

    def job(this: Run) -> None:
        terminal.tell(f"Booting the board and its peer. Leave with `exit` or {ESCAPE_NAME}")
        this.session.boot(show_board=terminal.relay)
        terminal.relay(b"\r")
        _execute(this, steps)
        interact(this.session)

    return carry_out(plan, job)

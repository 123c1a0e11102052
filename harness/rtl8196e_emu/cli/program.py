# SPDX-License-Identifier: MIT
"""The group of all commands, and how their errors become exit statuses."""

from collections.abc import Sequence

import click

from ..base.errors import EXIT_BAD_INPUT, BuildError, InputError
from ..base.secrecy import without_secrets
from ..base.version import __version__
from ..terminal import Terminal, drop_unwritable_output
from .ab import ab
from .bench import bench, profile
from .bugs import bugs
from .check import check
from .compare import compare
from .consoles import run, shell
from .flags import COMMAND_LINE
from .imem import imem
from .probes import calibrate, probes
from .sweep import sweep
from .tools import build, clean, parameters
from .validate import validate

PROGRAM = "rtl8196e-emu"
_OWN_OPTIONS = ("-h", "--help", "--version")


class _BenchByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or (args[0].startswith("-") and args[0] not in _OWN_OPTIONS):
            args = ["bench", *args]
        ctx.meta[COMMAND_LINE] = (PROGRAM, *without_secrets(args))
        return super().parse_args(ctx, args)


@click.group(
    cls=_BenchByDefault,
    commands=[
        ab,
        bench,
        bugs,
        build,
        calibrate,
        check,
        clean,
        compare,
        imem,
        parameters,
        probes,
        profile,
        run,
        shell,
        sweep,
        validate,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit status: 0 passed; 1 a command or threshold failed; 2 bad usage or input; "
    "3 coherency findings; 4 the guest crashed or hung.",
)
@click.version_option(__version__, prog_name=PROGRAM, message="%(prog)s %(version)s")
def commands() -> None:
    """Boot Linux on an emulated RTL8196E, cabled to a peer. Without a command, run `bench`."""


def dispatch(arguments: Sequence[str] | None) -> int:
    """Return the exit status."""
    terminal = Terminal()
    try:
        return commands.main(arguments, PROGRAM, standalone_mode=False) or 0
    except click.UsageError as error:
        terminal.tell_error(error.format_message())
        terminal.tell(f"Try '{error.ctx.command_path if error.ctx else PROGRAM} --help'.")
    except InputError as error:
        terminal.tell_error(str(error))
    except BuildError as error:
        terminal.tell(f"error: {error}")
    except OSError as error:
        terminal.tell_error(str(error))
        drop_unwritable_output()
    except click.Abort as error:
        raise KeyboardInterrupt from error
    return EXIT_BAD_INPUT

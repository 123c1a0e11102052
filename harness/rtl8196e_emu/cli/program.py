# SPDX-License-Identifier: MIT
"""The group of all commands, and how their errors become exit statuses."""

import importlib
from collections.abc import Sequence

import click

from ..base.errors import EXIT_BAD_INPUT, BuildError, InputError
from ..base.secrecy import without_secrets
from ..base.version import __version__
from ..terminal import Terminal, drop_unwritable_output
from . import importing
from .flags import COMMAND_LINE

PROGRAM = "rtl8196e-emu"
_OWN_OPTIONS = ("-h", "--help", "--version")
# Each command's module. Importing them all would take a third of a short run's time.
_MODULES = {
    **{name: name for name in ("ab", "bugs", "check", "compare", "imem")},
    **{name: name for name in ("sources", "sweep", "validate")},
    **dict.fromkeys(("bench", "profile"), "bench"),
    **dict.fromkeys(("build", "clean", "parameters"), "tools"),
    **dict.fromkeys(("calibrate", "probes"), "probes"),
    **dict.fromkeys(("run", "shell"), "consoles"),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            # click then suggests a similar name from those that it holds.
            self.commands = {name: click.Command(name) for name in _MODULES}
            return None
        with importing():
            module = importlib.import_module(f".{_MODULES[cmd_name]}", __package__)
        command: click.Command = getattr(module, cmd_name)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # The shell's completion asks for the commands with no words.
        is_bare = not args and not ctx.resilient_parsing
        if is_bare or (args and args[0].startswith("-") and args[0] not in _OWN_OPTIONS):
            args = ["bench", *args]
        ctx.meta[COMMAND_LINE] = (PROGRAM, *without_secrets(args))
        return super().parse_args(ctx, args)


@click.group(
    cls=_Commands,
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

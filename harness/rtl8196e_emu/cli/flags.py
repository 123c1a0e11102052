# SPDX-License-Identifier: MIT
"""Declared options as click's."""

import functools
from collections.abc import Callable, Container, Iterable
from dataclasses import replace
from typing import Any

import click
from click.shell_completion import CompletionItem

from ..base.declarations import (
    AddedPath,
    File,
    OneOf,
    Option,
    ValueType,
    assigned,
    declared,
    refuse_conflicts,
)
from ..base.errors import InputError
from ..options.declaration import Options
from ..options.planning import plan_of

# The key under which click's context holds the words of the whole command.
COMMAND_LINE = "command line"

_Command = Callable[..., int]


class Checked(click.ParamType):  # type: ignore[type-arg]
    """For a value that is no declared option."""

    def __init__(self, value_type: ValueType) -> None:
        self.name = value_type.metavar
        self._type = value_type

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._type.convert(value)
        except InputError as error:
            self.fail(f"it {error}.", param, ctx)

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        if isinstance(self._type, OneOf):
            return click.Choice(self._type.choices).shell_complete(ctx, param, incomplete)
        is_path = isinstance(self._type, File | AddedPath)
        return [CompletionItem(incomplete, type="file")] if is_path else []


def takes(
    argument: str, declaration: type, names: Iterable[str] = (), hidden: Container[str] = ()
) -> Callable[[_Command], _Command]:
    """Give a command the declared options, or the named ones, as one argument of that type.

    Its help leaves out the `hidden` ones, which it takes only to say why it refuses them.
    """
    keys = {name: f"{argument}_{name.replace('-', '_')}" for name in names or declared(declaration)}

    def decorate(command: _Command) -> _Command:
        # click keeps a function's options in its attributes, which `wraps` carries over.
        @functools.wraps(command)
        def with_argument(**values: Any) -> int:
            settings = [(name, values.pop(key)) for name, key in keys.items()]
            refuse_conflicts(declaration, settings)
            return command(**values, **{argument: assigned(declaration, settings)})

        for name, key in reversed(keys.items()):
            _flag(name, key, declared(declaration)[name], name in hidden)(with_argument)
        return with_argument

    return decorate


def _flag(
    name: str, key: str, described: Option, is_hidden: bool
) -> Callable[[_Command], _Command]:
    text = described.help + " May be given several times." * described.repeats
    if default := described.default:
        text += f"  [default: {', '.join(default) if isinstance(default, tuple) else default}]"
    traits: dict[str, Any] = {"metavar": described.metavar, "multiple": True}
    if described.is_flag:
        traits = {"is_flag": True}
    elif described.bare_value:
        traits |= {"is_flag": False, "flag_value": str(described.bare_value)}
    else:
        traits["shell_complete"] = Checked(described.type).shell_complete
    return click.option(
        f"--{name}", key, help=text, required=described.is_required, hidden=is_hidden, **traits
    )


def boot_options(command: _Command) -> _Command:
    """Give it the options of every command that boots, as one checked `plan`."""

    @functools.wraps(command)
    def with_plan(boot: Options, **values: Any) -> int:
        words = click.get_current_context().meta[COMMAND_LINE]
        return command(plan=replace(plan_of(boot), command=words), **values)

    return takes("boot", Options)(with_plan)

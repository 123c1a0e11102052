# SPDX-License-Identifier: MIT
"""The commands that boot nothing."""

import click

from .. import terminal
from ..build import ensure_built
from ..errors import InputError
from ..parameters import Parameter, catalogue, did_you_mean, format_value


@click.command()
def build() -> None:
    """Build what is missing, and stop."""
    artifacts = ensure_built()
    terminal.show(
        f"emulator  {artifacts.qemu}\nkernel    {artifacts.kernel}\nrootfs    {artifacts.rootfs}"
    )


@click.command()
@click.argument("word", default="")
def parameters(word: str) -> None:
    """List the model parameters, or those with WORD in their name."""
    known = catalogue().parameters
    chosen = [parameter for name, parameter in known.items() if word.lower() in name]
    if not chosen:
        raise InputError(f"no parameter has {word!r} in its name{did_you_mean(word, known)}")
    terminal.show("\n".join(map(_describe, chosen)))


def _describe(parameter: Parameter) -> str:
    return (
        f"{parameter.name} = {format_value(parameter.default)} {parameter.unit}".rstrip()
        + f"  ({parameter.allowed})\n"
        f"    {parameter.description}\n"
        f"    {parameter.standing}: {parameter.source}"
    )

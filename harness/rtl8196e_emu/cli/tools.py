# SPDX-License-Identifier: MIT
"""The commands that boot nothing."""

import click

from ..base.declarations import declared
from ..base.errors import InputError
from ..base.text import as_text, did_you_mean
from ..base.units import MIB
from ..build import cache_root, cleaning, current_folders, ensure_built
from ..build.project import host_packages
from ..options.declaration import Options
from ..options.planning import for_board, variant_of
from ..spec.parameters import Parameter, catalogue
from ..terminal import Terminal
from .flags import takes

_KERNEL_OPTIONS = [name for name, each in declared(Options).items() if each.builds_kernel]


@click.command()
@click.option("--list-packages", is_flag=True, help="Only name the Debian packages that it needs.")
@takes("options", Options, ["board", *_KERNEL_OPTIONS])
def build(list_packages: bool, options: Options) -> int:
    """Build what is missing, and stop."""
    terminal = Terminal()
    if list_packages:
        terminal.show("\n".join(host_packages()))
        return 0
    artifacts = ensure_built(for_board(variant_of(options), options.board), terminal)
    terminal.show(
        f"emulator  {artifacts.qemu}\nkernel    {artifacts.kernel}\nrootfs    {artifacts.rootfs}"
    )
    return 0


@click.command()
@click.option("--all", "everything", is_flag=True, help="Empty it, downloads included.")
@click.option("--dry-run", is_flag=True, help="List what would go, and remove nothing.")
def clean(everything: bool, dry_run: bool) -> None:
    """Remove kernel variants, older builds and logs from the cache."""
    cache, terminal = cache_root(), Terminal()
    freed = 0
    for removal in cleaning.clean(cache, None if everything else current_folders(), dry_run):
        name = removal.path.relative_to(cache)
        if removal.size is None:
            terminal.tell(f"{name} stays: a build is running")
        elif dry_run:
            terminal.show(f"{removal.size / MIB:8.1f} MiB  {name}")
        freed += removal.size or 0
    terminal.show(f"{'Would free' if dry_run else 'Freed'} {freed / MIB:.0f} MiB in {cache}")


@click.command()
@click.argument("word", default="")
def parameters(word: str) -> None:
    """List the model parameters, or those with WORD in their name."""
    known = catalogue().parameters
    chosen = [parameter for name, parameter in known.items() if word.lower() in name]
    if not chosen:
        raise InputError(f"no parameter has {word!r} in its name{did_you_mean(word, known)}")
    Terminal().show("\n".join(map(_describe, chosen)))


def _describe(parameter: Parameter) -> str:
    return (
        f"{parameter.name} = {as_text(parameter.default)} {parameter.unit}".rstrip()
        + f"  ({parameter.allowed})\n"
        f"    {parameter.description}\n"
        f"    {parameter.standing}: {parameter.source}"
    )

# SPDX-License-Identifier: MIT
"""Every file that the host knows of, and that the board may run."""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..base.errors import InputError
from ..base.inputs import read_input
from ..images.flash import squashfs
from ..images.flash.layout import ROOTFS
from ..images.flash.tree import MAX_UNPACKED_BYTES, Tree
from ..images.user_programs import ELF_MAGIC, UserPrograms
from .session import Session


def programs_of(session: Session, inputs: Iterable[Path]) -> UserPrograms:
    """Stripped ones count too: they keep their cycles from going to a lookalike."""
    trees = [session.settings.flash.memory_files, session.settings.peer_files]
    if session.settings.startup.own_images:
        # Without the tool, or in another format, its code merely stays unnamed.
        with contextlib.suppress(InputError):
            trees.append(squashfs.unpack(ROOTFS.read(session.flash)))
    bundled = sorted(session.artifacts.programs.glob("*"))
    return UserPrograms([*_in_trees(trees), *_on_host([*inputs, *bundled])])


def _in_trees(trees: Iterable[Tree]) -> Iterator[tuple[str, bytes]]:
    for tree in trees:
        yield from ((str(place), node.data) for place, node in sorted(tree.items()))


def _on_host(paths: Iterable[Path]) -> Iterator[tuple[str, bytes]]:
    for path in filter(Path.is_file, paths):
        with contextlib.suppress(OSError, InputError), path.open("rb") as file:
            if file.read(len(ELF_MAGIC)) == ELF_MAGIC:
                yield path.name, read_input(path, MAX_UNPACKED_BYTES)

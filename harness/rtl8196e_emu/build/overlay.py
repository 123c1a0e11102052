# SPDX-License-Identifier: MIT
"""A driver in an overlay: a folder that is laid out like Linux, to be copied over it."""

import os
import re
from pathlib import Path, PurePosixPath

from ..base.errors import BuildError
from .source_tree import SourceTree

_DRIVERS_PARENT = ("drivers", "net", "ethernet")
_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*[<"]((?:[\w-]+/)*[\w-]+\.h)[>"]')


def include_folder(driver: Path) -> Path | None:
    """The overlay's include/, if the folder lies where Linux has its Ethernet drivers."""
    for folder in (Path(os.path.abspath(driver)), Path(os.path.realpath(driver))):  # noqa: PTH100
        if folder.parts[-1 - len(_DRIVERS_PARENT) : -1] == _DRIVERS_PARENT:
            return folder.parents[len(_DRIVERS_PARENT)] / "include"
    return None


def headers_for(sources: SourceTree, driver: Path) -> SourceTree:
    """Those of the overlay that the sources include, also by way of one another."""
    folder, headers = include_folder(driver), dict[str, bytes]()
    pending = [(PurePosixPath(), text) for text in sources.contents("*.[chS]")]
    while folder and pending:
        parent, text = pending.pop()
        named = [PurePosixPath(name.decode()) for name in _INCLUDE.findall(text)]
        # A name in quotes is first looked for beside the file that has it.
        for name in (*named, *(parent / each for each in named)):
            try:
                if str(name) not in headers and (folder / name).is_file():
                    headers[str(name)] = (folder / name).read_bytes()
                    pending.append((name.parent, headers[str(name)]))
            except OSError as error:
                raise BuildError(f"cannot read {error.filename}: {error.strerror}") from error
    return SourceTree({}).with_files(headers)

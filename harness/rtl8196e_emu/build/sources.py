# SPDX-License-Identifier: MIT
"""Finds each source archive: the user's own, or the pinned one. No other version ever serves."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path

from ..base.errors import BuildError
from . import debian
from .cache import remembered_sha256
from .debian import PoolFile
from .job import BuildJob


def load_pins() -> dict[str, PoolFile]:
    tables = tomllib.loads(Path(__file__).with_name("sources.toml").read_text())
    return {name: PoolFile(**table) for name, table in tables.items()}


def downloaded_names() -> set[str]:
    """All that fetching the pins leaves in sources/."""
    return {pin.name + ending for pin in load_pins().values() for ending in ("", ".partial")}


def source_variable(name: str) -> str:
    """The variable, of the environment and of CMake alike, that names a source's archive."""
    return f"RTL8196E_SOURCE_{name.upper().replace('-', '_')}"


class Sources:
    """The source archives of one cache."""

    def __init__(self, cache: Path, pins: Mapping[str, PoolFile]) -> None:
        self._cache = cache
        self._folder = cache / "sources"
        self._pins = pins

    def sha256(self, name: str) -> str:
        """The hash of the archive that a build would use."""
        if own := _users_archive(name):
            return remembered_sha256(own, self._cache)
        return self._pins[name].sha256

    def fetch(self, name: str, job: BuildJob) -> Path:
        """The archive that a build uses."""
        if own := _users_archive(name):
            job.say(f"using {own} for {name}")
            return own
        return self.fetch_pinned(name, job)

    def fetch_pinned(self, name: str, job: BuildJob) -> Path:
        pin = self._pins[name]
        if copy := _offline_copy(pin):
            if (actual := remembered_sha256(copy, self._cache)) != pin.sha256:
                raise BuildError(f"{copy} has SHA-256 {actual}, not {pin.sha256}")
            return copy
        path = self._folder / pin.name
        with job.lock(self._folder / f"{name}.lock"):
            if not path.exists() or remembered_sha256(path, self._cache) != pin.sha256:
                try:
                    debian.download(job, pin, path)
                except BuildError as error:
                    raise BuildError(
                        f"{error}\nIf you have that file, set RTL8196E_SOURCES to its folder. To "
                        f"build from another archive, set {source_variable(name)} to its path."
                    ) from error
        return path


def _users_archive(name: str) -> Path | None:
    variable = source_variable(name)
    if not (value := os.environ.get(variable)):
        return None
    if not Path(value).is_file():
        raise BuildError(f"{variable} names {value}, which is not a file")
    return Path(value).absolute()


def _offline_copy(file: PoolFile) -> Path | None:
    if not (folder := os.environ.get("RTL8196E_SOURCES")):
        return None
    if not Path(folder).is_dir():
        raise BuildError(f"RTL8196E_SOURCES names {folder}, which is not a folder")
    copy = Path(folder, file.name).absolute()
    return copy if copy.exists() else None

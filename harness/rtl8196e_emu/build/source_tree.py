# SPDX-License-Identifier: MIT
"""The project's files that a component is built from, read once.

The build sees a copy of the tree and never the checkout. A product therefore always matches
its key, even if a file is saved meanwhile, and all checkouts can share one work folder.
"""

import hashlib
import itertools
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase, translate
from pathlib import Path
from stat import S_IFLNK, S_IFREG, S_IMODE, S_IXUSR

from ..base.errors import BuildError
from .cache import key_of

_DOCUMENTS = ("*.md", "LICENSE")
_LITTER = ("*~", ".*.sw?", ".#*", "#*#", ".git*", ".clang-*", ".DS_Store", "__pycache__")
# Ends the search for the largest file, should a link lead to a whole disk.
_MAX_SEARCHED_FILES = 10_000


@dataclass(frozen=True)
class _File:
    """As much as git keeps of a file, so that the user's umask does not reach a product."""

    mode: int
    content: bytes

    @classmethod
    def read(cls, path: Path) -> "_File":
        if path.is_symlink():
            return cls(S_IFLNK, os.fsencode(path.readlink()))
        executable = path.stat().st_mode & S_IXUSR
        return cls(S_IFREG | (0o755 if executable else 0o644), path.read_bytes())

    def write(self, path: Path) -> None:
        if self.mode == S_IFLNK:
            path.symlink_to(os.fsdecode(self.content))
        else:
            path.write_bytes(self.content)
            path.chmod(S_IMODE(self.mode))


@dataclass(frozen=True)
class SourceTree:
    """Files by their relative paths."""

    _files: Mapping[str, _File]

    @classmethod
    def read(cls, root: Path, inputs: Sequence[str], excluded: Sequence[str] = ()) -> "SourceTree":
        """The files at or below `inputs`, but for those that match a pattern in `excluded`."""
        found = (each for name in inputs for each in _walk(root, name, excluded, False))
        return cls({relative: _File.read(Path(path)) for relative, path in found})

    @classmethod
    def read_users_folder(cls, root: Path, excluded: Sequence[str], max_bytes: int) -> "SourceTree":
        """Links are followed here, as they may lead out of the folder."""
        files: dict[str, _File] = {}
        total = 0
        paths = (Path(path) for _, path in _walk(root, os.curdir, excluded, True))
        for path in paths:
            total += path.stat().st_size
            if total > max_bytes:
                rest = itertools.islice(paths, _MAX_SEARCHED_FILES)
                seen = (*(root / name for name in files), path, *rest)
                size, largest = max((each.stat().st_size, each) for each in seen)
                raise BuildError(
                    f"{root} holds more than {max_bytes >> 20} MiB; "
                    f"the largest file found is {largest}, with {size:,} bytes"
                )
            if not path.is_file():
                raise BuildError(f"{path} is not a regular file")
            files[str(path.relative_to(root))] = _File.read(path.resolve())
        return cls(files)

    def with_folder(self, folder: str, content: "SourceTree") -> "SourceTree":
        """A tree in which `content` replaces all that is below `folder`."""
        kept = {name: f for name, f in self._files.items() if not name.startswith(f"{folder}/")}
        return SourceTree(kept | {f"{folder}/{name}": f for name, f in content._files.items()})

    def with_files(self, files: Mapping[str, bytes]) -> "SourceTree":
        added = {name: _File(S_IFREG | 0o644, content) for name, content in files.items()}
        return SourceTree({**self._files, **added})

    def without(self, name: str) -> "SourceTree":
        return SourceTree({each: file for each, file in self._files.items() if each != name})

    def contents(self, pattern: str) -> list[bytes]:
        """Those of the files that match, in the order of their names."""
        names = sorted(name for name in self._files if fnmatchcase(name, pattern))
        return [self._files[name].content for name in names]

    def key(self) -> str:
        return key_of(
            [
                (name, file.mode, hashlib.sha256(file.content).hexdigest())
                for name, file in sorted(self._files.items())
            ]
        )

    def copy_to(self, folder: Path) -> None:
        """Make `folder` hold these files alone. Those that are the same keep their times."""
        folder.mkdir(parents=True, exist_ok=True)
        present = SourceTree.read(folder, ["."])._files
        for name, file in present.items():
            if self._files.get(name) != file:
                (folder / name).unlink()
        for parent, _, _ in os.walk(folder, topdown=False):
            if not any(Path(parent).iterdir()):
                Path(parent).rmdir()
        for name, file in self._files.items():
            if present.get(name) != file:
                _make_folder((folder / name).parent)
                file.write(folder / name)


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir()
        folder.chmod(0o755)


def _walk(
    root: Path, name: str, excluded: Sequence[str], follow_links: bool
) -> Iterator[tuple[str, str]]:
    """Each file's path, relative and whole. Every command does this, and pathlib is slow."""
    is_left_out, is_excluded = _matcher(_DOCUMENTS + _LITTER), _matcher(excluded)

    def visit(relative: str, path: str) -> Iterator[tuple[str, str]]:
        is_root, is_folder = relative == os.curdir, os.path.isdir(path)  # noqa: PTH112
        if is_left_out(relative.rpartition("/")[2]) or is_excluded(relative):
            return
        # A pattern that ends in a slash is for folders only.
        if is_folder and not is_root and is_excluded(f"{relative}/"):
            return
        if not is_folder or (not follow_links and Path(path).is_symlink()):
            yield relative, path
        # The other kind is a developer's build folder.
        elif is_root or not Path(path, "CMakeCache.txt").exists():
            for child in os.listdir(path):  # noqa: PTH208
                yield from visit(child if is_root else f"{relative}/{child}", f"{path}/{child}")

    return visit(name, str(root / name))


def _matcher(patterns: Sequence[str]) -> Callable[[str], object]:
    return re.compile("|".join(map(translate, patterns)) or "(?!)").match

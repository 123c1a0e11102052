# SPDX-License-Identifier: MIT
"""Output files: checked before the run, and replaced whole or not at all after it."""

import contextlib
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO, Self

from .errors import InputError

_STREAM_FOLDERS = (Path("/dev/fd"), Path("/proc/self/fd"))
STANDARD_OUTPUT = Path("/dev/stdout")
_STANDARD_STREAMS = (STANDARD_OUTPUT, Path("/dev/stderr"))


def _is_stream(path: Path) -> bool:
    """Whether `path` is a device, a pipe or an open descriptor, which renaming would destroy."""
    if path in _STANDARD_STREAMS or path.parent in _STREAM_FOLDERS:
        return True
    return path.exists() and not path.is_file() and not path.is_dir()


def is_standard_output(path: Path) -> bool:
    return path in (STANDARD_OUTPUT, *(folder / "1" for folder in _STREAM_FOLDERS))


def same_file(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return os.path.realpath(first) == os.path.realpath(second)


def check_outputs(outputs: Mapping[str, Path], inputs: Iterable[Path]) -> None:
    """Refuse outputs, given by option, that cannot be written or that would destroy something."""
    taken = {path: f"the input {path}" for path in inputs}
    for option, path in outputs.items():
        try:
            _check_output(path, taken)
        except InputError as error:
            raise InputError(f"{option} {path}: {error}") from error
        except OSError as error:
            raise InputError(f"{option} {path}: cannot write it: {error.strerror}") from error
        taken[path] = f"the output of {option}"


def _check_output(path: Path, taken: Mapping[Path, str]) -> None:
    if path.is_dir():
        raise InputError("is a folder")
    is_stream = _is_stream(path)
    if (is_stream or path.exists()) and not os.access(path, os.W_OK):
        raise InputError("cannot write it: Permission denied")
    for other, role in taken.items():
        if is_standard_output(path) and is_standard_output(other):
            raise InputError(f"standard output already carries {role}")
    if is_stream:
        return
    for other, role in taken.items():
        if same_file(path, other):
            raise InputError(f"would overwrite {role}")
    folder = Path(os.path.realpath(path)).parent
    if not folder.is_dir():
        raise InputError(f"the folder {folder} does not exist")
    tempfile.TemporaryFile(dir=folder).close()


class Output:
    """Collects a file's contents in `file`, which has no name until `publish`.

    Closing `file` withdraws it.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._is_stream = _is_stream(path)
        self._target = path if self._is_stream else Path(os.path.realpath(path))

    def __enter__(self) -> Self:
        folder = None if self._is_stream else self._target.parent
        self.file: IO[bytes] = tempfile.TemporaryFile(dir=folder)
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(OSError):
            self.file.close()

    def publish(self) -> None:
        if self.file.closed:
            return
        try:
            self.file.seek(0)
            if self._is_stream:
                with self._target.open("ab") as stream:
                    shutil.copyfileobj(self.file, stream)
            else:
                self._replace_target()
        except OSError as error:
            raise InputError(f"{self._path}: cannot write it: {error.strerror}") from error

    def _replace_target(self) -> None:
        staged = self._target.with_name(f".rtl8196e-emu-{secrets.token_hex(8)}")
        try:
            with staged.open("xb") as copy:
                if self._target.exists():
                    shutil.copymode(self._target, staged)
                shutil.copyfileobj(self.file, copy)
                copy.flush()
                os.fsync(copy.fileno())
            staged.replace(self._target)
        finally:
            staged.unlink(missing_ok=True)

# SPDX-License-Identifier: MIT
"""Reads and checks what a user gives for a variant, so that mistakes show before the build."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from ..base.errors import BuildError, InputError
from ..base.inputs import read_input
from ..base.text_files import decode_text, quote
from .imem_policy import is_policy, parse_policy
from .link_map import SectionPlace
from .source_tree import SourceTree
from .toolchain import tool

# Planted bugs, and what building the driver in place or testing it leaves behind.
_NOT_DRIVER_SOURCE = (
    "bugs",
    *("*.o", "*.a", "*.ko", "*.cmd", "*.mod", "*.mod.c", "*modules.order", "*Module.symvers"),
    *(".*/", "*/.*/", "rtl8196e-failures/", "*/rtl8196e-failures/", "*.sweep/"),
    *("*.json", "*.pcap", "*.pcapng", "*.snapshot", "*.vcd", "*.log"),
)
# Enough for any driver or patch; it stops a whole Linux tree, given by mistake, from being read.
_MAX_BYTES = 64 << 20
_PATCH_OPTIONS = ("--strip=1", "--batch", "--forward", "--fuzz=0", "--no-backup-if-mismatch")
_PATCHED_FILE = re.compile(rb"^(?:--- |\+\+\+ |diff --git )[^/\s]+/(\S+)", re.MULTILINE)
_SETTING = re.compile(r'(CONFIG_\w+)\s*=\s*([ynm]|-?\d+|0[xX][\da-fA-F]+|"(?:[^"\\]|\\.)*")', re.A)
_UNSET = re.compile(r"#\s*(CONFIG_[A-Za-z0-9_]+)\s+is\s+not\s+set")
_FUNCTION = re.compile(r"[A-Za-z_][\w.]*", re.ASCII)
_IMEM_HEADING = re.compile(r"# I-MEM list, version (\d+)")
_IMEM_VERSION = "1"


def read_driver(folder: Path) -> SourceTree:
    try:
        if not folder.is_dir():
            raise BuildError(f"the driver {folder} is not a folder")
        if not any((folder / name).is_file() for name in ("Makefile", "Kbuild")):
            raise BuildError(f"the driver's folder {folder} has no Makefile or Kbuild")
        return SourceTree.read_users_folder(folder, _NOT_DRIVER_SOURCE, _MAX_BYTES)
    except OSError as error:
        raise BuildError(f"cannot read {error.filename}: {error.strerror}") from error


def patched_driver(driver: SourceTree, patch: Path) -> SourceTree:
    text = _read(patch)
    with tempfile.TemporaryDirectory(prefix="rtl8196e-driver-") as name:
        copy = Path(name, "driver")
        driver.copy_to(copy)
        outcome = subprocess.run(
            [tool("patch"), *_PATCH_OPTIONS, "--reject-file=-"],
            input=text,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=copy,
            env={"LC_ALL": "C"},
            check=False,
        )
        if outcome.returncode:
            raise BuildError(
                f"{patch} does not apply to the driver, from whose folder its paths must start "
                f"(as in a/Makefile):\n{outcome.stdout.decode(errors='replace').rstrip()}"
            )
        patched = SourceTree.read(copy, ["."])
    if patched == driver:
        raise BuildError(f"{patch} changes nothing in the driver")
    return patched


def read_patch(path: Path) -> bytes:
    patch = _read(path)
    if not files_of(patch):
        raise BuildError(f"{path}: not a unified diff with paths such as a/Makefile")
    return patch


def files_of(patch: bytes) -> set[str]:
    return {os.fsdecode(name) for name in _PATCHED_FILE.findall(patch)}


def read_fragment(path: Path) -> bytes:
    """The settings as Kconfig writes them, each on the line that it had."""
    lines = []
    for number, line in enumerate(_lines(path), 1):
        if (match := _SETTING.match(line)) and line[match.end() :].lstrip()[:1] in ("", "#"):
            lines.append(f"{match[1]}={match[2]}")
        elif match := _UNSET.match(line):
            lines.append(f"{match[1]}=n")
        elif line[:1] in ("", "#"):
            lines.append("")
        else:
            raise BuildError(
                f'{path}:{number}: expected CONFIG_NAME=y, n, a number or "text": {quote(line)}'
            )
    if not any(lines):
        raise BuildError(f"{path}: sets no option")
    return ("\n".join(lines).rstrip() + "\n").encode()


def read_imem_choice(path: Path) -> tuple[list[str], list[SectionPlace]]:
    """The functions of a list, or else the sections of a policy."""
    lines = _lines(path)
    if is_policy(lines):
        return [], parse_policy(lines, str(path))
    names = []
    for number, line in enumerate(lines, 1):
        if (match := _IMEM_HEADING.match(line)) and match[1] != _IMEM_VERSION:
            raise BuildError(f"{path}: has version {match[1]}; this release reads {_IMEM_VERSION}")
        if name := line.partition("#")[0].strip():
            if not _FUNCTION.fullmatch(name):
                raise BuildError(f"{path}:{number}: expected one function name: {quote(line)}")
            names.append(name)
    if not names:
        raise BuildError(f"{path}: names no function; --imem none leaves I-MEM empty")
    return names, []


def _read(path: Path) -> bytes:
    try:
        return read_input(path, _MAX_BYTES)
    except InputError as error:
        raise BuildError(str(error)) from error


def _lines(path: Path) -> list[str]:
    try:
        return [line.strip() for line in decode_text(_read(path)).splitlines()]
    except InputError as error:
        raise BuildError(f"{path}: {error}") from error

# SPDX-License-Identifier: MIT
"""The `--config` file: model parameters in TOML."""

import codecs
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path

from .errors import InputError
from .inputs import read_input
from .parameters import Catalogue, Value
from .units import MIB

SCHEMA_VERSION = 1
_QUOTED_CHARACTERS = 100


def load_config(path: Path, catalogue: Catalogue) -> dict[str, Value]:
    """Return the parameters that the file sets, checked."""
    data = read_input(path, MIB)
    try:
        document = _parse(data)
        version = document.pop("schema_version", SCHEMA_VERSION)
        if str(version) != str(SCHEMA_VERSION):
            raise InputError(f"schema_version is {version!r}; this release reads {SCHEMA_VERSION}")
        values: dict[str, Value] = {}
        for key, given in _flatten(document):
            name = key.removeprefix("parameters.")
            if name in values:
                raise InputError(f"{name} is set twice")
            values[name] = catalogue.check(name, given)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return values


def _parse(data: bytes) -> dict[str, object]:
    # Windows editors add a byte order mark, and PowerShell's `>` writes UTF-16.
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not UTF-8 text; save the file as UTF-8") from error
    if not text.strip():
        raise InputError("the file is empty")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid TOML: {error}{_quote_line(text, error)}") from error


def _quote_line(text: str, error: Exception) -> str:
    """Spell out the line at fault, where a no-break space or a curly quote may hide."""
    match = re.search(r"at line (\d+)", str(error))
    if not match:
        return ""
    line = text.split("\n")[int(match[1]) - 1].removesuffix("\r")
    return f": {line[:_QUOTED_CHARACTERS]!a}"


def _flatten(table: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value

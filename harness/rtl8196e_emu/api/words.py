# SPDX-License-Identifier: MIT
"""Python arguments as the words of a command line."""

import os
from collections.abc import Iterable, Mapping


def to_words(arguments: Iterable[object], options: Mapping[str, object]) -> list[str]:
    """`seed=1` is --seed=1, True a flag, a list a repeated option, and a mapping NAME=VALUE."""
    words = [_text(argument) for argument in arguments]
    for name, value in options.items():
        option = "--" + name.replace("_", "-")
        if value is True:
            words.append(option)
        elif isinstance(value, Mapping):
            words += [f"{option}={key}={_text(each)}" for key, each in value.items()]
        elif isinstance(value, list | tuple):
            words += [f"{option}={_text(each)}" for each in value]
        elif value is not None and value is not False:
            words.append(f"{option}={_text(value)}")
    return words


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)

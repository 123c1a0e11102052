# SPDX-License-Identifier: MIT
"""Keeping the password of --login out of what a run leaves behind."""

import shlex
from collections.abc import Sequence

MASK = "***"


def without_secrets(words: Sequence[str]) -> list[str]:
    """The words of a command line, with each password masked."""
    masks = {"--login": masked_login, "--a-args": _masked_words, "--b-args": _masked_words}
    masked = []
    for previous, word in zip(["", *words], words, strict=False):
        flag, equals, value = word.partition("=")
        if previous in masks:
            masked.append(masks[previous](word))
        else:
            masked.append(f"{flag}={masks[flag](value)}" if equals and flag in masks else word)
    return masked


def _masked_words(text: str) -> str:
    try:
        return shlex.join(without_secrets(shlex.split(text)))
    except ValueError:
        return MASK


def masked_login(login: str) -> str:
    """Without a colon, it may be the password alone."""
    user, colon, _ = login.partition(":")
    return f"{user}:{MASK}" if colon else MASK

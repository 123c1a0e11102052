# SPDX-License-Identifier: MIT
"""Options that a script gives as the words of a command line."""

import collections
from collections.abc import Iterable, Iterator

from ..base.declarations import Scope, look_up
from ..base.errors import InputError
from ..base.text import as_text
from .declaration import Options


def settings_of_words(
    arguments: Iterable[object], declaration: type = Options
) -> Iterator[tuple[str, object]]:
    """Each option's name and its value, which is True if it has none."""
    words = collections.deque(map(as_text, arguments))
    while words:
        flag, equals, value = words.popleft().partition("=")
        if not flag.startswith("--"):
            # It may be a password.
            raise InputError("one of the words is neither an option nor an option's value")
        described = look_up(declaration, name := flag.removeprefix("--"), Scope.SCRIPTS)
        if equals:
            yield name, value
        elif not words or described.is_flag or (described.bare_value and words[0].startswith("-")):
            yield name, True
        else:
            yield name, words.popleft()

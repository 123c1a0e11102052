# SPDX-License-Identifier: MIT
"""How the layers below the front ends say something. Only a front end decides where it goes."""

import contextlib
from collections.abc import Iterator

from .text import one_line


class Reporter:
    """This one ignores everything."""

    def show(self, text: str) -> None:
        """Lines of the result."""

    def tell(self, text: str) -> None:
        """A remark, or lines of a diagnosis."""

    def warn(self, message: str) -> None:
        self.tell(f"warning: {one_line(message)}")

    def tell_error(self, message: str) -> None:
        self.tell(f"error: {one_line(message)}")

    @contextlib.contextmanager
    def step(self, description: str, log_every_seconds: float = 10) -> Iterator[None]:
        """Something that takes a while. A log gets a `status` of it only now and then."""
        self.tell(one_line(description))
        yield

    def status(self, text: str) -> None:
        """How the present step is getting on."""


class Transcript(Reporter):
    """Keeps what a run in another process says, so that runs can be reported in their order."""

    def __init__(self) -> None:
        self._lines: list[tuple[bool, str]] = []

    def show(self, text: str) -> None:
        self._lines.append((True, text))

    def tell(self, text: str) -> None:
        self._lines.append((False, text))

    def pass_to(self, reporter: Reporter) -> None:
        for is_result, text in self._lines:
            (reporter.show if is_result else reporter.tell)(text)


SILENT = Reporter()

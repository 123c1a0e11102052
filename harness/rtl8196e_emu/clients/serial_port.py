# SPDX-License-Identifier: MIT
"""The far end of UART1."""

import contextlib
import os
import tty
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..errors import InputError
from .forwards import listen, parse_port


@dataclass(frozen=True)
class SerialPort:
    """A pty, with a symbolic `link` to it if given; or a loopback `port`, a free one if not."""

    kind: Literal["pty", "tcp"]
    link: Path | None = None
    port: int | None = None

    @classmethod
    def parse(cls, text: str) -> "SerialPort":
        kind, colon, place = text.partition(":")
        if kind == "tcp":
            return cls("tcp", port=parse_port(place, f"--uart1 {text}") if colon else None)
        if kind == "pty" and (place or not colon):
            return cls("pty", link=Path(place) if place else None)
        raise InputError(f"--uart1 {text}: give pty, pty:LINK, tcp or tcp:PORT")

    def open(self, resources: contextlib.ExitStack) -> tuple[int, str]:
        """Return the emulator's descriptor, and the path or port for a client."""
        if self.kind == "tcp":
            listener = resources.enter_context(listen(self.port, "--uart1"))
            return listener.fileno(), str(listener.getsockname()[1])
        master, slave = os.openpty()
        resources.callback(os.close, master)
        # Held open, so that the pty keeps its settings and its data between clients.
        resources.callback(os.close, slave)
        tty.setraw(slave)
        if not self.link:
            return master, os.ttyname(slave)
        try:
            self.link.symlink_to(os.ttyname(slave))
        except OSError as error:
            raise InputError(f"--uart1: cannot make {self.link}: {error.strerror}") from error
        resources.callback(_remove_link, self.link.absolute(), os.ttyname(slave))
        return master, str(self.link)


def _remove_link(link: Path, target: str) -> None:
    with contextlib.suppress(OSError):
        if str(link.readlink()) == target:
            link.unlink()

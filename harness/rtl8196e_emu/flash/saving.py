# SPDX-License-Identifier: MIT
"""The option `--save-flash`."""

from collections.abc import Mapping
from typing import IO

from .. import terminal
from ..attachment import Attachment
from ..errors import EmulatorError
from ..result import Result
from ..session import Session
from .chip import read_flash

OPTION = "--save-flash"


class FlashSaver(Attachment):
    def conclude(self, session: Session, result: Result, files: Mapping[str, IO[bytes]]) -> None:
        if OPTION not in files:
            return
        try:
            files[OPTION].write(read_flash(session.testbed.board.machine))
        except EmulatorError:
            files[OPTION].close()
            terminal.tell(f"warning: {OPTION} writes nothing: the flash was lost with the emulator")

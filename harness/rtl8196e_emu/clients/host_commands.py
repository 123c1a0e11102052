# SPDX-License-Identifier: MIT
"""Commands that run on the host while the board runs."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from typing import Self

from ..errors import InputError
from ..machine import anonymous_file

# A shell's status for a process that a signal ended.
_SIGNAL_STATUS_BASE = 128


class HostCommand:
    """A shell command with no input and no terminal. Leaving the context ends all that it began."""

    def __init__(self, command: str, prefix: Sequence[str], variables: Mapping[str, str]) -> None:
        self._output = anonymous_file()
        words = [*prefix, "sh", "-c", "--", command]
        try:
            self._process = subprocess.Popen(
                words,
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=self._output,
                env={**os.environ, **variables},
                start_new_session=True,
            )
        except OSError as error:
            self._output.close()
            raise InputError(f"cannot start {words[0]}: {error.strerror}") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._output.close()

    @property
    def exit(self) -> int | None:
        """None while it runs. The shell is not reaped, so that its group's number stays ours."""
        ended = os.waitid(os.P_PID, self._process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        if ended is None:
            return None
        return ended.si_status + (0 if ended.si_code == os.CLD_EXITED else _SIGNAL_STATUS_BASE)

    @property
    def output(self) -> str:
        """Its standard output and standard error so far, as one text."""
        descriptor = self._output.fileno()
        return os.pread(descriptor, os.fstat(descriptor).st_size, 0).decode(errors="replace")

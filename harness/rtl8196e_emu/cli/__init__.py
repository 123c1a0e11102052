# SPDX-License-Identifier: MIT
"""The command `rtl8196e-emu` (docs/usage.md).

Importing the commands takes a while, so the signals and the standard streams are set up first.
"""

import contextlib
import gc
import os
import signal
import sys
from collections.abc import Iterator, Sequence

# A shell's status for a process that a signal ended.
_SIGNAL_STATUS_BASE = 128


def main(arguments: Sequence[str] | None = None) -> int:
    """Return the exit status."""
    try:
        with importing():
            _replace_closed_streams()
            from .program import dispatch
        for number in (signal.SIGTERM, signal.SIGHUP):
            # nohup has the last word.
            if signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, _end_on_signal)
        return dispatch(arguments)
    except KeyboardInterrupt:
        with contextlib.suppress(OSError):
            os.write(2, b"Interrupted\n")
        return _SIGNAL_STATUS_BASE + signal.SIGINT


@contextlib.contextmanager
def importing() -> Iterator[None]:
    """An import may swallow a KeyboardInterrupt, or turn it into another error.

    run_guest.sh has blocked the signal already, for Python's own start. What an import makes
    stays for good, so the garbage collector need never look at it.
    """
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])


def _replace_closed_streams() -> None:
    """With /dev/null. Otherwise the next file that is opened would get the stream's number."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, os.O_RDWR)
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, mode, closefd=False))


def _end_on_signal(number: int, _frame: object) -> None:
    raise SystemExit(_SIGNAL_STATUS_BASE + number)

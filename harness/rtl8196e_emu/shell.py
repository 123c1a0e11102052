# SPDX-License-Identifier: MIT
"""Running commands through a guest's console shell.

The kernel shares the console and may print in the middle of anything. So the shell signals with
single bytes, which cannot be split, and a command's output goes to a file that is then fetched
and checked against its length.
"""

import contextlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from .errors import CommandError, GuestTimeoutError, RunError
from .testbed import Guest, Testbed
from .units import MILLISECOND, SECOND

READY_LINE = b"rtl8196e-emu: ready"
LOGIN_PROMPT = b"# "

_START = b"\x02"
_DONE = b"\x06"
_PROMPT = b"$ " + _DONE
_INTERRUPT = b"\x03"

# /dev, unlike /tmp, is not what a user's commands fill up or clear out.
_OUTPUT_FILE = "/dev/.output"
_COMMAND_LOOP = r"""trap : INT; while printf '$ \006'; read -r line; do eval "$line"; done"""
_REPORT = f'echo "exit=$status,bytes=$(wc -c <{_OUTPUT_FILE});"'
_REPORTED = re.compile(rb"exit=(\d+),bytes=(\d*);")

# A terminal line holds 4095 bytes.
_CHUNK_BYTES = 800
# Beyond this, output is fetched at a higher baud rate.
_LARGE_OUTPUT = 4096
_FETCH_BAUD = 921600
_ATTEMPTS = 4
_RESCUE_TIME = 5 * SECOND


@dataclass(frozen=True)
class Outcome:
    """A command's exit status, and its standard output and standard error as one text."""

    exit: int | None
    output: str


class UnfinishedCommandError(GuestTimeoutError):
    """A command timed out on a guest that could still say what it had printed."""

    output = ""


def printf_format(data: bytes) -> str:
    """Return a printf format that prints `data`, and is safe between single quotes on a tty."""
    return "".join(
        chr(byte) if 0x20 <= byte < 0x7F and byte not in b"'\\%" else f"\\{byte:03o}"
        for byte in data
    )


class Shell:
    """The console shell of one guest."""

    def __init__(self, testbed: Testbed, guest: Guest) -> None:
        self.guest = guest
        self._testbed = testbed

    def wait_for_boot(self) -> None:
        """Wait for the login shell, and have it read one line after another from us."""
        unread = self.guest.console.unread
        self._testbed.wait_for(self.guest, READY_LINE, "boot")
        del unread[: unread.index(READY_LINE)]
        self._testbed.wait_for(self.guest, LOGIN_PROMPT, "start its shell")
        self.guest.health.booted = True
        self.send(_COMMAND_LOOP)

    def begin(self, line: str) -> None:
        """Type one short line of the harness's own; `finish` waits for it."""
        self.guest.console.take()
        self.guest.machine.type(line.encode() + b"\n")

    def finish(self, purpose: str = "answer", expected_ns: int = 0) -> bytes:
        self._testbed.wait_for(self.guest, _DONE, purpose, expected_ns)
        return self.guest.console.take()

    def send(self, line: str, purpose: str = "answer") -> bytes:
        self.begin(line)
        return self.finish(purpose)

    def begin_captured(self, line: str) -> None:
        """Like `begin`, keeping the line's output and status for `collect`."""
        self.begin(f"rm -f {_OUTPUT_FILE}; {{ {line}; }} </dev/null >{_OUTPUT_FILE} 2>&1; status=$?")

    def collect(self) -> Outcome:
        for _ in range(_ATTEMPTS):
            if match := _REPORTED.search(self.send(_REPORT)):
                output = self._fetch(int(match[2] or 0))
                return Outcome(int(match[1]), output.decode(errors="replace"))
        raise CommandError(
            f"the {self.guest.name}'s console is too noisy to read an exit status",
            self.guest.console.last_lines(),
        )

    def check(self, line: str, purpose: str) -> str:
        """Return the output of a short line of the harness's own, which has to succeed."""
        self.begin_captured(line)
        self.finish(purpose)
        return self.collect_checked(purpose)

    def collect_checked(self, purpose: str) -> str:
        outcome = self.collect()
        if outcome.exit:
            cause = "; ".join(outcome.output.strip().splitlines()[-3:]) or f"status {outcome.exit}"
            raise CommandError(
                f"the {self.guest.name} failed to {purpose}: {cause}",
                self.guest.console.last_lines(),
            )
        return outcome.output

    def run(self, command: str) -> Outcome:
        """Run any shell text in a shell of its own, with nothing on its standard input."""
        text = os.fsencode(command)
        for start in range(0, len(text) or 1, _CHUNK_BYTES):
            chunk = printf_format(text[start : start + _CHUNK_BYTES])
            self.send(f"text={'$text' if start else ''}'{chunk}'")
        # The space keeps a leading dash from being read as an option.
        self.begin_captured('sh -c "$(printf " $text")"')
        try:
            self.finish("finish its command")
        except GuestTimeoutError as timeout:
            unfinished = UnfinishedCommandError(str(timeout), timeout.console)
            unfinished.output = self._rescue_output()
            raise unfinished from timeout
        return self.collect()

    def _rescue_output(self) -> str:
        if self.guest.health.hung:
            return ""
        self._testbed.timeout_ns = self._testbed.now + _RESCUE_TIME
        with contextlib.suppress(RunError):
            self.guest.machine.type(_INTERRUPT)
            self.finish()
            self.send("status=1")
            return self.collect().output
        return ""

    def _fetch(self, size: int) -> bytes:
        if not size:
            return b""
        line = rf"printf '\002'; head -c {size} {_OUTPUT_FILE}"
        if size > _LARGE_OUTPUT:
            line = f"tty=$(stty -g); stty {_FETCH_BAUD}; {line}; stty $tty"
        # `stty` returns when everything has been sent.
        muted = f"read level _ </proc/sys/kernel/printk; dmesg -n 1; {line}; stty echo"
        muted += "; dmesg -n $level"
        with self._quoting():
            for attempt in range(_ATTEMPTS):
                output = self._receive(muted if attempt else line, size)
                if len(output) == size:
                    break
        return output

    def _receive(self, line: str, size: int) -> bytes:
        """Return the `size` bytes that `line` prints, or more if something else printed too."""
        purpose = "send a command's output"
        self.begin(line)
        unread = self.guest.console.unread
        self._testbed.wait_for(self.guest, _START, purpose)
        del unread[: unread.index(_START) + 1]
        # The terminal sends a CR before each LF.
        return self.finish(purpose).rpartition(_PROMPT_TEXT)[0].replace(b"\r\n", b"\n")

    @contextlib.contextmanager
    def _quoting(self) -> Iterator[None]:
        self.guest.health.oops_is_fatal = False
        try:
            yield
        finally:
            self.guest.health.oops_is_fatal = True

# SPDX-License-Identifier: MIT
"""Running commands through a guest's console shell.

The kernel shares the console and may print in the middle of anything. So the shell signals with
single bytes, which cannot be split, and a command's output goes to a file that is then fetched
and checked against its length.
"""

import contextlib
import os
import re
import shlex
from dataclasses import dataclass

from .errors import CommandError, GuestTimeoutError, RunError
from .testbed import Guest, Testbed
from .units import SECOND

READY_LINE = b"rtl8196e-emu: ready"
LOGIN_PROMPT = b"# "

_START = b"\x02"
_DONE = b"\x06"
_INTERRUPT = b"\x03"

# /dev, unlike /tmp, is not what a user's commands fill up or clear out.
_OUTPUT_FILE = "/dev/.output"
_COMMAND_LOOP = r"""trap : INT; while printf '\006$ '; read -r line; do eval "$line"; done"""
_FUNCTIONS = (
    rf"""out={_OUTPUT_FILE}; report() {{ bytes=0; [ -s $out ] && bytes=$(stat -c %s $out);"""
    r""" printf '\002exit=%s,bytes=%s;\n' "$status" "$bytes"; }""",
    """capture() { rm -f $out; eval "$1" </dev/null >$out 2>&1; status=$?; report; }""",
    # The space keeps a leading dash from being read as an option.
    """run() { script=$(printf " $text$1"); text=; capture 'sh -c "$script"'; }""",
    r"""show() { printf '\002'; head -c $1 $out; }""",
)
# Another root file system may have a read-only /dev, other terminal settings and fewer commands.
_ADAPTERS = (
    "for emu_dir in /dev /tmp /var/tmp /run; do true 2>/dev/null >$emu_dir/.output && break; done",
    "export emu_dir; out=$emu_dir/.output; stty erase '^?' echoe; stat() { echo $(wc -c <$3); }",
    r"show() { printf '\002'; head -c $1 $out 2>/dev/null || dd if=$out bs=$1 count=1 2>&-; }",
    "type usleep >/dev/null 2>&1 || usleep() { sleep 0.$(printf %06d $1) 2>&- || sleep 1; }",
)
_REPORT = re.compile(rb"\x02exit=(\d+),bytes=(\d*);")

# A terminal line holds 4095 bytes, and a byte may take four to spell.
_CHUNK_BYTES = 800
# Beyond this, output is fetched at a higher baud rate.
_LARGE_OUTPUT = 4096
_FETCH_BAUD = 921600
# Short lines come no faster than this, whatever the baud rate.
_SLOWEST_BYTES_PER_SECOND = 10_000
_ATTEMPTS = 4
_RESCUE_TIME = 5 * SECOND
_RESCUE_BYTES = 32768


@dataclass(frozen=True)
class Outcome:
    """A command's exit status, and its standard output and standard error as one text."""

    exit: int
    output: str

    @property
    def last_words(self) -> str:
        return "; ".join(self.output.strip().splitlines()[-3:]) or f"status {self.exit}"


class UnfinishedCommandError(GuestTimeoutError):
    """A command timed out. `output` is the start of what it printed, if the guest could say."""

    output = ""


def printf_format(data: bytes) -> str:
    """Return a printf format that prints `data`, and is safe between single quotes on a tty."""
    return "".join(
        chr(byte) if 0x20 <= byte < 0x7F and byte not in b"'\\%" else f"\\{byte:03o}"
        for byte in data
    )


class Shell:
    """The console shell of one guest. A `purpose` completes "waiting for the board to ..."."""

    def __init__(self, testbed: Testbed, guest: Guest) -> None:
        self.guest = guest
        self.name = guest.name
        self._testbed = testbed
        self._typed = b""
        # Whether the guest has the bundled root file system.
        self.is_bundled = True
        self.is_in_command = False

    @property
    def scratch(self) -> str:
        """A folder in memory, as a word for the shell."""
        return "/dev" if self.is_bundled else "$emu_dir"

    def wait_for_boot(self) -> None:
        self._testbed.wait_for(self.guest, READY_LINE, "boot")
        self.guest.console.skip_past(READY_LINE)
        self._testbed.wait_for(self.guest, LOGIN_PROMPT, "start its shell")
        self.guest.health.booted = True

    def take_over(self) -> None:
        """Have the login shell read one line after another from us."""
        self._send(_COMMAND_LOOP)
        self._send("; ".join(_FUNCTIONS))
        if not self.is_bundled:
            self._send("; ".join(_ADAPTERS))

    def run(self, command: str) -> Outcome:
        """Run any shell text in a shell of its own, with nothing on its standard input."""
        self.is_in_command = True
        try:
            return self._run(os.fsencode(command))
        finally:
            self.is_in_command = False

    def _run(self, text: bytes) -> Outcome:
        *leading, last = (
            printf_format(text[start : start + _CHUNK_BYTES])
            for start in range(0, len(text) or 1, _CHUNK_BYTES)
        )
        for chunk in leading:
            self._send(f"text=$text'{chunk}'")
        self.type_line(f"run '{last}'")
        try:
            self.wait("finish its command")
        except GuestTimeoutError as timeout:
            unfinished = UnfinishedCommandError(str(timeout), timeout.console)
            unfinished.output = self._rescue_output()
            raise unfinished from timeout
        return self._collect()

    def begin(self, line: str) -> None:
        """Start a short line of the harness's own in the login shell, which keeps variables."""
        self.type_line(f"capture {shlex.quote(line)}")
        self.is_in_command = True

    @property
    def is_busy(self) -> bool:
        return _DONE not in self.guest.console.unread

    def discard_output(self) -> None:
        """Forget what the console has shown, but not that the shell is at its prompt."""
        if _DONE in self.guest.console.take():
            self.guest.console.unread += _DONE

    def finish(self, purpose: str) -> Outcome:
        """Wait for the line that `begin` started."""
        try:
            self.wait(purpose)
            return self._collect()
        finally:
            self.is_in_command = False

    def finish_checked(self, purpose: str) -> str:
        outcome = self.finish(purpose)
        if outcome.exit:
            raise CommandError(
                f"the {self.name} failed to {purpose}: {outcome.last_words}",
                self.guest.console.last_lines(),
            )
        return outcome.output

    def check(self, line: str, purpose: str) -> str:
        """Return the output of a short line of the harness's own, which has to succeed."""
        self.begin(line)
        return self.finish_checked(purpose)

    def type_line(self, line: str) -> None:
        if self.guest.health.in_loader:
            raise GuestTimeoutError(
                f"the {self.name} is at its boot loader's prompt, and has no shell",
                self.guest.console.last_lines(),
            )
        self.guest.console.take()
        self._typed = line.encode() + b"\n"
        self.guest.machine.type(self._typed)

    def wait(self, purpose: str, suspect: Guest | None = None) -> None:
        """Wait for the end of the typed line. A timeout is blamed on `suspect`, if given."""
        self._testbed.wait_until(
            lambda: not self.is_busy, suspect or self.guest, purpose, {self.guest: [_DONE]}
        )
        self._withdraw_echo()

    def _withdraw_echo(self) -> None:
        if self._typed:
            self.guest.console.withdraw(self._typed)
        self._typed = b""

    def _send(self, line: str) -> None:
        self.type_line(line)
        self.wait("answer")

    def _collect(self, limit: int | None = None) -> Outcome:
        for _ in range(_ATTEMPTS):
            if match := _REPORT.search(self.guest.console.unread):
                status, size = int(match[1]), int(match[2] or 0)
                output = self._fetch(min(size, limit or size)) if size else b""
                return Outcome(status, output.decode(errors="replace"))
            self._send("report")
        raise CommandError(
            f"the {self.name}'s console is too noisy to read an exit status",
            self.guest.console.last_lines(),
        )

    def _rescue_output(self) -> str:
        if self._testbed.has_dead_guest:
            return ""
        timeout_ns = self._testbed.timeout_ns
        self._testbed.timeout_ns = self._testbed.now + _RESCUE_TIME
        try:
            with contextlib.suppress(RunError):
                self.guest.machine.type(_INTERRUPT)
                self.wait("answer")
                return self._collect(_RESCUE_BYTES).output
            return ""
        finally:
            self._testbed.timeout_ns = timeout_ns

    def _fetch(self, size: int) -> bytes:
        line = f"show {size}"
        if size > _LARGE_OUTPUT:
            line = f"tty=$(stty -g); stty {_FETCH_BAUD}; {line}; stty $tty"
        # `stty` returns when everything has been sent.
        muted = f"read level _ </proc/sys/kernel/printk; dmesg -n 1; {line}; stty echo"
        muted += "; dmesg -n $level"
        # The output may quote an old oops.
        self.guest.health.oops_is_fatal = False
        try:
            for attempt in range(_ATTEMPTS):
                output = self._receive(muted if attempt else line, size)
                if len(output) == size:
                    self.guest.console.withdraw(_START + output)
                    break
        finally:
            self.guest.health.oops_is_fatal = True
        return output

    def _receive(self, line: str, size: int) -> bytes:
        """Return the `size` bytes that `line` prints, or more if something else printed too."""
        purpose = "send a command's output"
        console = self.guest.console

        def received() -> bytes:
            # The terminal sends a CR before each LF.
            return bytes(console.unread).replace(b"\r\n", b"\n")

        self.type_line(line)
        self._testbed.wait_for(self.guest, _START, purpose)
        console.skip_past(_START)
        self._withdraw_echo()
        self._testbed.wait_until(
            lambda: len(console.unread) > size and _DONE in received()[size:],
            self.guest,
            purpose,
            {self.guest: [_DONE]},
            expected_ns=size * SECOND // _SLOWEST_BYTES_PER_SECOND,
        )
        output = received()
        return output[: output.index(_DONE, size)]

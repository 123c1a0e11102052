# SPDX-License-Identifier: MIT
"""Running commands through a guest's console shell.

Anything may print on the console, even in the middle of an answer. So each typed line has a tag of
its own, and an answer counts only if it stands between two copies of that tag, at its known length.
One that was broken into is asked for again. A command's output goes to a file, and is then fetched.
"""

import contextlib
import hashlib
import os
import re
import shlex
from dataclasses import dataclass

from ..base.errors import CommandError, EmulatorError, GuestTimeoutError, RunError
from ..base.units import MILLISECOND, PAGE_BYTES, SECOND
from ..emulator.salvage import file_in_memory
from .testbed import Guest, Testbed

READY_LINE = b"rtl8196e-emu: ready"
LOGIN_PROMPT = b"# "

Meanwhile = contextlib.AbstractContextManager[None]

# The last byte of an answer, which nothing can split.
_DONE = b"\x06"
_INTERRUPT = b"\x03"
# The terminal does not echo it, and the shell answers it with its last prompt.
_ASK_AGAIN = b"\x04"
_TAG_LENGTH = 8

# /dev, unlike /tmp, is not what a user's commands fill up or clear out.
_OUTPUT_FILE = "/dev/.output"
# The prompt holds the last command's status, and the size of its output.
_COMMAND_LOOP = (
    r"trap : INT; status=0; while printf '\002%s%02x%08x%s\006$ '"
    r' $emu_tag $status ${bytes:-0} $emu_tag; do read -r line; eval "$line"; done'
)
_PROMPT_BYTES = 30
_BROKEN_PROMPT = re.compile(rb"(?<!\x02[0-9a-f]{26})\x06")
# What a guest from a snapshot of release 0.1 answers, until it has taken the loop above.
_UNTAGGED_PROMPT = re.compile(rb"\x02exit=(\d+),bytes=(0);\r\n\x06")
_FUNCTIONS = (
    f'out={_OUTPUT_FILE}; capture() {{ rm -f $out; printf "$2" >$out; '
    'eval "$1" </dev/null >>$out 2>&1; '
    "status=$?; bytes=0; [ -s $out ] && bytes=$(stat -c %s $out); "
    '[ $bytes = ${#2} ] && { read -r line <$out; [ "$line" = "$2" ] && bytes=0; }; }',
    # The space keeps a leading dash from being read as an option.
    """run() { script=$(printf " $text$1"); text=; capture 'sh -c "$script"' $emu_tag$emu_tag; }""",
    r"show() { printf '\002%s\n' $emu_tag; { [ $1 = 0 ] || dd bs=1 skip=$1 count=0; "
    "dd bs=$2 count=1; } <$out 2>/dev/null; printf '>%s' $emu_tag; }",
)
# Another root file system may have a read-only /dev, other terminal settings and fewer commands.
_ADAPTERS = (
    "for emu_dir in /dev /tmp /var/tmp /run; do true 2>/dev/null >$emu_dir/.output && break; done",
    "export emu_dir; out=$emu_dir/.output; stty erase '^?' echoe; stat() { echo $(wc -c <$3); }",
    "type usleep >/dev/null 2>&1 || usleep() { sleep 0.$(printf %06d $1) 2>&- || sleep 1; }",
)
_MUTE_KERNEL = "read level _ </proc/sys/kernel/printk; echo 1 >/proc/sys/kernel/printk"
_UNMUTE_KERNEL = "echo $level >/proc/sys/kernel/printk"

# A terminal line holds 4095 bytes, and a byte may take four to spell.
_CHUNK_BYTES = 800
_LARGEST_BLOCK, _SMALLEST_BLOCK = 1 << 18, 32
# Beyond this, output is fetched at a higher baud rate.
_LARGE_OUTPUT = 4096
_FETCH_BAUD = 921600
# Beyond this, searching the guest's memory for it is quicker than any console.
_HUGE_OUTPUT = 32768
# Newlines, which take two bytes each, come no faster than this at the usual baud rate.
_SLOWEST_BYTES_PER_SECOND = 1500
_ATTEMPTS = 16
_FIRST_ASKING_GAP, _LONGEST_ASKING_GAP = 10 * MILLISECOND, 5 * SECOND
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


@dataclass
class ShellState:
    """What a snapshot keeps of a shell. `tag` is that of the last typed line."""

    tag: str = ""
    answers_with_tags: bool = False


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
        self.state = ShellState()
        self._testbed = testbed
        self._typed = b""
        self._broken_prompts = 0
        self._ask_at_ns = 0
        self._asking_gap_ns = _FIRST_ASKING_GAP
        # Whether the guest has the bundled root file system.
        self.is_bundled = True
        self.is_in_command = False

    @property
    def scratch(self) -> str:
        """A folder in memory, as a word for the shell."""
        return "/dev" if self.is_bundled else "$emu_dir"

    def wait_for_boot(self) -> None:
        if self.guest.health.booted:
            # A snapshot was taken while the other guest was still booting.
            self.wait("finish the command that was under way")
            return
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

    def run(self, command: str, meanwhile: Meanwhile | None = None) -> Outcome:
        """Run any shell text in a shell of its own, with nothing on its standard input.

        An error that cuts it short has its `output` so far. `meanwhile` is entered for as long as
        the command runs, and left before its output is fetched.
        """
        self.is_in_command = True
        try:
            return self._run(os.fsencode(command), meanwhile or contextlib.nullcontext())
        finally:
            self.is_in_command = False

    def _run(self, text: bytes, meanwhile: Meanwhile) -> Outcome:
        *leading, last = (
            printf_format(text[start : start + _CHUNK_BYTES])
            for start in range(0, len(text) or 1, _CHUNK_BYTES)
        )
        for chunk in leading:
            self._send(f"text=$text'{chunk}'")
        self.type_line(f"run '{last}'")
        # The output's file starts with this, so that it can be found in a dead guest.
        heading, resets = self.state.tag.encode() * 2, self.guest.machine.pause.resets
        try:
            with meanwhile:
                self.wait("finish its command")
            return self._collect(heading)
        except EmulatorError:
            raise
        except RunError as error:
            was_reset = self.guest.machine.pause.resets != resets
            if isinstance(error, GuestTimeoutError) and not was_reset:
                error.output = self._interrupt(heading)
            error.output = error.output or _text(
                file_in_memory(self.guest.machine, heading, before_reset=was_reset)
            )
            raise

    def begin(self, line: str) -> None:
        """Start a short line of the harness's own in the login shell, which keeps variables."""
        self.type_line(f"capture {shlex.quote(line)}")
        self.is_in_command = True

    @property
    def is_busy(self) -> bool:
        """Whether the last line is unanswered. An answer that may be broken is asked for again."""
        if not self.state.tag:
            # Nothing has been typed since a snapshot of release 0.1 was taken.
            return _DONE not in self.guest.console.unread
        if self._prompt():
            return False
        if self._testbed.now >= self._ask_at_ns:
            self._ask_again_if_in_doubt()
        return True

    def _prompt(self) -> re.Match[bytes] | None:
        unread, tag = bytes(self.guest.console.unread), self.state.tag.encode()
        if match := re.search(tag + rb"([0-9a-f]{2})([0-9a-f]{8})" + tag + _DONE, unread):
            self.state.answers_with_tags = True
            return match
        return None if self.state.answers_with_tags else _UNTAGGED_PROMPT.search(unread)

    def _ask_again_if_in_doubt(self) -> None:
        broken = len(_BROKEN_PROMPT.findall(self.guest.console.unread))
        if broken > self._broken_prompts:
            self._broken_prompts = broken
            self.guest.machine.type(_ASK_AGAIN)
            self._ask_at_ns = self._testbed.now + self._asking_gap_ns
            self._asking_gap_ns = min(2 * self._asking_gap_ns, _LONGEST_ASKING_GAP)

    def discard_output(self) -> None:
        """Forget what the console has shown, but not that the shell is at its prompt."""
        unread, prompt = self.guest.console.unread, self._prompt()
        unread[:] = prompt[0] if prompt else unread[-_PROMPT_BYTES:]
        self._broken_prompts = 0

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
        digest = hashlib.sha256(f"{self._testbed.now} {line}".encode())
        self.state.tag = digest.hexdigest()[:_TAG_LENGTH]
        self._broken_prompts, self._ask_at_ns, self._asking_gap_ns = 0, 0, _FIRST_ASKING_GAP
        # The colon ends whatever else has been typed.
        self._typed = f":;emu_tag={self.state.tag};{line}\n".encode()
        self.guest.machine.type(self._typed)

    def wait(self, purpose: str, suspect: Guest | None = None, expected_ns: int = 0) -> None:
        """Wait for the end of the typed line. A timeout is blamed on `suspect`, if given."""
        self._testbed.wait_until(
            lambda: not self.is_busy,
            suspect or self.guest,
            purpose,
            {self.guest: [_DONE]},
            expected_ns,
        )
        if self._typed:
            self.guest.console.withdraw(self._typed)
        self._typed = b""

    def _send(self, line: str) -> None:
        self.type_line(line)
        self.wait("answer")

    def _collect(self, heading: bytes = b"", limit: int | None = None) -> Outcome:
        prompt = self._prompt()
        assert prompt
        status, size = int(prompt[1], 16), int(prompt[2], 16)
        if not size:
            return Outcome(status, "")
        # The output may quote an old oops.
        self.guest.health.oops_is_fatal = False
        # A file in memory that could not grow ends with a whole page.
        may_be_cut = size % PAGE_BYTES == 0 and not limit
        size = min(size, len(heading) + (limit or size))
        try:
            output = self._read_from_memory(heading, size) or self._fetch(size)
        finally:
            self.guest.health.oops_is_fatal = True
        output = output.removeprefix(heading)
        if may_be_cut and not self._holds("echo 2>/dev/null >>$out"):
            error = CommandError(
                f"the {self.name} had no memory for more than {len(output)} bytes of a command's "
                "output, and the rest is lost"
            )
            error.output = _text(output)
            self._send("rm -f $out")
            raise error
        return Outcome(status, _text(output))

    def _holds(self, condition: str) -> bool:
        self._send(f"{condition}; status=$?")
        prompt = self._prompt()
        return bool(prompt and not int(prompt[1], 16))

    def _read_from_memory(self, heading: bytes, size: int) -> bytes | None:
        """It counts only if the guest confirms the hash, as the search rests on guesses."""
        if not heading or size <= len(heading) + _HUGE_OUTPUT:
            return None
        found = heading + file_in_memory(self.guest.machine, heading, before_reset=False)
        output = found[:size].ljust(size, b"\0")
        digest = hashlib.md5(output, usedforsecurity=False).hexdigest()
        is_confirmed = self._holds(
            f"case $({{ head -c {size} $out | md5sum; }} 2>/dev/null) in "
            f"{digest}*) ;; *) false ;; esac"
        )
        return output if is_confirmed else None

    def _interrupt(self, heading: bytes) -> str:
        """Get the shell back, and return the start of the command's output."""
        if self._testbed.has_dead_guest:
            return ""
        timeout_ns = self._testbed.timeout_ns
        self._testbed.timeout_ns = self._testbed.now + _RESCUE_TIME
        try:
            with contextlib.suppress(RunError):
                self.guest.machine.type(_INTERRUPT)
                self.wait("answer")
                return self._collect(heading, _RESCUE_BYTES).output
            return ""
        finally:
            self._testbed.timeout_ns = timeout_ns

    def _fetch(self, size: int) -> bytes:
        """Blocks shrink while something else prints into them, and grow while nothing does."""
        output, block, failures, is_muted = bytearray(), _LARGEST_BLOCK, 0, False
        # `stty` waits for an empty line, which another writer might never leave.
        has_rival = len(self.guest.console.unread) > _LARGE_OUTPUT
        while len(output) < size and failures < _ATTEMPTS:
            length = min(block, size - len(output))
            line = f"show {len(output)} {length}"
            if is_muted:
                # `tail` writes it at once, which no other program can break into.
                line += f" | tail -c {2 * length + _PROMPT_BYTES}"
            elif length > _LARGE_OUTPUT and not has_rival:
                line = f"tty=$(stty -g); stty {_FETCH_BAUD}; {line}; stty $tty"
            if part := self._receive(line, length):
                output += part
                block, failures = min(2 * block, _LARGEST_BLOCK), 0
            elif is_muted:
                block, failures = max(length // 4, _SMALLEST_BLOCK), failures + 1
            else:
                self._send(_MUTE_KERNEL)
                is_muted = True
        if is_muted:
            self._send(_UNMUTE_KERNEL)
        if len(output) < size:
            raise CommandError(
                f"the {self.name}'s console is too noisy to read a command's output",
                self.guest.console.last_lines(),
            )
        return bytes(output)

    def _receive(self, line: str, length: int) -> bytes | None:
        """Return the `length` bytes that `line` shows, unless something has printed among them."""
        self.type_line(line)
        self.wait("send a command's output", None, length * SECOND // _SLOWEST_BYTES_PER_SECOND)
        tag = self.state.tag.encode()
        opening, closing = b"\x02" + tag + b"\n", b">" + tag
        shown = bytes(self.guest.console.unread)
        if opening not in shown:
            # The terminal sends a CR before each LF, unless a command has told it not to.
            shown = shown.replace(b"\r\n", b"\n")
        shown = shown.partition(opening)[2]
        if not shown.startswith(closing, length):
            return None
        self.guest.console.withdraw(opening + shown[:length] + closing)
        return shown[:length]


def _text(output: bytes) -> str:
    return output.decode(errors="replace")

# SPDX-License-Identifier: MIT
"""Telling the kernel's complaints from its other messages."""

import dataclasses
import re
from dataclasses import dataclass, field

from ...base.text import RULE, counted
from ...base.units import MILLISECOND, SECOND
from ...images.symbols import Symbols
from .ring import Message

WATCHDOG = re.compile(r"NETDEV WATCHDOG: .*transmit queue \d+ timed out")

_OOPS = r"[A-Za-z][A-Za-z ]*\[#\d+\]"
_PANIC = "Kernel panic - "
_CRASH = re.compile(rf"{_OOPS}|CPU \d+ Unable to handle|{_PANIC}")
_KILL = r"(Memory cgroup )?[Oo]ut of memory.*: Killed process"
_HEADLINE = re.compile(
    "|".join(
        (
            rf"{_CRASH.pattern}|{_KILL}|WARNING: |(watchdog: |kernel )?BUG[: ]|UBSAN: ",
            r"(rcu: )?INFO: (task |rcu_|trying to register|possible |inconsistent )",
            r"irq \d+: nobody cared|unregister_netdevice: waiting|kmemleak: \d+ new suspected",
            rf".*({WATCHDOG.pattern}| invoked oom-killer|: page allocation failure)",
        )
    )
)
# Each pair is a headline, and a later line of the same event that reads like another.
_SEQUELS = (
    (re.compile(r".* invoked oom-killer"), re.compile(_KILL)),
    (re.compile(r"CPU \d+ Unable to handle|kernel BUG"), re.compile(_OOPS)),
)
_STACK_DUMP = re.compile(r"CPU: \d+ (UID: \d+ )?PID: ")
_LAST_LINE = re.compile(rf"---\[ end |{_KILL}")
# What differs between two events of one cause: counts, process ids and offsets in functions.
_CHANCE = re.compile(r"(?<=[+/])0x[0-9a-f]+|(?<![\w:])\d+\b")
_LINE_IN_FUNCTION = re.compile(r"(?<=:)\d+(?= [\w.]+\+)")
_NAMELESS_FRAME = re.compile(r"\[<([0-9a-f]{8})>\](?: 0x\1)?$", re.MULTILINE)

# A line takes up to a quarter of this on the console.
LONGEST_GAP = 200 * MILLISECOND
_MOST_LINES = 300
_MOST_REPORTS = 256


@dataclass(kw_only=True)
class KernelReport:
    """The first event with this `message`, and how many there were."""

    message: str
    text: str = ""
    count: int = 1
    # How many of them were a panic that a reset followed, or led straight to one.
    panics: int = 0
    known: bool = False

    @property
    def is_crash(self) -> bool:
        return bool(_CRASH.match(self.message))

    @property
    def is_tx_timeout(self) -> bool:
        """Linux 5.10 says so in the second line of a WARNING."""
        return any(map(WATCHDOG.search, self.text.split("\n")[:2]))

    @property
    def pattern(self) -> str:
        """The message with a * for all that another run or build would change."""
        return _LINE_IN_FUNCTION.sub("*", _cause(self.message))

    def with_names(self, symbols: Symbols) -> "KernelReport":
        """A kernel without kallsyms prints its stack as addresses."""

        def named(frame: re.Match[str]) -> str:
            address = int(frame[1], 16)
            return f"[<{frame[1]}>] {symbols.locate(address)}" if symbols.at(address) else frame[0]

        return dataclasses.replace(self, text=_NAMELESS_FRAME.sub(named, self.text))

    def __str__(self) -> str:
        if self.known:
            return f"known: {self.message}, {counted(self.count, 'time')}"
        seen = f"Seen {counted(self.count, 'time')}."
        return "\n".join([RULE, f"KERNEL: {self.message}", "", self.text, seen, RULE])


@dataclass
class Collector:
    """Gathers messages into reports. A snapshot keeps its fields."""

    reports: list[KernelReport] = field(default_factory=list)
    last: Message | None = None
    # The headline of the event under way, its lines so far, and its report if that is new.
    headline: str | None = None
    lines: int = 0
    writing: int | None = None
    has_stack: bool = False
    # The user has asked for these stacks.
    is_in_sysrq: bool = False
    # The report of the latest event, for as long as a panic may follow from it.
    latest: int | None = None
    # The reports that belong to a panic of this boot.
    fatal: list[int] = field(default_factory=list)

    def add(self, message: Message) -> None:
        last, self.last = self.last, message
        if last and not 0 <= message.ns - last.ns <= LONGEST_GAP:
            last, self.headline, self.is_in_sysrq, self.latest = None, None, False, None
        text = message.text.strip("\n")
        if text.startswith("sysrq: "):
            self.is_in_sysrq, self.latest = True, None
        if _HEADLINE.match(text) and not self._continues(text):
            self._begin(text)
        elif _STACK_DUMP.match(text):
            if (not self.headline or self.has_stack) and not self.is_in_sysrq:
                # Whatever dumps a stack has a complaint, and says so first.
                self._begin((last or message).text)
                if last:
                    self._append(last)
            self.has_stack = True
        if self.headline:
            self._append(message)
            if _LAST_LINE.match(text):
                self.headline = None

    def note_reset(self) -> None:
        for number, report in enumerate(self.reports):
            report.panics += number in self.fatal
        self.fatal = []

    def note_loss(self) -> None:
        self._begin("messages were overwritten before they could be read, and may hold a report")
        self.headline = None

    def _continues(self, text: str) -> bool:
        headline = self.headline or ""
        # WARN() prints its caller's own words right after its headline.
        if headline.startswith("WARNING: CPU: ") and self.lines == 1:
            return True
        return any(first.match(headline) and later.match(text) for first, later in _SEQUELS)

    def _begin(self, text: str) -> None:
        headline = text.strip().partition("\n")[0] or "a stack dump"
        if len(self.reports) >= _MOST_REPORTS:
            headline = f"more than {_MOST_REPORTS} different reports"
        self.headline, self.lines, self.writing, self.has_stack = headline, 0, None, False
        cause = _cause(headline)
        causes = [_cause(each.message) for each in self.reports]
        if cause not in causes:
            self.writing = len(self.reports)
            self.reports.append(KernelReport(message=headline, count=0))
        earlier, self.latest = self.latest, [*causes, cause].index(cause)
        self.reports[self.latest].count += 1
        if headline.startswith(_PANIC):
            self.fatal += [each for each in (earlier, self.latest) if each is not None]

    def _append(self, message: Message) -> None:
        self.lines += 1
        if self.writing is not None and self.lines <= _MOST_LINES:
            report = self.reports[self.writing]
            line = f"[{message.ns / SECOND:12.6f}] {message.text}".rstrip()
            report.text += "\n" * bool(report.text) + line


def _cause(message: str) -> str:
    return _CHANCE.sub("*", message)

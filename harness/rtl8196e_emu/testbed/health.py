# SPDX-License-Identifier: MIT
"""Telling a dead guest from a quiet one, in guest time alone.

A guest that spins is the slowest kind to emulate, so waiting for the timeout is the last resort.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from ..base.errors import GuestCrashError, GuestHaltedError, GuestTimeoutError, RunError
from ..base.units import MILLISECOND, SECOND
from ..emulator.machine import Pause

# A space, rubbed out. A live kernel echoes it, and no program ever reads it.
PROBE = b" \x7f"
_PROBE_ECHO = b"\x08"

_PROBE_AFTER = 4 * SECOND
_PROBE_PATIENCE = 3 * SECOND
# After what reads like a kernel's last words, the probe only rules out that they were quoted.
_LAST_WORDS_END = 200 * MILLISECOND
_LAST_WORDS_PATIENCE = 300 * MILLISECOND
_OOPS_LENGTH = 3 * SECOND
# If panics are allowed: how long a watchdog may take to answer one, or a lockup to end in one.
_PANIC_PATIENCE = 30 * SECOND

# Before there is a shell to probe, silence is measured in cycles of work. A kernel's own
# decompressor is the longest honest silence, at up to 3 G cycles.
_BOOT_SILENCE_CYCLES = 8_000_000_000
_TIGHT_LOOP_CYCLES = 1_200_000_000
_TIGHT_LOOP_BYTES = 64
_KERNEL_SPACE = 0x8000_0000

_LAST_WORDS = re.compile(rb"((?:Kernel panic - |reboot: (?:System halted|Power ))[^\r\n]*)\r?\n")
_OOPS = re.compile(rb"([A-Za-z][A-Za-z ]*)\[#\d+\]:\r\n(?:\[[^\n]*\] )?CPU: \d")
_LONGEST_MESSAGE = 512


@dataclass(frozen=True)
class Ailment:
    error: type[RunError]
    reason: str


@dataclass(frozen=True, kw_only=True)
class HealthState:
    """What a snapshot keeps of a monitor."""

    booted: bool
    in_loader: bool = False
    undisturbed_until_ns: int
    unscanned: bytes
    last_words: str | None
    oops: tuple[str, int] | None
    resets: int
    last_output: Pause
    loop_start: Pause
    probed_ns: int | None


class HealthMonitor:
    """Judges one guest at each of its pauses."""

    def __init__(self, type_bytes: Callable[[bytes], None], start: Pause | None = None) -> None:
        """`start` is the pause after a reset, if this boot follows one."""
        start = start or Pause()
        self.booted = False
        # A boot loader waits at its prompt in a silent loop.
        self.in_loader = False
        # A probe would disturb a measurement, or a user who owns the console.
        self.undisturbed_until_ns: float = 0
        # Off while the console shows text that may quote an old oops.
        self.oops_is_fatal = True
        self.limit_boot_silence = True
        self.allows_panic = False

        self._type = type_bytes
        self._unscanned = b""
        self._last_words: str | None = None
        self._oops: tuple[str, int] | None = None
        self._resets = start.resets
        self._last_output = self._loop_start = start
        self._probed_ns: int | None = None

    def save(self) -> HealthState:
        until_ns = self.undisturbed_until_ns
        return HealthState(
            booted=self.booted,
            in_loader=self.in_loader,
            # Only a user at the console asks for no end, and is gone when the run resumes.
            undisturbed_until_ns=0 if math.isinf(until_ns) else int(until_ns),
            unscanned=self._unscanned,
            last_words=self._last_words,
            oops=self._oops,
            resets=self._resets,
            last_output=self._last_output,
            loop_start=self._loop_start,
            probed_ns=self._probed_ns,
        )

    def restore(self, state: HealthState) -> None:
        self.booted = state.booted
        self.in_loader = state.in_loader
        self.undisturbed_until_ns = state.undisturbed_until_ns
        self._unscanned = state.unscanned
        self._last_words = state.last_words
        self._oops = state.oops
        self._resets = state.resets
        self._last_output = state.last_output
        self._loop_start = state.loop_start
        self._probed_ns = state.probed_ns

    def examine(self, pause: Pause) -> Ailment | None:
        if pause.console:
            self._read(pause)
        if self.was_reset(pause):
            return self._crash("was reset")
        silence = pause.ns - self._last_output.ns
        if self.awaits_reset:
            self._oops = None
            if silence >= _LAST_WORDS_END and self._ignores_probe(pause, _PANIC_PATIENCE):
                reason = f"{self._last_words}; no reset followed in {_PANIC_PATIENCE // SECOND} s"
                return Ailment(GuestCrashError, f"stopped: {reason}")
            return None
        if self._oops:
            reason, seen_ns = self._oops
            if silence >= _LAST_WORDS_END or pause.ns - seen_ns >= _OOPS_LENGTH:
                return self._crash(f"crashed: {reason}")
            return None
        if self._has_panicked and not self.booted and _has_slept(self._last_output, pause):
            # A panic never sleeps. A boot may well quote the last one.
            self._last_words = None
        if self._last_words:
            if silence >= _LAST_WORDS_END and self._ignores_probe(pause, _LAST_WORDS_PATIENCE):
                return self._crash("crashed")
            return None
        if not self.booted:
            return self._examine_boot(pause)
        probe_is_due = pause.ns >= self.undisturbed_until_ns and silence >= _PROBE_AFTER
        patience = _PANIC_PATIENCE if self.allows_panic else _PROBE_PATIENCE
        if probe_is_due and self._ignores_probe(pause, patience):
            return _hang(f"its console no longer echoes (pc {pause.pc:#010x})")
        return None

    @property
    def calm_until_ns(self) -> float:
        """Before this time, `examine` does nothing with a pause without output or reset."""
        if not self.booted or self._oops or self._last_words or self._probed_ns is not None:
            return 0
        return max(self.undisturbed_until_ns, self._last_output.ns + _PROBE_AFTER)

    def dismiss_oops(self) -> None:
        self._oops = None

    def was_reset(self, pause: Pause) -> bool:
        return pause.resets > self._resets

    @property
    def has_crashed(self) -> bool:
        """Whether a reset now would be the kernel's answer to an oops or a panic."""
        return self.dying or self._last_words is not None

    @property
    def _has_panicked(self) -> bool:
        return (self._last_words or "").startswith("Kernel panic")

    @property
    def awaits_reset(self) -> bool:
        """Whether it has had a panic that is allowed."""
        return self.allows_panic and self._has_panicked

    @property
    def dying(self) -> bool:
        """Whether a verdict is certain, and only waits for the rest of the kernel's report."""
        return self._oops is not None

    def _read(self, pause: Pause) -> None:
        self._last_output = self._loop_start = pause
        if self._probed_ns is not None and _PROBE_ECHO in pause.console:
            self._last_words = None
        self._probed_ns = None
        text = self._unscanned + pause.console
        scanned = max(0, len(text) - _LONGEST_MESSAGE)
        for match in _LAST_WORDS.finditer(text):
            self._last_words = self._last_words or match[1].decode(errors="replace")
            scanned = max(scanned, match.end())
        for match in _OOPS.finditer(text):
            if self.oops_is_fatal and not self._oops:
                self._oops = (match[1].decode(), pause.ns)
            scanned = max(scanned, match.end())
        self._unscanned = text[scanned:]

    def _ignores_probe(self, pause: Pause, patience: int) -> bool:
        if not self.booted:
            return True
        if self._probed_ns is None:
            self._probed_ns = pause.ns
            self._type(PROBE)
        return pause.ns - self._probed_ns >= patience

    def _examine_boot(self, pause: Pause) -> Ailment | None:
        # A user program may compute for long, as when it makes a key.
        if self.in_loader or pause.pc < _KERNEL_SPACE:
            self._last_output = pause
        if self.in_loader or abs(pause.pc - self._loop_start.pc) > _TIGHT_LOOP_BYTES:
            self._loop_start = pause
        if _work(self._loop_start, pause) >= _TIGHT_LOOP_CYCLES:
            return _hang(f"it loops at pc {pause.pc:#010x}")
        if self.limit_boot_silence and _work(self._last_output, pause) >= _BOOT_SILENCE_CYCLES:
            seconds = (pause.ns - self._last_output.ns) / SECOND
            return _hang(f"it was busy and silent for {seconds:.0f} s (pc {pause.pc:#010x})")
        return None

    def _crash(self, otherwise: str) -> Ailment:
        if not self._last_words:
            return Ailment(GuestCrashError, otherwise)
        halted = self._last_words.startswith("reboot:")
        return Ailment(
            GuestHaltedError if halted else GuestCrashError, f"stopped: {self._last_words}"
        )


def _work(earlier: Pause, later: Pause) -> int:
    return (later.cycles - later.idle_cycles) - (earlier.cycles - earlier.idle_cycles)


def _has_slept(earlier: Pause, later: Pause) -> bool:
    return later.idle_cycles > earlier.idle_cycles


def _hang(symptom: str) -> Ailment:
    return Ailment(GuestTimeoutError, f"hung: {symptom}")

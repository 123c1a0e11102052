# SPDX-License-Identifier: MIT
"""Bytes from the radio that found UART1's FIFO full, and what had kept the CPU from it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ..base.text import RULE, counted
from ..base.units import SECOND
from ..emulator import protocol
from ..emulator.call_stacks import CallFrame, format_stack, frames_at, unwind
from ..emulator.machine import Machine
from ..emulator.replies import LostCharacters
from ..images.symbols import Symbols, source_name

_PORT_CLOSED = "port-closed"
_REASONS = {
    "masked": "its interrupt was masked, in the interrupt controller or in the CPU",
    _PORT_CLOSED: "its receive interrupt was off in IER, as it is while the port is closed",
    "unlisted": "the causes are too many to list",
}
# These turn interrupts off for their caller.
_HELPER = re.compile(r"(arch_local_irq|_*raw_(spin|read|write)_lock)_\w+")
_CHANCE = re.compile(r"(?<= for 0\.)\d+|(?<= for )[1-9][\d.]*|(?<= printed )\d+ characters?")
_HANDLERS_PLACE = re.compile(r"(?<=\(in )[^)]+(?=\) had interrupts off for 0\.)")
_CALL_BYTES = 8
_STACK_FUNCTIONS = 10


@dataclass(frozen=True, kw_only=True)
class Overrun:
    """All losses with one cause. The fields on interrupts are those of their longest time off."""

    cause: str
    reason: str
    lost_bytes: int
    times: int
    guest_seconds: float
    interrupts_off_ms: float | None = None
    console_characters: int = 0
    turned_off_at: Sequence[CallFrame] = field(default_factory=list)
    stack: Sequence[CallFrame] = field(default_factory=list)
    known: bool = False

    @property
    def is_harmful(self) -> bool:
        """Nobody has asked for the bytes that come to a closed port."""
        return self.cause != _PORT_CLOSED

    @property
    def message(self) -> str:
        return f"UART1 overran and lost {counted(self.lost_bytes, 'byte')}: {self.reason}"

    @property
    def pattern(self) -> str:
        """With a * for what another run would change. Under 1 ms, it covers nothing longer."""
        return _CHANCE.sub("*", _HANDLERS_PLACE.sub("*", self.reason))

    def __str__(self) -> str:
        if self.known or not self.is_harmful:
            return f"{'known' if self.known else 'note'}: {self.message}"
        lines = [RULE, f"OVERRUN: {self.message}", ""]
        for title, frames in (
            ("Interrupts were turned off at:", self.turned_off_at),
            ("As the FIFO filled, the CPU was at:", self.stack),
        ):
            lines += [title, *format_stack(frames, _STACK_FUNCTIONS)] if frames else []
        seen = f"Seen {counted(self.times, 'time')}, first at {self.guest_seconds:.6f} s."
        return "\n".join([*lines, seen, RULE])


def read_overruns(machine: Machine, symbols: Symbols) -> list[Overrun]:
    """All since power-on, oldest first."""
    return [
        _overrun(each, machine, symbols) for each in machine.request(protocol.GetOverruns()).listed
    ]


def _overrun(raw: LostCharacters, machine: Machine, symbols: Symbols) -> Overrun:
    overrun = Overrun(
        cause=raw.cause,
        reason=_REASONS.get(raw.cause, ""),
        lost_bytes=raw.characters,
        times=raw.times,
        guest_seconds=raw.ns / SECOND,
    )
    if overrun.reason:
        return overrun
    cpu_mhz = int(machine.setup.parameters["cpu.mhz"])
    symbols = symbols.at_cycle(raw.ns * cpu_mhz // 1000)
    milliseconds = round(raw.off_cycles / cpu_mhz / 1000, 3)
    stack, _ = unwind(machine, symbols, raw.pc, raw.stack)
    turned_off_at = _turned_off_at(raw, machine, symbols)
    if turned_off_at:
        culprit = _culprit(turned_off_at)
    else:
        culprit = f"an interrupt or exception handler (in {_culprit(stack)})"
    reason = f"{culprit} had interrupts off for {milliseconds:.2f} ms"
    if raw.printed:
        reason += f", while it printed {counted(raw.printed, 'character')} on the console"
    return replace(
        overrun,
        reason=reason,
        interrupts_off_ms=milliseconds,
        console_characters=raw.printed,
        turned_off_at=turned_off_at,
        stack=stack,
    )


def _turned_off_at(raw: LostCharacters, machine: Machine, symbols: Symbols) -> list[CallFrame]:
    """Nowhere, if the CPU did it as it entered a handler."""
    if not raw.off_ra:
        return []
    frames, _ = unwind(machine, symbols, raw.off_pc, raw.off_stack)
    if len({frame.pc for frame in frames}) > 1:
        return frames
    # Without the checker there are no call stacks.
    return frames + frames_at(symbols, raw.off_ra - _CALL_BYTES)


def _culprit(frames: Sequence[CallFrame]) -> str:
    functions = [each for each in frames if not each.inlined]
    first = next((f for f in functions if not _HELPER.fullmatch(f.symbol or "")), functions[0])
    return source_name(first.symbol) if first.symbol else f"the code at {first.pc}"

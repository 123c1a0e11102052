# SPDX-License-Identifier: MIT
"""Telling an interrupt storm from a CPU that is only busy."""

from dataclasses import dataclass

from ...base.units import SECOND
from .evidence import Observation, interrupt_rates

SWITCH = "switch"
_RADIO = "UART1"

# An interrupt that waits while the kernel prints is raised all the time too, but is not taken.
_STUCK_TAKEN = 10
_STORM_PER_SECOND = 30_000
# For the switch, only those count that its frames do not account for.
_IDLE_SWITCH_PER_SECOND = 5_000
_INTERRUPTS_PER_FRAME = 4
# Likewise for the radio, whose driver may ask for one with each character.
_INTERRUPTS_PER_CHARACTER = 1


@dataclass(frozen=True)
class Storm:
    device: str
    symptom: str

    def __str__(self) -> str:
        return f"the interrupt of {self.device} {self.symptom}"


def find_storm(first: Observation, last: Observation) -> Storm | None:
    if first.idle_cycles != last.idle_cycles:
        return None
    span_ns = last.ns - first.ns
    for rate in interrupt_rates(first, last):
        taken, raised_ns = last.interrupts_since(first, rate.source)
        if taken >= _STUCK_TAKEN and raised_ns >= span_ns:
            return Storm(rate.device, "is never cleared")
        limit = _STORM_PER_SECOND
        if rate.device == SWITCH:
            taken -= _INTERRUPTS_PER_FRAME * (last.wire_frames - first.wire_frames)
            limit = _IDLE_SWITCH_PER_SECOND
        elif rate.device == _RADIO:
            characters = last.report.radio_characters - first.report.radio_characters
            taken -= _INTERRUPTS_PER_CHARACTER * characters
        if taken * SECOND >= limit * span_ns:
            return Storm(rate.device, "leaves the CPU no rest")
    return None

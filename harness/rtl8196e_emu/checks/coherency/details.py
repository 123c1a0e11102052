# SPDX-License-Identifier: MIT
"""A finding's `details` as sentences, with the switch's registers decoded."""

from collections.abc import Iterator, Mapping

from ...base.text import counted
from ...emulator.call_stacks import format_address
from .findings import Finding

_EVENTS = {
    "TX drained": 0x0000_0006,
    "RX done": 0x0000_01F8,
    "TX done": 0x0000_0600,
    "pkthdr run-out": 0x007E_0000,
    "TX error": 0x0180_0000,
    "RX error": 0x7E00_0000,
    "link changed": 0x8000_0000,
}
# What a register's set bits mean, and their names.
_REGISTERS = {
    "CPUICR": ("on", {"TX": 1 << 31, "RX": 1 << 30, "TX pause": 1 << 21, "loopback": 1 << 19}),
    "CPUIIMR": ("unmasked", {**_EVENTS, "mbuf run-out": 1 << 11}),
    "CPUIISR": ("pending", {**_EVENTS, "mbuf run-out": 1 << 16}),
    "SIRR": ("on", {"the switch": 1}),
}


def explain(finding: Finding) -> list[str]:
    note = [f"{finding.note[0].upper()}{finding.note[1:]}."] if finding.note else []
    return [*note, *_sentences(finding.details), *_registers(finding.details)]


def _sentences(details: Mapping[str, int]) -> Iterator[str]:
    if "driver_slot" in details:
        driver, hardware = details["driver_slot"], details["hardware_slot"]
        yield f"The driver is at slot {driver}, and the hardware at slot {hardware}."
    elif "hardware_slot" in details:
        yield f"The hardware is at slot {details['hardware_slot']}."
    if "frame_slot" in details:
        yield f"The frame lies in the buffer of RX-MBUF slot {details['frame_slot']}."
    if "block_bytes" in details:
        start = format_address(details["block_address"])
        yield f"They lie behind the {counted(details['block_bytes'], 'byte')} at {start}."
    if "buffers" in details:
        lost = f"{counted(details['buffers'], 'buffer')} of {details['lost_bytes']} bytes in all"
        yield f"It is one of {lost}."
        if restarts := details["restarts"]:
            yield f"Memory is lost at each stop of the rings: so far at {restarts} of them."
    if "tlb_entry" in details:
        yield f"It is entry {details['tlb_entry']}, with address space id {details['asid']}."
    if "first_flushed" in details:
        yield f"The flush began at entry {details['first_flushed']}."
    if frames := details.get("frames"):
        traps = details["traps"]
        rate = f", {traps / frames:.0f} a received frame" if traps >= frames else ""
        yield f"All sites together: {counted(traps, 'alignment trap')}{rate}."


def _registers(details: Mapping[str, int]) -> Iterator[str]:
    for register, (meaning, bits) in _REGISTERS.items():
        if (value := details.get(register)) is not None:
            names = ", ".join(name for name, mask in bits.items() if value & mask)
            yield f"  {register:7}  {value:08x}  {meaning}: {names or 'nothing'}"

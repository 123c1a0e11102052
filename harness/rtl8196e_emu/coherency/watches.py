# SPDX-License-Identifier: MIT
"""`--watch`: who wrote to a range of DRAM."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..call_stacks import format_address
from ..errors import InputError
from ..machine import Machine
from ..symbols import Symbols
from ..terminal import counted
from .findings import RingLocation, Site
from .report import format_site

MAX_WATCHES = 16
_MAX_LENGTH = 4096
_WORD = 4
_UNMAPPED_SEGMENTS = range(0x8000_0000, 0xC000_0000)
_PHYSICAL_MASK = 0x1FFF_FFFF
_SHOWN_WRITES = 10


@dataclass(frozen=True)
class Write:
    address: str
    data: str
    location: RingLocation | None
    site: Site


@dataclass(frozen=True)
class WatchResult:
    """`writes` are the last of `total`, oldest first."""

    address: str
    length: int
    total: int
    writes: list[Write]


def parse_watch(text: str, symbols: Symbols, dram_bytes: int) -> range:
    """The physical addresses that ADDRESS[:LENGTH] or VARIABLE[:LENGTH] stands for."""
    target, colon, given_length = (part.strip() for part in text.partition(":"))
    try:
        address, length = _resolve(target, symbols)
        if colon:
            length = _number(given_length, "the length")
        if not 1 <= length <= _MAX_LENGTH:
            raise InputError(f"the length must be 1 to {_MAX_LENGTH} bytes, not {length}")
        if address in _UNMAPPED_SEGMENTS:
            address &= _PHYSICAL_MASK
        if address + length > dram_bytes:
            raise InputError(f"not in DRAM, which ends at {dram_bytes:#x}")
    except InputError as error:
        raise InputError(f"--watch {text}: {error}") from error
    return range(address, address + length)


def _resolve(target: str, symbols: Symbols) -> tuple[int, int]:
    if target[:1].isdigit():
        # Debuggers print addresses without 0x, and reading those as decimal would watch elsewhere.
        if not target.lower().startswith("0x") and target != "0":
            raise InputError("write the address in hexadecimal, with 0x")
        return _number(target, "the address"), _WORD
    matches = symbols.named(target)
    if len(matches) > 1:
        places = ", ".join(format_address(symbol.start) for symbol in matches)
        raise InputError(f"several symbols have that name; give one of {places}")
    if not matches:
        reason = "no symbol has that name" if symbols else "a name needs --symbols"
        raise InputError(f"expected an address with 0x, or a variable; {reason}")
    return matches[0].start, min(matches[0].size or _WORD, _MAX_LENGTH)


def _number(text: str, what: str) -> int:
    try:
        return int(text, 0)
    except ValueError:
        raise InputError(f"{what} is not a number") from None


def start_watches(machine: Machine, watches: Sequence[range]) -> None:
    for span in watches:
        request = {"op": "memory", "what": "watch", "address": span.start, "length": len(span)}
        machine.request(request)


def read_watches(machine: Machine, symbols: Symbols) -> list[WatchResult]:
    return [
        WatchResult(
            format_address(watch["address"]),
            watch["length"],
            watch["total"],
            [
                Write(
                    format_address(write["address"]),
                    write["data"],
                    RingLocation.of(write["location"]),
                    Site.of(write, machine, symbols),
                )
                for write in watch["writes"]
            ],
        )
        for watch in machine.request({"op": "memory", "what": "writers"})["watches"]
    ]


def format_watch(watch: WatchResult) -> str:
    shown = watch.writes[-_SHOWN_WRITES:]
    title = f"{counted(watch.total, 'write')} to {counted(watch.length, 'byte')} at {watch.address}"
    if not shown:
        return title
    lines = [title + (f", the last {len(shown)}:" if watch.total > len(shown) else ":")]
    for write in shown:
        site = write.site
        own = next((frame for frame in site.stack if not frame.inlined), None)
        source = own or write.location or ""
        what = f"{site.role:14}  {write.address} = {write.data}"
        lines.append(f"  cycle {site.cycle}  {what}  {source}".rstrip())
    last_writer = format_site(shown[-1].site)
    return "\n".join([*lines, f"Last writer: {last_writer[0]}", *last_writer[1:]])

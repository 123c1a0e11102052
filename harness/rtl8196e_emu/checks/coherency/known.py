# SPDX-License-Identifier: MIT
"""Files of known findings, which do not fail a run."""

import dataclasses
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...base.errors import InputError
from ...base.inputs import blaming
from ...base.text_files import checked, tables_of, toml_file
from ...emulator.call_stacks import format_address
from ...images.symbols import source_name
from .findings import INCIDENTAL_ROLES, Finding, Site
from .kinds import CORRUPTION, KINDS, SEVERITIES

SCHEMA_VERSION = 1

KERNEL_REPORT, NO_NETWORK, SCENARIO = "kernel-report", "no-network", "scenario"
UART_OVERRUN = "uart-overrun"
# These are told apart by their `message`.
_COMPLAINTS = (KERNEL_REPORT, NO_NETWORK, SCENARIO, UART_OVERRUN, "tx-timeout", "interrupt-storm")

_HEADER = f"""\
# Coherency findings that do not fail a run, for rtl8196e-emu --known-findings.
schema_version = {SCHEMA_VERSION}
"""
_CHOICES = {
    "kind": (*KINDS, *_COMPLAINTS),
    "severity": SEVERITIES,
    "ring": ("rx-pkthdr", "rx-mbuf", "tx"),
    "part": ("ring word", "pkthdr", "mbuf", "buffer"),
}
_FORMS = {
    "pc": (re.compile(r"0x[0-9a-f]{1,8}"), "an address such as 0x8032c210"),
    "image": (re.compile(r"sha256:[0-9a-f]{64}"), "'sha256:' and 64 hexadecimal digits"),
}


@dataclass(frozen=True)
class Entry:
    """What is absent matches anything. Known corruption covers the hazard at its site too."""

    kind: str
    severity: str = CORRUPTION
    function: str | None = None
    pc: str | None = None
    image: str | None = None
    ring: str | None = None
    part: str | None = None
    message: str | None = None
    note: str | None = None

    @classmethod
    def of(cls, finding: Finding, image: str) -> "Entry":
        """A function's name outlives a relink. An address holds for its image alone."""
        entry = cls(finding.kind, finding.severity)
        if place := finding.location:
            entry = dataclasses.replace(entry, ring=place.ring, part=place.part)
        party = finding.known_by
        if party and party.symbol:
            return dataclasses.replace(entry, function=source_name(party.symbol))
        return dataclasses.replace(entry, pc=party.pc if party else None, image=image)

    def covers(self, finding: Finding, image: str) -> bool:
        place = finding.location
        # An entry may also name the fetch, invalidate or reset itself.
        incidental = [site for site in finding.sites[:1] if site.role in INCIDENTAL_ROLES]
        return (
            self.kind == finding.kind
            and self.severity in (CORRUPTION, finding.severity)
            and any(map(self._names, (finding.known_by, *incidental)))
            and self.image in (None, image)
            and self.ring in (None, place and place.ring)
            and self.part in (None, place and place.part)
        )

    def covers_complaint(self, kind: str, message: str) -> bool:
        """`message` has to hold the entry's, in which * stands for any text."""
        for part in (self.message or "").split("*"):
            if part not in message:
                return False
            message = message[message.index(part) + len(part) :]
        return self.kind == kind

    def _names(self, site: Site | None) -> bool:
        # Another build may inline the function.
        frames = [frame for frame in site.stack if frame.pc == site.pc] if site else []
        functions = [source_name(frame.symbol) for frame in frames if frame.symbol]
        return self.function in (None, *functions) and self.pc in (None, site and site.pc)


def load_known(path: Path) -> list[Entry]:
    with toml_file(path, SCHEMA_VERSION) as document:
        tables = tables_of(document, "finding")
        if document:
            raise InputError(f"unknown key {next(iter(document))!a}; expected [[finding]] tables")
        return [_entry(table, number) for number, table in enumerate(tables, 1)]


def _entry(table: dict[str, Any], number: int) -> Entry:
    if type(table.get("pc")) is int:
        table["pc"] = hex(table["pc"])
    with blaming(f"finding {number}"):
        entry = checked(table, Entry)
        keys = sorted(table.keys() - {"note"})
        entry = dataclasses.replace(entry, **{key: _value(key, table[key]) for key in keys})
        for key in keys:
            if key != "kind" and (key == "message") != (entry.kind in _COMPLAINTS):
                raise InputError(f"a {entry.kind} has no {key}")
        if entry.pc and not entry.image:
            raise InputError("has a pc but no image; an address means nothing in another build")
    return entry


def _value(key: str, given: str) -> str:
    value = given.strip()
    if key != "message":
        value = source_name(value) if key == "function" else value.lower()
    if not value:
        raise InputError(f"{key} is empty")
    if key in _CHOICES and value not in _CHOICES[key]:
        raise InputError(f"{key} must be one of {', '.join(_CHOICES[key])}, not {given!a}")
    if key in _FORMS and not _FORMS[key][0].fullmatch(value):
        raise InputError(f"{key} must be {_FORMS[key][1]}, not {given!a}")
    return format_address(int(value, 16)) if key == "pc" else value


def extended(
    entries: Iterable[Entry],
    findings: Iterable[Finding],
    image: str,
    complaints: Iterable[tuple[str, str | None]] = (),
) -> list[Entry]:
    """`entries`, and as few more as cover the rest, in an order that suits `diff`.

    A complaint is a kind and a message.
    """
    result = list(dict.fromkeys(entries))
    for kind, message in complaints:
        if not any(entry.covers_complaint(kind, message or "") for entry in result):
            result.append(Entry(kind, message=message))
    for finding in sorted(findings, key=lambda each: each.severity != CORRUPTION):
        if not any(entry.covers(finding, image) for entry in result):
            result.append(Entry.of(finding, image))
    return sorted(result, key=lambda entry: [each or "" for each in dataclasses.astuple(entry)])


def format_known(entries: Iterable[Entry]) -> str:
    text = _HEADER
    for entry in entries:
        text += "\n[[finding]]\n"
        for key, value in dataclasses.asdict(entry).items():
            if value is not None and (key != "severity" or entry.kind not in _COMPLAINTS):
                text += f"{key} = {_toml_string(value)}\n"
    return text


def _toml_string(text: str) -> str:
    # JSON's strings are TOML's, but for DEL and escaped surrogate pairs.
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")

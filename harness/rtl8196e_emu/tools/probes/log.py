# SPDX-License-Identifier: MIT
"""Reading the probes' lines out of a console log."""

import functools
import re

from ...base.errors import InputError
from .catalogue import PROBES

LOG_VERSION = 1
# Times are in nanoseconds. The other values are whole numbers.
ProbeValues = dict[str, float]

_FIRST, _LAST = "rtl8196e", "end"
_START = f"probe {_FIRST}".encode()
_COLOUR = re.compile(rb"\x1b\[[0-9;]*[mK]")
# A terminal may add a time stamp to a line, and the board noise before the first.
_LINE = re.compile(
    rb"probe (?P<name>[a-z0-9-]{1,40}) +(?P<value>0x[0-9a-f]{1,8}|-?[0-9]{1,7}\.[0-9]{3}ns)"
    rb" +\*(?P<sum>[0-9a-f]{4})"
)


def _sum_of(text: bytes) -> bytes:
    """As console.c computes it."""
    return b"%04x" % functools.reduce(lambda total, byte: (31 * total + byte) & 0xFFFF, text, 0)


_LAST_TEXT = f"{_LAST} {LOG_VERSION:#x}".encode()
LAST_LINE = b"probe %s *%s\r\n" % (_LAST_TEXT, _sum_of(_LAST_TEXT))


def parse_log(data: bytes) -> ProbeValues:
    """Return the values of the log's last run."""
    values: ProbeValues = {}
    damaged: list[str] = []
    # The lines are ASCII. Zeros come from a break on the line, or from UTF-16.
    data = _COLOUR.sub(b"", data.replace(b"\0", b""))
    for line in _LINE.finditer(data, max(0, data.rfind(_START))):
        name, text = line["name"].decode(), line["value"].decode()
        if _sum_of(f"{name} {text}".encode()) != line["sum"]:
            damaged.append(name)
            continue
        if name in values and name != [*values][-1]:
            values, damaged = {}, []
        values[name] = float(text.removesuffix("ns")) if text.endswith("ns") else int(text, 16)

    if not values and not damaged:
        if _START in data:
            raise InputError("it is cut short in its last run's first line; run the probes again")
        raise InputError("it has no line of the probes; is it the console's log, at 38400 baud?")
    if (version := values.get(_FIRST, values.get(_LAST, LOG_VERSION))) != LOG_VERSION:
        raise InputError(
            f"it is from version {version:g} of the probes; this release reads {LOG_VERSION}"
        )
    if missing := [name for name in (_FIRST, *PROBES, _LAST) if name not in values]:
        raise InputError(f"{_fault(missing, damaged, values)}; run the probes again")
    return {name: values[name] for name in PROBES}


def _fault(missing: list[str], damaged: list[str], values: ProbeValues) -> str:
    if damaged:
        return f"the line of {damaged[0]} fails its checksum"
    if _LAST in missing:
        return f"it is cut short after the line of {[*values][-1]}"
    if _FIRST in missing:
        return f"its start is cut off, before the line of {next(iter(values))}"
    return f"the line of {missing[0]} is missing or damaged"

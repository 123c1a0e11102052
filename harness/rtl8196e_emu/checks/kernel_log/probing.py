# SPDX-License-Identifier: MIT
"""What the kernel's log says of an Ethernet driver that has made no interface."""

import re
from collections.abc import Sequence

from .ring import Message

_DEVICE = r"\b[0-9a-f]+\.ethernet\b"
_FAILURE = re.compile(
    rf"{_DEVICE}: (probe with driver \S+ failed|deferred probe pending)|probe of {_DEVICE} failed"
)
_ABOUT_DRIVER = re.compile(rf"{_DEVICE}|rtl819\w+[-_]eth")
_LEVEL_ERROR = 3
_MOST_LINES = 4
_NO_REASON = (
    "there is no such interface: it has another name, no driver matched the device, or its "
    "probe returned -ENODEV, -ENXIO or -EPROBE_DEFER, which Linux does not log"
)


def why_no_interface(messages: Sequence[Message]) -> str:
    failures = [number for number, each in enumerate(messages) if _FAILURE.search(each.text)]
    end = failures[-1] + 1 if failures else len(messages)
    # A driver's own complaint need not name its device, but a logged failure follows it at once.
    lines = [
        each.text.strip()
        for number, each in enumerate(messages[:end])
        if _ABOUT_DRIVER.search(each.text)
        or (each.level <= _LEVEL_ERROR and (number + 1 in failures or not failures))
    ]
    said = "; ".join(list(dict.fromkeys(lines))[-_MOST_LINES:])
    if failures:
        return f"its driver failed to probe: {said}"
    return f"{_NO_REASON}; the log says: {said}" if said else _NO_REASON

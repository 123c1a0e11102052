# SPDX-License-Identifier: MIT
"""Faults as users describe them, with `--fault` or in a configuration file."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal

from ..base.errors import InputError
from ..base.inputs import blaming
from ..base.text import did_you_mean
from ..base.units import MILLISECOND, SECOND
from .parameters import Parameter, Value

UART_STUCK = "uart-stuck"
WARM_RESET = "warm-reset"
COLD_RESET = "cold-reset"
RESETS = (WARM_RESET, COLD_RESET)
POWER_CUT = "power-cut"
NO_MEMORY = "no-memory"

_STARTS = ("at", "after", "frame")
_PER_FRAME = ("duration", "count", "probability")
# What each kind takes besides its start.
KINDS = {
    "tx-stall": ("duration",),
    "peer-silent": ("duration",),
    "link-down": ("duration", "direction"),
    "mbuf-ahead": (*_PER_FRAME, "slots"),
    "rx-length": (*_PER_FRAME, "length"),
    "bad-ip-checksum": _PER_FRAME,
    "bad-tcp-checksum": _PER_FRAME,
    "bad-udp-checksum": _PER_FRAME,
    "loss": (*_PER_FRAME, "direction"),
    "delay": (*_PER_FRAME, "direction", "delay"),
    "reorder": (*_PER_FRAME, "direction", "delay"),
    NO_MEMORY: (*_PER_FRAME, "direction", "nth"),
    UART_STUCK: ("direction", "uart"),
    WARM_RESET: ("direction",),
    COLD_RESET: ("direction",),
    POWER_CUT: ("direction", "during", "nth", "progress", "then"),
}
_REQUIRED = {"rx-length": "length=2000", "delay": "delay=5ms"}

_TIME = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+)\s*(ns|us|\u00b5s|\u03bcs|ms|s)")
_NANOSECONDS = {"ns": 1, "ms": MILLISECOND, "s": SECOND}
_MICROSECOND = 1000
_LONGEST_SECONDS = 1_000_000
_MOST_FRAMES = 10**12


@dataclass(frozen=True)
class Fault:
    """Checked settings. Times are in nanoseconds, and their keys end in `_ns`."""

    kind: str
    settings: Mapping[str, Value]

    @classmethod
    def of(cls, description: Mapping[str, object]) -> "Fault":
        """From `kind` and the keys of docs/faults.md, whose values may be text."""
        given = dict(description)
        kind = str(given.pop("kind", "")).strip().lower()
        if kind not in KINDS:
            hint = did_you_mean(kind, KINDS) or f"; the kinds are {', '.join(KINDS)}"
            raise InputError(f"unknown kind {kind!a}{hint}" if kind else f"has no kind{hint}")
        keys = (*_STARTS, *KINDS[kind])
        for key in given:
            if key not in keys:
                raise InputError(f"{kind} has no setting {key!a}; it has {', '.join(keys)}")
        if sum(key in given for key in _STARTS) > 1:
            raise InputError("give only one of at, after and frame")
        if (example := _REQUIRED.get(kind)) and example.partition("=")[0] not in given:
            raise InputError(f"{kind} needs a setting such as {example}")
        if kind == POWER_CUT and "during" not in given and given.keys() & {"nth", "progress"}:
            raise InputError("nth and progress need during=program, during=erase or during=write")
        return cls(kind, dict(_CHECKS[key](key, value) for key, value in given.items()))

    @classmethod
    def parse(cls, text: str) -> "Fault":
        """From the KIND,KEY=VALUE,... of a `--fault`."""
        kind, *assignments = text.split(",")
        description = {"kind": kind}
        with blaming(f"--fault {text}"):
            for assignment in assignments:
                key, equals, value = (part.strip() for part in assignment.partition("="))
                if not equals:
                    raise InputError(f"expected KEY=VALUE, not {assignment!a}")
                if key in description:
                    raise InputError(f"{key} is set twice")
                description[key] = value
            return cls.of(description)


_Check = Callable[[str, object], tuple[str, Value]]


def _time(minimum_ns: int, maximum_seconds: int = _LONGEST_SECONDS) -> _Check:
    def check(key: str, given: object) -> tuple[str, Value]:
        match = _TIME.fullmatch(str(given).strip())
        if not match:
            raise InputError(f"{key} must be a time in s, ms, us or ns, as '50ms', not {given!a}")
        nanoseconds = int(Decimal(match[1]) * _NANOSECONDS.get(match[2], _MICROSECOND))
        if not minimum_ns <= nanoseconds <= maximum_seconds * SECOND:
            raise InputError(f"{key} must be {minimum_ns} ns to {maximum_seconds} s, not {given}")
        return f"{key}_ns", nanoseconds

    return check


def _between(minimum: float, maximum: float) -> _Check:
    """The type of `minimum` is that of the setting."""
    return lambda key, given: (
        key,
        Parameter(key, minimum, "", "", "", minimum=minimum, maximum=maximum).check(given),
    )


def _one_of(*choices: str) -> _Check:
    return lambda key, given: (
        key,
        Parameter(key, choices[0], "", "", "", choices=choices).check(given),
    )


_CHECKS: Mapping[str, _Check] = {
    "at": _time(0),
    "after": _time(0),
    "frame": _between(1, _MOST_FRAMES),
    "duration": _time(1),
    "count": _between(1, _MOST_FRAMES),
    "probability": _between(0.0, 1.0),
    "direction": _one_of("rx", "tx", "both"),
    "slots": _between(1, 64),
    "length": _between(0, 0xFFFF),
    "delay": _time(1, 60),
    "uart": _between(0, 1),
    "during": _one_of("program", "erase", "write"),
    "nth": _between(1, 10**9),
    "progress": _between(0.0, 1.0),
    "then": _one_of("boot", "off"),
}

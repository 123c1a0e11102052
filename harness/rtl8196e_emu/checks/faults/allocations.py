# SPDX-License-Identifier: MIT
"""The fault no-memory, which the checker carries out where it follows the allocators' calls."""

from collections.abc import Mapping

from ...emulator import protocol
from ...emulator.machine import Machine
from ...spec.parameters import Value

_ENDLESS = 2**63 - 1
_PPM = 1_000_000
_NS_PER_US = 1000


def start_failing(machine: Machine, settings: Mapping[str, Value]) -> None:
    end_cycle = _ENDLESS
    if "duration_ns" in settings:
        mhz = int(machine.setup.parameters["cpu.mhz"])
        end_cycle = machine.pause.cycles + int(settings["duration_ns"]) * mhz // _NS_PER_US
    is_single = not settings.keys() & {"duration_ns", "probability", "nth"}
    machine.request(
        protocol.FailAllocations(
            end_cycle,
            count=int(settings.get("count", 1 if is_single else _ENDLESS)),
            chance_ppm=round(float(settings.get("probability", 1)) * _PPM),
            nth=int(settings.get("nth", 0)),
        )
    )

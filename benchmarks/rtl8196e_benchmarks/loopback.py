# SPDX-License-Identifier: MIT
"""Linux TCP over the guest's loopback, on one machine without a peer, in four set-ups."""

import contextlib
import dataclasses
import functools
from collections.abc import Mapping

from rtl8196e_emu.base.units import MILLISECOND, SECOND
from rtl8196e_emu.emulator import protocol
from rtl8196e_emu.emulator.machine import Machine, Setup
from rtl8196e_emu.spec.parameters import catalogue
from rtl8196e_emu.testbed.media import bundled_media
from rtl8196e_emu.testbed.shell import LOGIN_PROMPT, READY_LINE

from . import cache_plugin, host
from .context import Context
from .figures import (
    BenchmarkError,
    Figure,
    Work,
    at_least,
    at_most,
    cost_per_instruction,
    interleave,
    ratio,
)

# Untouched, the loopback moves 64 KiB at a time, and the work is mostly copying.
ETHERNET_FRAMES = "ifconfig lo mtu 1500 && ethtool -K lo tso off >/dev/null"

_START_TRAFFIC = (
    "{ iperf -s >/dev/null & } && until grep -qs ':1389 0*:0000' /proc/net/tcp; do usleep 10000; "
    "done && { iperf -c 127.0.0.1 -t 86400 >/dev/null & } && "
    "until [ $(cat /sys/class/net/lo/statistics/rx_bytes) -gt 500000 ]; do usleep 10000; done"
)
_PATIENCE = 30 * SECOND
_STEP = 10 * MILLISECOND
_MOST_IDLE = 0.02
# Faster set-ups run more, or refilling the host's caches would weigh on their turns alone.
_TURN_LENGTHS = {"ideal": 10, "plugin": 1, "full": 3, "profiling": 3}


class _Traffic:
    """A machine that has booted, and sends to itself for as long as it is run."""

    def __init__(self, machine: Machine, preparation: str) -> None:
        self._machine = machine
        self._wait_for(READY_LINE)
        self._wait_for(LOGIN_PROMPT)
        # The quotes keep the line's echo from matching.
        machine.type(f"{preparation} && {_START_TRAFFIC} && echo flow''ing\n".encode())
        self._wait_for(b"flowing")

    def _wait_for(self, text: bytes) -> None:
        machine = self._machine
        console = machine.run(machine.pause.ns + _PATIENCE, [text]).console
        if text not in console:
            last_words = console[-300:].decode(errors="replace")
            raise BenchmarkError(f"{machine.name}: no {text.decode()!r} after {last_words!r}")

    def run(self, instructions: int) -> Work:
        """Run at least that many."""
        machine = self._machine
        start, seconds = machine.pause, host.cpu_seconds(machine.pid)
        while machine.pause.instructions - start.instructions < instructions:
            end = machine.run(machine.pause.ns + _STEP)
            if end.idle_cycles - start.idle_cycles > _MOST_IDLE * (end.cycles - start.cycles):
                raise BenchmarkError(f"{machine.name}: the loopback traffic has stopped")
        seconds = host.cpu_seconds(machine.pid) - seconds
        return Work(machine.pause.instructions - start.instructions, seconds)


def measure(context: Context, preparation: str = "true") -> list[Figure]:
    artifacts, scale = context.artifacts, context.scale
    media = bundled_media(artifacts)
    ideal = Setup(catalogue().resolve(), media.at_reset(0), "ideal", flash=media.flash)
    checker = {"coherency": True, "call_stacks": True}
    full = dataclasses.replace(ideal, timing="cycle", extras=checker)
    log = context.folder / "plugin.log"
    setups = {
        "ideal": ideal,
        "plugin": cache_plugin.with_plugin(ideal, log),
        "full": full,
        "profiling": dataclasses.replace(full, extras={**checker, "profile": True}),
    }
    with contextlib.ExitStack() as stack:
        machines = {
            name: stack.enter_context(Machine(artifacts.qemu, setup, name))
            for name, setup in setups.items()
        }
        contestants = {
            name: functools.partial(
                _Traffic(machine, preparation).run,
                scale.loopback_instructions * _TURN_LENGTHS[name],
            )
            for name, machine in machines.items()
        }
        machines["profiling"].request(protocol.TakeProfile())  # starts the counting
        stretches = interleave(contestants, scale.short_repeats)
        if not machines["profiling"].request(protocol.TakeProfile()).runs:
            raise BenchmarkError("the profile counted nothing")
    if machines["profiling"].pause.cycles != machines["full"].pause.cycles:
        raise BenchmarkError("profiling changed the number of cycles")
    cache_plugin.Counts.parse(log.read_text()).check(machines["plugin"].pause.instructions)
    return compare(stretches)


def compare(stretches: Mapping[str, list[Work]]) -> list[Figure]:
    costs = {name: cost_per_instruction(name, each) for name, each in stretches.items()}
    return [
        *costs.values(),
        ratio(costs["full"], costs["ideal"]),
        ratio(costs["plugin"], costs["full"], at_least(7)),
        ratio(costs["profiling"], costs["full"], at_most(1.35)),
    ]

# SPDX-License-Identifier: MIT
"""Whole commands, as a user types them: from the script's start to its exit."""

import contextlib
import functools
import subprocess
import tempfile
import time
from collections.abc import Sequence

from rtl8196e_emu.build import project_root

from .context import Context
from .figures import BenchmarkError, Figure, at_most, interleave, lowest, ratio

_DO_NOTHING = ("run", "--exec", "true")


def _wall_seconds(arguments: Sequence[str], copies: int = 1) -> float:
    """Start that many at once, and time them until the last has ended."""
    command = [str(project_root() / "run_guest.sh"), *arguments]
    with tempfile.TemporaryFile() as log, contextlib.ExitStack() as stack:
        start = time.perf_counter()
        processes = []
        for _ in range(copies):
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
            processes.append(stack.enter_context(process))
            stack.callback(process.terminate)
        statuses = [process.wait() for process in processes]
        seconds = time.perf_counter() - start
        if any(statuses):
            log.seek(0)
            output = log.read().decode(errors="replace").strip()
            raise BenchmarkError(f"./run_guest.sh {' '.join(arguments)} failed:\n{output}")
    return seconds


def _warm_up() -> None:
    """Load the programs into the host's page cache, and leave Python's compiled modules."""
    _wall_seconds(_DO_NOTHING)


def measure_start(context: Context) -> list[Figure]:
    _warm_up()
    samples = [_wall_seconds(_DO_NOTHING) for _ in range(context.scale.repeats)]
    return [lowest("first-command", samples, "wall s", at_most(5))]


def measure_concurrent(context: Context) -> list[Figure]:
    if len(context.cores) < 2:
        return []
    seconds = context.scale.concurrent_seconds
    arguments = ["bench", "--workload", "tcp-tx", "--seconds", f"{seconds:g}"]
    # The checker runs all the same, but its findings do not fail the command.
    arguments += ["--coherency", "warn"]
    if context.firmware_kernel:
        arguments += ["--kernel", str(context.firmware_kernel)]
    contestants = {
        name: functools.partial(_wall_seconds, arguments, copies)
        for name, copies in (("one", 1), ("two", 2))
    }
    _warm_up()
    samples = interleave(contestants, context.scale.repeats, warm_up=False)
    one, two = (lowest(name, each, "wall s") for name, each in samples.items())
    return [one, two, ratio(two, one, at_most(2.2))]


def measure_check(context: Context) -> list[Figure]:
    contestants = {name: functools.partial(_wall_seconds, [name]) for name in ("bench", "check")}
    _warm_up()
    samples = interleave(contestants, context.scale.repeats, warm_up=False)
    bench, check = (lowest(name, each, "wall s") for name, each in samples.items())
    return [bench, check, ratio(check, bench, at_most(20))]

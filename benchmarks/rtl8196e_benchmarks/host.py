# SPDX-License-Identifier: MIT
"""The host's view of a process: its CPU time, its memory and its cores."""

import contextlib
import os
import re
import time
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

_CPUCLOCK_SCHED = 2


def cpu_seconds(pid: int) -> float:
    """Of all its threads. Exact while the process waits, and else up to a host tick behind."""
    # The clock that clock_getcpuclockid() names, which Python lacks.
    return time.clock_gettime(~pid << 3 | _CPUCLOCK_SCHED)


def peak_megabytes(pid: int) -> float:
    """The most that has been resident, shared libraries included."""
    status = Path(f"/proc/{pid}/status").read_text()
    [kibibytes] = re.findall(r"^VmHWM:\s+(\d+) kB", status, re.MULTILINE)
    return int(kibibytes) * 1024 / 1e6


def processor_name() -> str:
    match = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return match[1] if match else os.uname().machine


@contextlib.contextmanager
def confined(cores: Collection[int], pids: Iterable[int] = ()) -> Iterator[None]:
    """Keep this process, the children that it starts and `pids` on those cores."""
    before = os.sched_getaffinity(0)
    everyone = (os.getpid(), *pids)
    _set_cores(everyone, cores)
    try:
        yield
    finally:
        _set_cores(everyone, before)


def _set_cores(pids: Iterable[int], cores: Collection[int]) -> None:
    for pid in pids:
        for thread in Path(f"/proc/{pid}/task").glob("*"):
            with contextlib.suppress(ProcessLookupError):
                os.sched_setaffinity(int(thread.name), cores)

# SPDX-License-Identifier: MIT
"""Running compilers and other programs of the host."""

import subprocess
from pathlib import Path

from .figures import BenchmarkError

_LONGEST_COMPLAINT = 2000


def run_tool(*command: str | Path) -> str:
    """Return its standard output."""
    try:
        finished = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
        )
    except FileNotFoundError:
        raise BenchmarkError(f"{command[0]} is missing; ./run_benchmarks.sh installs it") from None
    if finished.returncode:
        raise BenchmarkError(f"{command[0]} failed: {finished.stderr.strip()[:_LONGEST_COMPLAINT]}")
    return finished.stdout

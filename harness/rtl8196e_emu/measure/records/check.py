# SPDX-License-Identifier: MIT
"""What `check` adds to a result file."""

from dataclasses import dataclass

PASSED, FAILED, SKIPPED = "passed", "failed", "skipped"


@dataclass(frozen=True)
class ScenarioResult:
    """`arguments` repeat it alone."""

    name: str
    status: str
    message: str | None
    arguments: list[str]
    guest_seconds: float = 0.0


@dataclass(frozen=True)
class FileCoverage:
    """The numbers of a source file's lines that have code."""

    file: str
    reached: list[int]
    unreached: list[int]

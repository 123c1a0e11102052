# SPDX-License-Identifier: MIT
"""What the checks have found in a run, as text."""

from ..checks.coherency.report import format_findings
from .result import Result

_FULL_REPORTS = 3


def diagnosis(result: Result) -> str:
    """Stalls are left out, as they are shown when they happen."""
    # Missing memory passes for a great many of them.
    lines = [f"note: {each}" for each in result.unknown_registers if not result.missing_memory]
    lines += [f"note: {barrier.message}" for barrier in result.barriers]
    for number, violation in enumerate(result.load_delay_violations):
        lines.append(str(violation) if number < _FULL_REPORTS else f"Also: {violation.headline}")
    lines += map(str, (*result.kernel_reports, *result.uart_overruns))
    lines.append(format_findings(result.findings))
    return "\n".join(filter(None, lines))

# SPDX-License-Identifier: MIT
"""A profile for the terminal, and as Markdown for a pull request."""

from ...bench.summary import summary_line
from ...result import Result, WorkloadResult
from .profile_tables import ProfileTables, repeats_table
from .run_tables import findings_table, known_error_summary
from .table import markdown_text

_TERMINAL_FUNCTIONS = 12
_MARKDOWN_FUNCTIONS = 20
_TERMINAL_ICACHE_ROWS = 6
_MARKDOWN_ICACHE_ROWS = 10


def terminal_report(label: str, workload: WorkloadResult) -> str:
    tables = ProfileTables(workload)
    shown = (
        tables.phases(),
        tables.causes(),
        tables.functions(_TERMINAL_FUNCTIONS),
        tables.statistics(),
    )
    heading = f"\n== {label}: {workload.frames} frames; CPU {tables.cpu_shares()}"
    parts = [heading, *(table.as_text() for table in shown)]
    if icache := tables.icache:
        parts += [icache.summary(), *(each.as_text() for each in icache.all(_TERMINAL_ICACHE_ROWS))]
    return "\n\n".join(parts)


def markdown_report(result: Result, workloads: dict[str, WorkloadResult]) -> str:
    parts = ["## RTL8196E profile", f"Status: **{result.status}**. Seed {result.seed}."]
    if result.error:
        parts.append("Error: " + markdown_text(result.error.message))
    for label, workload in workloads.items():
        tables = ProfileTables(workload)
        summary = " ".join(summary_line(workload).split()[1:])
        parts += [f"### {label}", markdown_text(f"{summary}. CPU: {tables.cpu_shares()}.")]
        if repeats := repeats_table(workload):
            parts.append(repeats.as_markdown())
        details = (tables.causes(), tables.functions(_MARKDOWN_FUNCTIONS), tables.statistics())
        parts += [
            tables.phases().as_markdown(),
            "<details><summary>Causes, functions and statistics</summary>",
            *(table.as_markdown() for table in details),
            "</details>",
        ]
        if icache := tables.icache:
            parts += [
                "<details><summary>I-cache</summary>",
                markdown_text(icache.summary()),
                *(table.as_markdown() for table in icache.all(_MARKDOWN_ICACHE_ROWS)),
                "</details>",
            ]
    if result.findings:
        parts += ["### Coherency findings", findings_table(result).as_markdown()]
    parts.append(markdown_text(known_error_summary(result)))
    return "\n\n".join(parts) + "\n"

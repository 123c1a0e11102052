# SPDX-License-Identifier: MIT
"""A profile for the terminal, and as Markdown for a pull request."""

import dataclasses
import textwrap
from collections.abc import Iterator, Mapping

from ...base.tables import Table, TableRow, markdown_code, markdown_text, number
from ...base.text import one_line
from ...measure.records.workload import WorkloadResult
from ...run.result import Result
from ..compare.intervals import values_of
from ..compare.origin import Origin
from .origin_text import EMULATED, known_error_text, origin_items
from .profile_tables import FIGURE_LABELS, NO_ADVICE, ProfileTables, decimals_of, depth_of, margin
from .run_tables import findings_table

_TERMINAL_FUNCTIONS = 12
_TERMINAL_ICACHE_ROWS = 6
_TERMINAL_WIDTH = 100
_MARKDOWN_FINDINGS = 5


def terminal_report(label: str, workload: WorkloadResult) -> str:
    tables = ProfileTables(workload)
    shown = (
        tables.phases(),
        tables.causes(),
        tables.functions(_TERMINAL_FUNCTIONS),
        tables.statistics(),
    )
    subject = f"{workload.frames} frames" if workload.tool else f"{tables.profile.cycles} cycles"
    if workload.command:
        subject += f" of {one_line(workload.command)}"
    heading = f"\n== {label}: {subject}; CPU {tables.cpu_shares()}"
    parts = [heading, _advice(tables.advice()), *(table.as_text() for table in shown)]
    if icache := tables.icache:
        parts += [icache.summary(), *(each.as_text() for each in icache.all(_TERMINAL_ICACHE_ROWS))]
    return "\n\n".join(parts)


def _advice(table: Table) -> str:
    if not table.rows:
        return NO_ADVICE
    unit = table.headings[1]
    lines = ["Most worth doing:"]
    for rank, row in enumerate(table.rows, 1):
        kind, cycles, share, message = row.cells
        lines.append(f"{rank}. {kind}: {cycles} {unit}, {share} of the busy ones")
        wrapped = textwrap.wrap(
            one_line(message), _TERMINAL_WIDTH, break_long_words=False, break_on_hyphens=False
        )
        lines += [f"   {line}" for line in wrapped]
    return "\n".join(lines)


def markdown_report(result: Result, workloads: dict[str, WorkloadResult]) -> str:
    """Short enough to be read in a pull request; the HTML report has the rest."""
    origin = Origin.of(result)
    items = [*origin_items(origin), _seeds(result, workloads), known_error_text(origin)]
    items += [
        f"{label}: {markdown_code(each.command)}"
        for label, each in workloads.items()
        if each.command
    ]
    parts = ["## RTL8196E profile", EMULATED, "\n".join(f"- {each}" for each in items)]
    for unit, has_traffic in (("cycles", False), ("cycles/frame", True)):
        if alike := {
            key: each for key, each in workloads.items() if bool(each.tool) == has_traffic
        }:
            parts += [table.as_markdown() for table in _side_by_side(alike, unit) if table.rows]
    if any(
        not phase.named and not phase.parent for each in workloads.values() for phase in each.phases
    ):
        parts.append("The code of some phases has no names, so the others hold its cycles.")
    if result.findings:
        parts += _findings(result)
    return "\n\n".join(parts) + "\n"


def _seeds(result: Result, workloads: Mapping[str, WorkloadResult]) -> str:
    if runs := max(
        (len(each.repeats.seeds) for each in workloads.values() if each.repeats), default=0
    ):
        return f"Seeds: {runs}, from {result.seed}. The 95% intervals leave out link layout."
    return f"Seed: {result.seed}, a single run"


def _side_by_side(workloads: Mapping[str, WorkloadResult], unit: str) -> Iterator[Table]:
    """The figures and the phases, with a column for each workload."""
    columns = [_cells(each) for each in workloads.values()]
    parents = {phase.name: phase.parent for each in workloads.values() for phase in each.phases}
    for title, group, labels in (
        ("Figure", "figures", FIGURE_LABELS),
        (f"Phase, {unit}", "phases", {name: name for name in parents}),
    ):
        rows = [
            TableRow(
                [label, *(each[group].get(name, "-") for each in columns)], depth_of(name, parents)
            )
            for name, label in labels.items()
            if any(name in each[group] for each in columns)
        ]
        yield Table([title, *workloads], rows)


def _cells(workload: WorkloadResult) -> dict[str, dict[str, str]]:
    """By group and name. With repeats they are means."""
    # Most of the profile is large, and not shown.
    brief = workload.profile and dataclasses.replace(workload.profile, functions=[], icache=None)
    values = values_of(dataclasses.asdict(dataclasses.replace(workload, profile=brief)))
    unnamed = {phase.name for phase in workload.phases if not phase.named}
    cells: dict[str, dict[str, str]] = {"figures": {}, "phases": {}}
    for group, texts in cells.items():
        for name, value in values[group].items():
            decimals = 0 if group == "phases" else decimals_of(name)
            if group == "phases" and name in unnamed:
                continue
            if not workload.repeats:
                texts[name] = number(value, decimals)
            elif interval := getattr(workload.repeats, group).get(name):
                texts[name] = margin(interval, decimals)
    return cells


def _findings(result: Result) -> list[str]:
    ranked = sorted(result.findings, key=lambda each: (each.known, each.severity != "corruption"))
    shown = findings_table(dataclasses.replace(result, findings=ranked[:_MARKDOWN_FINDINGS]))
    parts = [shown.as_markdown()]
    if rest := len(ranked[_MARKDOWN_FINDINGS:]):
        parts.append(markdown_text(f"The result has {rest} more."))
    return parts

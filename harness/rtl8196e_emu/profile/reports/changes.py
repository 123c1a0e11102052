# SPDX-License-Identifier: MIT
"""A comparison for the terminal, and as Markdown for a pull request."""

import math
from collections.abc import Iterator, Mapping, Sequence

from ...terminal import one_line
from ..comparison import Change, Comparison, WorkloadChanges
from .profile_tables import CAUSE_LABELS, FIGURE_LABELS, depth_of
from .table import Row, Table, markdown_text, number

INSIDE, OUTSIDE = "inside the interval", "significant"
_SINGLE_RUNS = "Both are single runs, so a small change may be luck; --repeat gives intervals."


def terminal_comparison(comparison: Comparison, functions: int) -> str:
    heading = [f"A: {comparison.before.path}", f"B: {comparison.after.path}", *comparison.notes]
    parts = ["\n".join(map(one_line, heading))]
    for workload in comparison.workloads:
        parts.append(f"== {one_line(workload.label)}")
        parts += [table.as_text() for table in _tables(workload, functions)]
    return "\n\n".join([*parts, *_closing(comparison)])


def markdown_comparison(comparison: Comparison, functions: int, verdicts: Sequence[str]) -> str:
    heading = [f"A: {comparison.before.path}", f"B: {comparison.after.path}"]
    heading += [*(f"Note: {note}" for note in comparison.notes), *verdicts]
    parts = ["## RTL8196E comparison", "\n".join(f"- {markdown_text(each)}" for each in heading)]
    for workload in comparison.workloads:
        parts.append(f"### {markdown_text(workload.label)}")
        parts += [table.as_markdown() for table in _tables(workload, functions)]
    return "\n\n".join([*parts, *_closing(comparison)]) + "\n"


def describe(label: str, change: Change) -> str:
    name = FIGURE_LABELS.get(change.name, f"{change.name} cycles/frame")
    values = f"{number(change.before, 2)} to {number(change.after, 2)}"
    return f"{label}: {name} went from {values} ({_percent(change)})"


def _closing(comparison: Comparison) -> list[str]:
    figures = [change for each in comparison.workloads for change in each.groups["figures"]]
    is_open = any(change.difference for change in figures)
    return [_SINGLE_RUNS] if is_open and all(each.margin is None for each in figures) else []


def _tables(workload: WorkloadChanges, functions: int) -> Iterator[Table]:
    groups = workload.groups
    moved = [change for change in groups["functions"] if change.difference][:functions]
    for title, changes, labels, parents, decimals in (
        ("Figure", groups["figures"], FIGURE_LABELS, {}, 2),
        ("Phase, cycles/frame", groups["phases"], {}, workload.parents, 1),
        ("Cause, cycles/frame", groups["causes"], CAUSE_LABELS, {}, 1),
        ("Function, cycles/frame", moved, {}, {}, 1),
    ):
        if changes:
            yield _table(title, changes, labels, parents, decimals)


def _table(
    title: str,
    changes: Sequence[Change],
    labels: Mapping[str, str],
    parents: Mapping[str, str | None],
    decimals: int,
) -> Table:
    has_intervals = any(change.margin is not None for change in changes)
    rows = []
    for change in changes:
        cells = [
            labels.get(change.name, change.name),
            number(change.before, decimals),
            number(change.after, decimals),
            "-" if change.percent is None else f"{change.difference:+.{decimals}f}",
            _percent(change),
        ]
        if has_intervals:
            cells += [number(change.margin, decimals), _verdict(change)]
        rows.append(Row(cells, depth_of(change.name, parents)))
    headings = [title, "A", "B", "change", "%", *(["95% +/-", ""] if has_intervals else [])]
    return Table(headings, rows, [6])


def _percent(change: Change) -> str:
    if change.percent is None:
        return "-"
    return "new" if math.isinf(change.percent) else f"{change.percent:+.1f}%"


def _verdict(change: Change) -> str:
    if change.margin is None or not change.difference:
        return ""
    return INSIDE if change.is_inside_interval else OUTSIDE

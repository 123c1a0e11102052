# SPDX-License-Identifier: MIT
"""A comparison for the terminal, and as Markdown for a pull request."""

import math
from collections.abc import Iterator, Mapping, Sequence

from ...base.tables import Table, TableRow, markdown_text, number
from ...base.text import one_line
from ..compare.comparison import Change, Comparison, Doubt, WorkloadChanges
from .origin_text import EMULATED, known_error_text, origin_items
from .profile_tables import CAUSE_LABELS, FIGURE_LABELS, depth_of

INSIDE, OUTSIDE = "inside the interval", "significant"
_SINGLE_RUNS = "Both are single runs, so a small change may be luck; --repeat gives intervals."
# What stands in the place of OUTSIDE, and the reason in full.
_DOUBTS = {
    Doubt.FAILURE: ("from a failed run", "A run that failed may have measured something else."),
    Doubt.VERSIONS: (
        "measured differently",
        "The rates are measured differently: a version 1 result has what iperf printed, and a "
        "version 2 result the payload that arrived over the time asked for. Healthy runs differ "
        "by a percent or two from that alone. Run the older side again.",
    ),
    Doubt.LAYOUT: (
        "layout not ruled out",
        "The kernels differ, and seeds say nothing about link layout, which alone moves rates by "
        "several percent. To judge a change of that size, use `ab`.",
    ),
}


def terminal_comparison(comparison: Comparison, functions: int) -> str:
    heading = [f"{name}: {side.path}" for name, side in comparison.sides.items()]
    heading += comparison.notes
    heading += [
        f"{name} ended with status {side.origin.ending}"
        for name, side in comparison.sides.items()
        if not side.origin.passed
    ]
    parts = ["\n".join(map(one_line, heading))]
    for workload in comparison.workloads:
        parts.append(f"== {one_line(workload.label)}")
        parts += [table.as_text() for table in _tables(comparison, workload, functions)]
        parts += map(one_line, workload.omissions)
    return "\n\n".join([*parts, *_closing(comparison)])


def markdown_comparison(comparison: Comparison, functions: int, verdicts: Sequence[str]) -> str:
    items = [f"- {markdown_text(each)}" for each in verdicts]
    for name, side in comparison.sides.items():
        items.append(f"- {markdown_text(f'{name}: {side.path}')}")
        items += [f"  - {each}" for each in origin_items(side.origin)]
    items += [f"- Note: {markdown_text(note)}" for note in comparison.notes]
    parts = ["## RTL8196E comparison", EMULATED, "\n".join(items)]
    for workload in comparison.workloads:
        tables = [table.as_markdown() for table in _tables(comparison, workload, functions)]
        parts += [f"### {markdown_text(workload.label)}", *tables[:1]]
        parts += map(markdown_text, workload.omissions)
        if tables[1:]:
            parts += [
                "<details><summary>Where the cycles went</summary>",
                *tables[1:],
                "</details>",
            ]
    errors = dict.fromkeys(known_error_text(side.origin) for side in comparison.sides.values())
    return "\n\n".join([*parts, *_closing(comparison), *errors]) + "\n"


def describe(workload: WorkloadChanges, change: Change) -> str:
    name = FIGURE_LABELS.get(change.name, f"{change.name} {_unit(workload)}")
    values = f"{number(change.before, 2)} to {number(change.after, 2)}"
    return f"{workload.label}: {name} went from {values} ({_percent(change)})"


def _unit(workload: WorkloadChanges) -> str:
    return "cycles/frame" if workload.has_traffic else "cycles"


def _closing(comparison: Comparison) -> list[str]:
    figures = [change for each in comparison.workloads for change in each.groups["figures"]]
    is_open = any(change.difference for change in figures)
    reasons = [_DOUBTS[doubt][1] for doubt in comparison.doubts]
    are_single = is_open and all(each.margin is None for each in figures)
    return [*reasons, _SINGLE_RUNS] if are_single else reasons


def _tables(comparison: Comparison, workload: WorkloadChanges, functions: int) -> Iterator[Table]:
    outside = _DOUBTS[comparison.doubts[0]][0] if comparison.doubts else OUTSIDE
    groups, unit, places = workload.groups, _unit(workload), int(workload.has_traffic)
    moved = [change for change in groups["functions"] if change.difference][:functions]
    for title, changes, labels, parents, decimals in (
        ("Figure", groups["figures"], FIGURE_LABELS, {}, 2),
        (f"Phase, {unit}", groups["phases"], {}, workload.parents, places),
        (f"Cause, {unit}", groups["causes"], CAUSE_LABELS, {}, places),
        (f"Function, {unit}", moved, {}, {}, places),
    ):
        if changes:
            yield _table(title, changes, labels, parents, decimals, outside)


def _table(
    title: str,
    changes: Sequence[Change],
    labels: Mapping[str, str],
    parents: Mapping[str, str | None],
    decimals: int,
    outside: str,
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
            cells += [number(change.margin, decimals), _verdict(change, outside)]
        rows.append(TableRow(cells, depth_of(change.name, parents)))
    headings = [title, "A", "B", "change", "%", *(["95% +/-", ""] if has_intervals else [])]
    return Table(headings, rows, [6])


def _percent(change: Change) -> str:
    if change.percent is None:
        return "-"
    return "new" if math.isinf(change.percent) else f"{change.percent:+.1f}%"


def _verdict(change: Change, outside: str) -> str:
    if change.margin is None or not change.difference:
        return ""
    return INSIDE if change.is_inside_interval else outside

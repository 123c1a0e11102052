# SPDX-License-Identifier: MIT
"""The answer of `ab`, for the terminal and for a pull request."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ...base.tables import Table, TableRow, markdown_code, markdown_text
from ...base.text import one_line
from ...measure.records.ab import AbResult, AbSide
from ...measure.records.workload import BUSY_CYCLES
from ...run.result import Result
from ..compare.origin import Origin
from ..reports.origin_text import EMULATED, known_error_text, short_cause
from ..reports.profile_tables import FIGURE_LABELS

_NAMED_FUNCTIONS = 4
_DIGEST_CHARACTERS = len("sha256:") + 12


def figure_text(decided: AbResult) -> str:
    return FIGURE_LABELS[decided.figure]


def change_text(decided: AbResult) -> str:
    interval = f"{decided.low_percent:+.2f} to {decided.high_percent:+.2f}"
    return f"{decided.change_percent:+.2f}% ({interval})"


def terminal_report(result: Result) -> str:
    if not result.ab:
        return ""
    return "\n".join(["", _table(result.ab).as_text(), "", *map(one_line, _remarks(result.ab))])


def markdown_report(result: Result) -> str:
    origin, baseline = Origin.of(result), result.ab_baseline
    assert baseline
    origins = {"A": replace(origin, **vars(baseline)), "B": origin}
    items = [*map(markdown_text, _remarks(result.ab))]
    if origin.cause:
        items.insert(0, f"**Failed**: {markdown_text(short_cause(origin.cause))}")
    items += [f"{name}: {_images(each.images)}" for name, each in origins.items()]
    command = markdown_code(shlex.join(origin.command))
    items.append(f"Command, with release {origin.version}: {command}")
    before, after = map(known_error_text, origins.values())
    items += [after] if before == after else [f"A: {before}", f"B: {after}"]
    table = [_table(result.ab).as_markdown(), ""] if result.ab else []
    return "\n".join([EMULATED, "", *table, *(f"- {item}" for item in items), ""])


def _table(decided: Sequence[AbResult]) -> Table:
    headings = ["Workload", "Figure", "A", "B", "Change (95% interval)", "Runs a side", "B is"]
    rows = []
    for each in decided:
        decimals = 0 if each.figure == BUSY_CYCLES else 2
        means = (f"{side.mean:.{decimals}f}" for side in (each.a, each.b))
        cells = [*means, change_text(each), str(len(each.a.values)), each.verdict]
        rows.append(TableRow([each.workload, figure_text(each), *cells]))
    return Table(headings, rows, [1, 6])


def _remarks(decided: Sequence[AbResult]) -> Iterator[str]:
    for workload, first in {each.workload: each for each in decided}.items():
        luck = (_luck(each) for each in decided if each.workload == workload)
        yield f"{workload}: {_cycles(first.a, first.b)} {' '.join(luck)}"


def _cycles(a: AbSide, b: AbSide) -> str:
    total = round(b.busy_cycles_per_frame - a.busy_cycles_per_frame)
    text = f"A frame's {a.busy_cycles_per_frame:.0f} busy cycles change by {total:+}"
    if not a.changed_code_cycles_per_frame and not b.changed_code_cycles_per_frame:
        return f"{text}, and no function that ran was changed."
    own = round(b.changed_code_cycles_per_frame - a.changed_code_cycles_per_frame)
    names = list(dict.fromkeys([*b.changed_functions, *a.changed_functions]))
    shown = [*names[:_NAMED_FUNCTIONS], *["..."] * (len(names) > _NAMED_FUNCTIONS)]
    code = f"the changed code ({', '.join(shown)})" if names else "the changed code"
    return f"{text}: {own:+} in {code}, and {total - own:+} elsewhere."


def _luck(decided: AbResult) -> str:
    a, b = (100 * (side.as_linked / side.mean - 1) for side in (decided.a, decided.b))
    figure = figure_text(decided)
    return f"As linked, A's {figure} lies {a:+.1f}% from its mean, and B's {b:+.1f}%."


def _images(images: Mapping[str, str]) -> str:
    return ", ".join(
        f"{markdown_text(name)} {markdown_code(digest[:_DIGEST_CHARACTERS])}"
        for name, digest in images.items()
    )

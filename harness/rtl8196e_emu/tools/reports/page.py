# SPDX-License-Identifier: MIT
"""One HTML page that needs no other file and no network."""

import base64
import hashlib
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2
from markupsafe import Markup

from ...base.text import printable
from ...run.profiler import Profiled
from ...run.result import Result
from ..compare.origin import Origin
from . import charts, run_tables
from .profile_tables import CAUSE_LABELS, NO_ADVICE, ProfileTables, repeats_table
from .stacks import Flame

_TEMPLATES = Path(__file__).with_name("templates")
# Narrower boxes would be most of the page's size.
_LEAST_FLAME_SHARE = 0.0004
_FUNCTIONS, _LINES, _ICACHE_ROWS = 25, 25, 15


@dataclass(frozen=True)
class _Box:
    """`left` and `width` are fractions of the whole; `cause` is its largest."""

    name: str
    depth: int
    left: float
    width: float
    cause: str
    tooltip: str


def html_report(result: Result, workloads: Mapping[str, Profiled], warnings: Sequence[str]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    script = (_TEMPLATES / "flame.js").read_text(encoding="utf-8")
    return environment.get_template("report.html").render(
        result=result,
        command=shlex.join(result.host.command),
        warnings=warnings,
        workloads={label: _workload(profiled) for label, profiled in workloads.items()},
        cause_labels=CAUSE_LABELS,
        no_advice=NO_ADVICE,
        icache_rows=_ICACHE_ROWS,
        chart_size=(charts.WIDTH, charts.HEIGHT),
        findings=run_tables.findings_table(result),
        parameters=run_tables.parameters_table(result),
        known_error=run_tables.known_error_table(),
        known_error_summary=run_tables.known_error_summary(Origin.of(result)),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _workload(profiled: Profiled) -> dict[str, object]:
    tables = ProfileTables(profiled.result)
    timeline = tables.profile.timeline
    plots = (("Throughput with headers, Mbit/s", "mbit_s"), ("Ring slots in use", "ring_occupancy"))
    charted = [charts.chart(title, timeline, field) for title, field in plots if timeline]
    if timeline and not profiled.result.tool:
        has_frames = any(point.rx_mbit_s or point.tx_mbit_s for point in timeline)
        charted = [
            charts.chart("CPU busy, %", timeline, "percent", ["busy"]),
            *charted[:has_frames],
        ]
    return {
        "result": profiled.result,
        "profile": tables.profile,
        "tables": tables,
        "functions": tables.functions(_FUNCTIONS),
        "lines": tables.lines(_LINES),
        "repeats": repeats_table(profiled.result),
        "charts": charted,
        "boxes": _boxes(profiled),
    }


def _boxes(profiled: Profiled) -> list[_Box]:
    root = Flame.of(profiled.account)
    if not (total := root.causes.total()):
        return []
    frames = profiled.result.frames
    boxes = []
    for flame, depth, left in root.boxes(total * _LEAST_FLAME_SHARE):
        cycles, largest = flame.causes.total(), flame.causes.most_common(3)
        amount = f"{cycles / frames:.0f} cycles/frame" if frames else f"{cycles} cycles"
        causes = ", ".join(f"{CAUSE_LABELS[cause]} {part / cycles:.0%}" for cause, part in largest)
        tooltip = f"{flame.name}: {amount}, {cycles / total:.1%} ({causes})"
        boxes.append(_Box(flame.name, depth, left / total, cycles / total, largest[0][0], tooltip))
    return boxes

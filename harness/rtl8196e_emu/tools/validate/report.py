# SPDX-License-Identifier: MIT
"""A validation as a JSON document (docs/accuracy.md), and as text."""

import json
import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ...base.tables import Table, TableRow
from ...base.version import __version__
from ...measure.bench.steady import SHORTEST_SECONDS
from ...spec.parameters import Value
from .readings import NoReading, Reading
from .rows import LinuxMethod, Role, RowKind, SiliconRow

SCHEMA_VERSION = 2
KNOWN_ERROR_FILE = Path(__file__).with_name("known_error.json")

Document = dict[str, Any]


def known_error() -> Document:
    """The validation of the default parameters that ships with the project."""
    document: Document = json.loads(KNOWN_ERROR_FILE.read_text(encoding="utf-8"))
    return document


def build_report(
    rows: Sequence[SiliconRow],
    readings: Mapping[str, Reading | NoReading],
    parameters: Mapping[str, Value],
    seconds: float,
    seed: int,
    repeat: int = 1,
    witness: Mapping[str, int] | None = None,
) -> Document:
    entries = [_entry(row, readings[row.id]) for row in rows]
    rates = [
        each for each in entries if each["kind"] == RowKind.THROUGHPUT and each["model"] is not None
    ]
    groups = {
        "all": rates,
        **{role.value: [each for each in rates if each["role"] == role] for role in Role},
        "cpu_bound": [each for each in rates if not each["at_line_rate"]],
    }
    throughput = {name: _error_statistics(group) for name, group in groups.items()}
    is_steady = seconds >= SHORTEST_SECONDS
    return {
        "schema_version": SCHEMA_VERSION,
        "version": __version__,
        "seconds": seconds,
        "seed": seed,
        "repeat": repeat,
        "steady": is_steady,
        "parameters": dict(parameters),
        "summary": _summary(entries, throughput, is_steady),
        "throughput": throughput,
        "witness": witness,
        "rows": entries,
    }


def _entry(row: SiliconRow, reading: Reading | NoReading) -> Document:
    entry: Document = {
        "id": row.id,
        "role": row.role.value,
        "kind": row.kind.value,
        "quantity": row.quantity,
        "release": row.method.release.name if isinstance(row.method, LinuxMethod) else None,
        "unit": row.unit,
        "at_line_rate": row.at_line_rate,
        "model": None,
        "values": [],
        "silicon": row.silicon,
        "error": None,
        "error_percent": None,
        "tolerance": round(row.tolerance, 4),
        "status": None,
        "reason": None,
        "details": {},
        "spread": row.spread,
        "conditions": row.conditions,
        "source": row.source.url,
    }
    if isinstance(reading, NoReading):
        status = "failed" if reading.failed else "skipped"
        return entry | {"status": status, "reason": reading.reason}
    error = reading.value - row.silicon
    return entry | {
        "model": round(reading.value, 4),
        "values": [round(value, 4) for value in reading.values],
        "error": round(error, 4),
        "error_percent": round(100 * error / row.silicon, 2) if row.relative else None,
        "status": "ok" if abs(error) <= row.tolerance else "missed",
        "details": {name: round(value, 4) for name, value in reading.details.items()},
    }


def _error_statistics(entries: Sequence[Document]) -> Document | None:
    errors = {entry["id"]: abs(entry["error_percent"]) for entry in entries}
    if not errors:
        return None
    return {
        "rows": len(errors),
        "mean_error_percent": round(statistics.fmean(errors.values()), 2),
        "worst_error_percent": max(errors.values()),
        "worst_row": max(errors, key=errors.__getitem__),
    }


def _summary(entries: Sequence[Document], throughput: Document, is_steady: bool) -> str:
    statuses = [entry["status"] for entry in entries]
    ran = statuses.count("ok") + statuses.count("missed")
    text = f"Rows measured: {ran} of {len(entries)}; within tolerance: {statuses.count('ok')}."
    if overall := throughput["all"]:
        figure = "Steady throughput" if is_steady else "Throughput"
        text += (
            f" {figure} (rows: {overall['rows']}) has a mean absolute error of"
            f" {overall['mean_error_percent']:.1f}%, and at worst"
            f" {overall['worst_error_percent']:.1f}% ({overall['worst_row']})."
        )
    if (bound := throughput["cpu_bound"]) and bound["rows"] < overall["rows"]:
        text += f" Without the rows at line rate the mean is {bound['mean_error_percent']:.1f}%."
    if throughput[Role.FIT] and (unfitted := throughput[Role.CHECK]):
        text += f" Without the fitted rows the mean is {unfitted['mean_error_percent']:.1f}%."
    if overall and not is_steady:
        text += f" The runs were too short for steady rates, which take {SHORTEST_SECONDS:g} s."
    return text


def to_json(report: Document) -> str:
    return json.dumps(report, indent=2) + "\n"


def to_text(report: Document) -> str:
    """A table that is Markdown too, then what did not run, the sources and the summary."""
    entries = report["rows"]
    sources = list(dict.fromkeys(entry["source"] for entry in entries))
    headings = ["Row", "Role", "Quantity", "Model", "Seeds", "Silicon", "Unit", "Error", "Source"]
    rows = [TableRow(_cells(entry, sources.index(entry["source"]) + 1)) for entry in entries]

    absent: dict[str, list[str]] = {}
    for entry in entries:
        if entry["reason"]:
            heading = f"{entry['status'].capitalize()}: {' '.join(entry['reason'].split())}"
            absent.setdefault(heading, []).append(entry["id"])
    paragraphs = [
        Table(headings, rows, text_columns=(1, 2, 6, 8)).as_text(ruled=True),
        *(f"{heading}\n  {', '.join(ids)}" for heading, ids in absent.items()),
        "\n".join(f"[{number}]: {url}" for number, url in enumerate(sources, 1)),
        report["summary"],
    ]
    return "\n\n".join(paragraphs) + "\n"


def _cells(entry: Document, source_number: int) -> list[str]:
    if entry["model"] is None:
        model, error = entry["status"], ""
    else:
        model = f"{round(entry['model'], 2) + 0:.4g}"
        if entry["error_percent"] is None:
            error = f"{entry['error']:+.2f} {entry['unit']}"
        else:
            error = f"{round(entry['error_percent'], 1) + 0:+.1f}%"
        if entry["status"] == "missed":
            error = f"missed: {error}"
    silicon, source = f"{entry['silicon']:g}", f"[{source_number}]"
    names = [entry["id"], entry["role"], entry["quantity"]]
    values = entry["values"]
    seeds = f"{min(values):.4g} to {max(values):.4g}" if len(values) > 1 else ""
    return [*names, model, seeds, silicon, entry["unit"], error, source]

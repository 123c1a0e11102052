# SPDX-License-Identifier: MIT
"""The figures as text and as JSON."""

import json
from collections.abc import Mapping, Sequence

from .figures import Figure

SCHEMA_VERSION = 1


def as_text(title: str, figures: Sequence[Figure]) -> str:
    lines = [_line(figure) for figure in figures] or ["  skipped: it needs two cores"]
    return "\n".join(["", title, *lines])


def _line(figure: Figure) -> str:
    remarks = []
    if target := figure.target:
        remarks.append(f"target {target}: {'met' if target.is_met_by(figure.value) else 'MISSED'}")
    if (spread := figure.spread_percent) is not None:
        remarks.append(f"best of {len(figure.samples)}, spread {spread:.0f}%")
    return f"  {figure.name:28}{figure.value:9.2f} {figure.unit:16}{'; '.join(remarks)}".rstrip()


def as_json(conditions: Mapping[str, object], results: Mapping[str, Sequence[Figure]]) -> str:
    document = {
        "schema_version": SCHEMA_VERSION,
        "conditions": conditions,
        "benchmarks": {
            name: {figure.name: _fields(figure) for figure in figures}
            for name, figures in results.items()
        },
    }
    return json.dumps(document, indent=2, allow_nan=False) + "\n"


def _fields(figure: Figure) -> dict[str, object]:
    fields: dict[str, object] = {"value": figure.value, "unit": figure.unit}
    if figure.samples:
        fields["samples"] = figure.samples
    if target := figure.target:
        fields["at_most" if target.is_ceiling else "at_least"] = target.limit
        fields["met"] = target.is_met_by(figure.value)
    return fields

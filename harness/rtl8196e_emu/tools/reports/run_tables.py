# SPDX-License-Identifier: MIT
"""What the reports say of the run as a whole: findings, parameters and the model's error."""

from ...base.tables import Table, TableRow
from ...base.text import as_text
from ...base.version import __version__
from ...run.result import Result
from ...spec.parameters import catalogue
from ..compare.origin import Origin
from ..validate.report import known_error

_ERROR_HEADINGS = ("Measurement", "quantity", "role", "model", "silicon", "unit", "error")


def findings_table(result: Result) -> Table:
    rows = []
    for finding in result.findings:
        sites = (f"{site.role} {site.symbol or site.pc or ''}".strip() for site in finding.sites)
        severity = finding.severity + (", known" if finding.known else "")
        cells = [
            finding.kind,
            severity,
            str(finding.count),
            finding.address or "",
            "; ".join(sites),
        ]
        rows.append(TableRow(cells))
    return Table(["Finding", "severity", "count", "address", "sites"], rows, [1, 3, 4])


def parameters_table(result: Result) -> Table:
    rows = []
    for name, value in result.parameters.items():
        parameter = catalogue().parameters[name]
        default = as_text(parameter.default)
        standing = parameter.standing if value == parameter.default else f"set; default {default}"
        rows.append(TableRow([name, as_text(value), parameter.unit, standing]))
    return Table(["Parameter", "value", "unit", "standing"], rows, [2, 3])


def known_error_table() -> Table:
    rows = [
        TableRow(
            [
                *(row[key] for key in ("id", "quantity", "role")),
                *(_figure(row[key]) for key in ("model", "silicon")),
                row["unit"],
                "-" if row["error_percent"] is None else f"{row['error_percent']:+.1f}%",
            ]
        )
        for row in known_error()["rows"]
    ]
    return Table(_ERROR_HEADINGS, rows, [1, 2, 5])


def known_error_summary(origin: Origin) -> str:
    if origin.timing == "ideal":
        return "This run had ideal timing, so its cycles say nothing about silicon."
    known = known_error()
    text: str = known["summary"]
    if origin.version != __version__:
        text += f" That is of release {__version__}, and this run of {origin.version}."
    others = [
        name
        for name, value in origin.parameters.items()
        if value != known["parameters"].get(name, value) and not name.startswith("emulator.")
    ]
    return f"{text} That was found with other values of {', '.join(others)}." if others else text


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{float(f'{value:.4g}'):g}"

# SPDX-License-Identifier: MIT
"""The shipped validation is that of the present model, and the manual quotes it."""

import pytest

from rtl8196e_emu.base.text import as_text
from rtl8196e_emu.build import project_root
from rtl8196e_emu.spec.parameters import catalogue
from rtl8196e_emu.tools.validate.readings import NoReading, Reading, mean_of
from rtl8196e_emu.tools.validate.report import build_report, known_error, to_text
from rtl8196e_emu.tools.validate.rows import Role, load_rows
from rtl8196e_emu.tools.validate.witness import witness

PAGE = project_root() / "docs/accuracy.md"
STALE = "the accuracy table is stale; CONTRIBUTING.md says how to measure it again"
TIMING_GROUPS = ("cpu.", "icache.", "dcache.", "bus.", "dram.", "uart.")
TIMING_PARAMETERS = [
    each
    for name, each in catalogue().parameters.items()
    if name.startswith(TIMING_GROUPS) and each.standing != "emulator"
]


def test_the_statistics_cover_the_throughput_rows_that_ran():
    rows = load_rows(*Role)
    readings = {row.id: NoReading("absent") for row in rows} | {
        "perf-r0-tx": Reading(69.3 * 1.04),
        "perf-r0-rx": Reading(93.5 * 0.9),
        "k510-legacy-tx": Reading(43.4 * 1.01),
        "perf-ph-kick": Reading(1),
    }
    report = build_report(rows, readings, {}, 2, 0)
    assert report["throughput"]["all"] == {
        "rows": 3,
        "mean_error_percent": 5,
        "worst_error_percent": 10,
        "worst_row": "perf-r0-rx",
    }
    assert report["throughput"]["check"]["mean_error_percent"] == 5.5
    assert report["throughput"]["cpu_bound"]["mean_error_percent"] == 2.5
    assert "too short for steady rates" in report["summary"]
    missed = [row["id"] for row in report["rows"] if row["status"] == "missed"]
    assert missed == ["perf-r0-tx", "perf-ph-kick"]


def test_it_has_every_row_at_the_default_parameters():
    report = known_error()
    assert [(row["id"], row["silicon"]) for row in report["rows"] if row["model"] is not None] == [
        (row.id, row.silicon) for row in load_rows(*Role)
    ]
    assert report["parameters"] == catalogue().resolve(), STALE
    assert report["steady"]
    assert report["repeat"] >= 3


def test_the_models_still_give_the_cycles_that_it_was_measured_with(artifacts):
    assert witness(artifacts, catalogue().resolve()) == known_error()["witness"], STALE


def test_the_witness_sees_a_change_that_no_probe_row_would(artifacts):
    changed = catalogue().resolve({"switch.rx_writes_mbuf": False})
    assert witness(artifacts, changed) != known_error()["witness"]


def test_it_meets_its_targets():
    report = known_error()
    overall = report["throughput"]["all"]
    assert overall["rows"] == 12
    assert overall["mean_error_percent"] <= 4
    assert overall["worst_error_percent"] <= 15


def test_a_row_is_the_mean_of_its_seeds_and_fails_with_any_of_them():
    runs = [Reading(40, {"busy": 90}), Reading(44, {"busy": 100})]
    assert mean_of(runs) == Reading(42, {"busy": 95}, [40, 44])
    assert mean_of([*runs, NoReading("crash", failed=True)]).failed


def test_the_manual_has_its_table():
    assert to_text(known_error()) in PAGE.read_text()


@pytest.mark.parametrize("parameter", TIMING_PARAMETERS, ids=lambda each: each.name)
def test_the_manual_gives_the_standing_of(parameter):
    value = f"{as_text(parameter.default)} {parameter.unit}".strip()
    assert f"| `{parameter.name}` | {value} | {parameter.standing} |" in PAGE.read_text()

# SPDX-License-Identifier: MIT
"""The fitting procedure, on made-up machines whose parameters are known."""

import dataclasses
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from rtl8196e_emu.build import project_root
from rtl8196e_emu.parameters import catalogue
from rtl8196e_emu.validate.fit import FREE_PARAMETERS, FreeParameter, fit, with_defaults
from rtl8196e_emu.validate.readings import NoReading, Reading
from rtl8196e_emu.validate.rows import Role, UnavailableError, load_rows

ROWS = {row.id: row for row in load_rows(Role.FIT)}
FREE = [FreeParameter("a", 10, 10), FreeParameter("b", 10, 10)]
TIME, OTHER_TIME, RATE = "icache-conflict-penalty", "dcache-conflict-penalty", "perf-r0-tx"


def fit_to(formulas, free=FREE, rows=ROWS):
    def measure(points):
        return [
            {name: Reading(formula(**point)) for name, formula in formulas.items()}
            for point in points
        ]

    return fit([rows[name] for name in formulas], free, measure)


def test_it_recovers_the_parameters_from_times_and_rates():
    formulas = {TIME: lambda a, b: 140 + 2 * a, RATE: lambda a, b: 69.3 * 150 / (50 + a + b)}
    assert fit_to(formulas) == {"a": 30, "b": 70}


def test_the_second_step_makes_up_for_a_bend():
    formulas = {TIME: lambda a: 120 + a + a * a / 40}
    assert fit_to(formulas, [FreeParameter("a", 30, 20)])["a"] == pytest.approx(40, abs=0.5)


def test_a_tighter_row_pulls_harder():
    rows = {
        TIME: dataclasses.replace(ROWS[TIME], silicon=100, tolerance=1),
        OTHER_TIME: dataclasses.replace(ROWS[OTHER_TIME], silicon=150, tolerance=2),
    }
    assert fit_to({TIME: lambda a: a, OTHER_TIME: lambda a: a}, FREE[:1], rows) == {"a": 110}


def test_no_value_goes_negative():
    formulas = {TIME: lambda a, b: 250 + a, OTHER_TIME: lambda a, b: 148.5 + a + b}
    assert fit_to(formulas) == {"a": 0, "b": 40}


def test_it_refuses_what_the_rows_cannot_decide():
    with pytest.raises(ValueError, match="1 rows cannot set 2 parameters"):
        fit_to({TIME: lambda a, b: a + b})
    with pytest.raises(ValueError, match="no row depends on b"):
        fit_to({TIME: lambda a, b: a, RATE: lambda a, b: a})
    with pytest.raises(ValueError, match="only fit rows"):
        fit(load_rows(*Role), FREE, measure=None)
    with pytest.raises(UnavailableError, match=f"needs the row {TIME}: no image"):
        fit([ROWS[TIME]], FREE[:1], lambda points: [{TIME: NoReading("no image")}] * len(points))


def test_the_fit_rows_load_without_the_check_rows(monkeypatch):
    opened = []
    read_text = Path.read_text

    def recording(path, **options):
        opened.append(path.name)
        return read_text(path, **options)

    monkeypatch.setattr(Path, "read_text", recording)
    load_rows(Role.FIT)
    assert sorted(opened) == ["fit.toml", "sources.toml"]


def test_what_is_called_fitted_is_what_it_sets():
    fitted = {name for name, each in catalogue().parameters.items() if each.standing == "fitted"}
    assert fitted == {each.name for each in FREE_PARAMETERS}
    assert len(fitted) <= len(ROWS)


def test_writing_changes_the_defaults_alone():
    old = (project_root() / "models/cache/parameters.toml").read_text()
    values = {each.name: 777 + number for number, each in enumerate(FREE_PARAMETERS)}
    new = with_defaults(old, values)
    expected = tomllib.loads(old)
    for name, value in values.items():
        expected[name]["default"] = value
    assert tomllib.loads(new) == expected
    assert len(new.splitlines()) == len(old.splitlines())


@pytest.mark.full
def test_fitting_again_gives_the_defaults(artifacts, firmware):
    """Another build of the guest's programs has other luck, which moves the values a little."""
    fitted = subprocess.run(
        [sys.executable, "-m", "rtl8196e_emu.validate.fit"],
        cwd=project_root() / "harness",
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    values = dict(line.split(" = ") for line in fitted.stdout.splitlines())
    defaults = catalogue().resolve()
    for each in FREE_PARAMETERS:
        assert float(values[each.name]) == pytest.approx(defaults[each.name], abs=each.stride / 4)

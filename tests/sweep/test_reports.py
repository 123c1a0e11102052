# SPDX-License-Identifier: MIT
"""The output folder, its CSV, tables and plots, and `--page`."""

import csv
import io
import json
import shutil
from pathlib import Path

import pytest
from matplotlib.image import imread

from rtl8196e_emu.errors import InputError
from rtl8196e_emu.sweep.description import load_sweep
from rtl8196e_emu.sweep.folder import Folder
from rtl8196e_emu.sweep.groups import groups_of
from rtl8196e_emu.sweep.page import Page
from rtl8196e_emu.sweep.plots import plot_of
from rtl8196e_emu.sweep.rows import Record, rows_of, to_csv
from rtl8196e_emu.sweep.tables import table_of

SAMPLES = Path(__file__).with_name("samples")
TWO_CASES = """
    [options]
    workload = "tcp-tx"
    [grid]
    seed = [0, 1]
    [[case]]
    name = "old"
    [[case]]
    name = 'new $\\frac$ | *'
    [[table]]
    name = "t"
    figures = ["mbit_s", "change.mbit_s"]
    [[plot]]
    name = "p"
    figures = "mbit_s"
"""


def rows_with(sweep, *rates, failed=()):
    records = [
        Record("failed" if index in failed else "ok", figures={"tcp-tx": {"mbit_s": rate}})
        for index, rate in enumerate(rates)
    ]
    return list(rows_of(sweep.points, records))


def cells(sweep, rows):
    [view] = sweep.tables
    return [row.cells[2:] for row in table_of(view, groups_of(view, rows, sweep.axes)).rows]


def test_a_folder_of_version_1_still_gives_its_rows():
    sweep, stored = load_sweep(SAMPLES / "sweep-v1.toml"), SAMPLES / "output-v1"
    folder = Folder(stored, sweep)
    runs = json.loads((stored / "sweep.json").read_text())["runs"]
    records = [folder.recall(run["key"], []) for run in runs]
    assert [record.status for record in records] == ["ok", "ok", "ok", "failed"]
    rows = csv.DictReader(io.StringIO(to_csv(list(rows_of(sweep.points, records)), sweep.axes)))
    stored_rows = csv.DictReader(io.StringIO((stored / "results.csv").read_text()))
    for row, stored_row in zip(rows, stored_rows, strict=True):
        assert row.items() >= stored_row.items()


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("results.csv", "mine", "neither empty nor the output of a sweep"),
        ("sweep.json", '{"schema_version": 2}', "this release reads 1"),
        ("sweep.json", "[1", "damaged"),
        ("sweep.json", '{"schema_version": 1}', "not a sweep's"),
        ("sweep.json", '{"schema_version": 1, "runs": 3, "plots": []}', "not a sweep's"),
    ],
)
def test_a_foreign_folder_is_refused(load, tmp_path, name, text, complaint):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text(text)
    with pytest.raises(InputError, match=complaint):
        Folder(tmp_path / "out", load(TWO_CASES))


def test_the_folder_holds_no_input_and_serves_one_sweep_at_a_time(load, tmp_path):
    sweep = load(TWO_CASES)
    with pytest.raises(InputError, match="holds the input"):
        Folder(tmp_path, sweep)
    first, second = (Folder(tmp_path / "out", sweep) for _ in range(2))
    with first.claimed(), pytest.raises(InputError, match="another sweep"), second.claimed():
        pass


def test_a_plot_that_the_file_no_longer_has_is_removed(load, tmp_path):
    out = shutil.copytree(SAMPLES / "output-v1", tmp_path / "out")
    for name in ("rates.png", "mine.png"):
        (out / name).touch()
    Folder(out, load(TWO_CASES)).write_index(["key"] * 4, [Record("pending")] * 4)
    assert [path.name for path in out.glob("*.png")] == ["mine.png"]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+2", "@SUM(A1)", " =1", "\t=1", "a;=1"])
def test_no_text_becomes_a_formula(load, text):
    sweep = load(f"[[case]]\nname = {json.dumps(text)}\nworkload = 'tcp-tx'")
    record = Record("failed", f"{text}\r\n=2", figures={"tcp-tx": {"mbit_s": -1.5}})
    [row] = csv.DictReader(io.StringIO(to_csv(list(rows_of(sweep.points, [record])), [])))
    for cell in (*row["case"].split(";"), *row["error"].split(";")):
        assert cell.lstrip()[0] not in "=+-@"
    assert "\n" not in row["error"]
    assert row["mbit_s"] == "-1.5"


def test_seeds_are_averaged_and_changes_are_paired_by_seed(load):
    sweep = load(TWO_CASES)
    assert cells(sweep, rows_with(sweep, 50, 100, 55, 110)) == [
        ("75.0 ±25.0", ""),
        ("82.5 ±27.5", "+10.0 ±0.0"),
    ]


def test_a_failed_run_stays_out_of_the_mean_and_is_counted(load):
    sweep = load(TWO_CASES)
    assert cells(sweep, rows_with(sweep, 50, 100, 1, 110, failed=[2]))[1] == (
        "110",
        "+10.0",
        "1 failed",
    )


@pytest.mark.parametrize("x", ["case", "seed", "workload"])
def test_a_plot_follows_its_figures(load, x):
    sweep = load(f"{TWO_CASES}x = '{x}'")
    [view] = sweep.plots

    def coloured_pixels(rows):
        image = imread(io.BytesIO(plot_of(view, groups_of(view, rows, sweep.axes))))
        return (abs(image[..., 0] - image[..., 2]) > 0.3).sum()

    empty = coloured_pixels(rows_with(sweep, 1, 2, 3, 4, failed=range(4)))
    assert coloured_pixels(rows_with(sweep, 1, 2, 3, 4)) > empty + 200


def test_a_page_changes_only_between_its_marks(load, tmp_path):
    path = tmp_path / "page.md"
    before, after = b"caf\xe9\r\n", b"\r\n![](p.png)\r\n"
    path.write_bytes(before + b"<!-- table: t -->\r\nstale<!-- end -->" + after)
    for _ in range(2):
        Page(path, load(TWO_CASES)).update({"t": "| \\1 |"}, {"p.png": b"image"})
    table = b"<!-- table: t -->\r\n\r\n| \\1 |\r\n\r\n<!-- end -->"
    assert path.read_bytes() == before + table + after
    assert (tmp_path / "p.png").read_bytes() == b"image"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("prose", "it has no <!-- table"),
        ("<!-- table: other --><!-- end -->", "no table 'other'"),
        ("<!-- table: t -->prose<!-- table: t --><!-- end -->", "lacks its <!-- end -->"),
    ],
)
def test_a_page_with_wrong_marks_is_refused(load, tmp_path, text, complaint):
    (tmp_path / "page.md").write_text(text)
    with pytest.raises(InputError, match=complaint):
        Page(tmp_path / "page.md", load(TWO_CASES))

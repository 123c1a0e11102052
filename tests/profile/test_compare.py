# SPDX-License-Identifier: MIT
"""The command `compare`, and the intervals behind it."""

import copy
import dataclasses
import json
from pathlib import Path

import pytest

from rtl8196e_emu.cli import main
from rtl8196e_emu.profile.intervals import (
    interval_of,
    intervals_over,
    margin_of_difference,
    student_t,
)

SAMPLE = Path(__file__).parent / "samples/profile-v1.json"
BENCH_SAMPLE = Path(__file__).parents[1] / "harness/samples/result-v1.json"


def result(*rates, kick=400.0, **changes):
    """The sample, with one run for each rate."""
    document = json.loads(SAMPLE.read_text()) | changes
    for workload in document["workloads"]:
        next(each for each in workload["phases"] if each["name"] == "tx_kick")[
            "cycles_per_frame"
        ] = kick
        runs = [workload | {"tx_mbit_s": rate} for rate in rates]
        workload.update(runs[0], repeats=None)
        if len(runs) > 1:
            workload["repeats"] = {
                group: {name: dataclasses.asdict(each) for name, each in intervals.items()}
                for group, intervals in intervals_over(runs).items()
            }
    return document


@pytest.fixture
def compare(tmp_path, capsys, monkeypatch):
    """Gives the status, the standard output with single spaces, and the standard error."""
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def compare(before, after, *options):
        paths = [tmp_path / "a.json", tmp_path / "b.json"]
        for path, document in zip(paths, (before, after), strict=True):
            path.write_text(document if isinstance(document, str) else json.dumps(document))
        status = main(["compare", *map(str, (*paths, *options))])
        out, err = capsys.readouterr()
        return status, [" ".join(line.split()) for line in out.splitlines()], err

    return compare


def test_it_shows_what_moved_by_workload_phase_and_function(compare):
    after = result(63, kick=500, seed=5)
    function = after["workloads"][0]["profile"]["functions"][0]
    was = function["cycles_per_frame"]
    function["cycles_per_frame"] *= 2
    status, lines, _ = compare(result(70), after)
    assert status == 0
    assert {"== tcp-tx", "seed: 0 -> 5", "TX Mbit/s 70.00 63.00 -7.00 -10.0%"} <= set(lines)
    assert "tx_kick 400.0 500.0 +100.0 +25.0%" in lines
    assert f"{function['name']} {was:.1f} {2 * was:.1f} {was:+.1f} +100.0%" in lines
    assert "may be luck" in lines[-1]


@pytest.mark.parametrize(
    ("after", "options", "status", "message"),
    [
        (result(70), [], 0, ""),
        (result(90), [], 0, ""),
        (result(66.5), [], 0, ""),
        (result(66.4), [], 1, "tcp-tx: TX Mbit/s went from 70.00 to 66.40 (-5.1%)"),
        (result(70, kick=500), [], 0, ""),
        (result(70, kick=500), ["--phase", "tx_kick"], 1, "tx_kick cycles/frame went from"),
        (result(70, kick=0), [], 0, ""),
        (result(70, kick=0), ["--phase", "tx_kick"], 1, "tcp-tx: tx_kick has cycles in"),
        (result(70), ["--phase", "tx_kik"], 2, "did you mean tx_kick?"),
        (result(None), [], 1, "has no tx_mbit_s"),
        (result(70, status="coherency"), [], 1, "has status coherency"),
        (result(70, status="crash", workloads=[]), [], 1, "has no tcp-tx"),
    ],
)
def test_the_threshold(compare, after, options, status, message):
    ended = compare(result(70), after, "--threshold", "5", *options)
    assert ended[0] == status
    assert message in ended[2]


def test_a_phase_that_never_had_cycles_passes(compare):
    idle = result(70, kick=0)
    assert compare(idle, idle, "--threshold", "5", "--phase", "tx_kick")[0] == 0


def test_the_set_up_includes_faults_and_commands_but_not_their_outcome(compare):
    def disturbed(outcome):
        fault = {"kind": "tx-stall", "settings": {"frame": 100}, "fired": outcome}
        command = {"on": "board", "command": "ethtool -G eth0 rx 4", "output": str(outcome)}
        return result(70, faults=[fault], commands=[command])

    lines = compare(result(70, commands=[]), disturbed(1))[1]
    assert "faults: unset -> tx-stall,frame=100" in lines
    assert "--before: unset -> 'ethtool -G eth0 rx 4'" in lines
    assert not any("->" in line for line in compare(disturbed(1), disturbed(2))[1])


def test_more_busy_cycles_fail_at_the_same_rate(compare):
    after = result(70)
    after["workloads"][0]["cycles_per_frame"] *= 1.1
    status, _, errors = compare(result(70), after, "--threshold", "5")
    assert status == 1
    assert "busy cycles/frame" in errors


@pytest.mark.parametrize(
    ("after", "status", "verdict"),
    [((68, 69, 70), 0, "inside the interval"), ((60, 61, 62), 1, "significant")],
)
def test_a_difference_inside_the_interval_is_luck(compare, after, status, verdict):
    ended = compare(result(69, 70, 71), result(*after), "--threshold", "1")
    assert ended[0] == status
    assert next(line for line in ended[1] if line.startswith("TX Mbit/s")).endswith(verdict)


def test_intervals_agree_with_the_tables():
    assert [student_t(n) for n in (1, 10, 11, 30)] == pytest.approx(
        [12.706, 2.228, 2.201, 2.042], abs=0.003
    )
    interval = interval_of([69, 70, 71])
    assert (interval.low, interval.high) == pytest.approx((67.516, 72.484), abs=0.001)
    # Equal variances of 1 and four degrees of freedom.
    assert margin_of_difference([1, 2, 3], [7, 8, 9]) == pytest.approx(2.776 * (2 / 3) ** 0.5)
    assert margin_of_difference([1, 2, 3], [7]) == pytest.approx(4.303 * (4 / 3) ** 0.5)
    assert margin_of_difference([1], [7]) is None


def test_addresses_of_different_kernels_are_not_matched(compare):
    before = result(70)
    before["workloads"][0]["profile"]["functions"][0]["name"] = "0x80001000"
    after = copy.deepcopy(before) | {"images": {"kernel": "sha256:other"}}
    after["workloads"][0]["profile"]["functions"][0]["name"] = "0x80002000"
    assert not any("0x8000" in line for line in compare(before, after)[1])


def test_a_bench_result_compares_with_a_profile(compare):
    status, lines, _ = compare(BENCH_SAMPLE.read_text(), SAMPLE.read_text())
    assert status == 0
    assert any(line.startswith("TX Mbit/s") for line in lines)
    assert not any(line.startswith("Phase") for line in lines)


def test_markdown_has_the_verdict_and_replaces_no_input(compare, tmp_path):
    options = ("--threshold", "1", "--markdown")
    assert compare(result(70), result(63), *options, tmp_path / "out.md")[0] == 1
    markdown = (tmp_path / "out.md").read_text()
    assert "| TX Mbit/s | 70.00 | 63.00 | -7.00 | -10.0% |" in markdown
    assert "- Failed: tcp-tx" in markdown
    assert compare(result(70), result(63), *options, tmp_path / "a.json")[0] == 2
    assert json.loads((tmp_path / "a.json").read_text()) == result(70)


@pytest.mark.parametrize(
    ("after", "message"),
    [
        ("", "not valid JSON"),
        ("[]", "not a result file"),
        (result(70, schema_version=2), "this release reads 1"),
        (result("fast"), "tx_mbit_s is not a number"),
        (result(float("nan")), "tx_mbit_s is not a number"),
        (result(70) | {"workloads": [{}]}, "'name' is missing"),
        (result(70, workloads=[]), "no workload in common"),
    ],
)
def test_a_bad_file_is_named(compare, after, message):
    status, _, errors = compare(result(70), after)
    assert status == 2
    assert "b.json" in errors
    assert message in errors


def test_a_profile_keeps_every_field_of_version_1(profiled):
    old, new = json.loads(SAMPLE.read_text())["workloads"][0], profiled.workloads["tcp-tx"]
    assert old.keys() <= new.keys()
    assert old["phases"][0].keys() <= new["phases"][0].keys()
    assert {each["name"] for each in old["phases"]} <= {each["name"] for each in new["phases"]}
    for key, value in old["profile"].items():
        if isinstance(value, list):
            assert value[0].keys() <= new["profile"][key][0].keys()
        elif isinstance(value, dict):
            assert value.keys() <= new["profile"][key].keys()

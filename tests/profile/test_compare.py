# SPDX-License-Identifier: MIT
"""The command `compare`, and the intervals behind it."""

import copy
import dataclasses
import json
import random
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from rtl8196e_emu.cli import main
from rtl8196e_emu.run.result import SCHEMA_VERSION
from rtl8196e_emu.tools.compare.intervals import (
    interval_of,
    intervals_over,
    margin_of_difference,
    student_t,
)
from rtl8196e_emu.tools.compare.stored import READABLE_VERSIONS

SAMPLE = Path(__file__).parent / "samples/profile-v1.json"
BENCH_SAMPLE = Path(__file__).parents[1] / "harness/samples/result-v1.json"
OTHER_KERNEL = {"kernel": "sha256:other"}
FAILURE = {"status": "failed", "error": {"message": "the sender died", "console": []}}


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


def with_workload(document, **changes):
    document["workloads"][0].update(changes)
    return document


def with_phases(document, *names, **changes):
    for phase in document["workloads"][0]["phases"]:
        if phase["name"] in names:
            phase.update(changes)
    return document


def without_symbols(**changes):
    """As the first release stored such a profile."""
    document = result(70, **changes)
    [workload] = document["workloads"]
    contexts = ("hard_irq", "syscall", "other_kernel", "user", "idle")
    named = [each["name"] for each in workload["phases"] if each["name"] not in contexts]
    with_phases(document, *named, cycles_per_frame=0, cycles=0)
    with_phases(document, "syscall", cycles_per_frame=50_000)
    workload["profile"]["cpu_percent"]["softirq"] = None
    for function in workload["profile"]["functions"]:
        function["name"] = function["address"]
    return document


def row(lines, name):
    return next((line for line in lines if line.startswith(f"{name} ")), None)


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
    [
        ((69, 69.5, 70), 0, "inside the interval"),
        ((68, 69, 70), 1, "inside the interval"),
        ((60, 61, 62), 1, "significant"),
    ],
)
def test_the_interval_tells_luck_and_the_mean_decides(compare, after, status, verdict):
    ended = compare(result(69, 70, 71), result(*after), "--threshold", "1")
    assert ended[0] == status
    assert row(ended[1], "TX Mbit/s").endswith(verdict)


def test_a_wide_interval_excuses_no_loss(compare):
    after = result(92.7, 92.7, 18.8, 14.2, 19.8)
    status, _, errors = compare(result(*[92.7] * 5), after, "--threshold", "2")
    assert status == 1
    assert "went from 92.70 to 47.64 (-48.6%)" in errors


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        (result(70, **FAILURE), result(70), "a.json has status failed: the sender died"),
        (result(70, status="crash", workloads=[]), result(70), "a.json has status crash"),
        (result(None), result(70), "a.json has no tx_mbit_s"),
        (result(None), result(None), "neither result has a rate"),
        (result(0), result(70), "a.json is no baseline"),
        (result(70, 0), result(40), "a.json is no baseline"),
        (result(70), result(70, None, 70), "b.json has no tx_mbit_s for tcp-tx from every run"),
        (result(70), with_workload(result(70), cycles_per_frame=None), "no busy_cycles_per_frame"),
        (result(70), with_workload(result(70), error="it fell silent"), "it fell silent"),
        (result(70), with_workload(result(70), seconds=3), "not alike: seconds: 0.5 -> 3"),
        (result(70), with_workload(result(70), tool="iperf3"), "not alike: tool"),
        (result(70), with_workload(result(70), streams=4), "not alike: streams"),
        (result(70), with_workload(result(70), rate="70M"), "not alike: rate"),
        (result(70), with_workload(result(70), length=64), "not alike: length"),
        (result(70), result(90, timing="ideal"), "not alike: timing"),
    ],
)
def test_only_sound_runs_of_the_same_work_pass(compare, before, after, message):
    status, _, errors = compare(before, after, "--threshold", "5")
    assert status == 1
    assert message in errors


@pytest.mark.parametrize(
    ("changes", "verdict", "reason"),
    [
        ({"images": OTHER_KERNEL}, "layout not ruled out", "seeds say nothing about link layout"),
        ({"schema_version": 2}, "measured differently", "a version 1 result has what iperf"),
        (FAILURE, "from a failed run", "B ended with status failed: the sender died"),
    ],
)
def test_seeds_vouch_for_nothing_but_luck(compare, tmp_path, changes, verdict, reason):
    before, after = result(70, 70.1, 69.9), result(75, 75.1, 74.9, **changes)
    status, lines, _ = compare(before, after, "--markdown", tmp_path / "out.md")
    assert status == 0
    assert row(lines, "TX Mbit/s").endswith(verdict)
    assert any(reason in line for line in lines)
    assert "significant" not in "".join(lines) + (tmp_path / "out.md").read_text()


def test_version_2_compares_as_version_1_does(compare):
    sides = (result(*rates, schema_version=2) for rates in ((69, 70, 71), (60, 61, 62)))
    assert row(compare(*sides)[1], "TX Mbit/s").endswith("significant")
    assert SCHEMA_VERSION in READABLE_VERSIONS


def test_many_rows_do_not_make_luck_significant(compare):
    luck = random.Random(0)

    def noisy():
        document = result(*[70] * 5)
        document["workloads"][0]["repeats"]["functions"] = {
            f"f{number}": {"values": [luck.gauss(100, 5) for _ in range(5)]}
            for number in range(200)
        }
        return document

    outputs = ["".join(compare(noisy(), noisy())[1]) for _ in range(20)]
    assert all("inside the interval" in each for each in outputs)
    # Row by row, every comparison would have about ten.
    assert sum("significant" in each for each in outputs) <= 1


@pytest.mark.parametrize("images", [{}, {"images": OTHER_KERNEL}])
def test_phases_and_functions_need_symbols_on_both_sides(compare, images):
    nameless = without_symbols(**images)
    for side, sides in (("A", (nameless, result(70))), ("B", (result(70), nameless))):
        status, lines, _ = compare(*sides, "--threshold", "5")
        assert status == 0
        assert [row(lines, each) for each in ("syscall", "tcp_ip", "Function,")] == [None] * 3
        assert row(lines, "I-miss").endswith("+0.0%")
        assert any(f"not comparable: the kernel of {side} has no symbols" in x for x in lines)
        status, _, errors = compare(*sides, "--threshold", "5", "--phase", "syscall")
        assert status == 1
        assert "--phase syscall cannot be checked" in errors


def test_without_any_symbols_only_the_contexts_compare(compare):
    sides = without_symbols(), without_symbols(images=OTHER_KERNEL)
    status, lines, errors = compare(*sides, "--threshold", "5", "--phase", "start_xmit")
    assert row(lines, "syscall") == "syscall 50000.0 50000.0 +0.0 +0.0%"
    assert row(lines, "start_xmit") is None
    assert status == 1
    assert "--phase start_xmit cannot be checked" in errors


@pytest.mark.parametrize("field", [{}, {"named": False}])
@pytest.mark.parametrize(
    ("renamed", "kept", "dropped"),
    [("rx_rearm", "napi_poll", "rx_invalidate"), ("start_xmit", "I-miss", "tcp_ip")],
)
def test_a_phase_without_a_name_spoils_its_siblings(compare, field, renamed, kept, dropped):
    after = with_phases(result(70, images=OTHER_KERNEL), renamed, cycles_per_frame=0, **field)
    lines = compare(result(70), after)[1]
    assert row(lines, kept).endswith("+0.0%")
    assert (row(lines, renamed), row(lines, dropped)) == (None, None)
    assert any(line.endswith(f"not comparable: B has no names for {renamed}.") for line in lines)


def test_a_phase_that_is_found_but_no_longer_runs_is_a_change(compare):
    after = with_phases(result(70, kick=0, images=OTHER_KERNEL), "tx_kick", named=True)
    assert row(compare(result(70), after)[1], "tx_kick") == "tx_kick 400.0 0.0 -400.0 -100.0%"


def test_a_phase_that_neither_side_found_cannot_pass(compare):
    unnamed = with_phases(result(70, kick=0), "tx_kick", named=False)
    assert compare(unnamed, unnamed, "--threshold", "5", "--phase", "tx_kick")[0] == 1


def test_a_function_that_a_short_map_lacks_has_not_vanished(compare):
    after = result(70, images=OTHER_KERNEL)
    memcpy, _, tcp_ack = after["workloads"][0]["profile"]["functions"]
    memcpy["cycles_per_frame"] *= 2
    tcp_ack["name"] = tcp_ack["address"]
    lines = compare(result(70), after)[1]
    assert row(lines, "memcpy").endswith("+100.0%")
    assert (row(lines, "tcp_ack"), row(lines, "[unnamed")) == (None, None)
    tcp_ack["name"] = "tcp_ack_renamed"
    assert row(compare(result(70), after)[1], "tcp_ack").endswith("-100.0%")


def test_the_set_up_includes_what_built_the_kernel(compare):
    plain = result(70, kernel_options=[])
    moved = result(70, kernel_options=["--layout-offset=2048"], images=OTHER_KERNEL)
    assert "kernel_options: none -> --layout-offset=2048" in compare(plain, moved)[1]
    assert "kernel_options: unset -> --layout-offset=2048" in compare(result(70), moved)[1]
    assert not any("->" in line for line in compare(result(70), plain)[1])


def test_markdown_says_where_each_side_comes_from(compare, tmp_path):
    markup = "<b>*a* [b](c) `d`\n# e"
    after = result(
        70,
        status="failed",
        error={"message": markup},
        host={"command": ["rtl8196e-emu", "bench", "--before", markup]},
        kernel_options=["--append=*quiet*"],
        images=OTHER_KERNEL,
    )
    before = result(70, host={"command": ["rtl8196e-emu", "profile", "--out", "a b"]})
    compare(before, after, "--markdown", tmp_path / "out.md")
    page = MarkdownIt().render((tmp_path / "out.md").read_text()).replace("\u200b", "")
    for text in (
        "figures are emulated",
        before["images"]["kernel"],
        "<code>sha256:other</code>, built with <code>'--append=*quiet*'</code>",
        "<strong>failed</strong>: &lt;b&gt;*a* [b](c) `d`\\n# e",
        "rtl8196e-emu 0.1.0",
        "<code>rtl8196e-emu profile --out 'a b'</code>",
        "--before '&lt;b&gt;*a* [b](c) `d`\\n# e'",
        "mean absolute error",
    ):
        assert text in page


def test_intervals_agree_with_the_tables():
    assert [student_t(n) for n in (1, 10, 11, 30)] == pytest.approx(
        [12.706, 2.228, 2.201, 2.042], abs=0.003
    )
    assert [student_t(n, 0.001) for n in (1, 4, 9)] == [636.619, 8.610, 4.781]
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
        (result(70, schema_version=3), "this release reads 1 and 2"),
        (result(70, kernel_options="--imem=none"), "got `str` - at `$.kernel_options`"),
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


@pytest.mark.full
def test_a_stock_kernel_without_symbols_has_no_phases_to_compare(
    compare, emulator, firmware, tmp_path
):
    options = ("--workload", "tcp-tx", "--seconds", "0.1", "--coherency", "off")
    old, new = (
        emulator("profile", "--out", tmp_path / name, "--kernel", firmware.kernel(name), *options)
        for name in ("v3.0.0", "v3.1.1")
    )
    named = [each["name"] for each in old.result["workloads"][0]["phases"] if each["named"]]
    assert named == ["hard_irq", "syscall", "other_kernel", "user", "idle"]
    summary = (tmp_path / "v3.0.0/summary.md").read_text()
    assert "has no names" in summary
    assert "tcp_ip" not in summary
    lines = compare(old.result, new.result)[1]
    assert "Phases and functions are not comparable: the kernel of A has no symbols." in lines
    assert (row(lines, "syscall"), row(lines, "tcp_ip")) == (None, None)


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


def test_user_code_counts_as_one_where_only_one_side_knows_the_programs(compare):
    def with_user_code(*names):
        document = result(70)
        functions = document["workloads"][0]["profile"]["functions"]
        functions += [functions[0] | {"name": name, "cycles_per_frame": 100.0} for name in names]
        return document

    old = with_user_code("user:0x00400100", "user:0x00400200")
    _, lines, _ = compare(old, with_user_code("user:iperf/main", "user:iperf/write", "user:a/b"))
    [moved] = (line for line in lines if line.startswith("user:"))
    assert moved.startswith("user:[all] ")
    assert " +100.0 " in moved

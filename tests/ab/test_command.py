# SPDX-License-Identifier: MIT
"""The command `ab`, in runs too short for its usual precision."""

from pathlib import Path

import pytest

from rtl8196e_emu.base.secrecy import without_secrets
from rtl8196e_emu.options.declaration import Options
from rtl8196e_emu.tools.ab.request import AbBench, AbOptions, AbRequest

DRIVER = Path(__file__).parents[2] / "linux-driver"
SLOW_LOOP = Path(__file__).with_name("slow-loop.patch")
BRIEF = ("--seconds", 0.3, "--repeat", 2)
LOOP_CYCLES = 550


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--a-args", "--seed 1"], "--a-args: --seed is for both sides"),
        (["--b-args", "--sett a"], "--b-args: there is no option --sett"),
        (["--b-args", "--before 'true"], "--b-args: no closing quotation"),
        (["--b-args", "--streams 0"], "--b-args: --streams must be"),
        (["--b-args", "--pcap wire"], "--pcap belongs to a single run"),
        (["--gdb", "0"], "--gdb belongs to a single run"),
        (["--resume", "snapshot"], "--resume belongs to a single run"),
        (["--driver", DRIVER], "A and B name the drivers"),
        (["--fault", "no-memory"], "needs the checker"),
        (["--within", "0"], "--within must be"),
        (["--repeat", "1"], "--repeat must be 2"),
        (["--markdown", DRIVER / "Makefile"], "would overwrite"),
        (["--markdown", "no/such/page.md"], "does not exist"),
    ],
)
def test_bad_usage_is_refused_before_any_run(unbuilt, tmp_path, options, cause):
    ended = unbuilt("ab", DRIVER, DRIVER, *options, cwd=tmp_path)
    assert (ended.status, ended.result) == (2, None)
    assert cause in ended.stderr.splitlines()[0]


@pytest.mark.parametrize(("path", "cause"), [("my-drver", "my-drver: there is no"), ("", "empty")])
def test_a_side_that_is_missing_is_named(unbuilt, path, cause):
    ended = unbuilt("ab", DRIVER, path)
    assert (ended.status, ended.result) == (2, None)
    assert cause in ended.stderr


@pytest.mark.parametrize(
    ("words", "recorded"),
    [
        (["--a-args", "--login a:pw --seed 1"], ["--a-args", "--login 'a:***' --seed 1"]),
        (["--b-args=--lo'gin'=a:pw"], ["--b-args='--login=a:***'"]),
        (["--b-args", "--login 'a:pw"], ["--b-args", "***"]),
    ],
)
def test_a_password_of_one_side_is_masked(words, recorded):
    assert without_secrets(words) == recorded


@pytest.mark.parametrize(("threshold", "within"), [(None, 5), (9, 5), (1, 1), (0, 0.5)])
def test_a_threshold_gets_an_interval_that_can_judge_it(threshold, within):
    options = AbOptions(within=5, threshold=threshold)
    assert AbRequest((DRIVER, DRIVER), Options(), AbBench(), options).within == within


@pytest.fixture(scope="module")
def slowed(emulator, once):
    """At a rate that both sides reach, so that busy cycles decide."""

    def run(folder):
        ended = emulator(
            *("ab", DRIVER, DRIVER, *BRIEF, "--workload", "udp-tx", "--rate", "10M"),
            *("--b-args", f"--driver-patch '{SLOW_LOOP}' --login root:hunter2"),
            *("--threshold", 0, "--within", 0.01, "--markdown", folder / "ab.md"),
        )
        return ended, (folder / "ab.md").read_text()

    return once("ab-slowed", run)


def test_the_cycles_of_the_changed_code_are_told_apart(slowed):
    [decided] = slowed[0].result["ab"]
    a, b = decided["a"], decided["b"]
    assert decided["figure"] == "busy_cycles_per_frame"
    assert a["changed_functions"] == b["changed_functions"] == ["rtl8196e_start_xmit"]
    added = b["changed_code_cycles_per_frame"] - a["changed_code_cycles_per_frame"]
    assert added == pytest.approx(LOOP_CYCLES, abs=150)


def test_a_threshold_fails_what_may_be_past_it(slowed):
    ended, page = slowed
    assert (ended.status, ended.result["status"]) == (1, "failed")
    assert "past --threshold 0" in ended.result["error"]["message"]
    assert "**Failed**" in page


def test_the_page_says_where_its_figures_come_from(slowed):
    ended, page = slowed
    kernels = [each["images"]["kernel"] for each in (ended.result, ended.result["ab_baseline"])]
    assert kernels[0] != kernels[1]
    for text in ("emulated", "rtl8196e-emu ab", "known error", *(each[:19] for each in kernels)):
        assert text in page
    assert len(page.splitlines()) <= 12
    assert "hunter2" not in page + str(ended.result)


def test_jobs_and_the_hit_path_change_no_figure(emulator, artifacts):
    """The helper path uses no memo, so it is the reference for code and data that are moved."""
    sides = ("ab", artifacts.kernel, artifacts.kernel, *BRIEF, "--workload", "tcp-tx")
    alone = emulator(*sides, "--jobs", 1).passed()
    together = emulator(*sides, "--jobs", 3, "--b-args", "--set emulator.hit_path=helper").passed()
    assert alone.result["ab"] == together.result["ab"]
    [decided] = alone.result["ab"]
    assert decided["a"] == decided["b"]
    assert (decided["change_percent"], decided["verdict"]) == (0, "same")
    assert decided["a"]["as_linked"] != decided["a"]["values"][0]
    assert "measure its start too" in alone.stderr


def test_ideal_timing_gets_no_cache_from_the_layouts(emulator, artifacts):
    sides = ("ab", artifacts.kernel, artifacts.kernel, *BRIEF, "--workload", "tcp-tx")
    [decided] = emulator(*sides, "--timing", "ideal").passed().result["ab"]
    assert decided["a"]["values"][0] == decided["a"]["as_linked"]


def test_a_rate_at_which_iperf_spins_gets_no_verdict(emulator, artifacts):
    sides = ("ab", artifacts.kernel, artifacts.kernel, "--seconds", 0.5, "--workload", "tcp-tx")
    ended = emulator(*sides, "--rate", "20M", "--length", 8192)
    assert (ended.status, ended.result) == (2, None)
    assert "never idle" in ended.stderr


def test_a_side_that_corrupts_data_gets_no_verdict(emulator):
    ended = emulator(
        *("ab", DRIVER, DRIVER, *BRIEF, "--workload", "tcp-tx"),
        *("--b-args", "--bug tx-payload-not-flushed"),
    )
    assert (ended.status, ended.result["ab"]) == (3, [])
    assert ended.result["error"]["message"].startswith("B: ")
    assert "dma-read-stale" in ended.stderr


@pytest.mark.full
def test_images_without_symbols_are_compared(emulator, firmware):
    kernels = map(firmware.kernel, ("v1.0.0", "v3.1.1"))
    options = ("--seconds", 1, "--repeat", 3, "--workload", "tcp-tx", "--coherency", "warn")
    [decided] = emulator("ab", *kernels, *options).passed().result["ab"]
    assert decided["verdict"] == "faster"
    assert decided["a"]["changed_code_cycles_per_frame"] > 0


@pytest.mark.full
def test_a_loop_of_one_percent_is_found_in_another_layout(emulator):
    slower = f"--driver-patch '{SLOW_LOOP}' --layout-offset 4908"
    ended = emulator("ab", DRIVER, DRIVER, "--workload", "tcp-tx", "--b-args", slower)
    [decided] = ended.passed().result["ab"]
    assert decided["verdict"] == "slower"
    assert decided["low_percent"] < -100 * LOOP_CYCLES / decided["a"]["busy_cycles_per_frame"]
    assert decided["high_percent"] > -100 * LOOP_CYCLES / decided["a"]["busy_cycles_per_frame"]
    assert decided["high_percent"] - decided["low_percent"] <= 1

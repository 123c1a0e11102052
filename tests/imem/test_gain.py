# SPDX-License-Identifier: MIT
"""What a selection is worth on the bundled guest. With -rP, these print docs/imem.md's figures."""

import statistics

import pytest

pytestmark = pytest.mark.full

# Spread over one way of the I-cache, and over the words of a line.
OFFSETS = (0, 1636, 3272, 4908, 6544)
# At line rate, iperf's figure for one kernel varies by about this much.
LINE_RATE_NOISE = 0.003
# TCP's start differs more between seeds than the steady rates of two good lists do.
STEADY = ("--seconds", 5)
SEEDS = 3
# Their mean is good to about this much.
MEAN_NOISE = 0.01


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("gain")


@pytest.fixture(scope="module")
def by_time(emulator, folder):
    listed = folder / "by-time.txt"
    emulator("imem", "--out", listed, "--imem", "none", "--by", "time", "--runs", 1).passed()
    return listed


@pytest.fixture(scope="module")
def workloads(emulator, folder):
    """One command, from an empty I-MEM to the rebuilt kernel."""
    listed = folder / "by-misses.txt"
    ended = emulator("imem", "--out", listed, "--imem", "none", "--check", "--coherency", "strict")
    print(ended.passed().stdout, ended.result["host"])
    assert ended.result["findings"] == []
    return {each["name"]: each for each in ended.result["imem"]["workloads"]}


def bench(emulator, *options):
    receiving, sending = emulator("bench", *STEADY, *options).passed().result["workloads"]
    rx_busy = receiving["cycles_per_frame"] * receiving["busy_percent"] / 100
    tx, rx = sending["steady_tx_mbit_s"], receiving["steady_rx_mbit_s"]
    print(*options, f"TX {tx} RX {rx} {rx_busy:.0f}")
    return tx, rx, rx_busy


def test_a_new_choice_sends_a_fifth_faster_and_receives_no_slower(workloads):
    sending, receiving = workloads["tcp-tx"], workloads["tcp-rx"]
    assert sending["rebuilt"]["tx_mbit_s"] >= 1.2 * sending["empty"]["tx_mbit_s"]
    before, after = receiving["empty"], receiving["rebuilt"]
    assert after["rx_mbit_s"] >= (1 - LINE_RATE_NOISE) * before["rx_mbit_s"]
    assert after["busy_cycles_per_frame"] < before["busy_cycles_per_frame"]


def test_so_does_the_bundled_list(emulator):
    tx, rx, rx_busy = bench(emulator)
    empty_tx, empty_rx, empty_rx_busy = bench(emulator, "--imem", "none")
    assert tx >= 1.2 * empty_tx
    assert rx >= (1 - LINE_RATE_NOISE) * empty_rx
    assert rx_busy < empty_rx_busy


@pytest.mark.parametrize(("name", "rate"), [("tcp-tx", "tx_mbit_s"), ("tcp-rx", "rx_mbit_s")])
def test_the_prediction_is_within_three_percent(workloads, name, rate):
    predicted, rebuilt = workloads[name]["predicted"], workloads[name]["rebuilt"]
    assert predicted[rate] == pytest.approx(rebuilt[rate], rel=0.03)


def mean_tx(emulator, *options):
    ended = emulator("bench", "--workload", "tcp-tx", "--repeat", SEEDS, *STEADY, *options)
    rates = ended.passed().result["workloads"][0]["repeats"]["figures"]["steady_tx_mbit_s"]
    print(*options, "TX", rates)
    return rates["mean"]


@pytest.fixture(scope="module")
def leads(emulator, folder, workloads, by_time):
    """Of one choice over a selection by time spent, at each offset."""
    return [
        mean_tx(emulator, "--layout-offset", offset, "--imem", folder / "by-misses.txt")
        / mean_tx(emulator, "--layout-offset", offset, "--imem", by_time)
        - 1
        for offset in OFFSETS
    ]


def test_one_choice_beats_time_spent_across_layouts(leads):
    assert statistics.fmean(leads) > MEAN_NOISE


def test_it_does_so_in_each_layout(leads):
    assert min(leads) > 0

# SPDX-License-Identifier: MIT
"""What a selection is worth on the bundled guest. With -rP, these print docs/imem.md's figures."""

import pytest

pytestmark = pytest.mark.full

# Spread over one way of the I-cache, and over the words of a line.
OFFSETS = (0, 1636, 3272, 4908, 6544)
# At line rate, iperf's figure for one kernel varies by about this much.
LINE_RATE_NOISE = 0.003


@pytest.fixture(scope="module")
def workloads(emulator, tmp_path_factory):
    """One command, from an empty I-MEM to the rebuilt kernel."""
    listed = tmp_path_factory.mktemp("gain") / "imem.txt"
    ended = emulator("imem", "--out", listed, "--imem", "none", "--check", "--coherency", "strict")
    print(ended.passed().stdout, ended.result["host"])
    assert ended.result["findings"] == []
    return {each["name"]: each for each in ended.result["imem"]["workloads"]}


def bench(emulator, *options):
    receiving, sending = emulator("bench", *options).passed().result["workloads"]
    rx_busy = receiving["cycles_per_frame"] * receiving["busy_percent"] / 100
    print(*options, f"TX {sending['tx_mbit_s']} RX {receiving['rx_mbit_s']} {rx_busy:.0f}")
    return sending["tx_mbit_s"], receiving["rx_mbit_s"], rx_busy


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


@pytest.mark.parametrize("offset", OFFSETS)
def test_a_choice_for_its_layout_beats_time_spent(emulator, tmp_path, offset):
    layout, rates = ("--layout-offset", offset), {}
    for criterion in ("misses", "time"):
        listed = tmp_path / f"by-{criterion}.txt"
        options = ("--imem", "none", "--by", criterion, "--seconds", 1)
        emulator("imem", "--out", listed, *options, *layout).passed()
        rates[criterion], _, _ = bench(emulator, *layout, "--imem", listed)
    assert rates["misses"] > rates["time"]

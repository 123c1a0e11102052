# SPDX-License-Identifier: MIT
"""The steady rate leaves out how a workload starts and ends."""

import pytest

from rtl8196e_emu.base.units import MILLISECOND, SECOND
from rtl8196e_emu.measure.bench.flow import Arrivals


def steady_mbit_s(seconds, *stretches):
    """Each stretch is milliseconds at Mbit/s."""
    arrivals = Arrivals()
    arrivals.add(7 * SECOND, 3, 12345)
    for milliseconds, mbit_s in stretches:
        for _ in range(milliseconds // 50):
            frames, octets = arrivals.frames[-1] + mbit_s, arrivals.octets[-1] + 6250 * mbit_s
            arrivals.add(arrivals.ns[-1] + 50 * MILLISECOND, frames, octets)
    total = arrivals.octets[-1] - arrivals.octets[0]
    return arrivals.steady_share(seconds * SECOND) * total * 8 / 1e6


def test_the_launch_the_ramp_and_the_end_do_not_count():
    stretches = (700, 0), (400, 30), (3100, 67), (2500, 70), (100, 94), (900, 0)
    assert steady_mbit_s(6, *stretches) == pytest.approx(70)


@pytest.mark.parametrize("before", [4000, 5000])
def test_a_stall_counts_in_full_wherever_it_lies(before):
    stretches = (before, 70), (500, 0), (5500 - before, 70)
    assert steady_mbit_s(6, *stretches) == pytest.approx(70 * (1 - 0.5 / 2.2), rel=0.02)


def test_no_data_is_no_rate():
    assert steady_mbit_s(6, (7000, 0)) == 0


@pytest.mark.parametrize(
    ("options", "needed"), [(["--seconds", 0.1], 5), (["--seconds", 5, "--rate", "10M"], 8.5)]
)
def test_a_short_run_says_that_it_has_none(booted, options, needed):
    ended = booted("bench", "--workload", "tcp-rx", *options).passed()
    [workload] = ended.result["workloads"]
    assert (workload["steady_rx_mbit_s"], workload["steady_tx_mbit_s"]) == (None, None)
    assert f"too short for a steady rate, which takes {needed} s" in ended.stdout


@pytest.mark.parametrize(
    ("tool", "workload", "options"),
    [
        ("iperf2", "udp-rx", []),
        ("iperf2", "tcp-rx", ["--length", 4096]),
        pytest.param("iperf3", "udp-rx", [], marks=pytest.mark.full),
    ],
)
def test_a_bad_start_lowers_only_the_whole_runs_rate(booted, tool, workload, options):
    """UDP loses what it sends meanwhile. TCP would catch up, so it gets no fault."""
    fault = ["--fault", "loss,direction=rx,frame=100,duration=0.4s"] * (workload == "udp-rx")
    ended = booted(
        *("bench", "--workload", workload, "--tool", tool, "--rate", "5m", "--seconds", 5),
        *options,
        *fault,
    ).passed()
    [measured] = ended.result["workloads"]
    assert measured["steady_rx_mbit_s"] == pytest.approx(5, rel=0.02)
    assert measured["rx_mbit_s"] == pytest.approx(4.6 if fault else 5, rel=0.02)
    assert measured["steady_tx_mbit_s"] is None
    assert f"steady RX {measured['steady_rx_mbit_s']:.2f}" in ended.stdout


@pytest.mark.parametrize(
    ("tool", "workload"),
    [
        ("iperf3", "udp-rx"),
        pytest.param("iperf3", "udp-bidir", marks=pytest.mark.full),
        pytest.param("iperf2", "udp-rx", marks=pytest.mark.full),
    ],
)
def test_datagrams_dropped_behind_the_dma_count_when_they_were_dropped(booted, tool, workload):
    # A sender that rests for a second fails the run.
    streams, seconds = (2, 0.7) if workload == "udp-bidir" else (1, 1.5)
    program = tool.removesuffix("2")
    pause = f"(sleep 1; killall -STOP {program}; sleep {seconds}; killall -CONT {program}) &"
    ended = booted(
        *("bench", "--workload", workload, "--tool", tool, "--rate", "5m", "--seconds", 5),
        *("--streams", streams, "--before", pause),
    ).passed()
    [measured] = ended.result["workloads"]
    offered = 5 * streams
    assert measured["rx_mbit_s"] < 0.95 * offered
    assert measured["steady_rx_mbit_s"] == pytest.approx(offered, rel=0.02)

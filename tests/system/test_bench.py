# SPDX-License-Identifier: MIT
"""`bench` on the bundled guest and on the community's kernel, and the peer that it relies on."""

import json
import statistics
from pathlib import Path

import pytest

from rtl8196e_emu.spec.workloads import TOOLS, WORKLOADS
from rtl8196e_emu.testbed.peer import LINK_DELAY_NS

SAMPLES = Path(__file__).parents[1] / "harness/samples"
# Payload at 100 Mbit/s, with 1448-byte segments and 1470-byte datagrams.
TCP_LINE_RATE, UDP_LINE_RATE = 94.15, 95.71
SEGMENT_BYTES = 1448
# Preamble, a 66-byte frame and its FCS.
ACK_WIRE_NS = (8 + 66 + 4) * 80

# The quick set takes each code path once; the rest of the grid is a long campaign.
QUICK = {
    ("udp-rx", "iperf2"),
    ("tcp-bidir", "iperf2"),
    ("tcp-tx", "iperf3"),
    ("udp-bidir", "iperf3"),
}
GRID = [
    pytest.param(name, tool, marks=() if (name, tool) in QUICK else pytest.mark.full)
    for tool in TOOLS
    for name in WORKLOADS
]


@pytest.fixture(scope="module", params=["bundled", "community"])
def benched(request, emulator, tmp_path_factory):
    """The run without a command, and the path of its capture."""
    capture = tmp_path_factory.mktemp("bench") / "wire.pcapng"
    options = ["--seconds", 1, "--min-mbit", 55, "--pcap", capture]
    if request.param == "community":
        options += ["--kernel", request.getfixturevalue("firmware").kernel()]
    return emulator(*options).passed(), capture, request.param


def iperfs_segments(frames):
    port = (5001).to_bytes(2)
    tcp = (frame for frame in frames if frame.protocol == "tcp")
    return [frame for frame in tcp if port in (frame.segment[:2], frame.segment[2:4])]


@pytest.fixture(scope="module")
def transmission(benched, read_capture):
    """The frames of the second connection, which is tcp-tx, after its slow start."""
    frames = iperfs_segments(read_capture(benched[1]))
    sent = [
        index
        for index, frame in enumerate(frames)
        if frame.sender == "board" and len(frame.tcp_payload) == SEGMENT_BYTES
    ]
    return frames[sent[500] : sent[-1]]


def test_tcp_is_about_as_fast_as_on_silicon(benched):
    ended, _, kernel = benched
    rx, tx = ended.result["workloads"]
    assert (rx["name"], rx["tx_mbit_s"], tx["name"], tx["rx_mbit_s"]) == (
        "tcp-rx",
        None,
        "tcp-tx",
        None,
    )
    assert 88 <= rx["rx_mbit_s"] <= TCP_LINE_RATE
    assert 55 <= tx["tx_mbit_s"] <= (85 if kernel == "community" else TCP_LINE_RATE)
    assert rx["interface"]["rx_errors"] == 0
    assert f"TCP RX {rx['rx_mbit_s']:6.2f} Mbit/s" in ended.stdout
    assert f"TCP TX {tx['tx_mbit_s']:6.2f} Mbit/s" in ended.stdout


def test_frames_and_their_cycles_agree_with_the_wire_and_with_iperf(benched, read_capture):
    ended, capture, _ = benched
    data = [each for each in iperfs_segments(read_capture(capture)) if each.tcp_payload]
    for workload, sender in zip(ended.result["workloads"], ("peer", "board"), strict=True):
        frames = [frame for frame in data if frame.sender == sender]
        assert workload["frames"] == pytest.approx(len(frames), rel=0.01)
        bits_per_frame = 8 * statistics.fmean(len(frame.tcp_payload) for frame in frames)
        mbit_s = bits_per_frame * 400 / workload["cycles_per_frame"]
        # iperf's clock already runs while its client prepares the first write.
        assert mbit_s == pytest.approx(workload["rx_mbit_s"] or workload["tx_mbit_s"], rel=0.04)


def test_the_peer_acknowledges_every_second_segment(transmission):
    acknowledgements = sum(frame.sender == "peer" for frame in transmission)
    assert 1.9 <= (len(transmission) - acknowledgements) / acknowledgements <= 2.2


def test_the_peers_window_does_not_show_that_it_reads_in_batches(transmission):
    """A window that changes would take the board off TCP's fast path."""
    windows = [frame.segment[14:16] for frame in transmission if frame.sender == "peer"]
    steady = windows[len(windows) // 2 :]
    assert steady.count(statistics.mode(steady)) > 0.99 * len(steady) > 200


def test_the_peer_answers_after_its_stated_latency(transmission):
    sent_at, delays = {}, []
    for frame in transmission:
        if frame.sender == "board":
            sent_at[(frame.tcp_sequence + len(frame.tcp_payload)) % 2**32] = frame.ns
        elif frame.tcp_acknowledgement in sent_at:
            delays.append(frame.ns - ACK_WIRE_NS - sent_at[frame.tcp_acknowledgement])
    assert len(delays) > 1000
    assert min(delays) >= 2 * LINK_DELAY_NS
    assert statistics.median(delays) < 2 * LINK_DELAY_NS + 25_000


@pytest.mark.parametrize("version", [1, 2])
def test_the_result_keeps_every_field_of_each_version(benched, version):
    def check(old, new, path):
        if isinstance(old, dict):
            for key in old:
                assert key in new, f"{path}.{key} is gone"
                check(old[key], new[key], f"{path}.{key}")
        elif isinstance(old, list):
            for pair in zip(old, new, strict=False):
                check(*pair, path)
        else:
            assert type(old) is type(new), path

    sample = json.loads((SAMPLES / f"result-v{version}.json").read_text())
    # Only the bundled kernel has them.
    sample.pop("kernel_options", None)
    check(sample, benched[0].result, "result")


def check_workload(board, name, tool):
    workload = WORKLOADS[name]
    measured = board.iperf(name, tool=tool, seconds=0.5 if tool == "iperf2" else 1)
    assert set(measured.rates) == {direction.upper() for direction in workload.directions}
    assert all(0.1 < rate < UDP_LINE_RATE for rate in measured.rates.values())
    assert sum(measured.rates.values()) > 10
    assert measured.checked_bytes > 500_000
    assert (measured.loss_percent is not None) == workload.is_udp
    assert (measured.retransmits is None) == workload.is_udp
    if not workload.is_udp:
        mbit_s = 8 * SEGMENT_BYTES * 400 / measured.cycles_per_frame
        # The rates of two directions add up only as far as they overlap in time.
        assert 0.9 * max(measured.rates.values()) < mbit_s < 1.1 * sum(measured.rates.values())


@pytest.mark.parametrize(("name", "tool"), GRID)
def test_workload_on_the_bundled_guest(board, name, tool):
    check_workload(board, name, tool)


@pytest.mark.parametrize(("name", "tool"), GRID)
def test_workload_on_the_communitys_kernel(community_board, name, tool):
    check_workload(community_board, name, tool)


@pytest.mark.parametrize(("tool", "mega"), [("iperf2", 2**20), ("iperf3", 10**6)])
def test_rate_length_and_streams_reach_iperf(board, tool, mega):
    measured = board.iperf("udp-rx", tool=tool, seconds=1, rate="1M", length=500, streams=2)
    assert measured.rx_mbit_s == pytest.approx(2 * mega / 1e6, rel=0.02)
    assert measured.frames == pytest.approx(2 * mega / (8 * 500), rel=0.03)
    assert measured.loss_percent < 1


def test_a_threshold_fails_the_run_but_not_the_next_workload(booted):
    ended = booted("bench", "--seconds", 0.1, "--min-mbit", 200, "--before", "echo first")
    assert (ended.status, ended.result["status"]) == (1, "failed")
    assert "below --min-mbit 200" in ended.stderr
    assert ended.result["commands"][0]["output"] == "first\n"
    assert len(ended.result["workloads"]) == 2


@pytest.mark.parametrize("tool", TOOLS)
def test_a_board_off_the_network_fails_with_iperfs_words(booted, tool):
    ended = booted(
        "bench", "--workload", "tcp-rx", "--tool", tool, "--before", "ifconfig eth0 down"
    )
    assert (ended.status, ended.result["workloads"][0]["rx_mbit_s"]) == (1, None)
    assert "DMA moved 0 frames; the peer's client said" in ended.result["error"]["message"]

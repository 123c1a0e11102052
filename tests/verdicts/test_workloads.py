# SPDX-License-Identifier: MIT
"""Rates are honest, a broken workload fails, and its data is checked."""

import shutil
import statistics

import pytest

from rtl8196e_emu import CommandError
from rtl8196e_emu.build import project_root

TCP_LINE_RATE = 94.15
IS_LONG = "skb_headlen(skb) > 1000 && skb->data[23]"
TX_START = "\tif (unlikely(rtl8196e_tx_flush("
# The bundled guest's rates over the default 3 s, as the mean of the seeds 0 to 5.
BUNDLED_MBIT_S = {"tcp-rx": 94.1, "tcp-tx": 84.8}


@pytest.mark.parametrize("seeds", [3, pytest.param(6, marks=pytest.mark.full)])
def test_the_bundled_guests_rates_hold_to_3_percent(emulator, seeds):
    workloads = emulator("bench", "--repeat", seeds).passed().result["workloads"]
    for workload, figure in zip(workloads, ("rx_mbit_s", "tx_mbit_s"), strict=True):
        rate = statistics.fmean(workload["repeats"]["figures"][figure]["values"])
        assert rate == pytest.approx(BUNDLED_MBIT_S[workload["name"]], rel=0.03)


@pytest.mark.parametrize(
    ("options", "mbit_s"),
    [
        (("udp-rx", "--rate", "40M", "--fault", "loss,direction=rx,frame=2,duration=2.5s"), 7),
        (("tcp-rx", "--fault", "delay,direction=rx,frame=3,delay=2.5s"), 16.5),
    ],
    ids=["loss", "delay"],
)
def test_time_without_data_counts(booted, options, mbit_s):
    ended = booted("bench", "--min-mbit", 38, "--workload", *options)
    [workload] = ended.result["workloads"]
    assert workload["rx_mbit_s"] == pytest.approx(mbit_s, rel=0.1)
    assert workload["error"] is None, "the fault explains the silence"
    assert ended.status == 1
    assert "below --min-mbit" in ended.result["error"]["message"]


@pytest.mark.parametrize(("streams", "seconds"), [(1, 0.01), (1, 0.1), (8, 0.3)])
def test_no_rate_exceeds_the_wires(board, streams, seconds):
    assert 40 < board.iperf("tcp-rx", streams=streams, seconds=seconds).rx_mbit_s <= TCP_LINE_RATE


@pytest.mark.parametrize(
    ("workload", "tool", "kill", "cause"),
    [
        ("tcp-tx", "iperf2", "killall -9 iperf", "the sender died: iperf on the board"),
        ("udp-tx", "iperf2", "killall iperf", "the sender died: iperf on the board"),
        ("tcp-rx", "iperf2", "killall -9 iperf", "the receiver died: iperf on the board"),
        ("tcp-tx", "iperf3", "killall -9 iperf3", "the sender died: iperf3 on the board"),
    ],
)
def test_an_end_that_dies_fails_the_workload(board, workload, tool, kill, cause):
    board.check(f"(sleep 0.7; {kill}) &")
    with pytest.raises(CommandError, match=cause):
        board.iperf(workload, tool=tool)


@pytest.mark.parametrize(
    ("workload", "tool", "harmless_fault"),
    [("udp-rx", "iperf2", False), ("tcp-tx", "iperf3", False), ("tcp-rx", "iperf2", True)],
)
def test_a_long_silence_fails_unless_a_fault_explains_it(board, workload, tool, harmless_fault):
    if harmless_fault:
        board.inject("loss", frame=20, duration="1ms")
        board.inject("reorder", probability=0.2)
    board.check("(sleep 0.7; ifconfig eth0 down; sleep 1.8; ifconfig eth0 up) &")
    with pytest.raises(CommandError, match=r"no data reached the \w+ for [12]\.\d s"):
        board.iperf(workload, tool=tool, rate="10M")


def test_a_slow_cpu_gets_the_time_that_it_needs_to_start(emulator):
    slow = ("--timing", "ideal", "--set", "cpu.mhz=25")
    ended = emulator("bench", "--workload", "tcp-tx", "--seconds", 0.02, *slow).passed()
    assert ended.result["workloads"][0]["tx_mbit_s"] > 0


def test_a_late_start_is_a_silence_too(board):
    route = f"blackhole {board.peer.address}/32"
    board.check(f"ip route add {route}; (sleep 4; ip route del {route}) &")
    with pytest.raises(CommandError, match="no data reached the board"):
        board.iperf("tcp-rx", seconds=0.1)


@pytest.mark.parametrize("streams", [8, pytest.param(32, marks=pytest.mark.full)])
def test_both_ways_run_at_once_in_many_streams(board, streams):
    buffers = board.peer.check("cat /proc/sys/net/ipv4/tcp_?mem")
    measured = board.iperf("tcp-bidir", streams=streams, seconds=1)
    # One CPU serves both, and one way alone nearly fills it.
    assert sum(measured.rates.values()) < 1.25 * TCP_LINE_RATE
    assert board.peer.check("cat /proc/sys/net/ipv4/tcp_?mem") == buffers


def test_a_receiver_that_never_gets_to_read_fails(board):
    with pytest.raises(CommandError, match="iperf3 on the board read no data"):
        board.iperf("tcp-bidir", tool="iperf3", streams=16, seconds=2)


@pytest.mark.parametrize(("protocol", "cause"), [(17, "never arrives"), (6, "no progress")])
def test_a_board_that_drops_full_frames_fails_despite_a_harmless_fault(
    start_board, tmp_path, protocol, cause
):
    driver = shutil.copytree(project_root() / "linux-driver", tmp_path / "driver")
    source, line = driver / "rtl8196e_rx.c", "\trtl8196e_rx_pass_up("
    misaddress = f"if ({IS_LONG} == {protocol}) skb->data[0] ^= 2;"
    source.write_text(source.read_text().replace(line, f"{misaddress}\n{line}", 1))
    board = start_board(driver=driver, fault="reorder,probability=0.2")
    with pytest.raises(CommandError, match=cause):
        board.iperf("tcp-tx", seconds=0.05)


def test_a_small_ring_loses_no_datagram_of_the_check(board):
    board.check("ethtool -G eth0 rx 4")
    assert board.iperf("udp-rx", seconds=0.05).checked_bytes > 500_000


def test_datagrams_that_vanish_behind_the_dma_are_a_silence_too(board):
    # The kernel drops what comes from an address of its own.
    address = f"{board.peer.address}/32 dev lo"
    board.check(f"(sleep 0.75; ip addr add {address}; sleep 2; ip addr del {address}) &")
    with pytest.raises(CommandError, match=r"the datagrams of 2\.\d s vanished inside the board"):
        board.iperf("udp-rx", rate="10M")


@pytest.mark.parametrize(("workload", "rate"), [("tcp-rx", "1M"), ("udp-tx", "8k")])
def test_a_slow_sender_is_not_silent(board, workload, rate):
    assert board.iperf(workload, rate=rate, seconds=5).error is None


@pytest.mark.parametrize("options", [{"rate": "2M", "seconds": 1}, {"seconds": 0.5}])
def test_streams_that_never_report_fail_and_exhaust_no_memory(board, options):
    with pytest.raises(CommandError, match=r"only \d+ of 32 RX streams reported"):
        board.iperf("udp-rx", streams=32, **options)
    assert "oom" not in board.peer.check("dmesg")


def test_overwritten_payload_fails_with_the_first_wrong_byte(emulator, mistakes):
    ended = emulator(
        "bench", "--workload", "tcp-rx", "--seconds", 0.1, *mistakes.options("overwrite")
    )
    assert ended.status == 1
    # Byte 900 of the frame, after 66 of headers.
    message = "wrong data reached the board: byte 834 of a TCP stream is 0xee"
    assert message in ended.result["error"]["message"]


@pytest.mark.full
@pytest.mark.parametrize(
    ("file", "before", "damage", "cause"),
    [
        (
            "rx",
            "\trtl8196e_rx_pass_up(",
            f"{IS_LONG} == 17) skb->data[999]",
            "reached the board: byte 957 of UDP",
        ),
        (
            "rx",
            "\trtl8196e_rx_pass_up(",
            "len > 99 && len & 1) skb->data[len - 1]",
            "reached the board: byte",
        ),
        (
            "tx",
            TX_START,
            f"{IS_LONG} == 17) skb->data[999]",
            "at the peer, a UDP datagram of 1472 bytes never",
        ),
    ],
    ids=["udp alone", "odd lengths alone", "sent"],
)
def test_damage_that_the_workload_does_not_meet_is_found_too(
    start_board, tmp_path, file, before, damage, cause
):
    driver = shutil.copytree(project_root() / "linux-driver", tmp_path / "driver")
    source = driver / f"rtl8196e_{file}.c"
    source.write_text(source.read_text().replace(before, f"if ({damage} ^= 1;\n{before}", 1))
    with pytest.raises(CommandError, match=cause):
        start_board(driver=driver).iperf("tcp-tx", seconds=0.05)


def test_a_guest_that_lacks_the_checking_program_gets_it(board):
    for host in (board, board.peer):
        host.check("mkdir /tmp/bin; cp -a /usr/bin/* /tmp/bin; rm /tmp/bin/linkcheck")
        host.check("mount --bind /tmp/bin /usr/bin")
    assert board.iperf("tcp-tx", seconds=0.05).checked_bytes > 500_000

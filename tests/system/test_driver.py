# SPDX-License-Identifier: MIT
"""Our Ethernet driver, as its users see it. Nearly all tests share one boot."""

import contextlib
import hashlib
import re

import pytest

from rtl8196e_emu.board import Board
from rtl8196e_emu.units import MILLISECOND, SECOND

SYSFS = "/sys/class/net/eth0"
DEFAULT_RING = 128
# Numbered lines, so that a stale or misplaced buffer never holds what belongs there.
LINES = 30_000
DIGEST = hashlib.md5("".join(f"{n + 1}\n" for n in range(LINES)).encode()).hexdigest()


def output(shell, command):
    outcome = shell.run(command)
    assert outcome.exit == 0, outcome.output
    return outcome.output


def counters(shell):
    """Those of ethtool and the interface's own."""
    files = "carrier_changes statistics/?x_errors statistics/?x_[dlmp]*"
    text = output(shell, f"ethtool -S eth0; cd {SYSFS}; grep . {files}")
    return {name: int(value) for name, value in re.findall(r"(\w+): ?(\d+)", text)}


@contextlib.contextmanager
def counting(shell):
    """Yields a dictionary that afterwards holds how much each counter rose."""
    before, rise = counters(shell), {}
    yield rise
    rise.update({name: value - before[name] for name, value in counters(shell).items()})


def ring_sizes(shell):
    current = output(shell, "ethtool -g eth0").partition("Current")[2]
    return tuple(int(re.search(rf"{ring}:\s+(\d+)", current)[1]) for ring in ("RX", "TX"))


def answered(shell, options):
    other = "peer" if shell.name == "board" else "board"
    report = shell.run(f"ping -q -W 1 {options} {other}").output
    return int(re.search(r"(\d+) packets received", report)[1])


@contextlib.contextmanager
def intact_transfers(session):
    """Opens a TCP connection each way before the body, and checks what they carry after it."""
    ends = (session.board, session.peer)
    for end in ends:
        output(end, f"[ -f /tmp/lines ] || seq {LINES} >/tmp/lines; mkfifo /tmp/go")
        output(end, "(nc -l -p 7100 | md5sum >/tmp/sum) & usleep 50000")
    for end, other in (ends, ends[::-1]):
        output(end, f"cat /tmp/go /tmp/lines | nc {other.name} 7100 & usleep 50000")
    yield
    for end in ends:
        output(end, ": >/tmp/go; rm /tmp/go")
    for end in ends:
        wait = "until [ -s /tmp/sum ]; do usleep 50000; done; cat /tmp/sum; rm /tmp/sum"
        assert output(end, wait).split()[0] == DIGEST, f"as the {end.name} received it"


@contextlib.contextmanager
def flood(shell, rate="10M"):
    """UDP from that end, which nothing reads."""
    other = "peer" if shell.name == "board" else "board"
    pid = output(shell, f"iperf -u -c {other} -b {rate} -t 100 >/dev/null 2>&1 & echo $!")
    yield
    shell.run(f"kill -9 {pid.strip()}; usleep 50000")


def inject(session, kind, **settings):
    session.board.guest.machine.request({"op": "fault", "fault": {"kind": kind, **settings}})


@pytest.fixture(autouse=True)
def no_kernel_warning(session):
    yield
    assert output(session.board, "cat /proc/sys/kernel/tainted") == "0\n"


def test_ethtool_names_the_driver_and_the_link(session):
    text = output(session.board, "ethtool -i eth0; ethtool eth0")
    for line in ("driver: rtl8196e-eth", "Speed: 100Mb/s", "Duplex: Full", "Link detected: yes"):
        assert line in text


def test_the_driver_and_the_switch_count_the_same_frames(session):
    with counting(session.board) as rise:
        assert answered(session.board, "-c 10 -i 0.01") == 10
    for direction in ("rx", "tx"):
        at_port = sum(rise[f"port_{direction}_{kind}cast"] for kind in ("uni", "multi", "broad"))
        assert 10 <= rise[f"{direction}_packets"] == at_port <= 12
        assert rise[f"{direction}_errors"] == rise[f"{direction}_dropped"] == 0


def test_with_write_allocate_and_slow_dma_data_and_padding_are_right(boot, read_capture, tmp_path):
    path = tmp_path / "wire.pcapng"
    board = Board.load(overrides={"dcache.write_allocate": True, "switch.slow_dma_ns": 5000})
    with path.open("w+b") as pcap, boot(board, pcap=pcap) as session:
        with counting(session.board) as rise, intact_transfers(session):
            output(session.board, "ping -c 3 -i 0.01 -p ff peer; ping -c 3 -i 0.01 -s 4 peer")
        # TCP would hide damaged frames by sending them again.
        assert rise["rx_errors"] == counters(session.peer)["rx_csum_bad"] == 0
    sent = [frame for frame in read_capture(path) if frame.sender == "board"]
    pings = [frame for frame in sent if frame.protocol == "icmp"]
    assert [frame.data[46:] for frame in pings[3:]] == [bytes(14)] * 3


def test_interrupts_are_deferred_until_sysfs_says_otherwise(session):
    def interrupts_per_frame():
        with counting(session.board) as rise:
            assert answered(session.peer, "-c 50 -i 0.001") == 50
        return rise["interrupts"] / rise["rx_packets"]

    assert interrupts_per_frame() < 0.2
    output(session.board, f"echo 0 >{SYSFS}/napi_defer_hard_irqs")
    undeferred = interrupts_per_frame()
    output(session.board, f"echo 1 >{SYSFS}/napi_defer_hard_irqs")
    assert undeferred > 0.5


@pytest.mark.parametrize("sizes", [(4, 4), (37, 5), (1024, 1024)])
def test_rings_are_resized_under_traffic(session, sizes):
    with intact_transfers(session), flood(session.peer):
        output(session.board, "ethtool -G eth0 rx {} tx {}".format(*sizes))
    assert ring_sizes(session.board) == sizes
    output(session.board, f"ethtool -G eth0 rx {DEFAULT_RING} tx {DEFAULT_RING}")


@pytest.mark.parametrize("setting", ["rx 3", "tx 0", "rx 1025"])
def test_a_bad_ring_size_is_refused(session, setting):
    assert "Invalid argument" in session.board.run(f"ethtool -G eth0 {setting}").output
    assert ring_sizes(session.board) == (DEFAULT_RING, DEFAULT_RING)


def test_down_and_up_under_traffic_loses_no_memory(session):
    def cycle(times):
        script = f"for i in $(seq {times}); do ifconfig eth0 down up; usleep 20000; done"
        free = "echo 3 >/proc/sys/vm/drop_caches; grep MemFree /proc/meminfo"
        return int(output(session.board, f"{script}; {free}").split()[1])

    with counting(session.board) as rise, intact_transfers(session), flood(session.peer):
        kib_before, kib_after = cycle(2), cycle(12)
    assert rise["carrier_changes"] == 2 * 14
    # One set of receive buffers is 240 KiB.
    assert kib_before - kib_after < 1000


def test_frames_for_other_addresses_arrive_only_when_promiscuous(session):
    def received():
        with counting(session.board) as rise:
            session.peer.run("ping -c 5 -i 0.01 -W 1 192.168.1.7")
        return rise["rx_packets"]

    output(session.peer, "arp -s 192.168.1.7 02:00:00:00:00:07")
    filtered = received()
    output(session.board, "ifconfig eth0 promisc")
    unfiltered = received()
    output(session.board, "ifconfig eth0 -promisc")
    assert filtered < 5 <= unfiltered


def test_the_address_changes_while_up(session):
    original = output(session.board, f"cat {SYSFS}/address").strip()
    # Its bytes hash to the broadcast address's row of the switch's table.
    for address in ("02:00:00:00:00:02", original):
        output(session.board, f"ip link set eth0 address {address}")
        assert answered(session.board, "-c 2 -i 0.01") == 2
        assert address in output(session.peer, "cat /proc/net/arp")


def test_a_hung_transmitter_is_restarted(session):
    with counting(session.board) as rise, intact_transfers(session):
        inject(session, "tx-stall")
        with flood(session.board):
            output(session.board, f"until grep -q 1 {SYSFS}/statistics/tx_errors; do sleep 1; done")
    assert rise["tx_timeouts"] == 1
    assert rise["tx_dropped"] > 0


def test_a_full_queue_drains_while_the_peer_is_silent(session):
    output(session.board, "ping -c 1 peer; ethtool -G eth0 tx 4")
    inject(session, "peer-silent", duration_ns=SECOND)
    with counting(session.board) as rise:
        inject(session, "tx-stall", at_frame=1, duration_ns=20 * MILLISECOND)
        answered(session.board, "-c 1 -s 29000")
    output(session.board, f"ethtool -G eth0 tx {DEFAULT_RING}")
    assert rise["tx_packets"] >= 20
    assert rise["tx_ring_full"] > 0
    assert rise["tx_timeouts"] == 0


@pytest.mark.parametrize(
    ("kind", "settings", "counter", "expected"),
    [
        ("mbuf-ahead", {"slots": 3, "count": 5}, "rx_ring_drifts", 5),
        ("rx-length", {"length": 20, "count": 3}, "rx_length_errors", 3),
        ("rx-length", {"length": 4000, "count": 3}, "rx_length_errors", 3),
        ("bad-ip-checksum", {"count": 3}, "rx_csum_bad", 3),
        ("bad-tcp-checksum", {"count": 3}, "rx_csum_bad", 3),
        ("link-down", {"duration_ns": 100 * MILLISECOND}, "carrier_changes", 2),
        ("tx-stall", {"duration_ns": 100 * MILLISECOND}, "tx_timeouts", 0),
        ("loss", {"probability": 0.1, "count": 10}, "rx_errors", 0),
        ("delay", {"delay_ns": 5 * MILLISECOND, "count": 10}, "rx_errors", 0),
        ("reorder", {"probability": 0.1, "count": 10}, "rx_errors", 0),
    ],
)
def test_data_survives_a_fault(session, kind, settings, counter, expected):
    with counting(session.board) as rise, intact_transfers(session):
        inject(session, kind, at_frame=20, **settings)
    assert rise[counter] == expected


def test_a_damaged_datagram_reaches_no_application(session):
    output(session.board, "nc -u -l -p 7101 >/tmp/datagrams & usleep 50000")
    inject(session, "bad-udp-checksum")
    output(session.peer, "(echo first; usleep 50000; echo second) | nc -u -w 1 board 7101")
    assert output(session.board, "killall nc; cat /tmp/datagrams") == "second\n"


def test_a_short_ring_survives_drift_and_overrun(session):
    output(session.board, "ethtool -G eth0 rx 4")
    with counting(session.board) as rise, intact_transfers(session):
        inject(session, "mbuf-ahead", slots=3, probability=0.3, count=100)
        with flood(session.peer, "90M"):
            output(session.board, "usleep 100000")
    output(session.board, f"ethtool -G eth0 rx {DEFAULT_RING}")
    assert rise["rx_ring_drifts"] > 0
    assert rise["rx_ring_runouts"] > 0
    assert rise["rx_missed_errors"] > 0
    assert rise["rx_errors"] == 0


def test_the_driver_unbinds_and_binds_again(session):
    address = output(session.board, f"cat {SYSFS}/address").strip()
    with flood(session.peer):
        output(
            session.board,
            "cd /sys/bus/platform/drivers/rtl8196e-eth; device=$(echo *.ethernet);"
            f"echo $device >unbind && [ ! -e {SYSFS} ] && echo $device >bind &&"
            f"ifconfig eth0 hw ether {address} 192.168.1.88 up",
        )
    assert answered(session.board, "-c 2 -i 0.01") == 2

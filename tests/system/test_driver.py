# SPDX-License-Identifier: MIT
"""Our Ethernet driver, as its users see it."""

import contextlib
import hashlib
import re

import pytest

SYSFS = "/sys/class/net/eth0"
DEFAULT_RING = 128
IPV4, ICMP = b"\x08\x00", 1
# Numbered lines, so that a stale or misplaced buffer never holds what belongs there.
LINES = 30_000
DIGEST = hashlib.md5("".join(f"{n + 1}\n" for n in range(LINES)).encode()).hexdigest()


def counters(host):
    """Those of ethtool and the interface's own."""
    files = "carrier_changes statistics/?x_errors statistics/?x_[dlmp]*"
    text = host.check(f"ethtool -S eth0; cd {SYSFS}; grep . {files}")
    return {name: int(value) for name, value in re.findall(r"(\w+): ?(\d+)", text)}


@contextlib.contextmanager
def counting(host):
    """Yields a dictionary that afterwards holds how much each counter rose."""
    before, rise = counters(host), {}
    yield rise
    rise.update({name: value - before[name] for name, value in counters(host).items()})


def ring_sizes(host):
    current = host.check("ethtool -g eth0").partition("Current")[2]
    return tuple(int(re.search(rf"{ring}:\s+(\d+)", current)[1]) for ring in ("RX", "TX"))


def answered(host, options):
    other = "peer" if host.name == "board" else "board"
    report = host.run(f"ping -q -W 1 {options} {other}").output
    return int(re.search(r"(\d+) packets received", report)[1])


@contextlib.contextmanager
def intact_transfers(board):
    """Opens a TCP connection each way before the body, and checks what they carry after it."""
    ends = (board, board.peer)
    for end in ends:
        end.check(f"[ -f /tmp/lines ] || seq {LINES} >/tmp/lines; mkfifo /tmp/go")
        end.check("(nc -l -p 7100 | md5sum >/tmp/sum) & usleep 50000")
    for end, other in (ends, ends[::-1]):
        end.check(f"cat /tmp/go /tmp/lines | nc {other.name} 7100 & usleep 50000")
    yield
    for end in ends:
        end.check(": >/tmp/go; rm /tmp/go")
    for end in ends:
        wait = "until [ -s /tmp/sum ]; do usleep 50000; done; cat /tmp/sum; rm /tmp/sum"
        assert end.check(wait).split()[0] == DIGEST, f"as the {end.name} received it"


@contextlib.contextmanager
def flood(host, rate="10M"):
    """UDP from that end, which nothing reads."""
    other = "peer" if host.name == "board" else "board"
    pid = host.check(f"iperf -u -c {other} -b {rate} -t 100 >/dev/null 2>&1 & echo $!")
    yield
    host.run(f"kill -9 {pid.strip()}; usleep 50000")


@pytest.fixture(autouse=True)
def no_kernel_warning(board):
    yield
    assert board.check("cat /proc/sys/kernel/tainted") == "0\n"


def test_ethtool_names_the_driver_and_the_link(board):
    text = board.check("ethtool -i eth0; ethtool eth0")
    for line in ("driver: rtl8196e-eth", "Speed: 100Mb/s", "Duplex: Full", "Link detected: yes"):
        assert line in text


def test_the_driver_and_the_switch_count_the_same_frames(board):
    with counting(board) as rise:
        assert answered(board, "-c 10 -i 0.01") == 10
    for direction in ("rx", "tx"):
        at_port = sum(rise[f"port_{direction}_{kind}cast"] for kind in ("uni", "multi", "broad"))
        assert 10 <= rise[f"{direction}_packets"] == at_port <= 12
        assert rise[f"{direction}_errors"] == rise[f"{direction}_dropped"] == 0


@pytest.mark.rtl8196e(set={"dcache.write_allocate": True, "switch.slow_dma_ns": 5000})
def test_with_write_allocate_and_slow_dma_data_and_padding_are_right(board):
    with counting(board) as rise, intact_transfers(board):
        board.check("ping -c 3 -i 0.01 -p ff peer; ping -c 3 -i 0.01 -s 4 peer")
    # TCP would hide damaged frames by sending them again.
    assert rise["rx_errors"] == counters(board.peer)["rx_csum_bad"] == 0
    sent = [frame.data for frame in board.take_frames() if frame.direction == "tx"]
    pings = [data for data in sent if (data[12:14], data[23]) == (IPV4, ICMP)]
    assert [data[46:] for data in pings[3:]] == [bytes(14)] * 3


def test_interrupts_are_deferred_until_sysfs_says_otherwise(board):
    def interrupts_per_frame():
        with counting(board) as rise:
            assert answered(board.peer, "-c 50 -i 0.001") == 50
        return rise["interrupts"] / rise["rx_packets"]

    assert interrupts_per_frame() < 0.2
    board.check(f"echo 0 >{SYSFS}/napi_defer_hard_irqs")
    undeferred = interrupts_per_frame()
    board.check(f"echo 1 >{SYSFS}/napi_defer_hard_irqs")
    assert undeferred > 0.5


@pytest.mark.parametrize("sizes", [(4, 4), (37, 5), (1024, 1024)])
def test_rings_are_resized_under_traffic(board, sizes):
    with intact_transfers(board), flood(board.peer):
        board.check("ethtool -G eth0 rx {} tx {}".format(*sizes))
    assert ring_sizes(board) == sizes


@pytest.mark.parametrize("setting", ["rx 3", "tx 0", "rx 1025"])
def test_a_bad_ring_size_is_refused(board, setting):
    assert "Invalid argument" in board.run(f"ethtool -G eth0 {setting}").output
    assert ring_sizes(board) == (DEFAULT_RING, DEFAULT_RING)


def test_down_and_up_under_traffic_loses_no_memory(board):
    def cycle(times):
        script = f"for i in $(seq {times}); do ifconfig eth0 down up; usleep 20000; done"
        free = "echo 3 >/proc/sys/vm/drop_caches; grep MemFree /proc/meminfo"
        return int(board.check(f"{script}; {free}").split()[1])

    with counting(board) as rise, intact_transfers(board), flood(board.peer):
        kib_before, kib_after = cycle(2), cycle(12)
    assert rise["carrier_changes"] == 2 * 14
    # One set of receive buffers is 240 KiB.
    assert kib_before - kib_after < 1000


def test_frames_for_other_addresses_arrive_only_when_promiscuous(board):
    def received():
        with counting(board) as rise:
            board.peer.run("ping -c 5 -i 0.01 -W 1 192.168.1.7")
        return rise["rx_packets"]

    board.peer.check("arp -s 192.168.1.7 02:00:00:00:00:07")
    filtered = received()
    board.check("ifconfig eth0 promisc")
    unfiltered = received()
    board.check("ifconfig eth0 -promisc")
    assert filtered < 5 <= unfiltered


def test_the_address_changes_while_up(board):
    original = board.check(f"cat {SYSFS}/address").strip()
    # Its bytes hash to the broadcast address's row of the switch's table.
    for address in ("02:00:00:00:00:02", original):
        board.check(f"ip link set eth0 address {address}")
        assert answered(board, "-c 2 -i 0.01") == 2
        assert address in board.peer.check("cat /proc/net/arp")


def test_a_hung_transmitter_is_restarted(board):
    with counting(board) as rise, intact_transfers(board):
        board.inject("tx-stall")
        with flood(board):
            board.check(f"until grep -q 1 {SYSFS}/statistics/tx_errors; do sleep 1; done")
    assert rise["tx_timeouts"] == 1
    assert rise["tx_dropped"] > 0


def test_a_full_queue_drains_while_the_peer_is_silent(board):
    board.check("ping -c 1 peer; ethtool -G eth0 tx 4")
    board.inject("peer-silent", duration=1)
    with counting(board) as rise:
        board.inject("tx-stall", frame=1, duration="20ms")
        answered(board, "-c 1 -s 29000")
    board.check(f"ethtool -G eth0 tx {DEFAULT_RING}")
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
        ("link-down", {"duration": "100ms"}, "carrier_changes", 2),
        ("tx-stall", {"duration": "100ms"}, "tx_timeouts", 0),
        ("loss", {"probability": 0.1, "count": 10}, "rx_errors", 0),
        ("delay", {"delay": "5ms", "count": 10}, "rx_errors", 0),
        ("reorder", {"probability": 0.1, "count": 10}, "rx_errors", 0),
    ],
)
def test_data_survives_a_fault(board, kind, settings, counter, expected):
    with counting(board) as rise, intact_transfers(board):
        board.inject(kind, frame=20, **settings)
    assert rise[counter] == expected


def test_a_damaged_datagram_reaches_no_application(board):
    board.check("nc -u -l -p 7101 >/tmp/datagrams & usleep 50000")
    board.inject("bad-udp-checksum")
    board.peer.check("(echo first; usleep 50000; echo second) | nc -u -w 1 board 7101")
    assert board.check("killall nc; cat /tmp/datagrams") == "second\n"


def test_a_short_ring_survives_drift_and_overrun(board):
    board.check("ethtool -G eth0 rx 4")
    with counting(board) as rise, intact_transfers(board):
        board.inject("mbuf-ahead", slots=3, probability=0.3, count=100)
        with flood(board.peer, "90M"):
            board.check("usleep 100000")
    board.check(f"ethtool -G eth0 rx {DEFAULT_RING}")
    assert rise["rx_ring_drifts"] > 0
    assert rise["rx_ring_runouts"] > 0
    assert rise["rx_missed_errors"] > 0
    assert rise["rx_errors"] == 0


def test_the_driver_unbinds_and_binds_again(board):
    address = board.check(f"cat {SYSFS}/address").strip()
    with flood(board.peer):
        board.check(
            "cd /sys/bus/platform/drivers/rtl8196e-eth; device=$(echo *.ethernet);"
            f"echo $device >unbind && [ ! -e {SYSFS} ] && echo $device >bind &&"
            f"ifconfig eth0 hw ether {address} 192.168.1.88 up",
        )
    assert answered(board, "-c 2 -i 0.01") == 2

# SPDX-License-Identifier: MIT
"""iperf's command lines and reports. The reports were printed by the bundled guest."""

import dataclasses

import pytest

from rtl8196e_emu.base.declarations import assigned
from rtl8196e_emu.base.errors import InputError
from rtl8196e_emu.measure.bench.iperf import Reception, iperf_for
from rtl8196e_emu.spec.workloads import WORKLOADS, Direction, Traffic

TO_BOARD, TO_PEER = "-c 192.168.1.88 -t 3", "-c 192.168.1.200 -t 3"
IPERF2_TCP_STREAMS = """\
[  1] 0.00-0.78 sec  2621500 Bytes  26803470 bits/sec
[  2] 0.00-0.85 sec  2228284 Bytes  20892864 bits/sec
[SUM] 0.00-0.90 sec  10648136 Bytes  95025766 bits/sec
"""
IPERF2_UDP = "[  1] 0.00-0.31 sec  3266340 Bytes  83376047 bits/sec   0.497 ms 322/2544 (13%)\n"
IPERF2_UDP_SUM = "[SUM] 0.00-0.50 sec  1289190 Bytes  20423216 bits/sec   27/904 (3%)\n"
IPERF2_UDP_LATER_SUM = "[SUM] 0.00-0.27 sec  2978220 Bytes  88076211 bits/sec   180/2206 (8.2%)\n"
IPERF3_UDP_BOTH_WAYS = """\
[  5][TX-C] 0.00-1.00 sec  5.96 MBytes  49959 Kbits/sec  0.000 ms  0/4313 (0%)  sender
[  5][TX-C] 0.00-1.04 sec  1.75 MBytes  14161 Kbits/sec  1.074 ms  2777/4043 (69%)  receiver
[  7][RX-C] 0.00-1.00 sec  1.86 MBytes  15591 Kbits/sec  0.000 ms  0/1346 (0%)  sender
[  7][RX-C] 0.00-1.04 sec  1.85 MBytes  15011 Kbits/sec  0.079 ms  0/1342 (0%)  receiver
"""


def iperf(name, **options):
    return iperf_for(WORKLOADS[name], Traffic(**options))


@pytest.mark.parametrize(
    ("name", "clients"),
    [
        ("tcp-rx", {"peer": f"iperf {TO_BOARD}"}),
        ("udp-tx", {"board": f"iperf {TO_PEER} -u -b 100M"}),
        (
            "udp-bidir",
            {"peer": f"iperf {TO_BOARD} -u -b 50M", "board": f"iperf {TO_PEER} -u -b 50M"},
        ),
    ],
)
def test_iperf2_runs_as_on_the_real_bench(name, clients):
    assert iperf(name).clients() == clients
    assert all(
        ("-w 512K" in server) == ("udp" in name) for server in iperf(name).servers().values()
    )


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("tcp-tx", "-R"),
        ("udp-rx", "-u -b 100M"),
        ("udp-tx", "-u -b 0 -R"),
        ("udp-bidir", "-u -b 50M --bidir"),
    ],
)
def test_iperf3_runs_as_on_the_real_bench(name, options):
    chosen = iperf(name, tool="iperf3")
    assert list(chosen.servers()) == ["board"]
    assert chosen.clients()["peer"].replace(" -i 0 -f k", "") == f"iperf3 {TO_BOARD} {options}"


def test_an_iperf2_server_has_room_for_long_datagrams():
    assert iperf("udp-rx", length=8000).servers()["board"].endswith(" -l 8000")


@pytest.mark.parametrize(
    ("output", "figures"),
    [
        (IPERF2_TCP_STREAMS, (2, 4849784, 0.853, 0, 0)),
        (IPERF2_UDP, (1, 3266340, 0.313, 322, 2544)),
        (IPERF2_UDP[:-10], (0, 0, 0, 0, 0)),
        (IPERF2_UDP_SUM + IPERF2_UDP + IPERF2_UDP_LATER_SUM, (1, 3266340, 0.313, 322, 2544)),
    ],
    ids=["tcp", "udp", "half a line", "sums are no streams"],
)
def test_iperf2_reports(output, figures):
    reception = iperf("udp-rx", streams=4).parse(Direction.RX, {"board": output})
    assert dataclasses.astuple(reception)[:5] == pytest.approx(figures, abs=0.001)


def test_iperf2s_intervals_give_the_steady_rate_of_udp_and_are_no_streams():
    def line(start, end, size):
        return f"[  1] {start:.2f}-{end:.2f} sec  {size} Bytes  9 bits/sec   0.4 ms 1/9 (11%)\n"

    long_run = iperf("udp-rx", seconds=10.1)
    assert " -i 1.0" in long_run.servers()["board"]
    intervals = "".join(line(n, n + 1, 1000 if n < 4 else 250_000) for n in range(10))
    assert long_run.parse(Direction.RX, {"board": intervals}).streams == 0
    whole = intervals + line(10, 10.15, 9000) + line(0, 10.15, 1_513_000)
    reception = long_run.parse(Direction.RX, {"board": whole})
    assert (reception.streams, reception.sent_datagrams, reception.steady_mbit_s) == (1, 9, 2)


def test_iperf3_reports_are_the_receivers_and_as_the_board_sees_them():
    chosen, outputs = iperf("udp-bidir", tool="iperf3"), {"peer": IPERF3_UDP_BOTH_WAYS}
    assert chosen.parse(Direction.RX, outputs) == Reception(1, 1840930, 1.04, 2777, 4043)
    assert chosen.parse(Direction.TX, outputs) == Reception(1, 1951430, 1.04, 0, 1342)


def test_iperf2_runs_for_every_hundredth_that_is_asked_for():
    for hundredths in (*range(1, 1000), 8_639_999):
        command = iperf("tcp-rx", seconds=hundredths / 100).clients()["peer"]
        # As iperf reads it.
        assert int(float(command.split()[-1]) * 100) == hundredths
    assert Traffic(seconds=0.126).seconds == 0.13


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("tcp-rx", {"tool": "iperf3", "seconds": 0.5}, "whole seconds"),
        ("tcp-rx", {"seconds": float("nan")}, "--seconds"),
        ("tcp-rx", {"streams": 0}, "--streams"),
        ("tcp-rx", {"rate": "100pps"}, "only for UDP"),
        ("udp-rx", {"rate": "50 Mbit"}, "expected bits a second"),
        ("tcp-rx", {"rate": "1m"}, "smaller --length"),
        ("udp-rx", {"rate": "0"}, "only iperf3"),
        ("udp-rx", {"length": 70000}, "24 to 65507"),
    ],
)
def test_what_iperf_would_misread_is_refused(name, options, cause):
    with pytest.raises(InputError, match=cause):
        assigned(Traffic, options.items()).check(WORKLOADS[name])

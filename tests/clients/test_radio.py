# SPDX-License-Identifier: MIT
"""UART1 in guest time, and what is said of its overruns."""

import random
import re

import pytest

from rtl8196e_emu import InputError, RunError, boot
from rtl8196e_emu.checks.coherency.known import Entry
from rtl8196e_emu.checks.overruns import Overrun

DATA = bytes(range(256)) + random.Random(0).randbytes(8000)
CHARACTER_SECONDS = 10 * 16 * 109 / 200e6
LONG_MESSAGE = f"echo '<3>{'x' * 120}' >/dev/kmsg"


def listen(board, flow, reader="cat >/tmp/got", baud=460800):
    board.check(f"exec 3<>/dev/ttyS1; stty raw -echo {baud} {flow} <&3; {reader} <&3 &")


def lose_bytes(board, flow="-crtscts"):
    """At this rate, only the console keeps interrupts off for too long."""
    listen(board, flow, baud=115200)
    board.uart1.send(bytes(6000))
    board.check(f"{LONG_MESSAGE}; sleep 0.6")


@pytest.fixture
def accepted(tmp_path):
    (tmp_path / "known.toml").write_text(
        '[[finding]]\nkind = "uart-overrun"\nmessage = "console_flush_all had interrupts off"\n'
    )
    return tmp_path / "known.toml"


def test_bytes_go_there_and_back_to_the_same_cycle_also_across_a_snapshot(start_board, tmp_path):
    first = start_board()
    listen(first, "crtscts", "cat >&3")
    first.uart1.send(DATA)
    first.sleep(0.05)
    first.save_snapshot(tmp_path / "s")
    with boot(resume=tmp_path / "s") as second:
        for board in (first, second):
            board.sleep(0.3)
            assert board.uart1.take() == DATA
            assert board.uart1.take() == b""
        assert first.totals == second.totals


def test_they_come_at_the_rate_that_the_guest_has_set(board):
    listen(board, "-crtscts", baud=115200)
    board.uart1.send(DATA)
    board.sleep(0.1)
    assert len(DATA) - board.uart1.unsent == int(0.1 / CHARACTER_SECONDS)


def test_rts_holds_the_radio_while_the_console_prints(board):
    lose_bytes(board, "crtscts")
    assert board.check("wc -c </tmp/got") == "6000\n"
    assert board.uart1.overruns() == []


@pytest.mark.parametrize(
    ("options", "flow"),
    [
        ({}, "-crtscts"),
        ({"coherency": "off"}, "-crtscts"),
        ({"board": "sengled-e39-g8c"}, "crtscts"),
    ],
)
def test_an_overrun_names_who_had_interrupts_off_and_for_how_long(
    start_board, accepted, options, flow
):
    board = start_board(known_findings=accepted, **options)
    lose_bytes(board, flow)
    [overrun] = board.uart1.overruns()
    counters = board.check("grep ^1: /proc/tty/driver/serial")
    assert overrun.lost_bytes == 6000 - int(re.search(r"rx:(\d+)", counters)[1])
    assert (overrun.times, overrun.known) == (1, True)
    assert overrun.reason.startswith("console_flush_all had interrupts off for 3")
    # The message has a time stamp, and the console's line takes 260 us a character.
    assert overrun.console_characters == 137
    assert overrun.interrupts_off_ms == pytest.approx(137 * 0.26, rel=0.02)


def test_an_overrun_fails_the_run():
    with (
        pytest.raises(RunError, match=r"UART1 overran and lost \d+ bytes") as failure,
        boot() as board,
    ):
        lose_bytes(board)
    assert "serial8250_console_write" in str(failure.value)


def test_accepting_a_short_overrun_accepts_no_long_one():
    def overrun(place, milliseconds):
        reason = f"a handler (in {place}) had interrupts off for {milliseconds} ms"
        return Overrun(cause="", reason=reason, lost_bytes=1, times=1, guest_seconds=0)

    entry = Entry("uart-overrun", message=overrun("f", "0.24").pattern)
    assert entry.covers_complaint("uart-overrun", overrun("g", "0.31").message)
    assert not entry.covers_complaint("uart-overrun", overrun("f", "50.24").message)


def test_a_masked_interrupt_is_told_from_interrupts_off():
    board = boot()
    listen(board, "-crtscts")
    # Linux would restore GIMR, so this takes away the route to the CPU.
    board.check("devmem 0x1800300c 32 $(($(devmem 0x1800300c) & ~0xf00000))")
    board.uart1.send(bytes(100))
    board.sleep(0.01)
    with pytest.raises(RunError, match="lost 84 bytes: its interrupt was masked"):
        board.close()


def test_bytes_for_a_closed_port_fail_nothing(board):
    board.uart1.send(bytes(20))
    board.sleep(0.1)
    assert [(each.cause, each.lost_bytes) for each in board.uart1.overruns()] == [
        ("port-closed", 4)
    ]


def test_an_interrupt_for_each_character_is_no_storm(board):
    board.check("echo 1 >/sys/class/tty/ttyS1/rx_trig_bytes")
    listen(board, "crtscts")
    board.uart1.send(bytes(40_000))
    board.check("timeout 0.7 sh -c 'while :; do :; done'; true")
    assert board.stalls() == []


def test_what_cannot_be_sent_is_refused(board):
    for data in (5, "text"):
        with pytest.raises(InputError, match="carries bytes"):
            board.uart1.send(data)
    with pytest.raises(InputError, match="at most 8 MiB"):
        board.uart1.send(bytes((8 << 20) + 1))
    with boot(uart1="pty") as paced, pytest.raises(InputError, match="gives the line to a client"):
        paced.uart1.take()

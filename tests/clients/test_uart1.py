# SPDX-License-Identifier: MIT
"""UART1 on a pty and on a socket."""

import random

import pytest

# Every value, and more than any buffer on the way holds.
DATA = bytes(range(256)) + random.Random(0).randbytes(6000)
BAUD = 115200
ECHO = (
    f"exec 3<>/dev/ttyS1; stty raw -echo {BAUD} <&3; $tweak; "
    f"{{ head -c {len(DATA)} >/tmp/data; cat /tmp/data; sleep 1000; }} <&3 >&3 &"
)
# Behind the driver's back, which goes on writing 16 bytes at a time.
FIFOS_OFF = "devmem 0x18002108 32 0"
TAKE = f"head -c {len(DATA)} >returned"
CLIENTS = {
    "pty:radio link": f'cat sent >"$RTL8196E_UART1"; {TAKE} <"$RTL8196E_UART1"',
    # One client after another.
    "tcp": "head -c 100 sent | nc -w 1 127.0.0.1 $RTL8196E_UART1; mkfifo pipe; "
    f"tail -c +101 sent | nc 127.0.0.1 $RTL8196E_UART1 >pipe & {TAKE} <pipe",
}


@pytest.mark.parametrize(("end", "tweak"), [("pty:radio link", "true"), ("tcp", FIFOS_OFF)])
def test_bytes_go_there_and_back(emulator, tmp_path, end, tweak):
    (tmp_path / "sent").write_bytes(DATA)
    ended = emulator(
        *("run", "--timeout", "60", "--uart1", end),
        *("--exec", f"tweak='{tweak}'; {ECHO}", "--host-exec", CLIENTS[end]),
        cwd=tmp_path,
    ).passed()
    assert (tmp_path / "returned").read_bytes() == DATA
    assert ended.result["repeatable"] is False
    assert not (tmp_path / "radio link").is_symlink()


@pytest.mark.parametrize(("flow", "kept"), [("-crtscts", 16), ("crtscts", 40)])
def test_a_full_fifo_overruns_unless_rts_holds_the_sender(emulator, tmp_path, flow, kept):
    """The driver's interrupt is masked while the bytes come."""
    ier = "devmem 0x18002104 32"
    ended = emulator(
        *("run", "--timeout", "60", "--uart1", "pty"),
        *(
            "--exec",
            f"exec 3<>/dev/ttyS1; stty raw -echo {flow} {BAUD} <&3; {ier} 0; sleep 99 <&3 &",
        ),
        *("--host-exec", 'printf %040d 0 >"$RTL8196E_UART1"', "--exec", "sleep 0.1"),
        *("--exec", f"{ier} 0x05000000; sleep 0.1; grep ^1: /proc/tty/driver/serial"),
    ).passed()
    counters = ended.result["commands"][-1]["output"]
    assert f"rx:{kept} " in counters
    assert ("oe:1" in counters) == (kept == 16)


def test_the_bundled_kernel_allows_for_the_chips_divisor(board):
    latch = "devmem 0x1800210c 32 0x83000000; devmem 0x18002100; devmem 0x1800210c 32 0x03000000"
    divisor = int(board.check(f"stty 460800 </dev/ttyS1; {latch}"), 16) >> 24
    assert 200e6 / 16 / (divisor + 1) == pytest.approx(460800, rel=0.005)


def test_a_link_replaces_nothing(emulator, tmp_path):
    (tmp_path / "notes").write_text("mine")
    ended = emulator("run", "--uart1", f"pty:{tmp_path}/notes")
    assert ended.status == 2
    assert "notes: File exists" in ended.stderr
    assert (tmp_path / "notes").read_text() == "mine"

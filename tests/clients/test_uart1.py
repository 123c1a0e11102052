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


def test_a_link_replaces_nothing(emulator, tmp_path):
    (tmp_path / "notes").write_text("mine")
    ended = emulator("run", "--uart1", f"pty:{tmp_path}/notes")
    assert ended.status == 2
    assert "notes: File exists" in ended.stderr
    assert (tmp_path / "notes").read_text() == "mine"

# SPDX-License-Identifier: MIT
"""A release gate for the community's firmware. Run `pytest -n auto` in its repository.

The whole flash boots once, as on a new gateway. Each test then resumes that boot.
"""

import hashlib
import os
import random
import re
from pathlib import Path

import pytest

# As they lie in v3.1.1.
FIRMWARE = Path(os.environ.get("FIRMWARE", "3-Main-SoC-Realtek-RTL8196E"))
KERNEL = FIRMWARE / "32-Kernel/kernel-6.18.img"
pytestmark = pytest.mark.rtl8196e(
    bootloader=FIRMWARE / "31-Bootloader/boot.bin",
    kernel=KERNEL,
    rootfs=FIRMWARE / "33-Rootfs/skeleton",
    userdata=FIRMWARE / "34-Userdata/skeleton",
)

# In Mbit/s, below what v3.1.1 reaches on the emulator.
FLOORS = {"rx": 88, "tx": 60}
SSH_PORT, BRIDGE_PORT = 22, 8888
LOADER_ADDRESS = "192.168.1.6"


def test_it_boots_to_its_lease(board):
    # Only the lease brings this route.
    assert f"default via {board.peer.address} " in board.check("ip route")
    assert board.check("pgrep udhcpc")
    board.peer.check("ping -c 3 -i 0.05 board")


def test_its_services_answer(board):
    assert board.peer.check(f"sleep 1 | nc -w 1 board {SSH_PORT} | head -n 1").startswith("SSH-2.0")
    board.peer.check(f"nc -z board {BRIDGE_PORT}")
    assert board.check("pgrep syslogd")


def test_the_kernel_log_is_clean(board):
    """A warning, BUG or oops fails any other test too, whenever it comes."""
    assert not re.search(r"WARNING|BUG|Oops", board.check("dmesg"))
    assert board.kernel_reports() == []


@pytest.mark.parametrize("direction", FLOORS)
def test_tcp_keeps_its_floor(board, direction):
    # As for the published figures. It takes a sixth of the CPU.
    board.check("kill $(pgrep S40button)")
    result = board.iperf(f"tcp-{direction}", seconds=5, tool="iperf3")
    assert getattr(result, f"steady_{direction}_mbit_s") >= FLOORS[direction]
    assert (result.interface["rx_errors"], result.interface["tx_errors"]) == (0, 0)


def test_the_bridge_carries_every_byte_during_iperf(board):
    from_radio, to_radio = (random.Random(seed).randbytes(90_000) for seed in (1, 2))
    board.peer.write_file("/tmp/to-radio", to_radio)
    board.peer.check(f"{{ cat /tmp/to-radio; sleep 99; }} | nc board {BRIDGE_PORT} >/tmp/got &")
    board.sleep(0.1)
    board.uart1.send(from_radio)
    board.iperf("tcp-bidir", seconds=2)
    board.sleep(3)
    assert board.uart1.take() == to_radio
    assert board.peer.check("md5sum /tmp/got").startswith(hashlib.md5(from_radio).hexdigest())


def test_a_reboot_keeps_the_settings(board):
    identity = "cat /sys/class/net/eth0/address; ip route; md5sum /etc/dropbear/*key"
    before = board.check(identity)
    board.check("reboot")
    board.wait_for_reboot()
    assert board.check(identity) == before


def test_the_loader_takes_an_update_over_tftp(board):
    board.peer.write_file("/tmp/kernel", KERNEL.read_bytes())
    # Without its header the old kernel cannot boot, so only the update can.
    board.check("head -c 16 /dev/zero >/dev/mtdblock1 && boothold && reboot")
    board.wait_for_reboot()
    board.peer.check(f"tftp -p -l /tmp/kernel {LOADER_ADDRESS}")
    board.wait_for_reboot()
    assert board.images["flashed_kernel"] == board.images["kernel"]
    board.peer.check("ping -c 1 board")

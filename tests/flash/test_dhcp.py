# SPDX-License-Identifier: MIT
"""The peer as the DHCP server of another root file system."""

import pytest

from rtl8196e_emu.testbed.shell import printf_format

COOKIE = bytes([99, 130, 83, 99])
# Like the community's in the background: its lease comes late, and replaces all addresses.
CLIENT = """#!/bin/sh
ip link set eth0 up; sleep 3; ip addr flush dev eth0; sleep 0.5
ip addr add 192.168.1.88/24 dev eth0; while :; do sleep 9; done
"""


def offered_to(board, mac):
    """The address that a DHCPDISCOVER gets."""
    header = bytes([1, 1, 6, 0, 1, 2, 3, 4, 0, 0, 0x80]).ljust(28, b"\0")
    header += bytes.fromhex(mac.replace(":", ""))
    request = header.ljust(236, b"\0") + COOKIE + bytes([53, 1, 1, 255])
    board.check(f"printf '{printf_format(request)}' | nc -u -w 1 -p 68 peer 67; true")
    [offer] = (each.data for each in board.take_frames() if each.data[34:38] == b"\0C\0D")
    return ".".join(map(str, offer[58:62]))


@pytest.fixture
def firmware_like(start_board, own_root):
    (own_root / "bin/udhcpc").write_text(CLIENT)
    (own_root / "bin/udhcpc").chmod(0o755)
    with (own_root / "etc/rc").open("a") as script:
        script.write("setsid udhcpc &\n")
    return start_board(rootfs=own_root, login="admin:se:cret")


def test_the_client_is_awaited_and_left_alive_and_the_peer_offers_the_boards_address(firmware_like):
    assert firmware_like.guest_seconds > 3.5
    firmware_like.check("pidof udhcpc && ping -c 1 peer")
    own_mac = firmware_like.check("cat /sys/class/net/eth0/address")
    assert offered_to(firmware_like, own_mac) == "192.168.1.88"
    assert offered_to(firmware_like, "02:00:00:00:00:01") == "192.168.1.89"


def test_a_boot_that_was_cut_off_after_the_peers_is_resumed(emulator, own_root, tmp_path):
    login, saved = ("--login", "admin:se:cret"), tmp_path / "s"
    cut = ("--fault", "power-cut,at=1.5s,then=off")
    emulator("run", "--rootfs", own_root, *login, *cut, "--save-snapshot", saved)
    emulator("run", "--resume", saved, *login, "--exec", "ping -c 1 peer").passed()

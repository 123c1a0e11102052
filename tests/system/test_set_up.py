# SPDX-License-Identifier: MIT
"""Settings with which a real board passes no frame, or fewer, and what a user is told of them."""

import json
import zipfile

import pytest

from rtl8196e_emu import RunError, boot
from rtl8196e_emu.run.session import Session
from rtl8196e_emu.testbed.settings import BoardSettings

PORT_OFF = "devmem 0x1b804114 32 0x107f0038"
NO_FCS = "devmem 0x1b804048 32 0"
POWER_DOWN = "devmem 0x1b804004 32 0x84003900"
PING = "ping -c 1 -W 1 board"


@pytest.mark.parametrize(
    ("command", "register", "direction"),
    [(PORT_OFF, "PCRP4", "both"), (NO_FCS, "CSCR", "tx"), (POWER_DOWN, "PHY 4's BMCR", "both")],
)
def test_a_failure_names_the_register(booted, command, register, direction):
    ended = booted("run", "--exec", command, "--peer-exec", PING)
    assert ended.status == 1
    [barrier] = ended.result["barriers"]
    assert (barrier["register"], barrier["direction"]) == (register, direction)
    assert barrier["frames"] > 0
    assert barrier["message"] in ended.result["error"]["message"]
    assert f"note: {barrier['message']}" in ended.stderr


def test_a_script_is_told_too():
    with pytest.raises(RunError) as raised, boot() as board:  # noqa: PT012
        board.check(PORT_OFF)
        board.peer.check(PING)
    assert "PCRP4" in "".join([str(raised.value), *getattr(raised.value, "__notes__", ())])


def test_a_failure_of_another_cause_blames_no_register(booted):
    ended = booted("run", "--exec", "ifconfig eth0 down; ifconfig eth0 up; false")
    assert (ended.status, ended.result["barriers"]) == (1, [])


@pytest.mark.parametrize("setting", ["speed 10 duplex full autoneg off", "advertise 0x2"])
def test_a_link_of_10_mbit_carries_no_more(booted, setting):
    slow = f"ethtool -s eth0 {setting}; sleep 0.1; grep -x 10 /sys/class/net/eth0/speed"
    ended = booted("bench", "--before", slow, "--seconds", 1, "--coherency", "strict").passed()
    received, sent = ended.result["workloads"]
    assert 8 < received["rx_mbit_s"] < 9.5
    assert 8 < sent["tx_mbit_s"] < 9.5


def test_the_driver_leaves_the_phy_on_for_the_boot_loader(board):
    read_control = "devmem 0x1b804004 32 0x04000000; devmem 0x1b804008"
    assert int(board.check(f"ifconfig eth0 down; {read_control}"), 16) & 0x0800 == 0


def test_a_panic_stops_the_dma_that_would_outlive_the_reset(artifacts):
    with Session(artifacts, BoardSettings()) as session:
        session.boot()
        machine = session.testbed.board.machine
        assert machine.report().switch.registers["CPUICR"] != 0
        with pytest.raises(RunError, match="panic"):
            session.board_shell.run("echo c >/proc/sysrq-trigger")
        assert machine.report().switch.registers["CPUICR"] == 0


def test_a_released_snapshot_keeps_its_link_whatever_its_driver_set(booted, emulator, tmp_path):
    """The released driver cleared CSCR's bit 3, and the released model had none of these fields."""
    booted("run", "--exec", f"{NO_FCS}; {PORT_OFF}", "--save-snapshot", tmp_path / "new").passed()
    with zipfile.ZipFile(tmp_path / "new") as new, zipfile.ZipFile(tmp_path / "old", "w") as old:
        for name in new.namelist():
            contents = new.read(name)
            if name.endswith("switch.json"):
                switch = json.loads(contents)
                del switch["barriers"], switch["link_due_ns"], switch["phys"]["mode"]
                del switch["statistics"]["drops"]["tx_no_fcs"]
                contents = json.dumps(switch)
            old.writestr(name, contents)
    again = ("--save-snapshot", tmp_path / "again")
    emulator("run", "--resume", tmp_path / "old", "--peer-exec", PING, *again).passed()
    emulator("run", "--resume", tmp_path / "again", "--peer-exec", PING).passed()
    assert emulator("run", "--resume", tmp_path / "new", "--peer-exec", PING).status == 1

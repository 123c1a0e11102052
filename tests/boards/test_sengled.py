# SPDX-License-Identifier: MIT
"""The second board, with the bundled kernel standing in for its firmware."""

import struct

import pytest

from rtl8196e_emu.build import ensure_built
from rtl8196e_emu.images.device_tree import board_of
from rtl8196e_emu.images.kernel_image import KernelImage, Segment, load_kernel
from rtl8196e_emu.options.planning import for_board

SENGLED = "sengled-e39-g8c"
GPIO_MODE, GPIO_DIRECTION, GPIO_DATA = 0x18003500, 0x18003508, 0x1800350C
on_sengled = pytest.mark.rtl8196e(board=SENGLED)


@pytest.fixture(scope="module")
def its_kernel():
    return ensure_built(for_board(None, SENGLED)).kernel


def word(board, address):
    return int(board.check(f"devmem {address:#x}"), 16)


def pull_low(board, pins):
    board.check(f"devmem {GPIO_MODE:#x} 32 0; devmem {GPIO_DATA:#x} 32 0")
    board.check(f"devmem {GPIO_DIRECTION:#x} 32 {sum(1 << pin for pin in pins):#x}")


@on_sengled
def test_it_has_its_memory_and_its_jack(board):
    assert 56 << 10 < int(board.check("grep MemTotal /proc/meminfo").split()[1]) < 64 << 10
    assert (word(board, 0x18001004), word(board, 0x18001008)) == (0x54880000, 0x91051D20)
    has_link = [bool(word(board, 0x1B804128 + 4 * port) & 1 << 4) for port in range(5)]
    assert has_link == [True, False, False, False, False]
    assert board.iperf("tcp-bidir", seconds=0.2).checked_bytes


@pytest.mark.parametrize(
    ("name", "button", "status", "lan", "radio"),
    [("lidl", 9, 11, 14, {"reset": 12}), (SENGLED, 14, 12, 10, {"reset": 11, "boot": 13})],
)
def test_each_board_has_its_pins(start_board, name, button, status, lan, radio):
    board = start_board(board=name)
    released = sum(1 << pin for pin in radio.values())
    assert word(board, GPIO_DATA) == released | 1 << button
    board.press_button()
    assert word(board, GPIO_DATA) == released
    pull_low(board, [status])
    assert board.leds() == {"lan": False, "status": True}
    pull_low(board, [lan, *radio.values()])
    assert board.leds() == {"lan": True, "status": False}
    assert [(each.name, each.on) for each in board.radio_changes()] == [(n, True) for n in radio]
    assert {each.name for each in board.led_changes()} == {"lan", "status"}


def test_an_image_is_given_its_board_which_a_snapshot_keeps(emulator, its_kernel, tmp_path):
    ping = ("--exec", "ping -c 1 peer")
    saved = emulator("run", "--kernel", its_kernel, *ping, "--save-snapshot", tmp_path / "s")
    resumed = emulator("run", "--resume", tmp_path / "s", *ping)
    for ended in (saved.passed(), resumed.passed()):
        assert (ended.result["board"], ended.result["parameters"]["dram.mib"]) == (SENGLED, 64)
    other = emulator("run", "--resume", tmp_path / "s", "--board", "lidl")
    assert other.status == 2
    assert f"it was taken with --board {SENGLED}" in other.stderr


def test_a_kernel_that_wants_more_memory_is_told_so(emulator, its_kernel):
    ended = emulator("run", "--kernel", its_kernel, "--board", "lidl")
    assert ended.status in (3, 4)
    assert f"device tree describes the board {SENGLED}" in ended.stderr
    for text in (ended.stderr, ended.result["error"]["message"]):
        assert f"wants 64 MiB of memory, and the board has 32 (see --board {SENGLED}" in text


def test_a_stray_address_is_not_taken_for_that(booted):
    ended = booted("run", "--exec", "devmem 0x3000000; false")
    assert ended.result["error"]["message"].startswith("status 1 on the board")


def test_an_image_for_the_other_jack_gets_no_link(emulator, artifacts):
    ended = emulator("run", "--kernel", artifacts.kernel, "--board", SENGLED)
    assert ended.status == 1
    assert "device tree describes the board lidl" in ended.stderr
    assert ended.result["barriers"][0]["register"] == "PCRP0"


def test_a_sweep_builds_the_kernel_for_each_board(emulator, tmp_path):
    (tmp_path / "s.toml").write_text(
        '[options]\nworkload = "tcp-tx"\nseconds = 0.1\nappend = "quiet"\n'
        f'[grid]\nboard = ["lidl", "{SENGLED}"]'
    )
    emulator("sweep", tmp_path / "s.toml", "--out", tmp_path / "out", result=False).passed()
    assert len(list((tmp_path / "out/runs").glob("*.json"))) == 2


def flattened(root):
    """A device tree from nested dictionaries. A value is text, or a list of cells."""
    names = bytearray()

    def padded(data):
        return data + bytes(-len(data) % 4)

    def node(name, members):
        data = struct.pack(">I", 1) + padded(name.encode() + b"\0")
        for key, value in members.items():
            if isinstance(value, dict):
                data += node(key, value)
                continue
            is_text = isinstance(value, str)
            raw = value.encode() + b"\0" if is_text else struct.pack(f">{len(value)}I", *value)
            data += struct.pack(">III", 3, len(raw), len(names)) + padded(raw)
            names.extend(key.encode() + b"\0")
        return data + struct.pack(">I", 2)

    body = node("", root) + struct.pack(">I", 9)
    sizes = (56 + len(body) + len(names), 56, 56 + len(body), 40, 17, 16, 0, len(names), len(body))
    return struct.pack(">10I", 0xD00DFEED, *sizes) + bytes(16) + body + names


def tree(model="Realtek RTL8196E SoC", mib=32, ports=None):
    port = {"ethernet": {"interface@0": {"member-ports": [ports]}}} if ports else {}
    return flattened({"model": model, "memory@0": {"reg": [0, mib << 20]}, **port})


@pytest.mark.parametrize(
    ("contents", "board"),
    [
        (tree("Sengled Smart Hub"), SENGLED),
        (tree(mib=64, ports=0x01), SENGLED),
        (tree(mib=64), SENGLED),
        (tree(mib=64, ports=0x10), "lidl"),
        (tree(ports=0x1F), "lidl"),
        (tree(mib=16), None),
        (tree(ports=0x01) + tree(ports=0x10), None),
        (tree(ports=0x01)[:90], None),
        (b"", None),
    ],
    ids=range(9),
)
def test_a_board_is_known_by_its_name_then_its_jack_then_its_memory(contents, board):
    assert board_of(KernelImage((Segment(0, bytes(64) + contents),), 0)) == board


@pytest.mark.parametrize("release", ["v1.0.0", "v3.1.1"])
@pytest.mark.parametrize("is_packed", [False, True])
def test_the_communitys_images_are_for_the_lidl(firmware, release, is_packed):
    assert board_of(load_kernel(firmware.kernel(release), run_decompressor=is_packed)) == "lidl"


@pytest.mark.full
def test_it_passes_check(emulator):
    ended = emulator("check", "--board", SENGLED).passed()
    assert {each["status"] for each in ended.result["scenarios"]} == {"passed"}

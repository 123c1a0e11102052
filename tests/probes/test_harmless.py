# SPDX-License-Identifier: MIT
"""The image cannot harm a board."""

import json
import random
import re

import pytest

from rtl8196e_emu.base.units import KSEG0, MIB, SECOND
from rtl8196e_emu.emulator.machine import FLASH_PART, Machine, Setup
from rtl8196e_emu.images.kernel_image import KernelImage, Segment
from rtl8196e_emu.spec.parameters import catalogue
from rtl8196e_emu.tools.probes.image import LOAD_ADDRESS, build_image
from rtl8196e_emu.tools.probes.log import LAST_LINE, parse_log

LOADER = "192.168.1.6"


@pytest.fixture(scope="module")
def image():
    return build_image()


def test_no_loader_finds_a_header_in_it(image):
    assert not re.search(b"cs6c|cr6c|r6cr|boot|ALL[12]|hsqs|sqsh|w6c[a-z]", image)
    # A loader skips this many bytes from an unknown header, to look for the next.
    assert len(image) < int.from_bytes(image[12:16]) < 1 << 30


def machine_with(artifacts, image, address, flash=None):
    program = KernelImage((Segment(address - KSEG0, image),), address)
    return Machine(artifacts.qemu, Setup(catalogue().resolve(), program, flash=flash))


def test_it_leaves_the_flash_its_controller_the_pins_and_the_wire_alone(artifacts, image):
    def lasting(machine):
        parts = machine.save()
        devices = json.loads(parts["devices.json"])
        return parts[FLASH_PART], [devices[name] for name in ("spi", "gpio", "sysctl")]

    with machine_with(
        artifacts, image, LOAD_ADDRESS, random.Random(0).randbytes(16 * MIB)
    ) as board:
        before = lasting(board)
        assert board.run(SECOND, [LAST_LINE]).console.endswith(LAST_LINE)
        assert lasting(board) == before
        assert board.report().switch.wire.tx_frames == 0


def test_at_another_address_it_only_says_so(artifacts, image):
    complaint = b"\r\nLoad the probes at %X.\r\n" % LOAD_ADDRESS
    with machine_with(artifacts, image, 0x80C00000) as board:
        assert board.run(SECOND, [complaint]).console == complaint


@pytest.mark.parametrize("first_step", ["AUTOBURN 0", "AUTOBURN 1"])
def test_the_documented_steps_on_the_real_loader(emulator, firmware, tmp_path, first_step):
    """A user who forgets to turn the burning off loses nothing either."""
    loader = firmware.file("5b9ca43", "31-Bootloader/boot.bin")
    board = ("run", "--bootloader", loader, "--kernel", firmware.kernel(), "--enter-loader")
    emulator("probes", "--out", "probes.bin", result=False, cwd=tmp_path).passed()
    emulator(*board, "--save-flash", "before.bin", cwd=tmp_path).passed()
    ended = emulator(
        *(*board, "--peer-add", "probes.bin:/tmp/"),
        *("--loader-exec", first_step, "--loader-exec", "LOADADDR 80500000"),
        *("--peer-exec", f"tftp -p -l /tmp/probes.bin {LOADER}", "--loader-exec", "J 80500000"),
        *("--console-log", "board.log", "--save-flash", "after.bin"),
        cwd=tmp_path,
    ).passed()
    assert (tmp_path / "after.bin").read_bytes() == (tmp_path / "before.bin").read_bytes()
    assert not ended.result["unknown_registers"]
    assert parse_log((tmp_path / "board.log").read_bytes())["frames-received"] == 32

    if first_step.endswith("0"):
        shown = emulator("calibrate", "board.log", result=False, cwd=tmp_path).passed().stdout
        assert "agrees with the board in every probe" in shown
        assert "dram.mhz = 156.25\n" in shown

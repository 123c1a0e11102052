# SPDX-License-Identifier: MIT
"""The image and the folder of the root file system."""

import struct
import subprocess

import pytest
from elftools.elf.constants import E_FLAGS
from elftools.elf.elffile import ELFFile

XZ = 4
COMMANDS = "awk cat dd devmem dmesg ifconfig init ip md5sum nc ping sh sha256sum stty sysctl tftp"


@pytest.fixture(scope="module")
def listing(artifacts):
    """Each path of the image, with the words of its `ls -l` line."""
    command = ["unsquashfs", "-lln", "-UTC", "-d", "", artifacts.rootfs]
    lines = subprocess.check_output(command, text=True).splitlines()
    entries = (line.partition(" -> ")[0].split() for line in lines)
    return {words[-1]: words for words in entries if words[-1].startswith("/")}


def test_the_image_is_an_xz_squashfs_that_fits_its_partition(artifacts):
    image = artifacts.rootfs.read_bytes()
    assert struct.unpack_from("<4s16xH", image) == (b"hsqs", XZ)
    assert len(image) <= 2 << 20


def test_the_image_holds_the_folder_and_the_first_devices(artifacts, listing):
    tree = artifacts.rootfs_tree
    in_folder = {f"/{path.relative_to(tree)}" for path in tree.rglob("*")}
    assert set(listing) == in_folder | {"/dev/console", "/dev/null", "/dev/zero"}


def test_no_owner_or_time_of_the_build_is_in_the_image(listing):
    stamps = {(words[1], *words[-3:-1]) for words in listing.values()}
    assert stamps == {("0/0", "2025-01-01", "00:00")}


def test_the_promised_commands_are_there(artifacts, programs):
    links = artifacts.rootfs_tree.rglob("*bin/*")
    applets = {link.name for link in links if link.resolve() == programs["busybox"].resolve()}
    assert set(COMMANDS.split()) <= applets


def test_a_program_is_static_mips1_with_software_floating_point(program):
    with program.open("rb") as file:
        elf = ELFFile(file)
        assert not elf.little_endian
        assert elf["e_flags"] & E_FLAGS.EF_MIPS_ARCH == E_FLAGS.EF_MIPS_ARCH_1
        assert not list(elf.iter_segments("PT_INTERP"))
    attributes = subprocess.check_output(["mips-linux-gnu-readelf", "-A", program], text=True)
    assert "FP ABI: Soft float" in attributes

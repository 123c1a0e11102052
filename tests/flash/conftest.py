# SPDX-License-Identifier: MIT
"""A boot loader of our own, small images, and the community firmware's folders."""

import shutil
import struct
import subprocess
from pathlib import Path

import pytest

LINKER_SCRIPT = """SECTIONS {
    .text 0x81e00000 : { *(.start) *(.text* .rodata*) }
    /DISCARD/ : { *(*) }
}"""


@pytest.fixture(scope="session")
def small_loader(tmp_path_factory):
    """loader.c, without a header."""
    folder = tmp_path_factory.mktemp("small loader")
    (folder / "link.ld").write_text(LINKER_SCRIPT)
    flags = "-march=mips1 -mfp32 -msoft-float -mno-abicalls -fno-pic -G0 -O1 -Wall -Werror"
    flags += " -ffreestanding -nostdlib -static -Wl,--build-id=none,--oformat=binary -T link.ld"
    source = Path(__file__).with_name("loader.c")
    command = ["mips-linux-gnu-gcc", *flags.split(), source, "-o", "boot.bin"]
    subprocess.run(command, cwd=folder, check=True)
    return folder / "boot.bin"


@pytest.fixture(scope="session")
def wrap():
    """Gives contents a Realtek header and checksum."""

    def wrap(signature, contents, address=0x80500000):
        contents += bytes(len(contents) % 2)
        checksum = -sum(struct.unpack(f">{len(contents) // 2}H", contents)) & 0xFFFF
        header = struct.pack(">4sIII", signature, address, 0, len(contents) + 2)
        return header + contents + checksum.to_bytes(2)

    return wrap


@pytest.fixture(scope="session")
def idle_kernel(tmp_path_factory, wrap):
    """A loop in a cs6c image, for runs that stay in the loader."""
    path = tmp_path_factory.mktemp("idle") / "kernel.img"
    path.write_bytes(wrap(b"cs6c", bytes.fromhex("1000ffff 00000000")))
    return path


@pytest.fixture
def root_folder(tmp_path):
    """The least that passes for a root file system, with links of the community firmware's sort."""
    root = tmp_path / "my root"
    for folder in ("bin", "etc"):
        (root / folder).mkdir(parents=True)
    (root / "bin/sh").write_text("#!/bin/box\n")
    (root / "bin/ls").symlink_to("sh")
    (root / "etc/passwd").symlink_to("/userdata/etc/passwd")
    return root


@pytest.fixture
def own_root(artifacts, tmp_path):
    """The bundled programs behind a login, without iperf and the harness's favourites."""
    root = shutil.copytree(artifacts.rootfs_tree, tmp_path / "own root", symlinks=True)
    for name in ("usr/bin/iperf", "usr/bin/iperf3", "bin/stat", "bin/usleep", "sbin/ifconfig"):
        (root / name).unlink()
    (root / "dev").rmdir()
    (root / "etc/rc").write_text(
        "mount -t proc proc /proc; mount -t sysfs sysfs /sys; mount -t tmpfs tmpfs /tmp\n"
        "echo 'Item # 1 costs $ 2'; sleep 1\n"
    )
    inittab = ("::sysinit:/bin/sh /etc/rc", "ttyS0::respawn:/bin/sh /etc/login", "")
    (root / "etc/inittab").write_text("\n".join(inittab))
    (root / "etc/login").write_text(
        "printf 'gateway login: '; read user; printf 'Password: '; read password\n"
        '[ "$user/$password" = "admin/se:cret" ] && exec sh -l\necho Login incorrect\n'
    )
    return root

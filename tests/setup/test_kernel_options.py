# SPDX-License-Identifier: MIT
"""Fragments, kernel patches and layouts, and the work folders they get, with mock components."""

import pytest

from rtl8196e_emu.base.errors import BuildError
from rtl8196e_emu.build.variant_files import read_fragment, read_imem_choice
from rtl8196e_emu.build.work_folders import KEPT_FOLDERS


def patch_of(name, line="new"):
    return f"--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-old\n+{line}\n"


def builds_in_its_folder(kernel):
    """How many builds its work folder had seen, counting those before it was copied."""
    return kernel.read_text().count("call\n")


def kernel_folders(tmp_path):
    return [path for path in tmp_path.glob("cache/work/kernel-*") if path.is_dir()]


def test_cheap_variants_share_the_plain_folder(checkout, tmp_path):
    checkout.build()
    kernel = checkout.build(
        kernel_patches=(checkout.write("tree.patch", patch_of("arch/board.dts")),),
        imem=checkout.write("hot.txt", "# Hot\r\nfirst\r\n  second # too\r\n"),
        layout_offset=64,
    )
    assert len(kernel_folders(tmp_path)) == 1
    given = kernel.parent / "given"
    assert (given / "imem.txt").read_text() == "first\nsecond\n"
    assert (given / "local/layout-offset").read_text() == "64\n"
    assert (given / "local/0000.patch").read_text() == patch_of("arch/board.dts")


def test_costly_variants_keep_folders_that_start_from_the_most_similar(checkout, tmp_path):
    lockdep = checkout.write("lockdep.config", "CONFIG_PROVE_LOCKING=y\n")
    more = checkout.write("more.config", "CONFIG_MORE=y\n")
    header = checkout.write("header.patch", patch_of("include/linux/skbuff.h"))
    assert builds_in_its_folder(checkout.build()) == 1
    assert builds_in_its_folder(checkout.build(kconfig=(lockdep,))) == 2

    checkout.write("linux-driver/driver.c", "edited\n")
    assert builds_in_its_folder(checkout.build(kconfig=(lockdep,))) == 3
    assert builds_in_its_folder(checkout.build(kconfig=(lockdep, more))) == 4
    assert builds_in_its_folder(checkout.build(kernel_patches=(header,))) == 2
    assert builds_in_its_folder(checkout.build()) == 2
    assert len(kernel_folders(tmp_path)) == 4


def test_folders_are_limited_and_one_that_never_built_goes_first(checkout, tmp_path):
    def variant(number):
        return {"kconfig": (checkout.write(f"{number}.config", f"CONFIG_N{number}=y\n"),)}

    checkout.build()
    for number in range(KEPT_FOLDERS - 1):
        checkout.build(**variant(number))
    (checkout.control / "fail-kernel").touch()
    for number in (8, 9):
        checkout.build_error(**variant(number))
    (checkout.control / "fail-kernel").unlink()
    assert len(kernel_folders(tmp_path)) == 1 + KEPT_FOLDERS
    assert builds_in_its_folder(checkout.build(**variant(0), layout_offset=4)) == 3


def test_what_the_toolchain_lacks_is_named_before_anything_is_built(checkout):
    checkout.write("scripts/toolchain/install.sh", "#!/bin/sh\necho install dpkg first; exit 2\n")
    assert checkout.build_error().endswith("\ninstall dpkg first\n")
    assert not (checkout.control / "calls").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_fragment_is_read_as_people_write_it(tmp_path, encoding):
    path = tmp_path / "fragment"
    lines = ["# Why", " CONFIG_A = y # so", "#CONFIG_B is not set", 'CONFIG_C="a # b"', ""]
    path.write_text("\r\n".join(lines), encoding)
    assert read_fragment(path) == b'\nCONFIG_A=y\nCONFIG_B=n\nCONFIG_C="a # b"\n'


@pytest.mark.parametrize(
    ("read", "text", "complaint"),
    [
        (read_fragment, "CONFIG_A=y\nPROVE_LOCKING=y\n", "file:2: expected CONFIG_NAME=y"),
        (read_fragment, "CONFIG_A=yes\n", "file:1: expected"),
        (read_fragment, "# CONFIG_A=y\n", "sets no option"),
        (read_imem_choice, "memcpy\ntcp_*\n", "file:2: expected one function name"),
        (read_imem_choice, "# I-MEM list, version 2\nmemcpy\n", "has version 2"),
        (read_imem_choice, "\n", "names no function"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, read, text, complaint):
    (tmp_path / "file").write_text(text)
    with pytest.raises(BuildError, match=complaint):
        read(tmp_path / "file")

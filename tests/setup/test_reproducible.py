# SPDX-License-Identifier: MIT
"""The guest must repeat byte for byte, or cycle counts would differ between machines."""

import shutil

import pytest

from rtl8196e_emu.build import cache_root, project_root
from rtl8196e_emu.build.builder import Builder
from rtl8196e_emu.build.cache import sha256_of
from rtl8196e_emu.build.components import KERNEL, USERLAND
from rtl8196e_emu.build.sources import Sources, load_pins


def clean_build(cache):
    downloads = Sources(cache_root(), load_pins())
    kernel, userland = Builder(project_root(), cache, downloads).ensure([KERNEL, USERLAND])
    shutil.rmtree(cache / "work")
    files = (kernel / "vmlinux", kernel / "System.map", userland / "rootfs.squashfs")
    return {file.name: sha256_of(file) for file in files}


@pytest.mark.full
def test_two_clean_guest_builds_are_identical(tmp_path):
    assert clean_build(tmp_path / "one") == clean_build(tmp_path / "another" / "and-deeper")

# SPDX-License-Identifier: MIT
"""What every test folder shares: the `full` marker, the built products and the user's firmware."""

import os
import subprocess
from pathlib import Path

import pytest

FIRMWARE_VARIABLE = "RTL8196E_FIRMWARE"
FIRMWARE_FOLDER = "3-Main-SoC-Realtek-RTL8196E"
# The commit of each release, and its kernel image.
RELEASES = {
    "v1.0.0": ("a10c417", "kernel.img"),
    "v1.2.1": ("51db007", "kernel.img"),
    "v2.0.0": ("475d7a7", "kernel.img"),
    "v2.0.1": ("43bf0ee", "kernel.img"),
    "v2.1.0": ("3c81874", "kernel.img"),
    "v2.1.3": ("1729870", "kernel.img"),
    "v2.1.6": ("33e579b", "kernel.img"),
    "v3.0.0": ("b7309d1", "kernel-6.18.img"),
    "v3.1.0": ("9164366", "kernel-6.18.img"),
    "v3.1.1": ("5b9ca43", "kernel-6.18.img"),
}


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the long campaigns")


def pytest_configure(config):
    config.addinivalue_line("markers", "full: a long campaign, run only with --full")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--full"):
        return
    long_campaigns = [item for item in items if item.get_closest_marker("full")]
    config.hook.pytest_deselected(items=long_campaigns)
    items[:] = [item for item in items if not item.get_closest_marker("full")]


class Firmware:
    """Files of the community firmware, taken by commit from the user's git repository."""

    def __init__(self, repository, folder):
        self._repository = repository
        self._folder = folder

    def file(self, commit, name):
        """Return a copy of `name`, which is relative to the firmware's RTL8196E folder."""
        copy = self._folder / commit / name
        if not copy.exists():
            shown = subprocess.run(
                ["git", "-C", self._repository, "show", f"{commit}:{FIRMWARE_FOLDER}/{name}"],
                capture_output=True,
                check=False,
            )
            if shown.returncode:
                pytest.fail(f"{FIRMWARE_VARIABLE}: {shown.stderr.decode().strip()}")
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(shown.stdout)
        return copy

    def kernel(self, release="v3.1.1"):
        commit, name = RELEASES[release]
        return self.file(commit, f"32-Kernel/{name}")


@pytest.fixture(scope="session")
def firmware(tmp_path_factory):
    repository = os.environ.get(FIRMWARE_VARIABLE)
    if not repository:
        pytest.skip(f"set {FIRMWARE_VARIABLE} to a git repository of the community firmware")
    return Firmware(Path(repository), tmp_path_factory.mktemp("firmware"))


@pytest.fixture(scope="session")
def artifacts():
    """The emulator, the kernel and the root file system, built if need be."""
    from rtl8196e_emu.build import ensure_built

    return ensure_built()

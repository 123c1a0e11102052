# SPDX-License-Identifier: MIT
"""What every test folder shares: the `full` marker, the command, products, firmware, captures."""

import fcntl
import os
import pickle
import signal
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from rtl8196e_emu import pytest_plugin
from rtl8196e_emu.build import ensure_built
from rtl8196e_emu.images.kernel_image import load_kernel

from .command import Cli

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

_INTERFACE_BLOCK, _PACKET_BLOCK = 1, 6
_RESOLUTION_OPTION = 9
_IPV4 = b"\x08\x00"
_PROTOCOLS = {1: "icmp", 6: "tcp", 17: "udp"}
_ENDS = {bytes([192, 168, 1, 88]): "board", bytes([192, 168, 1, 200]): "peer"}


def pytest_addoption(parser, pluginmanager):
    # An installed package has brought it through its entry point.
    if not pluginmanager.has_plugin("rtl8196e"):
        pluginmanager.register(pytest_plugin, "rtl8196e")
    parser.addoption("--full", action="store_true", help="also run the long campaigns")


def pytest_configure(config):
    config.addinivalue_line("markers", "full: a long campaign, run only with --full")
    # A shell starts its background jobs with SIGINT ignored, and our children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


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
    return ensure_built()


@pytest.fixture(scope="session")
def emulator(artifacts, tmp_path_factory):
    """The command, with everything built."""
    return Cli(tmp_path_factory)


@pytest.fixture
def nameless(tmp_path):
    """Gives a kernel as a raw binary whose kallsyms cannot be found, as if it had none."""

    def nameless(kernel):
        code, digits = (
            load_kernel(kernel).segments[0].data,
            b"\0".join(b"%d" % n for n in range(10)),
        )
        (tmp_path / "kernel.bin").write_bytes(code.replace(digits, b"O" + digits[1:]))
        return tmp_path / "kernel.bin"

    return nameless


@pytest.fixture(scope="session")
def once(tmp_path_factory, worker_id):
    """once(NAME, MAKE) gives what MAKE(FOLDER) returns. Only one worker calls it."""
    own = tmp_path_factory.getbasetemp()

    def once(name, make):
        folder = (own if worker_id == "master" else own.parent) / f"once-{name}"
        folder.mkdir(exist_ok=True)
        with (folder / "made").open("a+b") as made:
            fcntl.flock(made, fcntl.LOCK_EX)
            if not made.seek(0, os.SEEK_END):
                pickle.dump(make(folder), made)
            made.seek(0)
            return pickle.load(made)

    return once


@pytest.fixture(scope="session")
def booted(emulator, once):
    """The command, for a test that only needs a booted board. It resumes a shared boot."""

    def boot(folder):
        emulator("run", "--save-snapshot", folder / "board.snapshot").passed()
        return folder / "board.snapshot"

    return emulator.with_options("--resume", once("booted", boot))


@pytest.fixture(scope="session")
def unbuilt(tmp_path_factory):
    """The command, unable to build or boot: what it says, it says before either."""
    return Cli(tmp_path_factory, RTL8196E_ARTIFACTS=str(tmp_path_factory.mktemp("none") / "absent"))


@dataclass(frozen=True)
class Frame:
    """A captured frame. `ns` is when its last bit passed the board's jack."""

    ns: int
    data: bytes

    @property
    def protocol(self):
        return _PROTOCOLS.get(self.data[23]) if self.data[12:14] == _IPV4 else None

    @property
    def sender(self):
        return _ENDS.get(self.data[26:30]) if self.protocol else None

    @property
    def segment(self):
        """What follows the IP header, without padding."""
        packet = self.data[14:]
        return packet[4 * (packet[0] & 15) : int.from_bytes(packet[2:4])]

    @property
    def tcp_payload(self):
        return self.segment[4 * (self.segment[12] >> 4) :]

    @property
    def tcp_sequence(self):
        return int.from_bytes(self.segment[4:8])

    @property
    def tcp_acknowledgement(self):
        return int.from_bytes(self.segment[8:12])


def _nanoseconds_per_tick(options, order):
    while options:
        code, length = struct.unpack_from(order + "HH", options)
        if code == _RESOLUTION_OPTION:
            return 10 ** (9 - options[4])
        options = options[4 + (length + 3 & ~3) :]
    return 1000


def _read_capture(path):
    data = path.read_bytes()
    assert data[:4] == b"\x0a\x0d\x0d\x0a", "not a pcapng file"
    order = "<" if data[8:12] == b"\x4d\x3c\x2b\x1a" else ">"
    frames, offset = [], 0
    while offset < len(data):
        kind, length = struct.unpack_from(order + "II", data, offset)
        assert struct.unpack_from(order + "I", data, offset + length - 4) == (length,)
        body = data[offset + 8 : offset + length - 4]
        if kind == _INTERFACE_BLOCK:
            tick = _nanoseconds_per_tick(body[8:], order)
        elif kind == _PACKET_BLOCK:
            _, high, low, size = struct.unpack_from(order + "IIII", body)
            frames.append(Frame((high << 32 | low) * tick, body[20 : 20 + size]))
        offset += length
    return frames


@pytest.fixture(scope="session")
def read_capture():
    """A function from the path of a pcapng file to its frames."""
    return _read_capture

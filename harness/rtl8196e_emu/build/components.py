# SPDX-License-Identifier: MIT
"""What each target of the top-level CMakeLists.txt is made from, and what it yields."""

from dataclasses import dataclass

LINK_MAP = "vmlinux.map"


@dataclass(frozen=True)
class Component:
    name: str
    sources: tuple[str, ...]  # from sources.toml
    inputs: tuple[str, ...]  # files and folders of the project
    excluded: tuple[str, ...]  # patterns for paths below those
    products: tuple[str, ...]


QEMU = Component(
    name="qemu",
    sources=("qemu",),
    inputs=("CMakeLists.txt", "qemu-rtl8196e", "models"),
    excluded=("models/tests", "models/*/tests", "*/parameters.toml"),
    products=("qemu-system-rlx",),
)
KERNEL = Component(
    name="kernel",
    sources=("linux",),
    inputs=("CMakeLists.txt", "guest", "linux-driver"),
    excluded=("guest/userland", "linux-driver/bugs"),
    products=("vmlinux", "System.map", LINK_MAP),
)
USERLAND = Component(
    name="userland",
    sources=("linux-headers", "musl", "busybox", "iperf2", "iperf3", "ethtool", "gcc-source"),
    inputs=("CMakeLists.txt", "guest"),
    excluded=("guest/kernel",),
    products=("rootfs.squashfs", "rootfs", "peer", "stress", "programs"),
)

# SPDX-License-Identifier: MIT
"""The programs of the bundled root file system."""

import pytest

PROGRAMS = {
    "busybox": "bin/busybox",
    "iperf": "usr/bin/iperf",
    "iperf3": "usr/bin/iperf3",
    "ethtool": "usr/sbin/ethtool",
}


@pytest.fixture(scope="session")
def programs(artifacts):
    return {name: artifacts.rootfs_tree / path for name, path in PROGRAMS.items()}


@pytest.fixture(params=PROGRAMS)
def program(programs, request):
    return programs[request.param]

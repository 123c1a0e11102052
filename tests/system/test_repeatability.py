# SPDX-License-Identifier: MIT
"""The same inputs give the same run, whatever the host does and however QEMU translates."""

import os
import subprocess
import sys

import pytest

TRAFFIC = ("bench", "--workload", "tcp-bidir", "--seconds", 0.1)
IDENTITY = "cat /sys/class/net/eth0/address; head -c 8 /dev/urandom | xxd -p"


@pytest.fixture(scope="module")
def traffic(emulator, tmp_path_factory):
    """A function that boots, sends both ways, and returns the result and the capture."""

    def traffic(*options, **popen_options):
        capture = tmp_path_factory.mktemp("traffic") / "wire.pcapng"
        arguments = (*TRAFFIC, "--before", IDENTITY, "--pcap", capture, *options)
        return emulator(*arguments, **popen_options).passed().repeatable, capture.read_bytes()

    return traffic


@pytest.fixture(scope="module")
def reference(traffic):
    result, capture = traffic()
    assert result["workloads"][0]["frames"] > 300
    return result, capture


def test_a_run_confined_to_one_busy_core_is_the_same(traffic, reference):
    core = {max(os.sched_getaffinity(0))}

    def confine():
        os.sched_setaffinity(0, core)

    spin = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: pass"
    with subprocess.Popen([sys.executable, "-c", spin], preexec_fn=confine) as load:
        try:
            result, capture = traffic(preexec_fn=confine)
        finally:
            load.kill()
    assert result == reference[0]
    assert capture == reference[1]


@pytest.mark.parametrize(
    "setting", ["emulator.hit_path=helper", "emulator.one_instruction_per_block=true"]
)
def test_the_way_of_translating_changes_no_cycle(traffic, reference, setting):
    result, capture = traffic("--set", setting)
    assert result["parameters"] != reference[0]["parameters"]
    assert result["totals"] == reference[0]["totals"]
    assert result["workloads"] == reference[0]["workloads"]
    assert result["findings"] == reference[0]["findings"]
    assert capture == reference[1]


def test_another_seed_gives_another_mac_address_and_other_entropy(emulator, reference):
    other = emulator("run", "--exec", IDENTITY, "--seed", 1).passed().result
    first, second = (result["commands"][0]["output"].split() for result in (reference[0], other))
    assert len(first) == 2
    assert not set(first) & set(second)


@pytest.mark.full
def test_the_communitys_kernel_repeats_in_every_way_of_translating(traffic, firmware):
    runs = [
        traffic("--kernel", firmware.kernel(), "--set", setting)
        for setting in (
            "emulator.hit_path=inline",
            "emulator.hit_path=helper",
            "emulator.one_instruction_per_block=true",
        )
    ]
    assert all(result["totals"] == runs[0][0]["totals"] for result, _ in runs)
    assert runs[0][0]["findings"]
    assert all(result["findings"] == runs[0][0]["findings"] for result, _ in runs)
    assert all(capture == runs[0][1] for _, capture in runs)

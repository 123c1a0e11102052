# SPDX-License-Identifier: MIT
"""Names from an image alone.

The samples are what scripts/kallsyms of Linux 5.10 and 7.2 make of kallsyms.map, whose names are
invented.
"""

import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rtl8196e_emu.checks.contract.probes import missing_checks
from rtl8196e_emu.images.flash.kernels import flash_form
from rtl8196e_emu.images.kallsyms import read_kallsyms
from rtl8196e_emu.images.kernel_image import load_kernel
from rtl8196e_emu.images.symbols import Symbols

SAMPLES = Path(__file__).with_name("samples")
PADDING = bytes(64)


def sample(version):
    return PADDING + (SAMPLES / f"kallsyms-{version}.bin").read_bytes() + PADDING


@pytest.fixture(scope="module")
def stripped(artifacts, tmp_path_factory):
    path = tmp_path_factory.mktemp("kallsyms") / "vmlinux"
    subprocess.run(["mips-linux-gnu-strip", "-o", path, artifacts.kernel], check=True)
    return path


@pytest.fixture(scope="module")
def packed(stripped):
    """As the community's: a raw kernel that starts with a jump, in a cs6c image."""
    path = stripped.with_name("kernel.img")
    path.write_bytes(flash_form(load_kernel(stripped)))
    return path


@pytest.mark.parametrize("version", ["5.10", "7.2"])
def test_the_tables_of_other_versions_are_read(version):
    lines = [f"{at:08x} {letter} {name}" for at, letter, name in read_kallsyms(sample(version))]
    assert lines == (SAMPLES / "kallsyms.map").read_text().splitlines()[1:]


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.sampled_from(["5.10", "7.2"]), st.integers(0, 9000), st.binary(max_size=8), st.booleans())
def test_a_damaged_table_raises_nothing(version, offset, damage, is_cut):
    whole = sample(version)
    image = whole[:offset] + damage + whole[offset + len(damage) :] * (not is_cut)
    assert len(read_kallsyms(image)) in (0, len(read_kallsyms(whole)))


@pytest.mark.parametrize("form", ["stripped", "packed", "left packed"])
def test_an_image_alone_has_the_builds_functions(artifacts, stripped, packed, form):
    path = stripped if form == "stripped" else packed
    kernel = load_kernel(path, run_decompressor=form == "left packed")
    symbols, built = Symbols.for_kernel(kernel), Symbols.load(artifacts.kernel)
    functions = {(each.name, each.start) for each in built.defined if each.is_code and each.size}
    assert len(functions - {(each.name, each.start) for each in symbols.defined}) < 20
    assert missing_checks(kernel, symbols) == []
    for variable in ("jiffies_64", "init_task", "linux_banner"):
        assert symbols.at(built.named(variable)[0].start) is None


def test_a_profile_of_it_has_functions_and_phases(emulator, packed, tmp_path):
    ended = emulator(
        *("profile", "--kernel", packed, "--out", tmp_path / "out"),
        *("--workload", "tcp-tx", "--seconds", 0.2),
    ).passed()
    [workload] = ended.result["workloads"]
    phases = {each["name"]: each["cycles_per_frame"] for each in workload["phases"]}
    assert all(phases[name] > 0 for name in ("start_xmit", "tx_kick", "napi_poll", "tcp_ip"))
    assert "tcp_sendmsg_locked" in [each["name"] for each in workload["profile"]["functions"]]
    assert "warning" not in ended.stderr


def test_a_finding_in_it_has_a_name_and_can_be_known_by_that(emulator, tmp_path):
    built = emulator("build", "--bug", "tx-payload-not-flushed", result=False).passed()
    image, known = tmp_path / "kernel.img", tmp_path / "known.toml"
    image.write_bytes(flash_form(load_kernel(Path(built.stdout.splitlines()[1].split()[1]))))
    run = ("run", "--kernel", image, "--exec", "iperf -u -c peer -b 5M -t 0.1; true")
    assert emulator(*run, "--write-known-findings", known).status == 3
    assert 'function = "rtl8196e_' in known.read_text()
    emulator(*run, "--known-findings", known).passed()


def test_v1_0_0_was_built_without_kallsyms(firmware):
    configuration = firmware.file("a10c417", "32-Kernel/config-5.10.246-realtek.txt")
    assert "# CONFIG_KALLSYMS is not set" in configuration.read_text()
    assert not Symbols.for_kernel(load_kernel(firmware.kernel("v1.0.0")))

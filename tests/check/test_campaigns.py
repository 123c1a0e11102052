# SPDX-License-Identifier: MIT
"""Whole runs of `check`: sound drivers pass, and each bug is named."""

from pathlib import Path

import pytest

from rtl8196e_emu.spec.planted import planted_bugs

SAMPLES = Path(__file__).with_name("samples")
DATA_PATH_AND_RECOVERY = ("rx.c", "tx.c", "dma.c", "ring.c", "ring.h", "main.c")

pytestmark = pytest.mark.full


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(
    "patch", [(), ("--driver-patch", SAMPLES / "recycled-pool.patch")], ids=["bundled", "pool"]
)
def test_a_sound_driver_passes_every_scenario(emulator, patch, seed):
    result = emulator("check", "--seed", seed, *patch).passed().result
    assert {each["status"] for each in result["scenarios"]} == {"passed"}
    assert result["findings"] == []
    files = [each for each in result["coverage"] if each["file"].endswith(DATA_PATH_AND_RECOVERY)]
    assert len(files) == len(DATA_PATH_AND_RECOVERY)
    for each in files:
        assert len(each["reached"]) >= 9 * len(each["unreached"]), each


@pytest.mark.parametrize(
    "bug",
    [
        pytest.param(bug, id=bug.name)
        for bug in planted_bugs().values()
        if bug.scenario and bug.arguments[0] != "check"
    ],
)
def test_a_scenario_finds_each_bug_that_has_a_command_of_its_own(emulator, bug):
    ended = emulator("check", "--bug", bug.name, "--scenario", bug.scenario)
    assert ended.status == 3
    assert bug.kind in {each["kind"] for each in ended.result["findings"]}


@pytest.mark.parametrize(
    ("patch", "scenario", "cause"),
    [
        ("tx-wrap", "lengths", "missing-wrap (corruption) in rtl8196e_tx_submit"),
        ("mbuf-wrap", "lengths", "missing-wrap (corruption) in rtl8196e_rx_arm_mbuf"),
        ("no-unmask", "bursts", "lost-interrupt (corruption) in rtl8196e_interrupt"),
        ("drop-leak", "dropped-frames", "buffer-leak (hazard) in rtl8196e_rx_allocate"),
        ("no-len-check", "bad-lengths", "the driver passed up a frame of 60000 bytes"),
        ("fragment-trusted", "bad-checksums", "trusted-checksum (corruption)"),
        ("gfp-kernel", "copy-threshold", "atomic-sleep (hazard) in rtl8196e_rx_"),
        ("no-bql-reset", "tx-timeout", "queue-stopped (corruption) in rtl8196e_dma_start"),
    ],
)
def test_other_bugs_of_the_same_kinds_are_named(emulator, patch, scenario, cause):
    ended = emulator("check", "--driver-patch", SAMPLES / f"{patch}.patch", "--scenario", scenario)
    assert ended.status in (1, 3)
    assert ended.result["scenarios"][-1]["message"].startswith(cause)


def test_buffers_from_kmalloc_are_sound(emulator):
    patch = SAMPLES / "kmalloc-buffers.patch"
    ended = emulator("check", "--driver-patch", patch, "--scenario", "down-up").passed()
    assert ended.result["findings"] == []


def test_the_seven_bugs_of_the_community_image_are_named(emulator, firmware):
    ended = emulator("check", "--kernel", firmware.kernel())
    assert ended.status == 3
    messages = {each["name"]: each["message"] for each in ended.result["scenarios"]}
    for scenario, cause in (
        ("down-up", "ring-position (corruption) in rtl8196e_hw_stop from rtl8196e_stop"),
        ("mbuf-ahead", "unfilled-buffer (corruption)"),
        ("tx-timeout", "ring-position (corruption) in rtl8196e_hw_stop from rtl8196e_tx_timeout"),
        ("silent-peer", "queue-stopped (corruption)"),
        ("tx-timeout", "atomic-sleep (hazard) in rtl8196e_tx_timeout"),
        ("bad-checksums", "trusted-checksum (corruption)"),
        ("address-spaces", "stale-tlb-entry (hazard) in local_flush_tlb_from"),
    ):
        assert cause in messages[scenario]
        assert f"\nBUG: {cause}" in ended.stderr
    assert "The flush began at entry 8." in ended.stderr
    assert "KERNEL: BUG: scheduling while atomic" in ended.stderr
    assert messages["resize"] == "the driver's rings cannot be resized with ethtool"


def test_an_image_without_any_symbols_shows_the_same_bugs(emulator, firmware):
    names = ("down-up", "silent-peer", "tx-timeout-in-flood", "address-spaces")
    words = [word for name in names for word in ("--scenario", name)]
    ended = emulator("check", "--kernel", firmware.kernel("v3.1.0"), *words)
    assert {"ring-position", "stale-tlb-entry"} <= {
        each["kind"] for each in ended.result["findings"]
    }
    assert "its TX queue waits for incoming traffic" in ended.stderr
    assert "KERNEL: BUG: scheduling while atomic" in ended.stderr

# SPDX-License-Identifier: MIT
"""The contract's rules and the fault no-memory, outside `check`."""

import pytest

from rtl8196e_emu.checks.contract.probes import missing_checks
from rtl8196e_emu.images.kernel_image import load_kernel
from rtl8196e_emu.images.symbols import Symbol, Symbols

FAILURES = "ethtool -S eth0 | grep -e rx_alloc_failures -e tx_map_failures"
PINGS = "ping -q -c 10 -i 0.01 -W 1 board; true"


def test_a_kernel_gets_every_check_from_its_own_symbols_and_not_from_a_shifted_map(artifacts):
    kernel, own = (
        load_kernel(artifacts.kernel),
        Symbols.load(artifacts.kernel.with_name("System.map")),
    )
    assert missing_checks(kernel, Symbols.load(artifacts.kernel)) == []
    assert missing_checks(kernel, own) == []
    nameless = missing_checks(kernel, Symbols())
    assert nameless[:2] == ["lifetime and bounds", "the fault no-memory"]
    shifted = Symbols(Symbol(each.name, each.start + 32, each.size) for each in own.defined)
    assert missing_checks(kernel, shifted) == nameless


def test_a_stall_fails_any_run_and_its_registers_are_decoded(emulator):
    ended = emulator("run", "--bug", "tx-kicked-early", "--exec", "arping -qc 1 peer; sleep 1")
    [finding] = ended.result["findings"]
    assert (ended.status, finding["kind"]) == (1, "missing-kick")
    assert [site["symbol"] for site in finding["sites"]] == [
        "rtl8196e_tx_submit",
        "rtl8196e_tx_kick",
    ]
    assert f"CPUICR   {finding['details']['CPUICR']:08x}  on: TX, RX\n" in ended.stderr


def test_as_many_allocations_fail_as_were_asked_for(booted):
    fault = ("--fault", "no-memory,frame=6,direction=rx,count=3")
    result = booted("run", *fault, "--peer-exec", PINGS, "--exec", FAILURES).passed().result
    pings, counters = (each["output"] for each in result["commands"])
    assert result["faults"][0]["fired"] == 3
    assert counters.split() == ["rx_alloc_failures:", "2", "tx_map_failures:", "1"]
    assert "7 packets received" in pings


def test_the_fault_goes_on_after_a_snapshot(booted, emulator, tmp_path):
    saved = tmp_path / "board.snapshot"
    booted(
        "run", "--fault", "no-memory,count=2", "--exec", "true", "--save-snapshot", saved
    ).passed()
    result = emulator("run", "--resume", saved, "--peer-exec", "arping -qc 3 board").result
    assert (result["status"], result["faults"][0]["fired"]) == ("ok", 2)


@pytest.mark.parametrize("words", [("--coherency", "off"), ("--timing", "ideal")])
def test_the_fault_is_refused_where_it_could_not_strike(emulator, words):
    ended = emulator("run", "--fault", "no-memory", *words)
    assert ended.status == 2
    assert "the fault no-memory needs the checker" in ended.stderr

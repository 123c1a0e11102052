# SPDX-License-Identifier: MIT
"""The coherency checker, from the instruction to the reply, on every engine."""

import pytest

from rtl8196e_emu.checks.coherency.findings import read_findings
from rtl8196e_emu.checks.coherency.known import Entry
from rtl8196e_emu.checks.coherency.merging import merged
from rtl8196e_emu.emulator import protocol
from rtl8196e_emu.images.symbols import Symbols

from .board import ENGINES, SCRATCH

HITS, MISSES, CURED = range(3)
IMAGE = "sha256:" + "a" * 64
FRAME = bytes.fromhex("ffffffffffff 020000000001 88b5") + b"n" * 50

# The scenario, its argument, and what must be found.
BUGS = [
    ("findings.uncached_alias", HITS, {"uncached-alias hazard"}),
    ("findings.uncached_alias", MISSES, {"uncached-alias hazard"}),
    ("findings.invalidate_too_far", HITS, {"dirty-discarded corruption"}),
    ("findings.invalidate_too_far", MISSES, {"dirty-discarded hazard"}),
    ("findings.flag_before_reset", HITS, {"dirty-discarded corruption"}),
    ("findings.flag_before_reset", MISSES, {"dirty-discarded hazard"}),
    ("findings.jump_into_fresh_code", HITS, {"stale-fetch corruption"}),
    ("findings.jump_into_fresh_code", MISSES, {"stale-fetch hazard"}),
    ("findings.patch_ahead", HITS, {"stale-fetch corruption"}),
    ("findings.patch_imem", HITS, {"stale-fetch corruption"}),
    ("findings.patch_a_branch_in_imem", HITS, {"stale-fetch corruption"}),
    ("findings.receive_across_reset", HITS, {"stray-dma corruption"}),
    ("findings.send_from_outside_ram", HITS, {"stray-dma corruption"}),
    ("findings.write_an_offered_buffer", HITS, {"owned-write hazard"}),
    ("findings.offer_a_dirty_buffer", HITS, {"handover-dirty hazard"}),
    ("findings.offer_a_dirty_buffer", MISSES, {"handover-dirty hazard"}),
    ("findings.pad_with_old_bytes", HITS, {"padding-leak hazard"}),
    ("findings.flush_most_of_the_tlb", HITS, {"stale-tlb-entry hazard"}),
    ("coherency.missing_write_back", 0, {"handover-dirty hazard", "dma-read-stale corruption"}),
    ("coherency.send_from_a_cold_buffer", 0, {"handover-dirty hazard", "dma-read-stale hazard"}),
    ("coherency.missing_invalidate", 0, {"cpu-read-stale corruption"}),
    (
        "coherency.eviction_over_dma",
        0,
        {"handover-dirty hazard", "writeback-over-dma corruption", "cpu-read-stale hazard"},
    ),
    ("coherency.unflushed_icache", 0, {"stale-fetch corruption"}),
]
CURES = sorted({(name, CURED) for name, _, _ in BUGS if "cold_buffer" not in name})


@pytest.fixture
def run(start):
    def run_scenario(name, argument, parameters=None, coherency=True, seed=0):
        board = start(
            name,
            argument,
            parameters=parameters,
            seed=seed,
            flash={} if "reset" in name else None,
            extras={"coherency": coherency, "call_stacks": True},
        )
        while not board.console.endswith((b"ready\n", b"PASS\n", b"FAIL\n")):
            assert board.run(10**9, [b"ready\n", b"PASS\n", b"FAIL\n"]).machine.pause.ns < 10**9
        if board.console.endswith(b"ready\n"):
            board.machine.receive(FRAME)
        return board.finish()

    return run_scenario


def findings(board):
    return board.machine.request(protocol.GetFindings()).findings


def names(board):
    return {f"{finding.kind} {finding.severity}" for finding in findings(board)}


@pytest.mark.parametrize(("name", "argument", "expected"), BUGS)
def test_every_engine_finds_the_bug_at_no_cost(run, name, argument, expected):
    first, *others = [run(name, argument, engine) for engine in ENGINES.values()]
    assert names(first) == expected
    for other in others:
        assert findings(other) == findings(first)
    assert run(name, argument, coherency=False).state() == first.state()


@pytest.mark.parametrize(("name", "argument"), CURES)
def test_the_cure_leaves_nothing(run, name, argument):
    assert findings(run(name, argument)) == []
    assert findings(run(name, argument, {"dcache.write_allocate": True})) == []


def test_write_allocate_turns_a_hazard_into_corruption(run):
    board = run("coherency.send_from_a_cold_buffer", 0, {"dcache.write_allocate": True})
    assert "dma-read-stale corruption" in names(board)


def test_the_adversary_is_the_same_on_every_engine_and_unchecked(run):
    adversary = {"dcache.early_eviction": 0.9, "dcache.late_eviction": 0.5}
    name = "coherency.eviction_over_dma"
    states = [run(name, 0, adversary | engine, seed=7).state() for engine in ENGINES.values()]
    assert states == [run(name, 0, adversary, coherency=False, seed=7).state()] * len(ENGINES)
    assert states[0]["memory"] != run(name, 0, seed=7).state()["memory"]


def test_each_caller_of_memcpy_has_its_own_report_and_known_entry(run, toolchain):
    board = run("findings.copy_into_an_offered_buffer", HITS)
    symbols = Symbols.load(toolchain.program("findings").elf)
    found = read_findings(board.machine, symbols).listed
    assert [(each.sites[0].symbol, each.known_by.symbol, each.count) for each in found] == [
        ("memcpy", "copy_header", 4),
        ("memcpy", "copy_trailer", 3),
        ("set_flag", "set_flag", 2),
    ]
    assert len(merged([*found, *found])) == 3
    entry = Entry.of(found[0], IMAGE)
    assert entry.function == "copy_header"
    assert [entry.covers(each, IMAGE) for each in found] == [True, False, False]


def test_a_watch_names_the_store_and_its_write_back(start):
    board = start("findings.uncached_alias", HITS, extras={"coherency": True})
    board.machine.request(protocol.WatchWriters(SCRATCH, 4))
    (watch,) = board.finish().machine.request(protocol.GetWriters()).watches
    assert [(write.role, write.data) for write in watch.writes] == [
        ("store", b"HOLD".hex()),
        ("write-back", b"HOLD".hex()),
        ("uncached-store", "00000001"),
    ]

# SPDX-License-Identifier: MIT
"""What `bench` makes of the findings of one run or a series, with a stand-in for the machines."""

import copy
import json
import tempfile
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

from rtl8196e_emu.base.errors import EmulatorError, RunError
from rtl8196e_emu.checks.coherency.findings import Finding, Findings, Site
from rtl8196e_emu.checks.notices import Notices
from rtl8196e_emu.cli import main
from rtl8196e_emu.emulator.call_stacks import CallFrame
from rtl8196e_emu.measure.records.workload import WorkloadResult
from rtl8196e_emu.run import examination
from rtl8196e_emu.run import run as runner
from rtl8196e_emu.run.result import Totals

SAMPLE = json.loads((Path(__file__).parents[1] / "harness/samples/result-v1.json").read_text())


def store(pc, severity="hazard"):
    site = Site("store", pc, f"at_{pc}", cycle=1, stack=[CallFrame(pc, f"at_{pc}")])
    return Finding(kind="owned-write", severity=severity, address="0x01000000", sites=[site])


@pytest.fixture
def bench(tmp_path, capsys, monkeypatch):
    """`findings` and `errors` say, by seed, what the checker finds and what ends the workload."""
    monkeypatch.setattr("signal.signal", lambda *_: None)
    products = dict.fromkeys(("qemu", "kernel", "rootfs"), tmp_path / "absent")
    monkeypatch.setattr(
        "rtl8196e_emu.run.plan.ensure_built", lambda **_: SimpleNamespace(**products)
    )
    monkeypatch.setattr(examination, "read_notices", lambda *_: Notices([], 0, [], 0))
    monkeypatch.setattr(examination, "read_overruns", lambda *_: [])
    monkeypatch.setattr(examination, "missing_memory", lambda *_: None)
    monkeypatch.setattr(runner, "let_settle", lambda _: None)

    def bench(*options, findings=None, errors=None):
        folder = Path(tempfile.mkdtemp(dir=tmp_path))

        def start(_artifacts, board, seed, **_):
            # Further runs have processes of their own.
            (folder / str(seed)).write_text(json.dumps(dict(board.parameters)))
            session = MagicMock(images=SAMPLE["images"], kernel_options=[], totals=Totals())
            session.network_error = None
            session.__enter__.return_value = session
            session.stall_monitor.stalls = []
            session.faults.results.return_value = session.watches.return_value = []
            session.testbed.board.machine = SimpleNamespace(diagnostics="", report=MagicMock())
            session.findings.return_value = copy.deepcopy((findings or {}).get(seed, Findings([])))
            session.measure.return_value = WorkloadResult(**SAMPLE["workloads"][0])
            session.measure.side_effect = (errors or {}).get(seed)
            return session

        monkeypatch.setattr(runner, "Session", start)
        path = tmp_path / "result.json"
        status = main(["bench", *map(str, ("--workload", "tcp-rx", "--json", path, *options))])
        return SimpleNamespace(
            status=status,
            stderr=capsys.readouterr().err,
            result=json.loads(path.read_text()),
            parameters={int(it.name): json.loads(it.read_text()) for it in folder.iterdir()},
        )

    return bench


def test_each_repeat_gets_the_adversary_of_its_own_seed(bench):
    # The override is the first seed's own value, and must hold all the same.
    options = ("--adversarial", "--set", "switch.slow_dma_ns=2000")
    series = bench(*options, "--repeat", 3).parameters
    assert series == {seed: bench(*options, "--seed", seed).parameters[seed] for seed in range(3)}
    assert len({each["dcache.early_eviction"] for each in series.values()}) == 3
    assert {each["switch.slow_dma_ns"] for each in series.values()} == {2000}
    plain = bench("--repeat", 2).parameters
    assert plain[0] == plain[1]


@pytest.mark.parametrize(("mode", "status"), [("warn", 0), ("fail", 3), ("strict", 3)])
def test_a_run_with_unrecorded_events_is_not_clean(bench, mode, status):
    ended = bench("--coherency", mode, findings={0: Findings([], dropped=7)})
    assert (ended.status, ended.result["findings_dropped"]) == (status, 7)
    assert "7 coherency events at further sites went unrecorded" in ended.stderr
    clean = bench("--coherency", mode)
    assert (clean.status, clean.result["findings_dropped"]) == (0, 0)


def test_the_list_written_by_a_series_passes_that_series(bench, tmp_path):
    findings = {
        0: Findings([store("0x10"), store("0x20")]),
        1: Findings([store("0x10", "corruption"), store("0x30")]),
        2: Findings([store("0x10"), store("0x20")]),
    }
    known = tmp_path / "known.toml"
    options = ("--repeat", 3, "--coherency")
    written = bench(*options, "warn", "--write-known-findings", known, findings=findings)
    assert [
        (each["sites"][0]["pc"], each["severity"], each["seed"], each["count"])
        for each in written.result["findings"]
    ] == [("0x10", "corruption", 1, 3), ("0x20", "hazard", 0, 2), ("0x30", "hazard", 1, 1)]
    assert bench(*options, "strict", findings=findings).status == 3
    assert bench(*options, "strict", "--known-findings", known, findings=findings).status == 0


def test_a_series_adds_up_its_unrecorded_events(bench):
    ended = bench("--repeat", 3, findings={1: Findings([], 2), 2: Findings([], 3)})
    assert (ended.status, ended.result["findings_dropped"]) == (3, 5)


def test_a_dead_emulator_leaves_the_old_list(bench, tmp_path):
    known = tmp_path / "known.toml"
    known.write_text("old")
    ended = bench("--write-known-findings", known, errors={0: EmulatorError("it died")})
    assert (ended.status, ended.result["findings_dropped"], known.read_text()) == (4, None, "old")
    assert "is not written" in ended.stderr


@pytest.mark.parametrize(
    ("errors", "dropped", "is_partial"),
    [
        ({}, 0, False),
        ({}, 1, True),
        ({0: RunError("it stopped")}, 0, True),
        ({1: EmulatorError("it died")}, 0, True),
    ],
)
def test_a_partial_list_comes_with_a_warning(bench, tmp_path, errors, dropped, is_partial):
    known = tmp_path / "known.toml"
    findings = {0: Findings([store("0x10", "corruption")], dropped)}
    ended = bench("--repeat", 2, "--write-known-findings", known, findings=findings, errors=errors)
    assert ("is partial" in ended.stderr) == is_partial
    assert "at_0x10" in known.read_text()

# SPDX-License-Identifier: MIT
"""The benchmarks run and measure the right thing. No test judges a speed."""

import json
import os
import shlex
import subprocess
import sys
from dataclasses import replace

import pytest

from rtl8196e_benchmarks import bare_metal, cache_plugin, checkouts, commands, host
from rtl8196e_benchmarks.checkouts import Checkout
from rtl8196e_benchmarks.context import QUICK, Context
from rtl8196e_benchmarks.tools import run_tool
from rtl8196e_emu.build import project_root
from rtl8196e_emu.emulator.machine import Machine

TARGETS = {
    "bare-metal": {"ideal/stock"},
    "loopback": {"plugin/full", "profiling/full"},
    "loopback-1500": {"plugin/full", "profiling/full"},
    "link": {"tcp-tx.two-cores", "peak-memory.machines"},
    "concurrent": {"two/one"},
    "start": {"first-command"},
    "send": set(),
    "output": set(),
    "ab": {"interval"},
    "idle": {"hour"},
    "check": {"check/bench"},
    "long": {"long/short", "peak-memory.machines"},
}


def run_benchmarks(*arguments, **environment):
    return subprocess.run(
        [project_root() / "run_benchmarks.sh", *arguments],
        env=os.environ | environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize(
    "name",
    [
        name if name == "bare-metal" else pytest.param(name, marks=pytest.mark.full)
        for name in TARGETS
    ],
)
def test_a_benchmark_gives_its_figures(artifacts, name):
    if name in ("link", "concurrent") and len(os.sched_getaffinity(0)) < 2:
        pytest.skip("it needs two cores")
    finished = run_benchmarks(name, "--quick", "--repeats", "1", "--json", "-")
    assert finished.returncode == 0, finished.stderr
    [(written_name, figures)] = json.loads(finished.stdout)["benchmarks"].items()
    assert written_name == name
    assert {key for key, figure in figures.items() if "met" in figure} == TARGETS[name]
    for key, figure in figures.items():
        assert figure["value"] > 0
        assert f"  {key} " in finished.stderr


def test_another_commit_takes_turns_with_this_checkout(tmp_path, monkeypatch):
    def git(*arguments):
        return run_tool("git", "-C", tmp_path, *arguments).strip()

    log, script = tmp_path / "log", tmp_path / "run_guest.sh"
    git("init")
    for version in ("old", "new"):
        script.write_text(f'#!/bin/sh\necho {version} "$1" $(nproc) >>{shlex.quote(str(log))}\n')
        script.chmod(0o755)
        git("add", script.name)
        git("-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", version)
    monkeypatch.setattr(checkouts, "project_root", lambda: tmp_path)
    pair = (Checkout(root=tmp_path), Checkout.of_commit("HEAD~", tmp_path))
    cores = tuple(os.sched_getaffinity(0))
    context = Context(None, replace(QUICK, repeats=2), tmp_path, cores, checkouts=pair)
    now, earlier, ratio = commands.measure_sending(context)
    assert earlier.name == git("rev-parse", "--short=7", "HEAD~")
    assert (ratio.value, ratio.target) == (now.value / earlier.value, None)
    assert log.read_text().splitlines()[2:] == ["new bench 1", "old bench 1"] * 2


def test_the_cache_plugin_sees_every_instruction_and_its_addresses(artifacts, tmp_path):
    log = tmp_path / "plugin.log"
    setup = bare_metal.ideal_setup(bare_metal.build_program(tmp_path))
    with Machine(artifacts.qemu, cache_plugin.with_plugin(setup, log)) as machine:
        bare_metal.OnOurMachine(machine).run(batches=1)
    counts = cache_plugin.Counts.parse(log.read_text())
    assert counts.fetches == pytest.approx(machine.pause.instructions, rel=1e-4)
    counts.check(machine.pause.instructions)


@pytest.mark.parametrize(
    ("arguments", "environment", "complaint"),
    [
        (["fastest"], {}, "'fastest' is not one of"),
        (["--against", "--all"], {}, "has no commit '--all'"),
        (["--json", "absent/speed.json"], {}, "does not exist"),
        ([], {"RTL8196E_FIRMWARE": "absent"}, "no usable git repository"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(arguments, environment, complaint):
    finished = run_benchmarks(*arguments, **environment)
    assert (finished.returncode, finished.stdout) == (2, "")
    assert complaint in finished.stderr


def test_time_memory_and_cores_are_those_of_the_named_process():
    program = """
import time
memory = b"x" * 100_000_000
del memory
while time.process_time() < 0.3: pass
print(time.process_time(), flush=True)
input()
"""
    streams = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    cores = os.sched_getaffinity(0)
    with subprocess.Popen([sys.executable, "-c", program], **streams) as child:
        own_account = float(child.stdout.readline())
        assert host.cpu_seconds(child.pid) == pytest.approx(own_account, abs=0.1)
        assert 100 < host.peak_megabytes(child.pid) < 150
        with host.confined({min(cores)}, [child.pid]):
            assert os.sched_getaffinity(child.pid) == os.sched_getaffinity(0) == {min(cores)}
        assert os.sched_getaffinity(child.pid) == os.sched_getaffinity(0) == cores
        child.communicate(b"\n")

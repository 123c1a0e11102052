# SPDX-License-Identifier: MIT
"""The command's options for gdb, with the bundled guest."""

import json
import re
import shlex
import signal
import socket
import subprocess

import pytest

PING = ("run", "--exec", "ping -c 1 192.168.1.200")


class Waiting:
    """The command, started with its debugger on any free port."""

    def __init__(self, emulator, folder, arguments):
        self._result = folder / "result.json"
        self.process = emulator.start(
            *arguments, "--gdb", 0, "--json", self._result, stdout=subprocess.DEVNULL
        )
        self.stderr = ""
        while not (match := re.search(r"Waiting for gdb on \S+, at cycle (\d+)", self.stderr)):
            line = self.process.stderr.readline()
            assert line, self.stderr
            self.stderr += line
        self.cycle = int(match[1])
        offered = re.search(r"To debug the board: gdb-multiarch (.*)", self.stderr)
        self.gdb_arguments = shlex.split(offered[1])

    def finish(self):
        self.stderr += self.process.stderr.read()
        assert "Traceback" not in self.stderr, self.stderr
        return self.process.wait()

    @property
    def repeatable(self):
        result = json.loads(self._result.read_text())
        del result["host"]
        return result

    def close(self):
        with self.process:
            self.process.kill()


@pytest.fixture
def waiting(emulator, resources, tmp_path):
    return lambda *arguments: resources(Waiting(emulator, tmp_path, arguments))


def test_gdb_breaks_in_the_drivers_transmit_function(emulator, waiting, gdb):
    run = waiting(*PING)
    assert run.cycle == 0
    output = gdb(
        run,
        *("break rtl8196e_start_xmit if skb->len == 98", "continue", "backtrace 6", "delete"),
        *("print/x *skb->data@14", 'eval "monitor cache %p 14", skb->data', "monitor stack"),
        *("monitor rings", "monitor ring tx", "next", "next", "step", "stepi", "finish"),
        *("watch jiffies", "continue", "delete", "continue"),
    ).finish()
    assert re.search(r"Breakpoint 1, rtl8196e_start_xmit \(skb=0x", output)
    assert re.search(r"#\d .*dev_hard_start_xmit .* at net/core/dev.c:", output)
    assert "skb_put_padto(skb, ETH_ZLEN)" in output
    assert re.search(r"\$1 = \{.*, 0x8, 0x0\}", output)
    assert re.search(r"Line at physical .*\n  DRAM .*\n  D-cache ", output)
    assert "raw_sendmsg" in output
    assert re.search(r"^tx 0 at 0x\w+: \d+ slots, running", output, re.MULTILINE)
    assert "<- hardware" in output
    old, new = map(int, re.findall(r"(?:Old|New) value = (\d+)", output))
    assert new > old
    assert "exited normally" in output

    assert run.finish() == 0
    plain = emulator(*PING).passed()
    assert run.repeatable == plain.repeatable
    assert plain.result["load_delay_violations"] == plain.result["unknown_registers"] == []


def test_stop_at_and_kill(waiting, gdb):
    run = waiting(*PING, "--stop-at", 30_000_000)
    assert 0 <= run.cycle - 30_000_000 < 300
    output = gdb(run, "monitor cycle", "kill").finish()
    assert f"cycle {run.cycle}," in output
    assert run.finish() == 1
    assert run.repeatable["error"]["message"] == "the run was killed from gdb"
    assert run.repeatable["totals"]["cycles"] < run.cycle + 400_000


def test_ctrl_c_ends_the_wait_for_gdb(waiting):
    run = waiting(*PING)
    run.process.send_signal(signal.SIGINT)
    assert run.finish() == 128 + signal.SIGINT


@pytest.mark.full
def test_a_planted_bug_stops_in_the_debugger(emulator, waiting, gdb):
    bugs = emulator("bugs").result
    arguments = next(bug["arguments"] for bug in bugs if bug["name"] == "tx-payload-not-flushed")
    run = waiting(*arguments, "--stop-on-finding")
    assert "Stopped by a finding: handover-dirty (hazard) in rtl8196e_tx_submit" in run.stderr
    script = ("monitor stack", *["continue"] * 2, "kill")
    output = gdb(run, *script).finish()
    assert re.search(r"rtl8196e_tx_submit(?s:.*)BUG: dma-read-stale(?s:.*)SIGTRAP", output)
    assert run.finish() == 3


@pytest.mark.full
def test_known_findings_neither_stop_nor_change_a_run(emulator, firmware):
    command = ("bench", "--kernel", firmware.kernel(), "--workload", "tcp-rx", "--seconds", 1)
    plain = emulator(*command).passed()
    assert plain.result["findings"]
    assert plain.result["load_delay_violations"] == []
    assert emulator(*command, "--stop-on-finding", "--gdb", 0).repeatable == plain.repeatable


@pytest.mark.full
def test_gdb_may_examine_a_crash(waiting, gdb):
    run = waiting("run", "--exec", "echo c > /proc/sysrq-trigger")
    output = gdb(run, "continue", "x/i $pc", "continue").finish()
    assert re.search(r"Kernel panic(?s:.*)SIGABRT(?s:.*)=> 0x8(?s:.*)exited with code 04", output)
    assert run.finish() == 4


def test_a_port_in_use_is_bad_input(emulator):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused = emulator(*PING, "--gdb", port)
    assert refused.status == 2
    assert f"--gdb {port}: cannot listen on 127.0.0.1: Address already in use" in refused.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--gdb", "70000"), "--gdb"),
        (("--stop-at", "-1"), "--stop-at"),
        (("--stop-on-finding", "--timing", "ideal"), "needs the checker"),
    ],
)
def test_bad_options(unbuilt, arguments, cause):
    refused = unbuilt(*PING, *arguments)
    assert refused.status == 2
    assert cause in refused.stderr


@pytest.mark.full
def test_a_resumed_run_stops_where_the_whole_one_does(artifacts, emulator, waiting, gdb, tmp_path):
    snapshot = tmp_path / "booting.snapshot"
    plain = emulator(*PING, "--save-snapshot", snapshot, "--snapshot-at", 0.5).passed()
    outputs = []
    for start in ((), ("--resume", snapshot, "--symbols", artifacts.kernel)):
        run = waiting(*PING, *start, "--stop-at", 250_000_000)
        outputs.append(gdb(run, "monitor cycle", "monitor stack", "info registers").finish())
        assert run.finish() == 0
        assert run.repeatable["totals"] == plain.result["totals"]
    assert "cycle 250000" in outputs[0]
    assert outputs[0] == outputs[1]

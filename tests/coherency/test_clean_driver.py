# SPDX-License-Identifier: MIT
"""The unpatched driver has no finding, whatever the luck, and survives every Ethernet fault."""

import hashlib
from pathlib import Path

import pytest

from rtl8196e_emu.spec.faults import KINDS, NO_MEMORY, POWER_CUT, RESETS, UART_STUCK
from rtl8196e_emu.spec.workloads import WORKLOADS

FAULTS = Path(__file__).parent / "samples/faults-v1.toml"
LINES = 60_000
DIGEST = hashlib.md5("".join(f"{n + 1}\n" for n in range(LINES)).encode()).hexdigest()
# Short frames, fragments, and new rings under traffic.
ODD_JOBS = (
    "ping -c 2 -i 0.01 -s 4 peer && ping -c 1 -s 5000 peer && "
    "{ ping -q -c 20 -i 0.002 -W 1 peer & ethtool -G eth0 rx 64 tx 64; wait; }"
)


def strict_bench(emulator, workloads, *options):
    chosen = [word for name in workloads for word in ("--workload", name)]
    arguments = ("--coherency", "strict", "--seconds", 0.2, "--before", ODD_JOBS)
    result = emulator("bench", *chosen, *arguments, *options).passed().result
    assert result["coherency"] == "strict"
    assert all(workload["frames"] > 100 for workload in result["workloads"])
    return result


def test_an_adversary_finds_nothing(emulator):
    result = strict_bench(emulator, ["tcp-bidir"], "--adversarial", "--seed", 1)
    assert result["parameters"]["dcache.write_allocate"]
    assert result["findings"] == []


@pytest.mark.full
@pytest.mark.parametrize("write_allocate", ["true", "false"])
@pytest.mark.parametrize("seed", [None, *range(20)])
def test_no_workload_has_a_finding(emulator, seed, write_allocate):
    luck = [] if seed is None else ["--adversarial", "--seed", seed]
    setting = f"dcache.write_allocate={write_allocate}"
    assert strict_bench(emulator, WORKLOADS, *luck, "--set", setting)["findings"] == []


@pytest.mark.parametrize(
    "luck",
    [[], *(pytest.param(["--adversarial", "--seed", n], marks=pytest.mark.full) for n in range(3))],
)
def test_data_survives_every_ethernet_fault(emulator, luck):
    serve = f"seq {LINES} >/tmp/lines; (nc -l -p 7100 | md5sum >/tmp/sum) & usleep 50000"
    digest = "until [ -s /tmp/sum ]; do usleep 50000; done; cat /tmp/sum"
    ended = emulator(
        *("run", "--coherency", "strict", "--config", FAULTS, *luck),
        *("--exec", f"nc -u -l -p 7101 >/tmp/datagrams & {serve}", "--peer-exec", serve),
        *("--peer-exec", "(echo first; usleep 20000; echo second) | nc -u -w 1 board 7101"),
        *("--peer-exec", "nc board 7100 </tmp/lines &", "--exec", "nc peer 7100 </tmp/lines"),
        *("--exec", digest, "--peer-exec", digest, "--exec", "cat /tmp/datagrams"),
    ).passed()
    *_, on_board, on_peer, datagrams = (each["output"] for each in ended.result["commands"])
    assert on_board.split()[0] == on_peer.split()[0] == DIGEST
    assert datagrams == "second\n"
    struck = {fault["kind"] for fault in ended.result["faults"] if fault["fired"]}
    assert struck == set(KINDS) - {NO_MEMORY, UART_STUCK, POWER_CUT, *RESETS}
    assert ended.result["findings"] == ended.result["stalls"] == []

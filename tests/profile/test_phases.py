# SPDX-License-Identifier: MIT
"""The file of --phases, and how its rules divide a stack."""

import re
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rtl8196e_emu.base.errors import InputError
from rtl8196e_emu.emulator.replies import ProfileCounts
from rtl8196e_emu.images.symbols import Symbol, Symbols
from rtl8196e_emu.measure.profile.account import Account
from rtl8196e_emu.measure.profile.code_map import CodeMap
from rtl8196e_emu.measure.profile.phases import Phases
from rtl8196e_emu.measure.profile.raw import RawProfile
from rtl8196e_emu.measure.profile.rounding import apportion

SAMPLE = Path(__file__).parent / "samples/phases-v1.toml"
POLL, XMIT, FLUSH = "rtl8196e_poll", "rtl8196e_start_xmit", "rlx_dma_cache_wback_inv"


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        path = tmp_path / "mine.toml"
        path.write_text(text, encoding=encoding)
        return Phases([path])

    return load


def account_of(calls, phases, context="syscall"):
    """One cycle in the last of a chain of calls."""
    starts = [0x8001_0000 + 0x100 * index for index in range(len(calls))]
    symbols = Symbols(Symbol(name, start, 0x100) for name, start in zip(calls, starts, strict=True))
    nodes = [[0, None, None, None, context, 1]]
    nodes += [[n, n - 1, starts[n - 1] + 8, starts[n], context, 1] for n in range(1, len(calls))]
    raw = RawProfile()
    raw.add(ProfileCounts(nodes, [[len(calls) - 1, starts[-1], 1, 1]], []))
    return Account(raw, CodeMap(symbols, raw.addresses(), ()), phases)


def charged(calls, phases=None):
    account = account_of(calls, phases or Phases())
    return [name for name, cost in account.by_phase.items() if cost.total()]


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        (["sys_read"], ["syscall"]),
        ([POLL, "ip_rcv", "tcp_ack"], ["tcp_ip"]),
        ([POLL, "ip_rcv", XMIT, "rtl8196e_tx_kick.isra.0"], ["start_xmit", "tx_kick"]),
        ([XMIT, "rtl8196e_tx_reclaim", "tcp_wfree"], ["start_xmit", "tx_reclaim"]),
        ([POLL, "rtl8196e_tx_reclaim"], ["napi_poll", "poll_tx_reclaim"]),
        ([XMIT, FLUSH], ["start_xmit", "tx_cache_flush"]),
        ([XMIT, "rtl8196e_ring_tx_submit", FLUSH], ["start_xmit", "tx_submit"]),
        (["rtl8196e_tx_timeout", "rtl8196e_tx_kick"], ["syscall"]),
    ],
)
def test_the_innermost_phase_gets_the_cycle(calls, expected):
    assert charged(calls) == expected


def test_a_softirq_keeps_its_share_through_other_phases():
    account = account_of(["irq_exit", "handle_softirqs", POLL, "memcpy"], Phases(), "interrupt")
    assert account.by_share["softirq"] == account.by_phase["copy"].total() == 1


def test_a_users_rule_beats_a_built_in_one(load):
    assert charged([XMIT, "memcpy"], load("phases.mine.symbols = 'mem*'")) == ["mine"]


def test_a_child_may_stand_before_its_parent(load):
    phases = load("[phases]\ninner = {parent = 'outer', symbols = 'b'}\nouter.symbols = 'a'")
    assert charged(["a", "b"], phases) == ["inner", "outer"]


def test_a_label_tells_two_flushes_of_one_function_apart(tmp_path):
    (tmp_path / "poll.c").write_text(
        f"[[gnu::noipa]] void {FLUSH}(int x) {{}}\n"
        f"[[gnu::noipa]] int rtl8196e_ring_rx_poll(int x) {{\n"
        f"    if (x) goto rearm;\n    {FLUSH}(1);\nrearm:\n    {FLUSH}(2);\n    return 0;\n}}\n"
        f"int {POLL}(int x) {{ return rtl8196e_ring_rx_poll(x) + 1; }}\n"
    )
    flags = f"-O1 -g -fno-pic -mno-abicalls -nostdlib -static -Wl,-Ttext=0x80010000 -e {POLL}"
    subprocess.run(["mips-linux-gnu-gcc", *flags.split(), "poll.c"], cwd=tmp_path, check=True)
    listing = subprocess.check_output(["mips-linux-gnu-objdump", "-d", tmp_path / "a.out"])
    calls = [
        (int(site, 16), int(to, 16)) for site, to in re.findall(rb"(\w+):.*\tjal\t(\w+)", listing)
    ]
    *flushes, poll = calls
    symbols = Symbols.load(tmp_path / "a.out")
    found = {}
    for site, flush in flushes:
        nodes = [[0, None, None, None, "syscall", 1], [1, 0, *poll, "syscall", 1]]
        nodes.append([2, 1, site, flush, "syscall", 1])
        raw = RawProfile()
        raw.add(ProfileCounts(nodes, [[2, flush, 1, 1]], []))
        account = Account(raw, CodeMap(symbols, range(flush, poll[0] + 4, 4), ()), Phases())
        found[symbols.locate(site).source[0].line] = account.phase_at(2, flush)
    assert found == {4: "rx_invalidate", 6: "rx_rearm"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_version_1_is_read(load, encoding):
    phases = load(SAMPLE.read_text().replace("\n", "\r\n"), encoding)
    assert charged(["tcp_sendmsg", "tcp4_gso_segment"], phases) == ["tcp_ip", "gso"]
    assert range(0x8000_0080, 0x8000_0100) in [rule.addresses for rule in phases.rules]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("schema_version = 2", "this release reads 1"),
        ("[phase.a]", "did you mean phases?"),
        ("[[phases]]\nname = 'a'", "phases: expected table, got array"),
        ("[phases.a]", "has no symbols"),
        ("phases.a.symbol = ['f']", "did you mean symbols?"),
        ("phases.'<b>'.symbols = ['f']", "a name has"),
        ("phases.a.symbols = ['f, g']", "'f, g' is not a function's name"),
        ("phases.a.symbols = ['0x80001000']", "addresses go in ranges"),
        ("phases.a.ranges = [[1, 2]]", "ranges[0]: expected str, got array"),
        ("phases.a.ranges = ['1000-2000']", "neither 0xSTART-0xEND"),
        ("phases.a.ranges = ['0x20-0x10']", "must end after its start"),
        ("phases.a.labels = ['rearm']", "is not FUNCTION:LABEL"),
        ("phases.a.callees = ['f']", "callees need a parent"),
        ("phases.a = {parent = 'start_xmt', symbols = 'f'}", "did you mean start_xmit?"),
        ("phases.a = {parent = 'a', symbols = 'f'}", "inside itself"),
        ("phases.tx_kick = {parent = 'copy', symbols = 'f'}", "inside start_xmit; it cannot move"),
    ],
)
def test_a_mistake_is_named(load, text, message):
    with pytest.raises(InputError, match=r"mine\.toml") as caught:
        load(text)
    assert message in str(caught.value)


@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(st.integers(0, 10**9), st.lists(st.integers(0, 10**12), min_size=1).filter(any))
def test_rounded_parts_add_up(amount, weights):
    parts = apportion(amount, weights)
    assert sum(parts) == amount
    for part, weight in zip(parts, weights, strict=True):
        assert abs(part * sum(weights) - amount * weight) < sum(weights)

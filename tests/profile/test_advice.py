# SPDX-License-Identifier: MIT
"""What is said to be at stake, against what removing each waste of waste.c saves."""

import contextlib
from pathlib import Path

import pytest

from rtl8196e_emu.base.units import PHYSICAL_MASK
from rtl8196e_emu.emulator import protocol
from rtl8196e_emu.images.symbols import Symbols
from rtl8196e_emu.measure.profile.account import Account
from rtl8196e_emu.measure.profile.advice import Adviser
from rtl8196e_emu.measure.profile.code_map import CodeMap
from rtl8196e_emu.measure.profile.icache import Evictions, icache_view
from rtl8196e_emu.measure.profile.phases import Phases
from rtl8196e_emu.measure.profile.raw import RawProfile
from rtl8196e_emu.spec.parameters import catalogue

from ..baremetal.board import Board
from ..baremetal.toolchain import Toolchain

TURNS = 1000
IN_IMEM = -1


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return Toolchain(tmp_path_factory.mktemp("waste")).program("waste", Path(__file__).parent)


@pytest.fixture
def measure(artifacts, program):
    """Gives a scenario's advice and its cycles."""

    def measure(scenario, is_cured=False, moves=()):
        with contextlib.closing(
            Board(artifacts.qemu, program, scenario, [TURNS, is_cured], extras={"profile": True})
        ) as board:
            machine, raw, evictions = board.wait_for(b"warm\n").machine, RawProfile(), Evictions()
            machine.request(protocol.MoveFetches(moves))
            machine.request(protocol.TakeProfile())
            machine.type(b"x")
            raw.add(board.finish().machine.request(protocol.TakeProfile()))
            evictions.add(machine.request(protocol.TakeEvictions()).evictions)
        code = CodeMap(Symbols.load(program.elf), raw.addresses() | evictions.addresses(), ())
        account, parameters = Account(raw, code, Phases()), catalogue().resolve()
        icache = icache_view(evictions, code, raw.addresses(), parameters)
        return Adviser(account, 0).advice(raw, evictions, icache, parameters), account.total.total()

    return measure


@pytest.mark.parametrize(
    ("scenario", "kind", "functions"),
    [
        ("evicting", "eviction-pair", {"rival_a", "rival_c"}),
        ("trapping", "alignment-traps", {"load"}),
        ("flushing", "clean-flush", {"flush", "flush_again", "send", "repeat", "flushing"}),
    ],
)
def test_the_stake_is_what_a_cure_saves_and_then_nothing_is_advised(
    measure, scenario, kind, functions
):
    [advice], before = measure(scenario)
    left, after = measure(scenario, is_cured=True)
    print(f"{kind}: {advice.cycles} at stake, {before - after} saved")
    assert (advice.kind, set(advice.functions), left) == (kind, functions, [])
    assert advice.cycles == pytest.approx(before - after, rel=0.1)


def test_an_overfull_cache_has_a_candidate_for_imem_and_no_pair(measure, program):
    [advice], before = measure("overfilling")
    [small] = Symbols.load(program.elf).named("small")
    moves = [(small.start & PHYSICAL_MASK, small.size, IN_IMEM)]
    left, after = measure("overfilling", moves=moves)
    print(f"imem-candidate: {advice.cycles} at stake, {before - after} saved")
    assert (advice.kind, advice.functions, left) == ("imem-candidate", ["small"], [])
    assert advice.cycles == pytest.approx(before - after, rel=0.05)

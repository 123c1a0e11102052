# SPDX-License-Identifier: MIT
"""The caches hold data: each classic bug does its damage, and its cure prevents it."""

import random

import pytest

from .board import MILLISECOND, SCRATCH

HEADER = bytes.fromhex("ffffffffffff 020000000001 88b5")
OLD = HEADER + b"o" * 50
NEW = HEADER + b"n" * 50
SEEN = SCRATCH + 0x800

with_and_without_cure = pytest.mark.parametrize("cured", [False, True], ids=["bug", "cured"])


def receive_new_frame(board):
    board.wait_for(b"ready\n").machine.receive(NEW)
    return board.finish()


@with_and_without_cure
def test_missing_write_back_sends_old_bytes(start, cured):
    board = start("coherency.missing_write_back", cured).finish()
    assert board.machine.read(SEEN, len(NEW)) == NEW
    assert board.wire() == [NEW if cured else OLD]


@with_and_without_cure
def test_missing_invalidate_reads_old_bytes(start, cured):
    board = receive_new_frame(start("coherency.missing_invalidate", cured))
    assert board.machine.read(SCRATCH, len(NEW)) == NEW
    assert board.machine.read(SEEN, len(NEW)) == (NEW if cured else OLD)


@with_and_without_cure
def test_eviction_overwrites_dma_data(start, cured):
    board = receive_new_frame(start("coherency.eviction_over_dma", cured))
    one_line_lost = NEW[:32] + b"oooodooooooooooo" + NEW[48:]
    assert board.machine.read(SCRATCH, len(NEW)) == (NEW if cured else one_line_lost)
    assert board.machine.read(SEEN, len(NEW)) == (NEW if cured else one_line_lost)


@with_and_without_cure
def test_unflushed_icache_runs_old_code(start, cured):
    board = start("coherency.unflushed_icache", cured).finish()
    assert board.values["version"] == (2 if cured else 1)


def test_ideal_timing_hides_the_bugs(start):
    assert start("coherency.missing_write_back", timing="ideal").finish().wire() == [NEW]
    assert start("coherency.unflushed_icache", timing="ideal").finish().values["version"] == 2
    board = receive_new_frame(start("coherency.missing_invalidate", timing="ideal"))
    assert board.machine.read(SEEN, len(NEW)) == NEW


def test_write_through_hides_a_missing_write_back(start):
    board = start("coherency.missing_write_back", parameters={"dcache.write_through": True})
    assert board.finish().wire() == [NEW]


@pytest.mark.parametrize(("allocate", "sent"), [(False, NEW), (True, OLD)], ids=["off", "on"])
def test_write_allocate_exposes_a_cold_buffer(start, allocate, sent):
    parameters = {"dcache.write_allocate": allocate}
    board = start("coherency.send_from_a_cold_buffer", parameters=parameters)
    assert board.finish().wire() == [sent]


def test_longer_lines_lose_more(start):
    board = start("coherency.eviction_over_dma", parameters={"dcache.line_bytes": 32})
    seen = receive_new_frame(board).machine.read(SEEN, len(NEW))
    assert seen == NEW[:32] + b"ooood" + b"o" * 27


def test_dma_does_not_see_dmem(start):
    assert start("coherency.send_from_dmem").finish().wire() == [OLD]


def test_frames_come_back_whole_as_the_rings_wrap(start):
    payloads = random.Random(0)
    frames = [HEADER + payloads.randbytes(size) for size in (46, 47, 48, 49, 1500, 333, 1499) * 2]
    board = start("coherency.echo", len(frames)).wait_for(b"ready\n")
    for frame in frames:
        board.machine.receive(frame)
        board.run_until(board.machine.pause.ns + MILLISECOND)
    assert board.finish().wire() == [frame for frame in frames for _ in ("in", "out")]

# SPDX-License-Identifier: MIT
"""From made-up timings to figures, verdicts and reports."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from rtl8196e_benchmarks import bare_metal, linked, loopback, report
from rtl8196e_benchmarks.bare_metal import Answer
from rtl8196e_benchmarks.cache_plugin import Counts
from rtl8196e_benchmarks.figures import BenchmarkError, Work, at_least, at_most, interleave
from rtl8196e_benchmarks.linked import Clocks

MILLION = 1_000_000
SAMPLE = Path(__file__).with_name("samples") / "benchmarks-v1.json"


def values(figures):
    return {figure.name: figure.value for figure in figures}


@pytest.fixture
def loopback_figures():
    return loopback.compare(
        {
            # The shorter stretch is the dearer one for each instruction.
            "ideal": [Work(100 * MILLION, 0.25), Work(250 * MILLION, 0.5)],
            "plugin": [Work(10 * MILLION, 0.5)],
            "full": [Work(125 * MILLION, 1.0)],
            "profiling": [Work(125 * MILLION, 1.125)],
        }
    )


def test_contestants_take_turns_and_the_first_round_is_not_counted():
    turns = iter(range(100))
    contestants = dict.fromkeys("ab", lambda: next(turns))
    assert interleave(contestants, 2) == {"a": [2, 4], "b": [3, 5]}
    assert interleave(contestants, 1, warm_up=False) == {"a": [6], "b": [7]}


def test_a_target_includes_its_limit():
    assert [at_most(3).is_met_by(value) for value in (2, 3, 4)] == [True, True, False]
    assert [at_least(3).is_met_by(value) for value in (2, 3, 4)] == [False, True, True]


def test_loopback_ratios_compare_the_best_costs_per_instruction(loopback_figures):
    assert values(loopback_figures) == {
        **{"ideal": 2, "plugin": 50, "full": 8, "profiling": 9},
        **{"full/ideal": 4, "plugin/full": 6.25, "profiling/full": 1.125},
    }


def test_stock_qemu_is_credited_with_our_count_of_the_same_batches():
    ours = [Answer(b"1", 0.3, 100 * MILLION), Answer(b"2", 0.8, 200 * MILLION)]
    theirs = [Answer(b"1", 0.25), Answer(b"2", 0.4)]
    figures = values(bare_metal.compare(ours, theirs))
    assert figures == pytest.approx({"ideal": 3, "stock": 2, "ideal/stock": 1.5})


def test_different_work_is_not_compared():
    with pytest.raises(BenchmarkError, match="differ"):
        bare_metal.compare([Answer(b"1", 1, MILLION)], [Answer(b"2", 1)])


def test_the_peers_share_is_that_of_the_fastest_window():
    start = Clocks(guest=5, wall=100, board=3, peer=1)
    windows = [Clocks(7, 104, 5, 3) - start, Clocks(7, 101, 3.75, 1.25) - start]
    speed, share = linked.link_figures({("tcp-tx", 2): windows})
    assert values([speed, share]) == {"tcp-tx.two-cores": 2, "tcp-tx.two-cores.peer-share": 25}
    assert (speed.target, speed.spread_percent) == (at_least(1), 75)


@pytest.mark.parametrize(
    "counts",
    [
        Counts(300, 15, 500, 25),
        Counts(0, 0, 1000, 50),
        Counts(300, 0, 1000, 50),
        Counts(300, 15, 1000, 1),
    ],
    ids=["fetches lost", "no data", "one data address", "one code address"],
)
def test_a_plugin_that_saw_too_little_is_refused(counts):
    Counts(300, 15, 1000, 50).check(1000)
    with pytest.raises(BenchmarkError, match="do not fit"):
        counts.check(1000)


def test_the_text_gives_each_ratio_beside_its_target(loopback_figures):
    text = report.as_text("loopback", loopback_figures)
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert "ideal 2.00 ns/instruction best of 2, spread 25%" in lines
    assert lines[-3:] == [
        "full/ideal 4.00 times",
        "plugin/full 6.25 times target at least 7: MISSED",
        "profiling/full 1.12 times target at most 1.35: met",
    ]


def test_the_json_keeps_its_format(loopback_figures):
    old_targets = {"full/ideal": at_most(3.5), "profiling/full": at_most(1.15)}
    figures = [replace(it, target=old_targets.get(it.name, it.target)) for it in loopback_figures]
    written = report.as_json({"cores": 2}, {"loopback": figures})
    assert json.loads(written) == json.loads(SAMPLE.read_text())

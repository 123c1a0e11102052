# SPDX-License-Identifier: MIT
"""The interval, its stopping rule and the verdict, on numbers whose truth is known."""

import random

import pytest

from rtl8196e_emu.tools.ab.estimate import FIRST_PAIRS, Estimate, deciding_figures, estimate

RATE, CYCLES = "tx_mbit_s", "busy_cycles_per_frame"
TRIALS = 5000
WITHIN = 0.5


def until_narrow(dice, change, spread):
    a, b = [], []
    while len(a) < FIRST_PAIRS or (found := estimate(a, b, 0.05)).margin > WITHIN:
        shared = dice.gauss(100, 1)
        a.append(shared)
        b.append(shared + dice.gauss(change, spread))
    return found


# With the larger spreads, stopping at the first narrow 95% interval covers only about 93%.
@pytest.mark.parametrize("spread", [0.2, 0.8, pytest.param(1.1, marks=pytest.mark.full)])
def test_stopping_keeps_the_95_percent(spread):
    found = [until_narrow(random.Random(trial), -1, spread) for trial in range(TRIALS)]
    covered = sum(abs(each.change + 1) <= each.margin for each in found)
    # Two standard deviations of the count below 95%.
    assert covered >= 0.944 * TRIALS
    assert sum(each.verdict(RATE, WITHIN) == "slower" for each in found) >= 0.97 * TRIALS


def test_luck_that_both_runs_of_a_pair_share_cancels():
    a = [80, 90, 70, 80]
    assert estimate(a, [each + 2 for each in a], 0.05) == Estimate(2.5, 0)


def test_an_outlier_after_the_first_pairs_widens_the_interval():
    a, b = [100] * 6, [100.1, 99.9] * 3
    assert estimate(a, b, 0.05).margin < WITHIN < estimate([*a, 100], [*b, 96], 0.05).margin


def test_an_early_outlier_is_outweighed_by_later_pairs():
    b = [97, *[100.1, 99.9] * 8]
    assert estimate([100] * len(b), b, 0.05).margin < WITHIN


@pytest.mark.parametrize(("slow_runs", "verdict"), [(1, "same"), (3, "undecided"), (7, "slower")])
def test_one_slow_run_in_eight_is_left_out_but_no_more(slow_runs, verdict):
    b = ([95] * slow_runs + [100.1, 99.9] * 4)[:8]
    assert estimate([100] * 8, b, 0.05).verdict(RATE, WITHIN) == verdict


def test_a_run_far_below_tcps_slow_state_counts_in_full():
    found = estimate([100] * 8, [100] * 7 + [90], 0.05)
    assert found.change == -1.25
    assert found.verdict(RATE, WITHIN) == "undecided"


@pytest.mark.parametrize(
    ("figure", "change", "margin", "verdict"),
    [
        (RATE, 1, 0.4, "faster"),
        (RATE, -9, 8, "slower"),
        (CYCLES, 1, 0.4, "slower"),
        (CYCLES, -1, 0.4, "faster"),
        (RATE, 0.3, 0.4, "same"),
        (RATE, 0, 0, "same"),
        (RATE, 0.3, 0.6, "undecided"),
    ],
)
def test_the_verdict(figure, change, margin, verdict):
    assert Estimate(change, margin).verdict(figure, WITHIN) == verdict


@pytest.mark.parametrize(
    ("a", "b", "figure"),
    [
        ((94.1, 0.8), (94.1, 0.7), CYCLES),
        ((94.0, 1.0), (94.1, 0.9), CYCLES),
        ((80.0, 1.0), (80.1, 1.0), RATE),
        # B waits more than it works, so it would win by its cycles.
        ((94.1, 0.8), (60.0, 0.4), RATE),
    ],
)
def test_cycles_decide_only_where_one_limit_holds_both_rates(a, b, figure):
    sides = (
        [{RATE: rate, CYCLES: busy / rate, "busy_percent": 100 * busy}] for rate, busy in (a, b)
    )
    assert deciding_figures(*sides) == [figure]


def test_with_smaller_frames_or_another_clock_the_busy_time_decides():
    a = {RATE: 20, CYCLES: 100_000, "busy_percent": 55}
    b = {RATE: 20, CYCLES: 50_000, "busy_percent": 58}
    assert deciding_figures([a], [b]) == ["busy_percent"]
    assert Estimate(5, 1).verdict("busy_percent", WITHIN) == "slower"

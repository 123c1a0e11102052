# SPDX-License-Identifier: MIT
"""Every CASE of programs/, each of which checks itself."""

import re

import pytest

from .board import ENGINES, SECOND, GuestError
from .toolchain import PROGRAMS

CASES = [
    f"{source.stem}.{name}"
    for source in sorted(PROGRAMS.glob("*.c"))
    for name in re.findall(r"^CASE\((\w+)\)", source.read_text(), re.MULTILINE)
]


def limit(case):
    return 100 * SECOND if "chip_erase" in case else SECOND


@pytest.mark.parametrize("case", CASES)
def test_case(start, case):
    start(case).finish(limit(case))


@pytest.mark.full
@pytest.mark.parametrize("case", CASES)
def test_case_is_the_same_on_every_engine(start, case):
    first, *others = (
        start(case, parameters=engine, seed=1).finish(limit(case)).run_until(limit(case)).state()
        for engine in ENGINES.values()
    )
    assert others == [first] * len(others)


@pytest.mark.full
@pytest.mark.parametrize(
    "case", [case for case in CASES if not case.startswith(("code_cache.", "data_cache."))]
)
def test_case_with_ideal_timing(start, case):
    start(case, timing="ideal").finish(limit(case))


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ("fail_a_check", r"system\.c:\d+: ARGUMENT\(0\) is 0x00000000, not 0x00000002"),
        ("crash", "unexpected exception\ncode=0x00000009"),
        ("misspelt", "no such case"),
    ],
)
def test_a_failure_in_the_guest_fails_the_test(start, scenario, message):
    with pytest.raises(GuestError, match=message):
        start(f"system.{scenario}").finish()

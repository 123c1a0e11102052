# SPDX-License-Identifier: MIT
"""Which findings are folded under which."""

from dataclasses import replace

import pytest

from rtl8196e_emu.checks.coherency.causes import with_causes
from rtl8196e_emu.checks.coherency.findings import Finding, Site
from rtl8196e_emu.checks.coherency.kinds import KINDS
from rtl8196e_emu.checks.coherency.merging import merged, newer_than
from rtl8196e_emu.checks.coherency.report import format_findings
from rtl8196e_emu.emulator.call_stacks import CallFrame
from rtl8196e_emu.emulator.replies import RingLocation


def finding(kind, cycle, function="f", ring="tx", severity="corruption"):
    pc = f"0x{sum(function.encode()):08x}"
    site = Site("store", pc, function, cycle=cycle, stack=[CallFrame(pc, function)])
    return Finding(
        kind=kind,
        severity=severity,
        address="0x00001000",
        location=RingLocation(ring, 0, 1, "buffer", 0, "frame data"),
        first_cycle=cycle,
        sites=[site],
    )


def leaders(findings):
    return [each.kind for each in findings if not each.follows]


FREED = finding("freed-while-owned", 100, severity="hazard")
STALE = finding("dma-read-stale", 200, "g")


def test_a_hazard_leads_the_corruption_that_it_causes():
    found = with_causes([STALE, FREED])
    assert leaders(found) == ["freed-while-owned"]
    assert found[1].likely_missing == KINDS["freed-while-owned"].advice
    report = format_findings(found)
    assert report.count("Likely missing") == 1
    assert "1 more finding may follow from it:\n  BUG: dma-read-stale (corruption) in g" in report


@pytest.mark.parametrize(
    "other",
    [
        finding("dma-read-stale", 50),
        finding("stale-tlb-entry", 200),
        replace(STALE, known=True),
    ],
    ids=["earlier", "unrelated", "known"],
)
def test_what_a_cause_cannot_explain_stands_alone(other):
    assert len(leaders(with_causes([FREED, other]))) == 2


def test_a_known_cause_hides_nothing_new():
    assert len(leaders(with_causes([replace(FREED, known=True), STALE]))) == 2


def test_of_two_that_can_cause_each_other_the_earlier_leads():
    assert leaders(with_causes([FREED, finding("unfilled-buffer", 50)])) == ["unfilled-buffer"]
    later = finding("unfilled-buffer", 100_000)
    assert leaders(with_causes([FREED, later])) == ["freed-while-owned"]


def test_a_wrong_buffer_leads_its_own_unmapping():
    assert leaders(with_causes([FREED, finding("unfilled-buffer", 150)])) == ["unfilled-buffer"]


def test_a_stale_frame_explains_a_stall_of_its_own_direction_alone():
    stalls = [finding("missing-kick", 300), finding("lost-interrupt", 300, ring="rx-pkthdr")]
    assert leaders(with_causes([STALE, *stalls])) == ["dma-read-stale", "lost-interrupt"]


def test_what_any_run_shows_by_itself_is_a_bug_of_its_own():
    folded = with_causes([FREED, STALE])
    assert leaders(merged([*folded, *folded])) == ["freed-while-owned"]
    both = merged([*folded, *with_causes([STALE])])
    assert leaders(both) == ["freed-while-owned", "dma-read-stale"]
    assert (both[1].count, both[1].likely_missing) == (2, KINDS["dma-read-stale"].advice)


def test_a_missing_wrap_bit_explains_the_other_runs_too():
    runs = [finding("rx-starved", 1, "f"), finding("missing-wrap", 9, "g")]
    assert leaders(merged(runs)) == ["missing-wrap"]


def test_runs_that_disagree_on_the_first_site_of_one_kind_give_one_report():
    one, other = (finding("alignment-trap", 1, name) for name in "fg")
    runs = [*with_causes([one, other]), *with_causes([other, one])]
    assert leaders(merged(runs)) == ["alignment-trap"]


def test_a_resumed_run_is_not_blamed_for_the_events_before_it():
    newer = newer_than([FREED, replace(STALE, count=5)], [FREED, replace(STALE, count=2)])
    assert [(each.kind, each.count) for each in newer] == [("dma-read-stale", 3)]

# SPDX-License-Identifier: MIT
"""Findings as text, in the form of the kernel's sanitizers."""

import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import replace

from ...base.text import RULE, counted
from ...emulator.call_stacks import format_stack
from ...images.symbols import source_name
from .details import explain
from .findings import Finding, Site, site_key
from .kinds import HAZARD, KINDS, ROLES

_STACK_DEPTH = 8
# Of one kind and severity. The rest get a line each.
_FULL_REPORTS = 3
_FOLLOWERS_SHOWN = 10
_BYSTANDERS = ("enqueue", "tlb-write", "tlb-use")
# These only do what their caller asks, so a headline names the caller.
_HELPER = re.compile(
    r"_*(r?mem(cpy|set|move)|bzero|csum_partial|(raw_)?copy_(to|from)_user|rlx_|(arch_sync_)?dma_)"
    r"|tlb_write_"
)


def headline(finding: Finding) -> str:
    names = [
        _culprit(site) for site in finding.sites if site.stack and site.role not in _BYSTANDERS
    ]
    place = " / ".join(dict.fromkeys(names)) or "the switch"
    return f"{finding.kind} ({finding.severity})" + f" in {place}" * bool(finding.sites)


def _culprit(site: Site) -> str:
    stack = site.outside_helpers.stack
    names = [source_name(frame.symbol or frame.pc) for frame in stack if not frame.inlined]
    if site.role == "rewind":
        return " from ".join(names[:2])
    return next((name for name in names if not _HELPER.match(name)), names[0])


def _in_time_order(sites: Sequence[Site]) -> list[Site]:
    """Within one cycle, bytes are written before they are read."""
    readers = ("load", "uncached-load", "fetch", "dma-read")
    return sorted(sites, key=lambda site: (site.cycle or 0, site.role in readers))


def format_site(site: Site, details: str = "") -> list[str]:
    what = ROLES.get(site.role, site.role) + details
    if site.address:
        what += f" to {site.address}" + (f", {site.location}," if site.location else "")
    if site.cycle is None:
        return [f"{what} at an unknown time and place"]
    context = f", in {site.context} context" if site.context else ""
    colon = ":" if site.stack else ""
    return [
        f"{what} at cycle {site.cycle}{context}{colon}",
        *format_stack(site.stack, _STACK_DEPTH),
    ]


def _summary(finding: Finding) -> str:
    kind = KINDS[finding.kind]
    if finding.severity != HAZARD or kind.summary_fits_hazard:
        return kind.summary
    prevented = f"Only luck prevented this: {kind.summary[0].lower()}{kind.summary[1:]}"
    return kind.hazard_summary or prevented


def _format_bytes(finding: Finding) -> list[str]:
    if not finding.address:
        return []
    kind, place = KINDS[finding.kind], finding.location or finding.variable
    lines = [f"{counted(finding.length, 'byte')} at {finding.address}" + f": {place}" * bool(place)]
    width = max(len(kind.got), len(kind.expected))
    for label, value in ((kind.got, finding.got), (kind.expected, finding.expected)):
        if value is not None:
            lines.append(f"  {label:{width}}  {bytes.fromhex(value).hex(' ')}")
    return lines


def format_finding(
    finding: Finding, followers: Sequence[Finding] = (), closing: Sequence[str] = ()
) -> str:
    lines = [RULE, f"BUG: {headline(finding)}", "", *textwrap.wrap(_summary(finding), len(RULE))]
    lines += [*_format_bytes(finding), *explain(finding)]
    for site in _in_time_order(finding.sites):
        lines += ["", *format_site(site)]
    lines += ["", *textwrap.wrap(f"Likely missing: {finding.likely_missing}.", len(RULE))]
    lines.append(f"Seen {counted(finding.count, 'time')} at this site.")
    if followers:
        lines.append(f"{counted(len(followers), 'more finding')} may follow from it:")
        lines += [f"  {_one_line(each)}" for each in _one_of_each_kind_first(followers)]
    return "\n".join([*lines, *closing, RULE])


def _one_of_each_kind_first(followers: Sequence[Finding]) -> list[Finding]:
    """The instructions of one source line share an entry."""
    by_line: dict[str, Finding] = {}
    for finding in followers:
        line = _one_line(replace(finding, count=0))
        earlier = by_line[line].count if line in by_line else 0
        by_line[line] = replace(finding, count=earlier + finding.count)
    often = sorted(by_line.values(), key=lambda each: (each.severity == HAZARD, -each.count))
    firsts = {each.kind: id(each) for each in reversed(often)}
    return sorted(often, key=lambda each: id(each) not in firsts.values())[:_FOLLOWERS_SHOWN]


def format_findings(
    findings: Sequence[Finding], closing: Callable[[Finding], Sequence[str]] = lambda _: ()
) -> str:
    """New corruption and its causes come first, then new hazards, then what is known."""
    leaders = {site_key(each): each for each in reversed(findings) if not each.follows}
    families: dict[int, list[Finding]] = {}
    for finding in findings:
        leader = leaders.get(finding.cause, finding)
        family = families.setdefault(id(leader), [leader])
        family += [finding] * (finding is not leader)
    reports: list[str] = []
    brief: list[str] = []
    shown: list[tuple[str, str]] = []
    for leader, *followers in sorted(families.values(), key=_urgency):
        sort = (leader.kind, leader.severity)
        if not leader.known and shown.count(sort) < _FULL_REPORTS:
            shown.append(sort)
            reports.append(format_finding(leader, followers, closing(leader)))
        else:
            brief += map(_one_line, (leader, *followers))
    return "\n".join(reports + brief)


def _urgency(family: Sequence[Finding]) -> tuple[bool, bool]:
    return family[0].known, all(each.severity == HAZARD for each in family)


def _one_line(finding: Finding) -> str:
    origin = finding.origin
    where = ""
    if origin and origin.symbol:
        where = f", at {origin.file}:{origin.line}" if origin.file else f", at {origin.pc}"
    label = "known" if finding.known else "BUG"
    return f"{label}: {headline(finding)}{where}, {counted(finding.count, 'time')}"

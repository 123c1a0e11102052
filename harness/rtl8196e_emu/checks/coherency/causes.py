# SPDX-License-Identifier: MIT
"""Tells the finding that is a bug's cause from the many that follow from it."""

from collections.abc import Sequence
from dataclasses import replace

from .findings import Finding, advice_for, site_key
from .kinds import CORRUPTION, KINDS, TRUSTED_CHECKSUM
from .report import headline

_STALLS = {name for name, kind in KINDS.items() if kind.is_stall}
_SHARED_BYTES = {
    "dma-read-stale",
    "cpu-read-stale",
    "writeback-over-dma",
    "handover-dirty",
    "owned-write",
    "owned-read",
    "padding-leak",
}
_WRONG_MEMORY = {*_SHARED_BYTES, "dirty-discarded", "stray-dma", "uncached-alias", "early-read"}
_LIFETIMES = {"freed-while-owned", "dma-after-free", "out-of-bounds"}
_WRONG_VALUES = {*_STALLS, "unfilled-buffer", TRUSTED_CHECKSUM}
_HAVOC = {"buffer-leak", "alignment-trap", "stale-fetch", "short-frame", "mbuf-flags"}
_ANYTHING = {*_WRONG_MEMORY, *_LIFETIMES, *_WRONG_VALUES, *_HAVOC}
# These spoil memory that anything may use next, and each can lead to the others.
_SPOILING = ("unfilled-buffer", *sorted(_LIFETIMES))
# A driver that takes the wrong buffer unmaps it first, and shows its mistake only by reading it.
_TAKING_CYCLES = 20_000

# What each kind can lead to. Where two could lead to each other, the one above is the cause.
_LEADS_TO = {
    "missing-wrap": {*_ANYTHING, "missing-wrap"},
    **dict.fromkeys(_SPOILING, _ANYTHING),
    "early-read": {"early-read", "out-of-bounds", "cpu-read-stale"},
    "owned-read": {"owned-read", "cpu-read-stale", "writeback-over-dma", TRUSTED_CHECKSUM},
    "dirty-discarded": {"dirty-discarded", "dma-read-stale", "padding-leak", *_WRONG_VALUES},
    "owned-write": {"owned-write", "dma-read-stale"},
    "uncached-alias": {"uncached-alias"},
    "dma-read-stale": {"dma-read-stale", "handover-dirty", "padding-leak", *_WRONG_VALUES},
    "writeback-over-dma": {"writeback-over-dma", "handover-dirty", *_WRONG_VALUES},
    "cpu-read-stale": {"cpu-read-stale", *_WRONG_VALUES},
    "handover-dirty": {"handover-dirty"},
    "ring-position": _STALLS - {"ring-position"},
    "buffer-leak": {"buffer-leak"},
    "alignment-trap": {"alignment-trap"},
    "stale-tlb-entry": {"stale-tlb-entry"},
    "atomic-sleep": {"atomic-sleep"},
    "mbuf-flags": {"mbuf-flags"},
}


def with_causes(findings: Sequence[Finding], *, is_one_run: bool = True) -> list[Finding]:
    """With `follows` set. Those that follow another come last.

    The times of several runs cannot be compared, so there only findings of one kind are joined.
    The exception is a missing wrap bit, which every run has from its start.
    """
    findings = [following(each, None) for each in findings]
    leaders: list[Finding] = []
    followers: list[Finding] = []
    for finding in sorted(findings, key=_rank):
        comparable = (finding.kind, "missing-wrap")
        suspects = (each for each in leaders if is_one_run or each.kind in comparable)
        if cause := next((each for each in suspects if _explains(each, finding)), None):
            followers.append(following(finding, cause))
        else:
            leaders.append(finding)
    led = set(map(id, leaders))
    return [each for each in findings if id(each) in led] + followers


def _rank(finding: Finding) -> tuple[int, int, bool]:
    kinds, is_hazard = list(_LEADS_TO), finding.severity != CORRUPTION
    if finding.kind in _SPOILING:
        return kinds.index(_SPOILING[0]), _start(finding), is_hazard
    return kinds.index(finding.kind) if finding.kind in kinds else len(kinds), 0, is_hazard


def _start(finding: Finding) -> int:
    return finding.first_cycle - _TAKING_CYCLES * (finding.kind == "unfilled-buffer")


def following(finding: Finding, cause: Finding | None) -> Finding:
    """It gets its cause's advice, as its own would mislead."""
    return replace(
        finding,
        follows=headline(cause) if cause else None,
        cause=cause and site_key(cause),
        likely_missing=advice_for(cause or finding),
    )


def _explains(cause: Finding, other: Finding) -> bool:
    if other.kind not in _LEADS_TO.get(cause.kind, ()) or cause.known or other.known:
        return False
    if cause.kind == "missing-wrap":
        # The switch has taken other memory for slots since the ring's start.
        return True
    # A scenario's own finding has no time.
    is_later = other.first_cycle >= _start(cause) or not other.sites
    if cause.kind in _SPOILING:
        return is_later or other.kind == cause.kind
    if other.kind in _WRONG_VALUES:
        return is_later and cause.severity == CORRUPTION and _share_direction(cause, other)
    if cause.kind == "owned-write":
        is_near = other.kind == cause.kind or _share_part(cause, other)
        return is_near and _share_function(cause, other)
    return _share_part(cause, other)


def _share_direction(one: Finding, other: Finding) -> bool:
    places = (one.location, other.location)
    return len({place.ring == "tx" for place in places if place}) < len(places)


def _share_part(one: Finding, other: Finding) -> bool:
    first, second = one.location, other.location
    if first and second:
        return (first.ring, first.part) == (second.ring, second.part)
    is_about_bytes = bool(one.got or one.expected)
    return one.kind == other.kind and (not is_about_bytes or _share_function(one, other))


def _share_function(one: Finding, other: Finding) -> bool:
    first, second = one.origin, other.origin
    return bool(first and second and (first.symbol or first.pc) == (second.symbol or second.pc))

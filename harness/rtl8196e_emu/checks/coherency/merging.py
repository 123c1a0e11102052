# SPDX-License-Identifier: MIT
"""The findings of several runs together."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from .causes import following, with_causes
from .findings import Finding, site_key
from .kinds import CORRUPTION


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """One finding for each site: the first at its worst severity. Causes come first."""
    by_site: dict[object, list[Finding]] = {}
    for finding in findings:
        by_site.setdefault(site_key(finding), []).append(finding)
    chosen = {
        key: replace(
            min(group, key=lambda each: each.severity != CORRUPTION),
            count=sum(each.count for each in group),
            known=all(each.known for each in group),
        )
        for key, group in by_site.items()
    }
    # What any run shows by itself is a bug of its own.
    causes = {
        key: next(
            (each.cause for each in group if each.cause != key and each.cause in chosen), None
        )
        for key, group in by_site.items()
        if all(each.cause for each in group)
    }
    leaders = [each for key, each in chosen.items() if not causes.get(key)]
    causes |= {site_key(each): each.cause for each in with_causes(leaders, is_one_run=False)}
    folded = (
        following(each, chosen.get(_first_cause(key, causes))) for key, each in chosen.items()
    )
    return sorted(folded, key=lambda each: bool(each.follows))


def _first_cause(key: object, causes: Mapping[object, object]) -> object:
    """None if it has no cause. Runs may disagree, and then all in the circle lead."""
    chain = [key]
    while (cause := causes.get(chain[-1])) and cause not in chain:
        chain.append(cause)
    first = cause or chain[-1]
    return None if first == key else first


def newer_than(findings: Iterable[Finding], earlier: Iterable[Finding]) -> list[Finding]:
    """Without the events of a run that this one has resumed."""
    counts = {(site_key(each), each.severity): each.count for each in earlier}
    return [
        replace(each, count=count)
        for each in findings
        if (count := each.count - counts.get((site_key(each), each.severity), 0)) > 0
    ]

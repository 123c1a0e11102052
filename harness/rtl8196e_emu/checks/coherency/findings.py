# SPDX-License-Identifier: MIT
"""The checker's findings with names for their addresses, as the result file holds them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ...emulator import protocol
from ...emulator.call_stacks import CallFrame, format_address, unwind
from ...emulator.machine import Machine
from ...emulator.replies import Party, RawFinding, RingLocation
from ...images.symbols import Symbols, source_name
from .kinds import CORRUPTION, DESCRIPTOR, KINDS, SPECIAL_ADVICE

INCIDENTAL_ROLES = ("fetch", "invalidate", "reset")
# These touch whatever bytes their caller names, so each caller is a site of its own.
_COPY_ROUTINE = re.compile(
    r"_*(r?mem(cpy|set|move|cmp)(32|64|_fromio|_toio|_io)?|bzero|csum_partial\w*"
    r"|(raw_)?copy_(to_|from_)?user(_common)?|(clear|copy)_page)"
)
# With these roles the party is a call into the kernel's services, and the caller is to blame.
_CALL_ROLES = ("allocation", "failed-allocation", "free", "map", "unmap", "sync", "copy", "sleep")
_SERVICE = re.compile(
    rf"{_COPY_ROUTINE.pattern}|_*(kv?(m|c|z|re)alloc|kv?free|kmem_cache|alloc_|free_|get_free_"
    r"|get_zeroed|folio|put_page|page_|p?skb_|sk_skb_|build_skb|consume_skb|dev_(kfree|consume)_"
    r"|(napi|netdev)_(alloc|build|consume|disable|lock)|dma_|arch_(sync_)?dma|rlx_dma|devm_|mutex"
    r"|rtnl_lock|msleep|usleep_|schedule_timeout|synchronize_|wait_for_|(cancel|flush)_\w*work"
    r"|disable_irq)\w*"
)


@dataclass(frozen=True)
class Site:
    """One party to an event. The switch has no `pc`, and a forgotten party no `cycle` either.

    The store behind a write-back has its own `address` and `location`.
    """

    role: str
    pc: str | None = None
    symbol: str | None = None
    file: str | None = None
    line: int | None = None
    cycle: int | None = None
    context: str | None = None
    stack: Sequence[CallFrame] = ()
    address: str | None = None
    location: RingLocation | None = None

    @classmethod
    def of(cls, party: Party, machine: Machine, symbols: Symbols) -> "Site":
        role, cycle, pc = party.role, party.cycle, party.pc
        if pc is None:
            return cls(role, cycle=cycle)
        names = symbols if cycle is None else symbols.at_cycle(cycle)
        stack, context = unwind(machine, names, pc, party.stack)
        own = next(frame for frame in stack if not frame.inlined)
        return cls(role, own.pc, own.symbol, own.file, own.line, cycle, context, stack)

    @property
    def outside_helpers(self) -> "Site":
        """The call of `memcpy`, `kfree` or the like, if this is in one."""
        helpers, start = _SERVICE if self.role in _CALL_ROLES else _COPY_ROUTINE, 0
        for index, frame in enumerate(self.stack):
            if frame.inlined:
                continue
            if not helpers.fullmatch(source_name(frame.symbol or "")):
                place = {key: getattr(frame, key) for key in ("pc", "symbol", "file", "line")}
                return replace(self, stack=self.stack[start:], **place) if start else self
            start = index + 1
        return self

    @property
    def caller(self) -> CallFrame | None:
        return next((each for each in self.stack if each.pc != self.pc and not each.inlined), None)


@dataclass(kw_only=True)
class Finding:
    """The first event at a site, and how many there were."""

    kind: str
    severity: str
    known: bool = False
    seed: int | None = None
    count: int = 1
    address: str | None = None
    length: int = 1
    variable: str | None = None
    location: RingLocation | None = None
    got: str | None = None
    expected: str | None = None
    first_cycle: int = 0
    last_cycle: int = 0
    likely_missing: str = ""
    details: Mapping[str, int] = field(default_factory=dict)
    # What a program has seen of it.
    note: str | None = None
    # The headline and the `site_key` of the finding that has led to this one.
    follows: str | None = None
    cause: object = None
    sites: list[Site] = field(default_factory=list)

    @property
    def origin(self) -> Site | None:
        """The party that tells this site from others of its kind."""
        code = [site for site in self.sites if site.pc]
        # Which fetch comes first is chance, and every invalidate has the same few addresses.
        blamed = next((site for site in code if site.role not in INCIDENTAL_ROLES), None)
        return blamed and blamed.outside_helpers

    @property
    def known_by(self) -> Site | None:
        """The party that a list of known findings names."""
        handover = next((site for site in self.sites if site.role == "handover" and site.pc), None)
        # Any store may fill a frame. The flush is missing where it is handed over.
        return handover if handover and self.kind == "dma-read-stale" else self.origin


@dataclass(frozen=True)
class Findings:
    """`dropped` counts events at more sites than the checker keeps."""

    listed: list[Finding]
    dropped: int = 0


def site_key(finding: Finding) -> object:
    """The checker's site, split wherever a list of known findings would tell two apart."""
    incidental = (site.pc for site in finding.sites if site.role in ("fetch", "invalidate"))
    place = finding.location and (finding.location.ring, finding.location.part)
    return (finding.kind, place, *_blamed_places(finding), *incidental)


def _blamed_places(finding: Finding) -> tuple[str | None, ...]:
    """One routine stops the hardware for all its callers, of which some may be right."""
    rewinds = (site.caller for site in finding.sites if site.role == "rewind")
    return tuple(each.pc if each else None for each in (finding.origin, finding.known_by, *rewinds))


def read_findings(machine: Machine, symbols: Symbols) -> Findings:
    """All since power-on, oldest first."""
    reply = machine.request(protocol.GetFindings())
    listed = [each for raw in reply.findings for each in _split(raw, machine, symbols)]
    return Findings(listed, reply.dropped)


def _split(raw: RawFinding, machine: Machine, symbols: Symbols) -> Iterator[Finding]:
    """The checker has no names, so it tells all callers of an instruction apart. Few matter."""
    groups: dict[object, list[Finding]] = {}
    for variant in raw.variants or [raw]:
        finding = _finding(variant, machine, symbols)
        groups.setdefault(_blamed_places(finding), []).append(finding)
    for group in groups.values():
        worst = [each for each in group if each.severity == CORRUPTION] or group
        count, last_cycle = (
            sum(each.count for each in worst),
            max(each.last_cycle for each in worst),
        )
        first_cycle = min(each.first_cycle for each in group)
        yield replace(worst[0], count=count, first_cycle=first_cycle, last_cycle=last_cycle)


def _site(party: Party, machine: Machine, symbols: Symbols) -> Site:
    site = Site.of(party, machine, symbols)
    if party.address is None:
        return site
    return replace(site, address=format_address(party.address), location=party.location)


def _finding(raw: RawFinding, machine: Machine, symbols: Symbols) -> Finding:
    sites = [_site(party, machine, symbols) for party in raw.parties]
    names = symbols.at_cycle(raw.last_cycle)
    finding = Finding(
        kind=raw.kind,
        severity=raw.severity,
        count=raw.count,
        address=format_address(raw.address) if raw.length else None,
        length=raw.length,
        variable=names.name_physical(raw.address) if raw.length else None,
        location=raw.location,
        got=raw.got,
        expected=raw.expected,
        first_cycle=max((site.cycle or 0 for site in sites), default=0),
        last_cycle=raw.last_cycle,
        details=raw.details,
        sites=sites,
    )
    return replace(finding, likely_missing=advice_for(finding))


def advice_for(finding: Finding) -> str:
    kind, location = finding.kind, finding.location
    traits = [site.role for site in finding.sites]
    if location and location.part != "buffer":
        traits.append(DESCRIPTOR)
    special = (SPECIAL_ADVICE[kind, trait] for trait in traits if (kind, trait) in SPECIAL_ADVICE)
    return next(special, KINDS[kind].advice)

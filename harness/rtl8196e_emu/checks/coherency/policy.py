# SPDX-License-Identifier: MIT
"""Which findings are known, and which fail a run."""

from collections.abc import Iterable
from dataclasses import dataclass

from ...base.text import counted
from ...images import shipped
from ...spec.defaults import DEFAULT_COHERENCY
from .findings import Finding
from .kinds import CORRUPTION, HAZARD
from .known import Entry, load_known

# The severities that fail a run in each mode.
_FAILING = {"off": (), "warn": (), "fail": (CORRUPTION,), "strict": (CORRUPTION, HAZARD)}


@dataclass(frozen=True)
class Policy:
    mode: str = DEFAULT_COHERENCY
    known: tuple[Entry, ...] = ()
    uses_shipped: bool = True
    fails_on_load_delay: bool = True

    @property
    def can_fail(self) -> bool:
        return bool(_FAILING[self.mode])

    def mark_known(self, findings: Iterable[Finding], *digests: str) -> None:
        """`digests` are those of the run's images, such as its kernel and its boot loader."""
        entries = list(self.known)
        for digest in digests if self.uses_shipped else ():
            if path := shipped.file_for(digest, shipped.KNOWN_FINDINGS):
                entries += load_known(path)
        for finding in findings:
            finding.known = any(
                entry.covers(finding, digest) for entry in entries for digest in digests
            )

    def accepts(self, kind: str, message: str) -> bool:
        """Whether a kernel report or a stall is known."""
        return any(entry.covers_complaint(kind, message) for entry in self.known)

    def failing(self, findings: Iterable[Finding]) -> list[Finding]:
        """Causes come first, and of those the gravest."""
        new = [each for each in findings if not each.known and each.severity in _FAILING[self.mode]]
        return sorted(new, key=lambda each: (bool(each.follows), each.severity != CORRUPTION))

    def doubts(self, *digests: str, has_symbols: bool) -> list[str]:
        """Why entries that a user expects to apply cannot."""
        foreign = sum(entry.image not in (None, *digests) for entry in self.known)
        nameless = 0 if has_symbols else sum(bool(entry.function) for entry in self.known)
        reasons = (
            (foreign, "for another kernel image; written with --symbols, they survive a relink"),
            (nameless, "by function, but this kernel has no symbols; give --symbols"),
        )
        return [
            f"{counted(count, 'known finding')} listed {why}" for count, why in reasons if count
        ]

# SPDX-License-Identifier: MIT
"""Which coherency findings are worth a stop."""

from collections.abc import Collection, Sequence

from ...base.errors import InputError
from ...checks.coherency.findings import Finding, read_findings
from ...checks.coherency.policy import Policy
from ...emulator.call_stacks import format_address
from ...emulator.machine import Machine
from ...images.symbols import Symbols

NEEDS_CHECKER = "needs the checker, which --coherency off and --timing ideal leave out"


class FindingWatch:
    def __init__(
        self, machine: Machine, symbols: Symbols, policy: Policy, images: Sequence[str]
    ) -> None:
        self.stops = False
        self._machine = machine
        self._symbols = symbols
        self._policy = policy
        self._images = images
        self._reported: set[object] = set()

    def switch(self, on: bool) -> None:
        self._require_checker()
        self.stops = on

    def all(self) -> list[Finding]:
        self._require_checker()
        findings = read_findings(self._machine, self._symbols).listed
        self._policy.mark_known(findings, *self._images)
        return findings

    def take_new(self, addresses: Collection[int]) -> list[Finding]:
        """The machine has just recorded findings there. Known ones are left out."""
        if not addresses:
            return []
        places = set(map(format_address, addresses))
        found = {
            (each.kind, each.severity, *(site.cycle for site in each.sites)): each
            for each in self.all()
            if (each.address or format_address(0)) in places and not each.known
        }
        new = [finding for key, finding in found.items() if key not in self._reported]
        self._reported.update(found)
        return new

    def _require_checker(self) -> None:
        if self._policy.mode == "off":
            raise InputError(f"this {NEEDS_CHECKER}")

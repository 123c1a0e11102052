# SPDX-License-Identifier: MIT
"""Options that save and resume a run."""

from dataclasses import dataclass

from ...runner import Plan
from .group import OptionGroup


@dataclass(frozen=True)
class SnapshotOptions(OptionGroup):
    def apply(self, plan: Plan) -> Plan:
        return plan

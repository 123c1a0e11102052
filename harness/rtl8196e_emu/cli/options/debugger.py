# SPDX-License-Identifier: MIT
"""Options that debug the board."""

from dataclasses import dataclass

from ...runner import Plan
from .group import OptionGroup


@dataclass(frozen=True)
class DebuggerOptions(OptionGroup):
    def apply(self, plan: Plan) -> Plan:
        return plan

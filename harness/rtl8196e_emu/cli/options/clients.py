# SPDX-License-Identifier: MIT
"""Options that connect the board to the host."""

from dataclasses import dataclass

from ...runner import Plan
from .group import OptionGroup


@dataclass(frozen=True)
class ClientOptions(OptionGroup):
    def apply(self, plan: Plan) -> Plan:
        return plan

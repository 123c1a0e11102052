# SPDX-License-Identifier: MIT
"""What a scenario is."""

from collections.abc import Callable
from dataclasses import dataclass

from .rig import Rig


@dataclass(frozen=True)
class Scenario:
    play: Callable[[Rig], None]

    @property
    def name(self) -> str:
        return self.play.__name__.replace("_", "-")

    @property
    def summary(self) -> str:
        return (self.play.__doc__ or "").partition("\n")[0]

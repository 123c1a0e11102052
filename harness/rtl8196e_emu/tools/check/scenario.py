# SPDX-License-Identifier: MIT
"""What a scenario is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ...spec.parameters import Value
from .rig import Rig


@dataclass(frozen=True)
class Scenario:
    """`parameters` are the chip's that it needs, unless the user has set them."""

    play: Callable[[Rig], None]
    parameters: Mapping[str, Value] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.play.__name__.replace("_", "-")

    @property
    def summary(self) -> str:
        return (self.play.__doc__ or "").partition("\n")[0]

# SPDX-License-Identifier: MIT
"""Signs that a kernel was built for a board with more memory."""

from collections.abc import Iterable, Mapping

from ..base.units import MIB
from ..spec.boards import BOARDS
from ..spec.parameters import Value
from .notices import UnknownRegister

# The chip's devices lie far above this.
_DRAM_SPACE = 256 * MIB


def missing_memory(
    unknown_registers: Iterable[UnknownRegister], parameters: Mapping[str, Value]
) -> str | None:
    """No model answers behind the end of DRAM, so each use of it counts as an unknown register."""
    mib = int(parameters["dram.mib"])
    beyond = [each.number for each in unknown_registers if is_memory(each)]
    if not beyond:
        return None
    larger = (
        f"--board {name} has {size} MiB"
        for name, board in BOARDS.items()
        if (size := board.parameters.get("dram.mib", 0)) * MIB > max(beyond)
    )
    return "; ".join(
        [
            f"the guest wants more memory than the board's {mib} MiB: it used address "
            f"{beyond[0]:#010x}",
            *larger,
        ]
    )


def is_memory(register: UnknownRegister) -> bool:
    return register.space == "device" and register.number < _DRAM_SPACE

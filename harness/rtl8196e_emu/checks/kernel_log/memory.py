# SPDX-License-Identifier: MIT
"""A kernel that was built for a board with more memory. Nothing on the chip tells it otherwise."""

import re
from collections.abc import Iterable

from ...base.units import MIB
from ...spec.boards import BOARDS
from ...testbed.settings import BoardSettings
from .ring import Message

_TOTAL = re.compile(r"Memory: \d+K/(\d{1,9})K available")


def missing_memory(messages: Iterable[Message], board: BoardSettings) -> str | None:
    totals = (int(match[1]) << 10 for each in messages if (match := _TOTAL.match(each.text)))
    if (wanted := max(totals, default=0)) <= board.dram_bytes:
        return None
    remedies = [
        f"--board {name}"
        for name, kind in BOARDS.items()
        if name != board.board and kind.parameters.get("dram.mib", 0) * MIB >= wanted
    ]
    return (
        f"the kernel wants {wanted / MIB:g} MiB of memory, and the board has "
        f"{board.dram_bytes // MIB} (see {' or '.join([*remedies, '--set dram.mib'])})"
    )

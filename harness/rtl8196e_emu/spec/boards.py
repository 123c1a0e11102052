# SPDX-License-Identifier: MIT
"""The boards around the chip. A board is a set of model parameters, and no model knows its name."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class BoardKind:
    """`words` are those by which a device tree may name it."""

    title: str
    words: tuple[str, ...]
    parameters: Mapping[str, bool | int] = field(default_factory=dict)


# The parameters' defaults describe this one.
DEFAULT_BOARD = "lidl"

BOARDS = {
    DEFAULT_BOARD: BoardKind("Lidl Silvercrest gateway", ("lidl", "silvercrest")),
    "sengled-e39-g8c": BoardKind(
        "Sengled E39-G8C hub",
        ("sengled", "e39-g8c"),
        {
            "dram.mib": 64,
            "board.dram_configuration": 0x5488_0000,
            "board.dram_timing": 0x9105_1D20,
            "switch.jack_port": 0,
            "board.button_gpio": 14,
            "board.status_led_gpio": 12,
            "board.lan_led_gpio": 10,
            "board.radio_reset_gpio": 11,
            "board.radio_boot_gpio": 13,
            "board.radio_flow_control": False,
        },
    ),
}

# SPDX-License-Identifier: MIT
"""The settings of the switch that stop traffic, which a real board leaves you to guess."""

from dataclasses import dataclass

from ..emulator.replies import SwitchReport

_PHY_CONTROL, _PHY_ADVERTISEMENT = "PHY {port}'s BMCR", "PHY {port}'s ANAR"
_PCRP0 = 0x1B80_4104
# For each kind: the register or field, and what is wrong with it.
_CAUSES = {
    "clock-stopped": ("CLK_MANAGE", "(0x18000010) has bit 11 clear, so the switch has no clock"),
    "phy-powered-down": (_PHY_CONTROL, "(register 0) has bit 11 set: the PHY is powered down"),
    "no-link-mode": (_PHY_ADVERTISEMENT, "(register 4) advertises no speed, so there is no link"),
    "port-off": ("PCRP{port}", "({pcrp:#x}) has bit 0 clear, so the jack's port is off"),
    "not-forwarding": ("PCRP{port}", "({pcrp:#x}) lacks the forwarding state, 3, in bits 5:4"),
    "rx-off": ("CPUICR", "(0x18010000) has bit 30 clear, so the RX engine is off"),
    "not-ready": ("SIRR", "(0x1b804204) has bit 0 clear, so the switch is stopped"),
    "tx-off": ("CPUICR", "(0x18010000) has bit 31 clear, so the TX engine is off"),
    "no-fcs": (
        "CSCR",
        "(0x1b804048) has bit 3 clear while CPUICR has EXCLUDE_CRC set, so the switch takes "
        "every frame from the CPU for damaged",
    ),
    "loop-back": ("CPUICR", "(0x18010000) has bit 19 set, so frames loop back to the CPU"),
    "not-for-cpu": (
        "FFCR",
        "(0x1b804428) keeps unknown destinations from the CPU, and neither the L2 table nor the "
        "interface table has theirs",
    ),
    "buffer-too-small": ("the mbuf's buffer size", "is less than the frame's length"),
    "bad-descriptor": ("the pkthdr's length", "is out of range, or is not that of its mbufs"),
    "no-port": ("the pkthdr's port mask", "lacks bit {port}, and its lookup flag is clear"),
}
_EFFECTS = {"rx": "no frame comes in", "tx": "no frame goes out", "both": "no frame passes"}


@dataclass(frozen=True)
class Barrier:
    """`frames` is how many it has stopped since the last one passed."""

    kind: str
    register: str
    direction: str
    frames: int
    message: str


def barriers_of(switch: SwitchReport, jack_port: int) -> list[Barrier]:
    barriers = []
    for kind in dict.fromkeys(each.kind for each in switch.barriers):
        ways = [each for each in switch.barriers if each.kind == kind]
        direction = ways[0].direction if len(ways) == 1 else "both"
        register, fault = (
            text.format(port=jack_port, pcrp=_PCRP0 + 4 * jack_port) for text in _CAUSES[kind]
        )
        message = f"{_EFFECTS[direction]}: {register} {fault}"
        frames = sum(each.frames for each in ways)
        barriers.append(Barrier(kind, register, direction, frames, message))
    return barriers

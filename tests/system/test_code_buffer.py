# SPDX-License-Identifier: MIT
"""A long run fills QEMU's buffer of translated code, which then starts again."""

from dataclasses import replace

from rtl8196e_emu.base.units import SECOND
from rtl8196e_emu.emulator.machine import Machine, Setup
from rtl8196e_emu.spec.parameters import catalogue
from rtl8196e_emu.testbed.media import bundled_media
from rtl8196e_emu.testbed.shell import READY_LINE


def test_a_full_buffer_changes_no_cycle(artifacts):
    media = bundled_media(artifacts)
    usual = Setup(catalogue().resolve(), media.at_reset(0), flash=media.flash)
    pauses = []
    # Linux's boot is some 20 MiB of translations.
    for setup in (usual, replace(usual, arguments=["-accel", "tcg,tb-size=4"])):
        with Machine(artifacts.qemu, setup) as machine:
            pauses.append(machine.run(10 * SECOND, [READY_LINE]))
    assert pauses[0].console.endswith(READY_LINE)
    assert pauses[0] == pauses[1]
